// Package digest hashes values by their JSON encoding. Digests are stored in clusters and end up in pod templates,
// so neither the encoding nor the hash may change.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Compute returns 16 hexadecimal digits that identify a value.
func Compute(value any) string {
	sum := sha256.Sum256(Marshal(value))
	return hex.EncodeToString(sum[:8])
}

// Marshal returns the JSON that Compute hashes. It panics for a type that JSON cannot represent.
func Marshal(value any) []byte {
	encoded, err := json.Marshal(value)
	utilruntime.Must(err)
	return encoded
}

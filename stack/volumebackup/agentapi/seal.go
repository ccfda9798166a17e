package agentapi

import (
	"crypto/hpke"
	"encoding/base64"
	"encoding/json"

	"brolly.dev/brolly/internal/generated"
)

var kem, kdf, aead = hpke.MLKEM768X25519(), hpke.HKDFSHA256(), hpke.AES256GCM()

// GenerateKey returns the key with which the operator opens the results of Secrets tasks.
func GenerateKey() (hpke.PrivateKey, error) { return kem.GenerateKey() }

// SealMerge returns one line that only the holder of the private key can read.
func SealMerge(publicKey []byte, merge generated.Merge) (string, error) {
	recipient, err := kem.NewPublicKey(publicKey)
	if err != nil {
		return "", err
	}
	plaintext, err := json.Marshal(merge)
	if err != nil {
		return "", err
	}
	sealed, err := hpke.Seal(recipient, kdf, aead, nil, plaintext)
	return base64.StdEncoding.EncodeToString(sealed), err
}

// OpenMerge is the reverse of SealMerge.
func OpenMerge(key hpke.PrivateKey, line string) (merge generated.Merge, err error) {
	sealed, err := base64.StdEncoding.DecodeString(line)
	if err != nil {
		return merge, err
	}
	plaintext, err := hpke.Open(key, kdf, aead, nil, sealed)
	if err != nil {
		return merge, err
	}
	return merge, json.Unmarshal(plaintext, &merge)
}

// Package podenv reads the pod's environment variables and mounted files.
package podenv

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// DecodeVariable decodes an environment variable that holds JSON.
func DecodeVariable[T any](variable string) (T, error) {
	var value T
	if err := json.Unmarshal([]byte(os.Getenv(variable)), &value); err != nil {
		return value, fmt.Errorf("%s: %w", variable, err)
	}
	return value, nil
}

// ReadValue returns the trimmed content of a file in dir, or "" if it cannot be read. A Secret's value that was created
// from a file, or with echo, ends in a newline.
func ReadValue(dir, key string) string {
	value, _ := os.ReadFile(dir + "/" + key)
	return strings.TrimSpace(strings.TrimPrefix(string(value), "\ufeff"))
}

// FileExists reports whether path exists.
func FileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// SecretReader reads required keys of mounted Secrets. Err describes the first that was missing.
type SecretReader struct{ Err error }

// ReadRequired is ReadValue for a key of the Secret that field names in the spec.
func (r *SecretReader) ReadRequired(field, dir, key string) string {
	value := ReadValue(dir, key)
	if value == "" && r.Err == nil {
		r.Err = fmt.Errorf("%s: the Secret has no key %q", field, key)
	}
	return value
}

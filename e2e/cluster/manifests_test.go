//go:build e2e

package cluster

import (
	"os"
	"path/filepath"
	"strings"

	"brolly.dev/brolly/e2e/harness"
)

// writeManifest writes a Stack to a file, and returns the flag that names it.
func writeManifest(s *harness.TestNamespace, documents ...string) string {
	path := filepath.Join(s.TempDir(), "stack.yaml")
	s.Must(os.WriteFile(path, []byte(s.Replacer.Replace(strings.ReplaceAll(strings.Join(documents, "\n---\n"), "\t", ""))), 0o600))
	return " -f " + path
}

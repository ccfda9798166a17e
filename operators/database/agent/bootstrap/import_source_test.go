package bootstrap

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"brolly.dev/brolly/operators/database/agentapi"
)

func TestImportAppliesURIOptions(t *testing.T) {
	for _, test := range []struct{ query, sslmode, rootCertificate, authority, expected string }{
		{
			"channel_binding=require&options=-c%20a%3Db", "verify-full", "system", "",
			"?channel_binding=require&options=-c%20a%3Db&sslmode=verify-full&sslrootcert=system []",
		},
		{"", "require", "system", "", "?sslmode=verify-full&sslrootcert=system []"},
		{"sslmode=require", "verify-ca", "/home/ca.pem", "PEM", "?sslmode=verify-ca&sslrootcert=%2F"},
		{"schema=public&sslkey=/key", "require", "", "", `?sslmode=require [The URI's parameter "schema" was not used`},
		{"", "require", "/home/ca.pem", "", "?sslmode=require [The URI's sslrootcert names a file"},
		{"", "verify-full", "/home/ca.pem", "", "put the server's authority in the Secret as ca.crt"},
	} {
		dir := t.TempDir()
		for key, value := range map[string]string{
			"host": "h", "port": "5432", "username": "u", "password": "hunter2", "database": "d",
			"uri":     "postgresql://u:hunter2@h:5432/d?" + test.query,
			"sslmode": test.sslmode, agentapi.KeyRootCertificate: test.rootCertificate, "ca.crt": test.authority,
		} {
			if value == "" {
				continue
			}
			if err := os.WriteFile(filepath.Join(dir, key), []byte(value), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		source, err := readSourceConnection(dir)
		if actual := fmt.Sprint(source.uri, " ", source.warnings, err); !strings.Contains(actual, test.expected) ||
			strings.Contains(actual, "hunter2") {
			t.Errorf("%+v: got %s", test, actual)
		}
	}
}

// Package testkit holds what table and property tests share.
package testkit

import (
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

// Main runs tests whose properties get a fixed seed and the given number of cases. The flags
// -rapid.seed and -rapid.checks override both.
func Main(m *testing.M, cases int) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(cases),
		"rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// Decode reads YAML that a test has written.
func Decode[T any](tb testing.TB, text string) *T {
	tb.Helper()
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), value); err != nil {
		tb.Fatal(err)
	}
	return value
}

// Golden compares a value with a file in testdata. With UPDATE_GOLDEN set, it writes the file.
func Golden(tb testing.TB, name string, value any) {
	tb.Helper()
	path := filepath.Join("testdata", name)
	actual, err := yaml.Marshal(value)
	if err == nil && os.Getenv("UPDATE_GOLDEN") != "" {
		err = os.WriteFile(path, actual, 0o600)
	}
	if err != nil {
		tb.Fatal(err)
	}
	expected, err := os.ReadFile(path)
	if diff := cmp.Diff(string(expected), string(actual)); err != nil || diff != "" {
		tb.Errorf("%s has changed, so an operator upgrade would restart pods (%v):\n%s", path, err, diff)
	}
}

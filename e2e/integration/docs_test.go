package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/testkit"
	"brolly.dev/brolly/stack/compose"
)

// buildExampleManifest makes a manifest of an example, which may be a part of a Stack's spec or of its server.
func buildExampleManifest(example string) string {
	const server = "server:\n  image: i\n  port: 80\n"
	switch {
	case strings.HasPrefix(example, "apiVersion:"):
		return example
	case strings.HasPrefix(example, "podTemplate:"):
		example = "  " + strings.ReplaceAll(example, "\n", "\n  ")
	}
	return harness.BuildStack(server + example)
}

func TestExamplesInTheDocsAreValid(t *testing.T) {
	s := newParallelNamespace(t)
	pages, err := filepath.Glob("../../docs/*.md")
	s.Must(err)
	found := 0
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		s.Must(err)
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
			if strings.HasPrefix(block[1], "services:\n  web:") { // It is for Compose.
				continue
			}
			manifest := buildExampleManifest(block[1])
			err := s.TryApply(manifest, client.DryRunAll)
			if found++; err == nil && strings.Contains(manifest, "kind: Stack\n") {
				_, err = compose.Checked(testkit.Decode[v1.Stack](t, manifest))
			}
			if err != nil {
				t.Errorf("%s: %v:\n%s", page, err, manifest)
			}
		}
	}
	if found == 0 {
		t.Error("the docs have no example")
	}
}

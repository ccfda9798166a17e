package packaging

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	"pgregory.net/rapid"

	v1 "brolly.dev/brolly/api/v1"
)

// createCheckout returns a repository with this tree's config/, and no release.
func createCheckout(t *testing.T) (root string, commit func()) {
	root = t.TempDir()
	must(0, os.CopyFS(filepath.Join(root, "config"), os.DirFS("../../config")))
	must(0, Files{releasesFile: []byte("\ufeffreleases: []\r\n")}.write(root))
	tree := &Tree{Root: root}
	must(tree.git(t.Context(), "init"))
	commit = func() {
		must(tree.git(t.Context(), "add", "--all"))
		must(tree.git(t.Context(), "-c", "user.name=test", "-c", "user.email=test@example.com", "commit",
			"--allow-empty", "--no-gpg-sign", "--message=test"))
	}
	commit()
	return root, commit
}

func TestCuttingPromotingAndDeprecating(t *testing.T) {
	root, commit := createCheckout(t)
	version := semver.MustParse
	expectError := func(err error, expected string) {
		t.Helper()
		if !strings.Contains(fmt.Sprint(err), expected) {
			t.Fatalf("got %v, expected %s", err, expected)
		}
	}
	cut := func(text string, packages ...string) error {
		return must(Open(root)).Cut(t.Context(), version(text), packages...)
	}
	edit := func(path, old, replacement string) (undo func()) {
		content := must(os.ReadFile(filepath.Join(root, path)))
		must(0, Files{path: []byte(strings.Replace(string(content), old, replacement, 1))}.write(root))
		return func() { must(0, Files{path: content}.write(root)) }
	}

	expectError(cut("0.1.0", "brolly-server"), "a minor version has all four packages")
	expectError(cut("0.1.0"), "<nil>")
	expectError(cut("0.1.1", "brolly-server"), "commit or remove these first")
	commit()
	expectError(cut("0.1.0"), "is released already")
	expectError(cut("0.3.0"), "0.1.0 would have no path to the head of channel fast")
	expectError(cut("0.1.1", "server"), "the packages are")
	expectError(cut("0.1.1", "brolly-server"), "<nil>")
	expectError(must(Open(root)).Promote(version("0.1.1")), "cannot be on channel stable without 0.1.0")
	expectError(must(Open(root)).Promote(version("0.1.0")), "<nil>")
	expectError(must(Open(root)).Promote(version("0.2.0")), "is not released")
	expectError(must(Open(root)).Deprecate(version("0.1.0"), "move on"), "<nil>")
	head := must((&Tree{Root: root}).git(t.Context(), "rev-parse", "HEAD"))
	for path, expected := range map[string]string{
		"catalog/brolly-server/catalog.yaml":   "name: brolly-server.v0.2.0\n  replaces: brolly-server.v0.1.1\n  skipRange: '>=0.1.0 <0.2.0'",
		"catalog/brolly-stack/catalog.yaml":    "versionRange: '>=0.2.0 <0.3.0'",
		"catalog/brolly-database/catalog.yaml": "message: move on",
		"docs/upgrade-graph.md":                "c0_0_1_1 --> c0_0_2_0",
		releasesFile:                           "commit: " + head,
	} {
		if content := string(must(os.ReadFile(filepath.Join(root, path)))); !strings.Contains(content, expected) {
			t.Errorf("%s lacks %q", path, expected)
		}
	}

	undo := edit("bundle/brolly-stack/0.1.0/metadata/annotations.yaml", "stable", "fast")
	expectError(must(Open(root)).Generate(), "bundle/brolly-stack/0.1.0 has changed")
	undo()
	edit("config/crd/brolly.dev_databases.yaml", "default: 10Gi", "default: 20Gi")
	expectError(must(Open(root)).Generate(),
		"0.2.0 would break what 0.1.0 stored: Database spec.storage.size has another default")
}

// For any releases that the tool accepts, OLM can upgrade from any entry of a channel to its head, one minor version at
// a time.
func TestEveryVersionHasAPathToItsChannelsHead(t *testing.T) {
	steps := 0
	rapid.Check(t, func(t *rapid.T) {
		tree := &Tree{}
		for range rapid.IntRange(1, 40).Draw(t, "commands") {
			next := &Tree{Releases: slices.Clone(tree.Releases)}
			version := semver.Version{
				Major: rapid.Uint64Range(0, 1).Draw(t, "x"), Minor: rapid.Uint64Range(0, 3).Draw(t, "y"),
				Patch: rapid.Uint64Range(0, 2).Draw(t, "z"),
			}
			i := slices.IndexFunc(next.Releases, func(release Release) bool { return release.Version.EQ(version) })
			if i >= 0 {
				next.Releases[i].Channels = []string{Fast, Stable, next.Releases[i].Series()}
			} else {
				bundles := maps.Clone(tree.Next().Bundles)
				if version.Patch > 0 {
					bundles = map[string]string{rapid.SampledFrom(v1.Operators).Draw(t, "package"): ""}
				}
				next.Releases = append(next.Releases, Release{
					Version: version, Commit: strings.Repeat("a", 40), Channels: []string{Fast}, Bundles: bundles,
				})
			}
			if next.check() == nil {
				tree = next
			}
		}
		for _, channel := range tree.channels() {
			for _, pkg := range v1.Operators {
				entries := tree.filterReleases(pkg, channel)
				if len(entries) == 0 {
					t.Fatalf("%s lacks %s", channel, pkg)
				}
				for i, entry := range entries[1:] {
					from, to := entries[i].Version, entry.Version
					steps++
					if !semver.MustParseRange(tree.skipRange(entry))(from) ||
						(from.Major == to.Major && to.Minor > from.Minor+1) {
						t.Fatalf("on %s, nothing leads from %s to %s", channel, from, to)
					}
				}
			}
		}
	})
	if steps == 0 {
		t.Error("no channel had two versions")
	}
}

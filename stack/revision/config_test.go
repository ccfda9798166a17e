package revision

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/release"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// buildRevision returns the revision of a spec, in which every ConfigMap has the same data.
func buildRevision(t *testing.T, specText string, data map[string]string) *Revision {
	t.Helper()
	var spec v1.StackSpec
	requireNoError(t, yaml.UnmarshalStrict([]byte(specText), &spec))
	app, err := compose.Compose("shop", &spec)
	requireNoError(t, err)
	keys := &workload.KeyDigests{ByKey: map[string]string{}}
	for key, value := range data {
		keys.ByKey[key] = digest.Compute(value)
	}
	config, err := BuildConfig(app, func(string) (*workload.KeyDigests, error) { return keys, nil })
	requireNoError(t, err)
	config, err = config.WithValues([]*corev1.ConfigMap{{Data: data}})
	requireNoError(t, err)
	encoded, err := Encode(&spec, config)
	requireNoError(t, err)
	return Build("shop", 1, encoded, release.Record{Phase: release.Succeeded})
}

func computeDigests(t *testing.T, stored *Revision) Digests {
	t.Helper()
	app, err := stored.Compose()
	requireNoError(t, err)
	return ComputeDigests(app)
}

const specWithReaders = `
volumes: [{name: files, configMap: settings}]
server: {image: "web:1", port: 80, envFrom: [{configMapRef: {name: settings}}]}
services:
- {name: by-key, image: "web:1", env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: a}}}]}
- {name: by-sub-path, image: "web:1", mounts: [{name: files, path: /b, subPath: b}]}
- {name: optional, image: "web:1", env: [{name: C, valueFrom: {configMapKeyRef: {name: settings, key: c, optional: true}}}]}
- name: sidecar
  image: "web:1"
  podTemplate: {spec: {volumes: [{name: v, projected: {sources: [{configMap: {name: settings, items: [{key: a, path: a}]}}]}}]}}
migration: {image: "tools:1", env: [{name: B, valueFrom: {configMapKeyRef: {name: settings, key: b}}}]}`

func TestOnlyTheReadersOfAChangedKeyChange(t *testing.T) {
	data := map[string]string{"a": "1", "b": "2"}
	original := computeDigests(t, buildRevision(t, specWithReaders, data))
	for _, test := range []struct{ name, spec, key, expected string }{
		{"key a", specWithReaders, "a", "by-key server sidecar"},
		{"key b", specWithReaders, "b", "by-sub-path migration server"},
		{"a new key", specWithReaders, "c", "optional server"},
		{"a new name", strings.ReplaceAll(specWithReaders, "settings", "settings-5f7d"), "", ""},
		{"the server's image", strings.Replace(specWithReaders, "web:1", "web:2", 1), "", "migration server"},
		{"the server's args", strings.Replace(specWithReaders, "port: 80", "port: 80, args: [x]", 1), "", "server"},
	} {
		edited := maps.Clone(data)
		if test.key != "" {
			edited[test.key] = "changed"
		}
		digests := computeDigests(t, buildRevision(t, test.spec, edited))
		var changed []string
		for name, podsDigest := range digests.Pods {
			if podsDigest != original.Pods[name] {
				changed = append(changed, name)
			}
		}
		if digests.Tasks[release.Migration] != original.Tasks[release.Migration] {
			changed = append(changed, "migration")
		}
		slices.Sort(changed)
		if actual := strings.Join(changed, " "); actual != test.expected {
			t.Errorf("%s: expected %q to change, actual %q", test.name, test.expected, actual)
		}
	}
}

// A change to these would restart every user's pods, or repeat their migrations, at an upgrade of the operator.
func TestResolvedDigestsArePinned(t *testing.T) {
	digests := computeDigests(t, buildRevision(t, specWithReaders, map[string]string{"a": "1", "b": "2"}))
	const expected = "{7046b7bb2c7b4bcf map[by-key:7358dcfcfdb07385 by-sub-path:4c620540c2e8fccb optional:7072aa352e65d85a " +
		"server:f36af577a1ffb740 sidecar:3fd4bc679ebea717] map[migration:2:641b595de4943d32]}"
	if actual := fmt.Sprint(digests); actual != expected {
		t.Errorf("expected %s, actual %s", expected, actual)
	}
}

func TestACloneHasTheSameMigrationAndItsOwnCopies(t *testing.T) {
	source := buildRevision(t, specWithReaders, map[string]string{"a": "1", "b": "2"})
	clone := New("copy", source.Object)
	if computeDigests(t, source).Tasks[release.Migration] != computeDigests(t, clone).Tasks[release.Migration] {
		t.Error("the clone would run the migration again")
	}
	app, err := clone.Compose()
	requireNoError(t, err)
	config, err := clone.ReadConfig()
	requireNoError(t, err)
	copies, err := config.BuildCopies("copy")
	requireNoError(t, err)
	name := app.Component("by-sub-path").Volumes[0].ConfigMap
	if actual := fmt.Sprint(copies[strings.TrimPrefix(name, "copy-config-")].Data); actual != "map[b:2]" {
		t.Errorf("%s has %s", name, actual)
	}
}

func TestAnIncompleteConfigNamesTheCause(t *testing.T) {
	var large strings.Builder
	for large.Len() < 2*maxDataSize {
		large.WriteString(rand.Text())
	}
	for expected, data := range map[string]map[string]string{
		`by-key: ConfigMap settings has no key "a"`: {"b": "2"},
		"and the limit is 900 KiB":                  {"a": large.String(), "b": "2"},
	} {
		config, err := buildRevision(t, specWithReaders, data).ReadConfig()
		requireNoError(t, err)
		if !strings.Contains(config.Error, expected) {
			t.Errorf("expected %q, actual %q", expected, config.Error)
		}
	}
}

func TestCompareListsEachDifferenceOnce(t *testing.T) {
	before := buildRevision(t, specWithReaders, map[string]string{"a": "1", "b": "2"})
	edited := strings.NewReplacer("tools:1", "tools:2", "name: optional", "name: renamed").Replace(specWithReaders)
	differences, err := Compare(before, buildRevision(t, edited, map[string]string{"a": "3", "b": "2"}))
	requireNoError(t, err)
	const expected = `[{"components":["by-key","migration Job","server","sidecar"],"field":"ConfigMap settings key a","before":"1","after":"3"},` +
		`{"components":["migration Job"],"field":"image","before":"tools:1","after":"tools:2"},` +
		`{"components":["optional"],"before":"web:1","after":null},{"components":["renamed"],"before":null,"after":"web:1"}]`
	if actual := string(digest.Marshal(differences)); actual != expected {
		t.Errorf("expected %s\nactual   %s", expected, actual)
	}
}

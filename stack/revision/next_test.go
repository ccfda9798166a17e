package revision

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"brolly.dev/brolly/stack/release"
)

// Each case is the second release after an upgrade from 0.2.0. The first has changed nothing.
func TestPodsOfAnEarlierVersionRestartOnlyForARealChange(t *testing.T) {
	data := map[string]string{"a": "1", "b": "2"}
	template := buildRevision(t, specWithReaders, data)
	app, err := template.Compose()
	requireNoError(t, err)
	legacy, err := Encode(app.Spec, nil)
	requireNoError(t, err)
	revisions := NewList(List{Build("shop", 1, legacy, release.Record{Phase: release.Succeeded})})
	live := computeDigests(t, revisions.Latest()).Pods

	appendNext := func(revisions List, next *Revision, phase release.Phase) List {
		result, err := revisions.AppendNext(NextInput{StackName: "shop", Record: release.Record{Phase: phase}, Data: next.Object.Data, LivePods: live})
		requireNoError(t, err)
		return result
	}
	listChanged := func(stored *Revision) string {
		digests := computeDigests(t, stored).Pods
		maps.DeleteFunc(digests, func(name, podsDigest string) bool { return live[name] == podsDigest })
		return fmt.Sprint(slices.Sorted(maps.Keys(digests)))
	}
	revisions = appendNext(revisions, template, release.Succeeded)
	if actual := listChanged(revisions.Latest()); actual != "[]" {
		t.Fatalf("the first release restarts %s", actual)
	}

	for _, test := range []struct {
		name                    string
		next                    *Revision
		byRelease, byItsFailure string
	}{
		{"a tag", buildRevision(t, strings.Replace(specWithReaders, "web:1", "web:2", 1), data), "[server]", "[]"},
		// They read the original, which has the new value, so a rollback must give them copies.
		{"a key", buildRevision(t, specWithReaders, map[string]string{"a": "1", "b": "3"}), "[by-sub-path server]", "[by-sub-path server]"},
	} {
		result := appendNext(revisions, test.next, release.Releasing)
		actual := listChanged(result.Latest()) + listChanged(result.FindLastSuccessful())
		if expected := test.byRelease + test.byItsFailure; actual != expected {
			t.Errorf("%s: expected the release and its failure to restart %s, actual %s", test.name, expected, actual)
		}
	}
}

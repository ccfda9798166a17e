package dryrun

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/testkit"
)

func TestExportChangesOnlyTheRelease(t *testing.T) {
	const stored = `{deletionPolicy: Delete, server: {image: old, replicas: 1, expose: {host: old.test}},
	  database: {version: 16, instances: 2, extensions: [vector]}}`
	for name, test := range map[string]struct{ live, expected string }{
		"of a Stack that has changed since": {
			`{deletionPolicy: Retain, server: {image: new, replicas: 4, expose: {host: new.test, routes: [{path: /a, service: added}]}},
			  services: [{name: added, image: new, port: 80}], database: {version: 17, instances: 3}}`,
			`{deletionPolicy: Retain, server: {image: old, replicas: 4, expose: {host: new.test, routes: []}}, database: {version: 17, instances: 3}}`,
		},
		"of one that was recovered from its bucket": {
			`{deletionPolicy: Retain, database: {version: 17, instances: 1, bootstrap: {withRevision: true, s3: {bucket: b}}}}`,
			`{deletionPolicy: Retain, server: {image: old, replicas: 1, expose: {host: old.test}},
			  database: {version: 17, instances: 2, extensions: [vector], bootstrap: {withRevision: true, s3: {bucket: b}}}}`,
		},
	} {
		actual := mergeSpecs(testkit.Decode[v1.StackSpec](t, stored), testkit.Decode[v1.StackSpec](t, test.live))
		if diff := cmp.Diff(testkit.Decode[v1.StackSpec](t, test.expected), actual); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

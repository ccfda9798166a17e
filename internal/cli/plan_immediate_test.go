package cli

import (
	"slices"
	"testing"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/testkit"
)

func TestPlanListsOnlyChangesThatApplyImmediately(t *testing.T) {
	before := testkit.Decode[v1.StackSpec](t, `
server: {image: old, replicas: 1}
services: [{name: sweep, image: old}]
volumes: [{name: uploads, size: 1Gi}]
database: {instances: 2}`)
	after := testkit.Decode[v1.StackSpec](t, `
adopt: true
server: {image: new, replicas: 2, expose: {host: shop.test}}
services: [{name: sweep, image: new, suspend: true}, {name: added, image: new, replicas: 3}]
volumes: [{name: uploads, size: 2Gi}]
database: {instances: 3}
migration: {args: [migrate], timeout: 1m}`)
	expected := []string{
		"adopt: unset -> true",
		"database.instances: 2 -> 3",
		`server.expose.host: unset -> "shop.test"`,
		"server.replicas: 1 -> 2",
		"services[sweep].suspend: unset -> true",
		`volumes[uploads].size: "1Gi" -> "2Gi"`,
	}
	actual := listDifferences(groupImmediateFields(before), groupImmediateFields(after))
	if !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

package compose

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, 500) }

func composeSpec(t *testing.T, spec string) *Application {
	t.Helper()
	app, err := Compose("shop", testkit.Decode[v1.StackSpec](t, spec))
	if err != nil {
		t.Fatal(err)
	}
	return app
}

func TestOrderFollowsNeedsOrReportsARealCycle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := []string{"a", "b", "c", "d", "e"}
		var spec v1.StackSpec
		needs := map[string][]string{}
		for _, name := range names {
			service := v1.StackService{Name: name}
			others := slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
			service.Port = 80
			service.Needs = rapid.SliceOfNDistinct(rapid.SampledFrom(others), 0, 2, rapid.ID).Draw(t, name)
			spec.Services, needs[name] = append(spec.Services, service), service.Needs
		}
		app, err := Compose("shop", &spec)
		if err != nil {
			_, text, _ := strings.Cut(err.Error(), "a cycle: ")
			cycle := strings.Split(text, " -> ")
			for i, name := range cycle[1:] {
				if !slices.Contains(needs[cycle[i]], name) {
					t.Fatalf("%v, but %s does not need %s", err, cycle[i], name)
				}
			}
			if len(cycle) < 3 || cycle[0] != cycle[len(cycle)-1] {
				t.Fatalf("no cycle: %v", err)
			}
			return
		}
		var started []string
		for _, component := range app.Components {
			for _, need := range component.Needs {
				if !slices.Contains(started, need) {
					t.Fatalf("%s comes before %s", component.Name, need)
				}
			}
			started = append(started, component.Name)
		}
		shuffled := v1.StackSpec{Services: rapid.Permutation(spec.Services).Draw(t, "shuffled")}
		if other, _ := Compose("shop", &shuffled); len(started) != len(names) || other.Digest() != app.Digest() {
			t.Fatalf("the order of the list matters, or not all of %v start", started)
		}
	})
}

func TestOnlyWhatPodsRunMakesARelease(t *testing.T) {
	const base = `{volumes: [{name: v, size: %s}], database: {%s}, server: {image: i, port: 80, mounts: [{name: v, path: /v}], %s}, %s}`
	digest := func(size, database, server, more string) string {
		return composeSpec(t, fmt.Sprintf(base, size, database, server, more)).Digest()
	}
	before := digest("1Gi", "", "", "")
	for after, release := range map[[4]string]bool{
		{"2Gi", "instances: 3", "replicas: 5, expose: {host: a.test}",
			"stopped: true, deletionPolicy: Delete, release: {timeout: 1s}"}: false,
		{"1Gi", "", "autoscale: {max: 3}", ""}:          false,
		{"1Gi", "", "args: [x]", ""}:                    true,
		{"1Gi", "", "", "env: [{name: A, value: b}]"}:   true,
		{"1Gi", "", "", "version: two"}:                 true,
		{"1Gi", "", "", "migration: {args: [migrate]}"}: true,
	} {
		if changed := digest(after[0], after[1], after[2], after[3]) != before; changed != release {
			t.Errorf("%q: a release: %t, expected %t", after, changed, release)
		}
	}
}

func TestEmptyNeedsMeansNone(t *testing.T) {
	const services = `services: [{name: cart, image: i, port: 80}, {name: worker, image: i}]`
	for needs, expected := range map[string]string{
		"": "[cart]", "needs: []": "[]", "needs: [worker, database]": "[worker]",
	} {
		app := composeSpec(t, `{database: {}, server: {image: i, port: 80, `+needs+`}, `+services+`}`)
		if actual := fmt.Sprint(app.Component("server").Needs); actual != expected {
			t.Errorf("%q: got %s, expected %s", needs, actual, expected)
		}
	}
}

// A stored revision is composed anew by each version of the operator.
func TestCompositionIsStable(t *testing.T) {
	app := composeSpec(t, `
version: "1"
env: [{name: LEVEL, value: info}]
imagePullSecrets: [{name: pull}]
volumes: [{name: uploads, size: 1Gi}, {name: cache, claimName: mine}, {name: shared, size: 1Gi, accessMode: ReadWriteMany}]
database: {}
server: {image: web, port: 80, command: [run], args: [serve], serviceAccountName: web, mounts: [{name: uploads, path: /u}]}
services:
- {name: redis, image: redis, port: 6379, scheme: redis, standalone: true, mounts: [{name: shared, path: /s}]}
- {name: sweep, image: web, schedule: "@daily", mounts: [{name: uploads, path: /u}, {name: cache, path: /c}]}
migration: {args: [migrate]}
verify: {image: curl}`)
	all := map[string]any{"digest": app.Digest()}
	for _, component := range app.Components {
		all[component.Name] = component.Pods
	}
	for name, task := range app.Tasks() {
		all[name] = task.Pods
	}
	testkit.Golden(t, "composition.yaml", all)
}

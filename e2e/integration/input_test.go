package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
)

func TestAdmissionRejectsInvalidInputWithAHint(t *testing.T) {
	s := newParallelNamespace(t)
	buildNamedStack := func(name, spec string) string {
		return "{kind: Stack, metadata: {name: " + name + "}, spec: {" + spec + "}}"
	}
	spec := func(text string) string { return buildNamedStack("shop", text) }
	for manifest, expected := range map[string]string{
		buildNamedStack(strings.Repeat("a", 50), ""): "at most 40 characters",
		buildNamedStack("shop.v2", ""):               "lower-case letters, digits and dashes",
		buildNamedStack("1shop", ""):                 "start with a letter",
		buildNamedStack(strings.Repeat("a", 40), `services: [{name: `+strings.Repeat("b", 12)+`, image: i, schedule: "@daily"}]`): "52 with a schedule",
		buildNamedStack(strings.Repeat("a", 40), `services: [{name: `+strings.Repeat("b", 23)+`, image: i}]`):                     "at most 63 characters",
		`{kind: Database, metadata: {name: ` + strings.Repeat("a", 50) + `}}`:                                                     "at most 49 characters",
		`{kind: AppService, metadata: {name: ` + strings.Repeat("a", 53) + `}, spec: {image: i, schedule: "@daily"}}`:             "at most 52 characters",

		spec(`services: [{name: cart, image: i}, {name: cart, image: j}]`):     `duplicate entries for key [name="cart"]`,
		spec(`services: [{name: server, image: i}]`):                           "belongs to the Stack's server or database",
		spec(`services: [{name: database, image: i}]`):                         "belongs to the Stack's server or database",
		spec(`services: [{name: database-ro, image: i}]`):                      "belongs to the Stack's server or database",
		spec(`services: [{name: Cart, image: i}]`):                             "lower-case",
		spec(`services: [{name: a, image: i, schedule: "@daily", port: 80}]`):  "a scheduled job has no port",
		spec(`services: [{name: a, image: i, timeZone: UTC}]`):                 "timeZone needs schedule",
		spec(`services: [{name: a, image: i, health: {path: /}}]`):             "health has nothing to check",
		spec(`server: {image: i}`):                                             "port is required",
		spec(`server: {image: i, port: 80, replica: 2}`):                       ".spec.server.replica: field not declared",
		spec(`server: {image: i, port: 80, health: {path: healthz}}`):          "starts with a slash",
		spec(`server: {image: i, port: 80, autoscale: {min: 3, max: 2}}`):      "must not be above",
		spec(`server: {image: i, port: 80, expose: {host: "https://a.test"}}`): "no scheme",
		spec(`server: {image: i, port: 80}, migration: {}`):                    "would run the server",
		spec(`release: {timeout: "600"}`):                                      "needs a unit",
		spec(`version: 2.4`):                                                   ".spec.version: expected string",

		spec(`database: {storage: {size: 10}}`):                                                     "spec.database.storage.size: Invalid value: \"\": a size needs a unit",
		spec(`database: {storage: {size: "10"}}`):                                                   "a size needs a unit",
		spec(`database: {storage: {size: 10m}}`):                                                    "a size needs a unit",
		spec(`server: {image: i, port: 80, resources: {limits: {cpu: "1e1.5"}}}`):                   "spec.server.resources.limits.cpu",
		spec(`database: {storage: {size: 10GB}}`):                                                   "spec.database.storage.size",
		spec(`volumes: [{name: v, size: 10}]`):                                                      "a size needs a unit",
		spec(`volumes: [{name: v}]`):                                                                "exactly one of",
		spec(`database: {version: 15}`):                                                             "the supported major versions are 16 and 17",
		spec(`database: {backup: {storage: {size: 10}}}`):                                           "a size needs a unit",
		spec(`database: {backup: {s3: {bucket: "s3://b/p", secretName: k}}}`):                       "the bucket's name alone",
		spec(`database: {backup: {s3: {bucket: bb}}}`):                                              "set one of secretName",
		spec(`database: {backup: {s3: {bucket: bb, secretName: k, endpoint: "http://s3.test"}}}`):   "over TLS only",
		spec(`database: {backup: {s3: {bucket: bb, secretName: k, path: "a\nb"}}}`):                 "a path holds only",
		spec(`database: {bootstrap: {stack: a, database: b}}`):                                      "exactly one of stack",
		`{kind: StackRestore, metadata: {name: r}, spec: {stack: a, time: "2027-01-02 10:00"}}`:     "needs a date, seconds and a zone",
		`{kind: StackRestore, metadata: {name: r}, spec: {stack: a, backup: b, beforeRevision: 2}}`: "set only one of",
		spec(`database: {instances: 10}`):                                                           "spec.database.instances",
		spec(`database: {extensions: ["a\"; DROP ROLE app"]}`):                                      "spec.database.extensions[0]",
		spec(`database: {extensions: ["a\nb"]}`):                                                    "spec.database.extensions[0]",
	} {
		if err := s.TryApply(manifest, client.DryRunAll); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s\nexpected an error with: %s\nactual: %v", manifest, expected, err)
		}
	}
}

func TestEquivalentInputFormsAreAccepted(t *testing.T) {
	s := newParallelNamespace(t)
	for _, database := range []string{`{version: 17}`, `{version: "17"}`, `{storage: {size: 10G}}`, `{storage: {size: 10Gi}}`, `{storage: {size: 20000000000}}`} {
		if err := s.TryApply(harness.BuildStack("database: "+database), client.DryRunAll); err != nil {
			t.Errorf("%s: %v", database, err)
		}
	}
	s.RunStack(`{services: [{name: sweep, image: i, schedule: "@daily"}], volumes: [{name: v, size: 10G, storageClassName: ""}]}`)
	harness.ExpectEqual(t, "size", harness.Get[corev1.PersistentVolumeClaim](s, "shop-v").Spec.Resources.Requests.Storage().Value(), 10_000_000_000)
	harness.ExpectEqual(t, "schedule", harness.Get[batchv1.CronJob](s, "shop-sweep").Spec.Schedule, "@daily")
}

func TestSamplesAreValid(t *testing.T) {
	s := newParallelNamespace(t)
	paths, err := filepath.Glob("../../config/samples/*.yaml")
	if s.Must(err); len(paths) == 0 {
		t.Fatal("no samples")
	}
	for _, path := range paths {
		sample, err := os.ReadFile(path)
		s.Must(err)
		if err := s.TryApply(string(sample), client.DryRunAll); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestLongestNamesFit(t *testing.T) {
	s := newParallelNamespace(t)
	name := strings.Repeat("a", 40)
	s.Apply(`{kind: Stack, metadata: {name: ` + name + `}, spec: {
		volumes: [{name: ` + strings.Repeat("v", 56) + `, size: 1Gi, storageClassName: ""}],
		server: {image: i, port: 80, replicas: 2, mounts: [{name: ` + strings.Repeat("v", 56) + `, path: /v}]}, postMigration: {args: [x]},
		services: [{name: ` + strings.Repeat("b", 22) + `, image: i, port: 80}, {name: ` + strings.Repeat("c", 11) + `, image: i, schedule: "@daily"}]}}`)
	harness.WaitForState[v1.Stack](s, name, v1.Ready, "3 components")

	database := strings.Repeat("d", 49)
	s.Apply(`{kind: Database, metadata: {name: ` + database + `}, spec: {instances: 9}}`)
	harness.Get[corev1.Service](s, database+"-failover")
	// The StatefulSet controller adds a dash and ten characters, for a label's value.
	if set := harness.Get[appsv1.StatefulSet](s, database); len(set.Name)+11 > 63 {
		t.Errorf("%s is too long for its pods' labels", set.Name)
	}
}

func TestChangesThatTheDataCannotFollowAreRefused(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(harness.BuildStack(`{paused: true, database: {storage: {size: 20Gi}}}`))
	for spec, expected := range map[string]string{
		`{database: {storage: {size: 20Gi}, version: 16}}`:                     "major version",
		`{database: {storage: {size: 20Gi}, external: {secretName: x}}}`:       "between external and managed",
		`{database: {storage: {size: 20Gi}, securityContext: {runAsUser: 5}}}`: "owns the data files",
	} {
		if err := s.TryApply(harness.BuildStack(spec)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s\nexpected an error with: %s\nactual: %v", spec, expected, err)
		}
	}
}

func TestAnInvalidSpecThatPassesAdmissionStalls(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`services: [{name: cart, image: i, port: 80}]`)
	before := harness.Get[v1.AppService](s, "shop-cart").Generation
	for spec, expected := range map[string]string{
		`services: [{name: cart, image: j}, {name: b, image: j, needs: [cat]}]`:                           `services[1].needs: no service "cat"; did you mean "cart"?`,
		`services: [{name: cart, image: j, needs: [cart]}]`:                                               `services[0].needs: "cart" needs itself`,
		`services: [{name: cart, image: j, needs: [b]}, {name: b, image: j, needs: [cart]}]`:              "a cycle: cart -> b -> cart",
		`services: [{name: cart, image: j, schedule: "61 * * * *"}]`:                                      `services[0].schedule: "61 * * * *" is no cron schedule`,
		`services: [{name: cart, image: j, schedule: "@daily", timeZone: Paris}]`:                         `services[0].timeZone: no zone "Paris"`,
		`services: [{name: cart, image: j, mounts: [{name: data, path: /d}]}]`:                            `services[0].mounts[0].name: no volume "data"`,
		`services: [{name: cart, image: j, podTemplate: {spec: {nodeSelecter: {a: b}}}}]`:                 `services[0].podTemplate: unknown field "spec.nodeSelecter"`,
		`services: [{name: cart, image: j, podTemplate: {spec: {containers: [{name: main}]}}}]`:           `container "main" has no image`,
		`services: [{name: cart, image: j, podTemplate: {spec: {containers: [{name: {}}, {name: {}}]}}}]`: `services[0].podTemplate: json: cannot unmarshal object`,
		`server: {image: j, port: 80, expose: {host: a.test, routes: [{path: /a, service: x}]}}`:          `server.expose.routes[0].service: no service "x"`,
	} {
		s.Apply(harness.BuildStack(spec))
		s.WaitForStackStalled(expected)
	}
	harness.ExpectEqual(t, "generation of the running service", harness.Get[v1.AppService](s, "shop-cart").Generation, before)
}

func TestMissingReferencesAreNamedAndConverge(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(harness.BuildStack(`
		volumes: [{name: conf, configMap: settings}, {name: data, size: 1Gi, storageClassName: ` + s.Namespace + `}]
		server:
		  {image: i, port: 80, mounts: [{name: conf, path: /c}], env: [{name: A, valueFrom: {secretKeyRef: {name: keys, key: a}}}]}`))
	s.WaitForStackStalled("StorageClass " + s.Namespace + " does not exist")
	s.Apply(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: ` + s.Namespace + `}, provisioner: none}`)
	s.WaitForStackStalled("server: ConfigMap settings does not exist")
	s.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`)
	s.WaitForStackStalled("server: Secret keys does not exist")
	s.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {b: x}}`)
	s.WaitForStackStalled(`server: Secret keys has no key "a"`)
	s.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {a: x}}`)
	s.WaitForStackReady()
}

package integration

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
)

func getContainer(s *harness.TestNamespace, deployment string) corev1.Container {
	s.Helper()
	return harness.Get[appsv1.Deployment](s, deployment).Spec.Template.Spec.Containers[0]
}

func listEnvVars(s *harness.TestNamespace, deployment string) []string {
	s.Helper()
	var names []string
	for _, variable := range getContainer(s, deployment).Env {
		names = append(names, variable.Name+"="+variable.Value)
	}
	return names
}

func TestComponentsStartInOrderAndInParallel(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(harness.BuildStack(`
		server: {image: i, port: 80}
		database: {external: {secretName: outside}}
		services:
		- {name: redis, image: i, port: 6379, standalone: true}
		- {name: a, image: slow, port: 80}
		- {name: b, image: slow, port: 80}
		- {name: worker, image: i, needs: [a]}`))
	expectWaiting := func(names ...string) {
		t.Helper()
		for _, component := range harness.Get[v1.Stack](s, "shop").Status.Components {
			if slices.Contains(names, component.Name) != (component.Message == "waiting to start") {
				t.Fatalf("only %v should be waiting: %+v", names, component)
			}
		}
	}
	harness.WaitForState[v1.AppService](s, "shop-redis", v1.Ready, "")
	s.WaitForStackStalled("database: external: Secret outside does not exist")
	expectWaiting("a", "b", "worker", "server")

	s.Apply(externalSecret)
	waitForSlowPod(s, "a")
	waitForSlowPod(s, "b")
	harness.WaitForState[v1.Stack](s, "shop", v1.Reconciling, "a: rolling out")
	expectWaiting("worker", "server")
	unblockSlowPod(s, "a")
	harness.WaitForState[v1.AppService](s, "shop-worker", v1.Ready, "")
	harness.ExpectEqual(t, "the server exists before b is ready", harness.Find[v1.Server](s, "shop-server") != nil, false)
	unblockSlowPod(s, "b")
	harness.ExpectEqual(t, "URL", s.WaitForStackReady().Status.URL, "http://shop-server."+s.Namespace+".svc:80")
}

func TestWiring(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(externalSecret)
	s.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: mine}, data: {CART_API_HOST: elsewhere}}`)
	s.RunStack(`
		env: [{name: LEVEL, value: info}]
		database: {external: {secretName: outside}}
		server: {image: i, port: 80, envFrom: [{configMapRef: {name: mine}}], env: [{name: PGUSER, value: me}, {name: LEVEL, value: debug}]}
		services:
		- {name: redis, image: i, port: 6379, scheme: redis, standalone: true}
		- {name: cart-api, image: i, port: 8080}`)
	harness.ExpectEqual(t, "the server's variables", strings.Join(listEnvVars(s, "shop-server"), " "),
		"DATABASE_URL= PGHOST= PGPORT= PGDATABASE= PGUSER=me PGPASSWORD= PGSSLMODE= PGSSLROOTCERT= "+
			"CART_API_URL=http://shop-cart-api:8080 CART_API_PORT=8080 REDIS_URL=redis://shop-redis:6379 REDIS_HOST=shop-redis REDIS_PORT=6379 LEVEL=debug")
	harness.ExpectEqual(t, "a standalone service's variables", len(listEnvVars(s, "shop-redis")), 0)
	harness.ExpectEqual(t, "DATABASE_URL's Secret", getContainer(s, "shop-cart-api").Env[0].ValueFrom.SecretKeyRef.Name, "shop-database")
}

func TestFieldsRemovedFromTheSpecAreDeleted(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`
		server: {image: i, port: 80, replicas: 3, args: [x], podLabels: {team: a}}
		services: [{name: cart, image: i, port: 80}]`)
	harness.Patch[v1.Stack](s, "shop", `spec: {server: {needs: []}}`)
	s.WaitForStackReady()
	harness.ExpectEqual(t, "variables with no needs", len(listEnvVars(s, "shop-server")), 0)
	s.RunStack(`{server: {image: i, port: 80}, release: {observationPeriod: 0s}}`)
	harness.WaitForDeletion[v1.AppService](s, "shop-cart")
	harness.WaitForDeletion[appsv1.Deployment](s, "shop-cart")
	harness.WaitForDeletion[corev1.Service](s, "shop-cart")
	deployment := harness.Get[appsv1.Deployment](s, "shop-server")
	harness.ExpectEqual(t, "replicas", *deployment.Spec.Replicas, 1)
	harness.ExpectEqual(t, "label", deployment.Spec.Template.Labels["team"], "")
	harness.ExpectEqual(t, "args and variables", len(getContainer(s, "shop-server").Args)+len(listEnvVars(s, "shop-server")), 0)
}

func TestStatusNamesTheComponentAndTheCause(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(harness.BuildStack(`services: [{name: cart, image: example.com/missing:1, port: 80}]`))
	s.WaitForStackStalled("cart: cannot pull image example.com/missing:1")
	s.WaitForEvent("ImagePull", "cart: cannot pull image")
	s.Apply(harness.BuildStack(`services: [{name: cart, image: crash, port: 80}]`))
	s.WaitForStackStalled("cart: container app is in CrashLoopBackOff (exit code 1)")
	s.RunStack(`services: [{name: cart, image: i, port: 80}]`)
}

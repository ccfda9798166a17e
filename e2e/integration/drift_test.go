package integration

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
)

// sumMetric adds up one of the operators' metrics, for each controller.
func sumMetric(s *harness.TestNamespace, metric string) map[string]float64 {
	families, err := metrics.Registry.Gather()
	s.Must(err)
	sums := map[string]float64{}
	for _, family := range families {
		for _, series := range family.GetMetric() {
			for _, label := range series.GetLabel() {
				if family.GetName() == metric && label.GetName() == "controller" {
					sums[label.GetValue()] += series.GetCounter().GetValue() + series.GetGauge().GetValue()
				}
			}
		}
	}
	return sums
}

// restartOperators restarts the operators, and waits until they have reconciled all that they found.
func restartOperators(s *harness.TestNamespace, resources map[string]float64) {
	operators.stop()
	before := sumMetric(s, "controller_runtime_reconcile_total")
	s.Must(operators.start())
	s.WaitFor("the operators to reconcile every resource", func() bool {
		done, busy := sumMetric(s, "controller_runtime_reconcile_total"), sumMetric(s, "controller_runtime_active_workers")
		for controller, count := range resources {
			if done[controller] < before[controller]+count || busy[controller] > 0 {
				return false
			}
		}
		return true
	})
}

func TestAConvergedStackCausesNoWrites(t *testing.T) {
	s := newSerialNamespace(t)
	s.Apply(externalSecret)
	s.Apply(`{kind: Database, metadata: {name: managed}, spec: {instances: 3, storage: {storageClassName: ""}}}`)
	s.RunStack(`
		volumes: [{name: data, size: 1Gi, storageClassName: ""}]
		database: {external: {secretName: outside}}
		migration: {args: [migrate]}
		server:
		  {image: i, port: 80, replicas: 2, resources: {requests: {cpu: "0.5"}}, extraPorts: [{name: dns, port: 80, protocol: UDP}],
		   env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: EMPTY, value: ""}], health: {path: /, host: a.test},
		   podTemplate: {spec: {containers: [{name: sidecar, image: i, ports: [{containerPort: 9}]}]}},
		   expose: {host: a.test, routes: [{path: /cart, service: cart}]}}
		services:
		- {name: cart, image: i, port: 80, autoscale: {min: 2, max: 4}}
		- {name: worker, image: i, mounts: [{name: data, path: /data}]}
		- {name: sweep, image: i, schedule: "@daily"}`)
	harness.WaitForState[v1.Database](s, "managed", v1.Reconciling, "no primary")
	resources := map[string]float64{"stack": 1, "server": 1, "appservice": 3, "database": 2}
	restartOperators(s, resources) // This flushes pending writes, such as events.

	settled := len(operators.listWrites(s.Namespace))
	restartOperators(s, resources)
	if writes := operators.listWrites(s.Namespace)[settled:]; len(writes) > 0 || settled == 0 {
		t.Errorf("%d writes to settle, and then: %q", settled, writes)
	}
}

func TestDeletedAndEditedChildrenAreRepaired(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`server: {image: i, port: 80, args: [a], env: [{name: A, value: b}], expose: {host: a.test}}`)
	waitForRepair := func() {
		t.Helper()
		harness.WaitForObject(s, "shop-server", "be repaired", func(deployment *appsv1.Deployment) bool {
			app := deployment.Spec.Template.Spec.Containers[0]
			return *deployment.Spec.Replicas == 1 && app.Image == "i" && slices.Equal(app.Args, []string{"a"}) &&
				len(app.Env) == 1 && app.Env[0].Value == "b" && deployment.Labels[v1.LabelManagedBy] == v1.ServerOperator
		})
		s.WaitForStackReady()
	}
	for _, patch := range []string{
		`{"op": "replace", "path": "/spec/replicas", "value": 0}`,
		`{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "other"}`,
		`{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "more"}`,
		`{"op": "remove", "path": "/spec/template/spec/containers/0/env"}`,
		`{"op": "replace", "path": "/spec/template/spec/containers/0/env/0", "value": {"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}}`,
		`{"op": "remove", "path": "/metadata/labels"}`,
	} {
		s.Must(s.Client.Patch(t.Context(), harness.Get[appsv1.Deployment](s, "shop-server"), client.RawPatch(types.JSONPatchType, []byte("["+patch+"]"))))
		waitForRepair()
	}
	harness.Patch[v1.Server](s, "shop-server", `spec: {image: other}`)
	harness.WaitForObject(s, "shop-server", "be repaired", func(server *v1.Server) bool { return server.Spec.Image == "i" })
	harness.Patch[corev1.Service](s, "shop-server", `spec: {ports: [{name: main, port: 81}]}`)
	harness.WaitForObject(s, "shop-server", "be repaired", func(service *corev1.Service) bool {
		return len(service.Spec.Ports) == 1 && service.Spec.Ports[0].Port == 80
	})

	expectRecreated[networkingv1.Ingress](s)
	expectRecreated[corev1.Service](s)
	expectRecreated[appsv1.Deployment](s)
	expectRecreated[v1.Server](s)
	waitForRepair()
	harness.ExpectEqual(t, "revision", s.WaitForStackReady().Status.Revision, 1)
}

func expectRecreated[T any, P harness.Object[T]](s *harness.TestNamespace) {
	s.Helper()
	old := harness.Get[T, P](s, "shop-server").GetUID()
	harness.Delete[T, P](s, "shop-server")
	harness.WaitForObject[T, P](s, "shop-server", "be recreated", func(object P) bool { return object.GetUID() != old })
}

func TestFieldsOfOtherManagersArePreserved(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`server: {image: i, port: 80}`)
	harness.Patch[appsv1.Deployment](s, "shop-server", `spec: {template: {metadata: {annotations: {mesh: "yes"}}}}`)
	s.RunStack(`server: {image: j, port: 80}`)
	harness.ExpectEqual(t, "annotation", harness.Get[appsv1.Deployment](s, "shop-server").Spec.Template.Annotations["mesh"], "yes")
}

func TestAnUnownedObjectIsAConflict(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(`{apiVersion: v1, kind: Service, metadata: {name: shop-server}, spec: {ports: [{port: 1}]}}`)
	s.Apply(harness.BuildStack(`server: {image: i, port: 80}`))
	s.WaitForStackStalled("server: Service shop-server exists and does not belong to this Server")
	harness.ExpectEqual(t, "the other's port", harness.Get[corev1.Service](s, "shop-server").Spec.Ports[0].Port, 1)
	harness.Delete[corev1.Service](s, "shop-server")
	s.WaitForStackReady()

	// Both of these Stacks need the name shop-a-b.
	s.RunStack(`services: [{name: a-b, image: i}]`)
	s.Apply(`{kind: Stack, metadata: {name: shop-a}, spec: {services: [{name: b, image: j}]}}`)
	harness.WaitForState[v1.Stack](s, "shop-a", v1.Stalled, "AppService shop-a-b exists and does not belong to this Stack")
	harness.ExpectEqual(t, "image", getContainer(s, "shop-a-b").Image, "i")
}

func TestUnrelatedSecretsAreNotCached(t *testing.T) {
	s := newSerialNamespace(t)
	s.RunStack(`server: {image: i, port: 80}`)
	restart := func() { restartOperators(s, map[string]float64{"stack": 1, "server": 1}) }
	measureHeap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // The first only moves sync.Pool entries to the victim cache.
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	restart()
	before, content := measureHeap(), strings.Repeat("x", 100_000)
	for i := range 400 {
		// kubectl apply puts a copy of a Secret in its metadata.
		s.Must(s.Client.Create(t.Context(), &corev1.Secret{StringData: map[string]string{"key": content}, ObjectMeta: metav1.ObjectMeta{
			Name: fmt.Sprint("other", i), Annotations: map[string]string{corev1.LastAppliedConfigAnnotation: content, "note": content},
		}}))
	}
	restart()
	// A watch holds Secrets in its buffers until it has decoded them. A cache would hold at least 38 MiB permanently.
	s.WaitUntil("the heap to be within 20 MiB of its earlier size", func() error {
		if grown := (measureHeap() - before) >> 20; grown > 20 {
			return fmt.Errorf("400 Secrets of 100 KB take %d MiB", grown)
		}
		return nil
	})
	s.Must(s.Client.DeleteAllOf(t.Context(), &corev1.Secret{}))
}

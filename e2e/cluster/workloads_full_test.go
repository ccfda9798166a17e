//go:build e2e && full

package cluster

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func TestPodsThatShareAVolumeShareANode(t *testing.T) {
	s := newParallelNamespace(t, "baseline")
	s.RunStack(`
		volumes: [{name: a, size: 1Gi}, {name: b, size: 1Gi}]
		server: {image: "testapp:root", args: [serve], port: 8080, replicas: 2, mounts: [{name: a, path: /a}]}
		services:
		- {name: both, image: "testapp:root", args: [serve], port: 8080, mounts: [{name: a, path: /a}, {name: b, path: /b}]}
		- {name: second, image: "testapp:root", args: [serve], port: 8080, mounts: [{name: b, path: /b}]}
		- {name: tick, image: "testapp:1", args: [get, "$(SERVER_URL)/touch?q=/a/tick"], needs: [server], schedule: "* * * * *", timeZone: Asia/Tokyo}`)
	nodes := map[string]bool{}
	for _, component := range []string{"server", "both", "second"} {
		for _, pod := range s.ListPods(v1.LabelComponent, component) {
			nodes[pod.Spec.NodeName] = true
		}
	}
	harness.ExpectEqual(t, "nodes", len(nodes), 1)
	server := framework.NewServiceEndpoint(s, "shop-server")
	harness.ExpectEqual(t, "an image that runs as root does", server.Get("/uid"), "0")
	if _, err := server.TryGet("/read", "/var/run/secrets/kubernetes.io/serviceaccount/token"); err == nil {
		t.Error("the pod has an API token")
	}
	framework.NewServiceEndpoint(s, "shop-both").WaitForResponse("touched", "/read", "/a/tick")
	harness.WaitForObject(s, "shop-tick", "have succeeded", func(tick *v1.AppService) bool { return tick.Status.LastSuccessfulTime != nil })
}

func TestAutoscalerScalesUnderLoad(t *testing.T) {
	if framework.SandboxScript != "" { // While no other test runs, as a new API briefly breaks discovery.
		if _, err := framework.TryCommand(framework.SandboxScript, "start", "metrics"); err != nil {
			t.Fatal(err)
		}
	}
	s := newParallelNamespace(t)
	s.RunStack(`server: {image: "testapp:1", args: [serve], port: 8080, resources: {requests: {cpu: 20m}}, autoscale: {max: 3}}`)
	stop := framework.NewServiceEndpoint(s, "shop-server").StartLoad("/burn")
	harness.WaitForState[v1.Server](s, "shop-server", v1.Ready, "3 pods")
	stop()
	pods := s.GetPodIDs("server")
	s.RunStack(`server: {image: "testapp:1", args: [serve], port: 8080, resources: {requests: {cpu: 20m}}}`)
	harness.ExpectEqual(t, "pods after autoscale is turned off", s.GetPodIDs("server"), pods)
}

func TestRoutesThroughIngressAndGateway(t *testing.T) {
	framework.RequireSandbox(t)
	s := newParallelNamespace(t)
	for _, gatewayField := range []string{"", "gateway: {name: traefik, namespace: default},"} {
		host := fmt.Sprintf("%s-%d.test", s.Namespace, len(gatewayField))
		stack := s.RunStack(`
			server: {image: "testapp:1", args: [serve], port: 8080, expose: {host: ` + host + `, ` + gatewayField + ` routes: [{path: /cart, service: cart}]}}
			services: [{name: cart, image: "testapp:2", args: [serve], port: 8080}]`)
		framework.NewIngressEndpoint(s, stack.Status.URL).WaitForResponse("1", "/")
		framework.NewIngressEndpoint(s, stack.Status.URL).WaitForResponse("2", "/cart/items")
	}
	harness.Patch[v1.Stack](s, "shop", `spec: {server: {expose: {gateway: {sectionName: none}}}}`)
	s.WaitForStackStalled("server: Gateway traefik refuses the route")
}

func TestAdoptionAndUpdateDropNoRequest(t *testing.T) {
	s := newParallelNamespace(t, "baseline")
	// As a chart would make them: with a selector on labels that Brolly sets too, and a named port.
	s.Apply(`
		apiVersion: apps/v1
		kind: Deployment
		metadata: {name: shop-server, labels: {app.kubernetes.io/managed-by: Helm}}
		spec:
		  replicas: 2
		  selector:
		    matchLabels: {app.kubernetes.io/instance: chart}
		    matchExpressions: [{key: tier, operator: In, values: [web, front]}]
		  template:
		    metadata: {labels: {app.kubernetes.io/instance: chart, tier: web, role: serving}}
		    spec:
		      containers:
		      - {name: chart, image: "testapp:1", args: [serve], ports: [{name: http, containerPort: 8080}], env: [{name: OLD, value: x}],
		         readinessProbe: {tcpSocket: {port: http}, periodSeconds: 1}, lifecycle: {preStop: {sleep: {seconds: 5}}}}
		---
		{apiVersion: v1, kind: Service, metadata: {name: shop-server}, spec: {selector: {role: serving}, ports: [{port: 80, targetPort: http}]}}`)
	before := harness.WaitForObject(s, "shop-server", "be ready", func(deployment *appsv1.Deployment) bool { return deployment.Status.ReadyReplicas == 2 })
	server := framework.NewServiceEndpoint(s, "shop-server")
	stop := server.StartLoad("/")
	spec := `{adopt: %t, server: {image: "testapp:%d", args: [serve], port: 8080, replicas: 2}}`
	s.Apply(harness.BuildStack(fmt.Sprintf(spec, false, 2)))
	s.WaitForStackStalled("Deployment shop-server exists and does not belong to this Server")
	harness.ExpectEqual(t, "generation after a conflict", harness.Get[appsv1.Deployment](s, "shop-server").Generation, before.Generation)

	s.RunStack(fmt.Sprintf(spec, true, 2))
	framework.WaitForPodTermination(s)
	server.WaitForResponse("2", "/")
	adopted := harness.Get[appsv1.Deployment](s, "shop-server")
	harness.ExpectEqual(t, "the Deployment", adopted.UID, before.UID)
	harness.ExpectEqual(t, "containers", len(adopted.Spec.Template.Spec.Containers), 1)
	s.RunStack(fmt.Sprintf(spec, false, 3))
	framework.WaitForPodTermination(s)
	server.WaitForResponse("3", "/")
	stop()
}

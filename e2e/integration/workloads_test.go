package integration

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
)

// setScale sets a count through the scale subresource, as an autoscaler and kubectl do.
func setScale(s *harness.TestNamespace, object client.Object, replicas int32) {
	s.Helper()
	s.WaitUntil("scaling", func() error {
		var count autoscalingv1.Scale
		if err := s.Client.SubResource("scale").Get(s.Context(), object, &count); err != nil {
			return err
		}
		count.Spec.Replicas = replicas
		return s.Client.SubResource("scale").Update(s.Context(), object, client.WithSubResourceBody(&count))
	})
}

func TestTogglingAutoscaleKeepsTheReplicaCount(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`server: {image: i, port: 80, replicas: 3}`)
	pods := s.GetPodIDs("server")
	s.RunStack(`server: {image: i, port: 80, autoscale: {min: 2, max: 9}}`)
	harness.Get[autoscalingv2.HorizontalPodAutoscaler](s, "shop-server")
	harness.ExpectEqual(t, "pods after autoscale is turned on", s.GetPodIDs("server"), pods)

	setScale(s, harness.Get[appsv1.Deployment](s, "shop-server"), 5)
	s.RunStack(`server: {image: j, port: 80, autoscale: {min: 2, max: 9}}`)
	harness.WaitForState[v1.Server](s, "shop-server", v1.Ready, "5 pods")
	pods = s.GetPodIDs("server")
	harness.ExpectEqual(t, "revision", s.RunStack(`server: {image: j, port: 80}`).Status.Revision, 2)
	harness.WaitForDeletion[autoscalingv2.HorizontalPodAutoscaler](s, "shop-server")
	harness.ExpectEqual(t, "pods after autoscale is turned off", s.GetPodIDs("server"), pods)

	s.RunStack(`server: {image: j, port: 80, replicas: 1}`)
	harness.WaitForState[v1.Server](s, "shop-server", v1.Ready, "1 pod")
	harness.WaitForDeletion[policyv1.PodDisruptionBudget](s, "shop-server")
}

func TestScaleSubresource(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(`{kind: Database, metadata: {name: db}}`)
	s.RunStack(`{server: {image: i, port: 80}, services: [{name: cart, image: i}]}`)
	setScale(s, harness.Get[v1.Server](s, "shop-server"), 2)
	setScale(s, harness.Get[v1.AppService](s, "shop-cart"), 3)
	setScale(s, harness.Get[v1.Database](s, "db"), 2)
	harness.WaitForState[v1.Server](s, "shop-server", v1.Ready, "2 pods")
	harness.Get[policyv1.PodDisruptionBudget](s, "shop-server")
	harness.WaitForObject(s, "db", "have 2 replicas", func(set *appsv1.StatefulSet) bool { return *set.Spec.Replicas == 2 })
	s.RunStack(`{server: {image: i, port: 80}, services: [{name: cart, image: j}]}`)
	harness.WaitForState[v1.AppService](s, "shop-cart", v1.Ready, "3 pods")
}

func TestChangedSecretRestartsOnlyItsUsers(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(`
		{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {a: "1", b: "1"}}
		---
		{apiVersion: v1, kind: ConfigMap, metadata: {name: files}, data: {f: "1"}}`)
	s.RunStack(`
		volumes: [{name: files, configMap: files}]
		services:
		- {name: a, image: i, env: [{name: A, valueFrom: {secretKeyRef: {name: keys, key: a}}}]}
		- {name: b, image: i, env: [{name: B, valueFrom: {secretKeyRef: {name: keys, key: b}}}]}
		- {name: c, image: i, mounts: [{name: files, path: /f}]}`)
	a, b, c := s.GetPodIDs("a"), s.GetPodIDs("b"), s.GetPodIDs("c")
	harness.Patch[corev1.Secret](s, "keys", `stringData: {a: "2"}`)
	harness.Patch[corev1.ConfigMap](s, "files", `data: {f: "2"}`)
	s.WaitFor("a and c to restart", func() bool { return s.GetPodIDs("a") != a && s.GetPodIDs("c") != c })
	waitForRevision(s, 2) // The ConfigMap's change is a release, and the Secret's is not.
	harness.ExpectEqual(t, "pods of b", s.GetPodIDs("b"), b)
}

func TestRestrictedNamespaceAdmitsPods(t *testing.T) {
	t.Parallel()
	s := harness.NewTestNamespace(t, adminClient, time.Minute, map[string]string{"pod-security.kubernetes.io/enforce": "restricted"})
	s.RunStack(`
		server: {image: i, port: 80, podTemplate: {spec: {initContainers: [{name: setup, image: i}]}}}
		migration: {args: [x]}`)
}

func TestGatewayCRDsMayArriveLater(t *testing.T) {
	s := newParallelNamespace(t)
	const services = "\nservices: [{name: cart, image: i, port: 81}]"
	status := s.RunStack(`server: {image: i, port: 80, expose: {host: a.test, tlsSecretName: tls, className: c, annotations: {k: v}, routes: [{path: /cart, service: cart}]}}` + services).Status
	ingress := harness.Get[networkingv1.Ingress](s, "shop-server")
	cart := ingress.Spec.Rules[0].HTTP.Paths[0].Backend.Service
	harness.ExpectEqual(t, "Ingress", [5]string{status.URL, ingress.Spec.TLS[0].SecretName, *ingress.Spec.IngressClassName, ingress.Annotations["k"], cart.Name},
		[5]string{"https://a.test", "tls", "c", "v", "shop-cart"})
	harness.ExpectEqual(t, "the route's port", cart.Port.Number, 81)

	s.Apply(harness.BuildStack(`server: {image: i, port: 80, expose: {host: a.test, gateway: {name: g}}}` + services))
	s.WaitForStackStalled("server: the cluster has no HTTPRoute")
	harness.Get[networkingv1.Ingress](s, "shop-server") // It serves until its successor exists.
	module, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/gateway-api").Output()
	s.Must(err)
	_, err = envtest.InstallCRDs(environment.Config, envtest.CRDInstallOptions{
		Paths: []string{strings.TrimSpace(string(module)) + "/config/crd/standard/gateway.networking.k8s.io_httproutes.yaml"}, ErrorIfPathMissing: true,
	})
	s.Must(err)
	s.WaitForStackReady()
	harness.WaitForDeletion[networkingv1.Ingress](s, "shop-server")
	expectRecreated[gatewayv1.HTTPRoute](s)

	s.RunStack(`server: {image: i, port: 80, expose: {type: LoadBalancer}}` + services)
	harness.WaitForDeletion[gatewayv1.HTTPRoute](s, "shop-server")
	service := harness.Get[corev1.Service](s, "shop-server")
	service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: "lb.test"}}
	s.Must(s.Client.Status().Update(t.Context(), service))
	harness.WaitForObject(s, "shop", "show the address", func(stack *v1.Stack) bool { return stack.Status.URL == "http://lb.test:80" })
}

func TestServiceChangesBetweenWorkerAndScheduledJob(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`services: [{name: a, image: i, replicas: 2}]`)
	s.RunStack(`services: [{name: a, image: i, schedule: "0 3 * * *", timeZone: Asia/Tokyo}]`)
	harness.WaitForDeletion[appsv1.Deployment](s, "shop-a")
	harness.ExpectEqual(t, "zone", *harness.Get[batchv1.CronJob](s, "shop-a").Spec.TimeZone, "Asia/Tokyo")
	s.RunStack(`services: [{name: a, image: i}]`)
	harness.WaitForDeletion[batchv1.CronJob](s, "shop-a")
}

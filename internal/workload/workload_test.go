package workload

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/testkit"
)

func TestTemplateAndSelectorAreStable(t *testing.T) {
	deployments, services := map[string]*appsv1.Deployment{}, map[string]*corev1.Service{}
	for name, c := range map[string]struct {
		spec string
		Resolved
	}{
		"worker": {spec: `image: i`},
		"server": {
			`{image: i, port: 80, health: {path: /h, host: a.test}, extraPorts: [{name: ssh, port: 22, protocol: TCP}], podLabels: {team: a},
			 wiring: {database: db, links: [{name: cart, host: shop-cart, port: 80}]}, securityContext: {readOnlyRootFilesystem: true, fsGroup: 5},
			 volumes: [{name: v, claimName: c}], mounts: [{name: v, path: /v}], podTemplate: {spec: {containers: [{name: sidecar, image: s}]}}}`,
			Resolved{Restricted: true, ContentDigest: "abc", NodeBoundClaims: []string{"c"}},
		},
	} {
		w := Workload{Name: name, Spec: testkit.Decode[v1.Workload](t, c.spec), Label: v1.LabelServer, Resolved: c.Resolved}
		template, err := w.BuildTemplate()
		if err != nil {
			t.Fatal(err)
		}
		deployments[name], services[name] = w.BuildDeployment(template, Scale{}), w.BuildService()
	}
	testkit.Golden(t, "deployments.yaml", deployments)
	testkit.Golden(t, "services.yaml", services)
}

func TestChooseScale(t *testing.T) {
	const auto = `autoscale: {min: 2, max: 9}`
	for _, c := range []struct {
		spec     string
		declared bool
		live     *LiveScale
		expected string
	}{
		{`replicas: 1`, false, &LiveScale{Replicas: 0}, "1 "},
		{auto, false, nil, "2 autoscaled"},
		{auto, false, &LiveScale{Replicas: 0}, "2 autoscaled"},
		{auto, false, &LiveScale{Replicas: 5, OwnedByOperator: true}, "5 autoscaled"},
		{auto, false, &LiveScale{Replicas: 5}, "-1 autoscaled"},
		{`replicas: 1`, false, &LiveScale{Replicas: 5, Annotation: autoscaled}, "5 5"},
		{`replicas: 1`, false, &LiveScale{Replicas: 0, Annotation: "5"}, "5 5"},
		{`replicas: 1`, true, &LiveScale{Replicas: 5, Annotation: "5"}, "1 "},
		{`replicas: 3`, false, &LiveScale{Replicas: 5, Annotation: autoscaled}, "3 "},
		{`{stopped: true, ` + auto + `}`, false, &LiveScale{Replicas: 5}, "0 "},
	} {
		scale := ChooseScale(testkit.Decode[v1.Workload](t, c.spec), c.declared, c.live)
		if actual := fmt.Sprint(ptr.Deref(scale.Replicas, -1), " ", scale.Annotation); actual != c.expected {
			t.Errorf("%s with %+v: actual %q, expected %q", c.spec, c.live, actual, c.expected)
		}
	}
}

func TestAdoptedServiceKeepsItsPorts(t *testing.T) {
	deployment := testkit.Decode[appsv1.Deployment](t, `spec: {selector: {matchLabels: {app: a}}, template: {spec: {containers: [{name: a, ports: [{name: web, containerPort: 3000}]}]}}}`)
	for ports, expected := range map[string]string{
		`{port: 80, protocol: TCP, targetPort: web}`:              "adopted:80>3000 main:3000>3000 ",
		`{port: 3000, protocol: TCP, targetPort: 3000}`:           ":3000>3000 ",
		`{name: main, port: 80, protocol: TCP, targetPort: none}`: "main:80>3000 main-3000:3000>3000 ",
	} {
		w := Workload{Name: "a", Spec: &v1.Workload{Port: 3000}, Label: v1.LabelServer,
			Adopted: Adopt(deployment, testkit.Decode[corev1.Service](t, `spec: {type: NodePort, selector: {app: a}, ports: [`+ports+`]}`), 3000)}
		actual, service := "", w.BuildService().Spec
		for _, port := range service.Ports {
			actual += fmt.Sprintf("%s:%d>%s ", port.Name, port.Port, &port.TargetPort)
		}
		if actual != expected || service.Type != corev1.ServiceTypeNodePort || service.Selector["app"] != "a" {
			t.Errorf("%s: actual %q, expected %q, in %+v", ports, actual, expected, service)
		}
	}
}

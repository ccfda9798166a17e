package integration

import (
	"fmt"
	"testing"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/monitors"
	"brolly.dev/brolly/internal/status"
)

func TestMonitorsFollowTheirCRDs(t *testing.T) {
	s := newParallelNamespace(t)
	spec := `{database: {}, services: [{name: redis, image: i, port: 80, standalone: true, extraPorts: [{name: %s, port: 90}]}]}`
	s.Apply(harness.BuildStack(fmt.Sprintf(spec, "metrics")))
	harness.WaitForState[v1.AppService](s, "shop-redis", v1.Ready, "")

	crds := s.InstallMonitoringCRDs()
	harness.ExpectEqual(t, "the service's pods", harness.Get[monitoringv1.PodMonitor](s, "shop-redis").Spec.Selector.MatchLabels[v1.LabelAppService], "shop-redis")
	harness.Get[monitoringv1.PodMonitor](s, "shop-database")
	system := *s
	system.Client = client.NewNamespacedClient(adminClient, "brolly-system")
	for _, operator := range v1.Operators {
		harness.ExpectEqual(t, "owner", harness.Get[monitoringv1.ServiceMonitor](&system, operator).OwnerReferences[0].Name, operator)
		harness.ExpectEqual(t, "group", harness.Get[monitoringv1.PrometheusRule](&system, operator).Spec.Groups[0].Name, operator)
	}
	s.Apply(harness.BuildStack(fmt.Sprintf(spec, "admin")))
	harness.WaitForDeletion[monitoringv1.PodMonitor](s, "shop-redis")

	// A workload does not depend on them.
	for _, name := range crds {
		crd := monitors.NewCRDMetadata()
		crd.Name = name
		s.Must(adminClient.Delete(t.Context(), crd))
		s.WaitFor("the CRD to be deleted", func() bool { found, _ := kube.Find(t.Context(), adminClient, "", name, crd); return !found })
	}
	s.Apply(harness.BuildStack(fmt.Sprintf(spec, "metrics")))
	harness.WaitForObject(s, "shop-redis", "be ready with the port", func(service *v1.AppService) bool {
		return service.Spec.ExtraPorts[0].Name == "metrics" && status.FromConditions(service).IsReady()
	})
}

func TestSuspendingAJobIsNoRelease(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`services: [{name: sweep, image: i, schedule: "@daily"}]`)
	harness.ExpectEqual(t, "revision", s.RunStack(`services: [{name: sweep, image: i, schedule: "@daily", suspend: true}]`).Status.Revision, 1)
	harness.ExpectEqual(t, "suspended", *harness.Get[batchv1.CronJob](s, "shop-sweep").Spec.Suspend, true)
}

//go:build e2e

package cluster

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func readSample(s *harness.TestNamespace, name string) string {
	content, err := os.ReadFile("../../config/samples/" + name + ".yaml")
	s.Must(err)
	return string(content)
}

func getVisitCount(s *harness.TestNamespace) int {
	s.Helper()
	count, err := strconv.Atoi(regexp.MustCompile(`Visits: (\d+)`).FindStringSubmatch(framework.NewServiceEndpoint(s, "shop-server").Get("/"))[1])
	s.Must(err)
	return count
}

func TestOneSubscriptionRunsTheSampleStack(t *testing.T) {
	s := newParallelNamespace(t)
	written := framework.RunCommand(s, "kubectl", "-n", framework.SystemNamespace, "get", "subscriptions.operators.coreos.com", "-o",
		`go-template={{range .items}}{{if not (index (or .metadata.annotations .metadata) "olm.generated-by")}}{{.spec.name}} {{end}}{{end}}`)
	harness.ExpectEqual(t, "Subscriptions that OLM did not make", written, v1.StackOperator)
	images := framework.RunCommand(s, "kubectl", "-n", framework.SystemNamespace, "get", "csv", "-o", "jsonpath={..relatedImages[*].image}")
	harness.ExpectEqual(t, "images named by digest", strings.Count(images, "@sha256:"), 6)

	s.Apply(readSample(s, "stack"))
	s.WaitForStackReady()
	mirrored := listRelatedImages(s)
	for image := range strings.FieldsSeq(framework.RunKubectl(s, "get", "pods", "-l", v1.LabelDatabase, "-o", "jsonpath={..spec.containers[*].image}") + " " +
		framework.RunKubectl(s, "-n", framework.SystemNamespace, "get", "deployments", "-o", "jsonpath={..containers[*].image}")) {
		harness.ExpectEqual(t, "a mirror of the catalog has "+image, slices.Contains(mirrored, image), true)
	}
	page := framework.NewServiceEndpoint(s, "shop-server").Get("/")
	for _, row := range []string{"server</td><td>1.0.0", "catalog</td><td>1.0.0", "cart</td><td>1.0.0", "payments</td><td>1.0.0", "PostgreSQL 17."} {
		if !strings.Contains(page, row) {
			t.Errorf("the page lacks %q:\n%s", row, page)
		}
	}
	first := getVisitCount(s)
	harness.ExpectEqual(t, "the next count", getVisitCount(s), first+1)
	harness.ExpectEqual(t, "resources in kubectl get brolly", len(strings.Fields(framework.RunKubectl(s, "get", "brolly", "-o", "name", "--cache-dir", t.TempDir()))), 6)

	// Deleted and edited children are repaired, and the visit count is kept.
	harness.Delete[appsv1.Deployment](s, "shop-cart")
	harness.Patch[corev1.Service](s, "shop-payments", `spec: {selector: {app: other}}`)
	harness.Delete[appsv1.StatefulSet](s, "shop-database")
	framework.WaitForPodTermination(s)
	s.WaitFor("the visit count to increase", func() bool { return getVisitCount(s) > first+1 })
	s.WaitForStackReady()

	// Patroni's token is invalidated with its ServiceAccount, so the pod needs a new one too.
	pod := harness.Get[corev1.Pod](s, "shop-database-0").UID
	harness.Delete[corev1.ServiceAccount](s, "shop-database")
	harness.WaitForObject(s, "shop-database-0", "be replaced", func(now *corev1.Pod) bool { return now.UID != pod })
	s.WaitFor("the visit count to increase", func() bool { return getVisitCount(s) > first+2 })
}

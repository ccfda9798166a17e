//go:build e2e && full

package cluster

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

// scrapeMetrics returns an operator's metrics.
func scrapeMetrics(s *harness.TestNamespace, operator, token string) (string, error) {
	var metrics corev1.Service
	s.Must(framework.AdminClient.Get(s.Context(), client.ObjectKey{Namespace: framework.SystemNamespace, Name: operator}, &metrics))
	request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, "https://"+metrics.Spec.ClusterIP+":8443/metrics", nil)
	s.Must(err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	selfSigned := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	return framework.ReadResponse((&http.Client{Transport: selfSigned, Timeout: 5 * time.Second}).Do(request))
}

// listOperatorWrites returns the POST and PUT requests of an operator's current pod, from the sandbox's audit log.
// Its metrics cannot tell these from the requests that it makes at rest: for its lease, for its OperatorCondition,
// and for the reviews that authorize a scrape.
func listOperatorWrites(s *harness.TestNamespace, operator string) (requests []string) {
	s.Helper()
	podName := framework.RunKubectl(s, "-n", framework.SystemNamespace, "get", "pods", "-l", v1.LabelName+"="+operator,
		"--sort-by=.metadata.creationTimestamp", "-o", "jsonpath={.items[-1:].metadata.name}")
	paths, err := filepath.Glob(filepath.Join(os.Getenv("BROLLY_SANDBOX_LOGS"), "audit*.log")) // The log is rotated.
	s.Must(err)
	ignoredGroups := []string{"coordination.k8s.io", "authentication.k8s.io", "authorization.k8s.io", "operators.coreos.com"}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		s.Must(err)
		for line := range bytes.Lines(content) {
			// The last line may be incomplete. The user's extra fields have the pod's name.
			if !bytes.HasSuffix(line, []byte("\n")) || !bytes.Contains(line, []byte(`pod-name":["`+podName+`"]`)) {
				continue
			}
			var event struct {
				Verb, RequestURI string
				ObjectRef        struct{ APIGroup string }
			}
			s.Must(json.Unmarshal(line, &event))
			isWrite := (event.Verb == "create" || event.Verb == "update") && !strings.Contains(event.RequestURI, "dryRun=")
			if isWrite && !slices.Contains(ignoredGroups, event.ObjectRef.APIGroup) {
				requests = append(requests, event.Verb+" "+event.RequestURI)
			}
		}
	}
	return requests
}

// This counts requests, so even a write that changes nothing fails it.
func TestRestartedOperatorsWriteNothing(t *testing.T) {
	framework.RequireSandbox(t)
	s := framework.NewSerialNamespace(t)
	token := createScraperToken(s)
	s.Apply(readSample(s, "stack"))
	s.WaitForStackReady()
	s.WaitFor("earlier tests' resources to be deleted", func() bool {
		return framework.RunKubectl(s, "get", "stacks,servers,appservices,databases", "--all-namespaces", "-o", "jsonpath={.items[*].metadata.deletionTimestamp}") == ""
	})
	writes := regexp.MustCompile(`(?m)^rest_client_requests_total\{.*method="(PATCH|DELETE)".*`)
	if before, err := scrapeMetrics(s, v1.StackOperator, token); err != nil || !writes.MatchString(before) {
		t.Fatalf("the writes that made the Stack do not show: %v", err)
	}

	if len(listOperatorWrites(s, v1.StackOperator)) == 0 {
		t.Fatal("the audit log lacks the requests that created the Stack's children")
	}
	framework.RunKubectl(s, "-n", framework.SystemNamespace, "delete", "pods", "-l", v1.LabelName+" in ("+strings.Join(v1.Operators, ",")+")")
	worked := regexp.MustCompile(`(?m)^controller_runtime_reconcile_total\{.*\} [1-9]`)
	busy := regexp.MustCompile(`(?m)^(controller_runtime_active_workers|workqueue_depth)\{.*\} [1-9]`)
	for _, operator := range v1.Operators {
		var metrics string
		s.WaitUntil(operator+" to reconcile every resource", func() (err error) {
			if metrics, err = scrapeMetrics(s, operator, token); err == nil && (!worked.MatchString(metrics) || busy.MatchString(metrics)) {
				err = errors.New("it has not reconciled, or its queue is not empty")
			}
			return err
		})
		harness.ExpectEqual(t, "writes of "+operator, writes.FindString(metrics), "")
		harness.ExpectEqual(t, "creates and updates of "+operator, strings.Join(listOperatorWrites(s, operator), ", "), "")
		if _, err := scrapeMetrics(s, operator, ""); err == nil || !strings.Contains(err.Error(), "401") {
			t.Errorf("%s, scraped with no token: %v", operator, err)
		}
	}
}

//go:build e2e && full

package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/digest"
)

func TestPrometheusScrapesAStack(t *testing.T) {
	framework.RequireSandbox(t)
	s := newParallelNamespace(t)
	db := framework.NewDatabase(s, "shop-database")
	spec := func(version string) string {
		return harness.BuildStack(`{version: "` + version + `", database: {instances: 2}, volumes: [{name: uploads, size: 1Gi}],
			server: {image: "testapp:` + version + `", args: [serve], port: 8080, mounts: [{name: uploads, path: /data}],
				extraPorts: [{name: metrics, port: 9090}]},
			services: [{name: sweep, image: "testapp:1", args: [say, swept], schedule: "* * * * *"}]}`)
	}
	s.Apply(spec("1"))
	s.InstallMonitoringCRDs()
	s.WaitForStackReady()
	prometheus := startPrometheus(s, "shop-database", "shop-server")
	prometheus.waitForSeries(`count(up{job=~"brolly-.*"} == 1) == 4`)
	prometheus.waitForSeries(`count(pg_up{HERE} == 1) == 2 and count(testapp_up{HERE, brolly_dev_stack="shop"})`)
	prometheus.waitForSeries(`brolly_stack_info{HERE, version="1"}`)
	for _, operator := range v1.Operators {
		_, err := scrapeMetrics(s, operator, "")
		harness.ExpectEqual(t, operator+" refuses a scrape with no token", strings.Contains(fmt.Sprint(err), "401"), true)
		_, err = scrapeMetrics(s, operator, framework.RunKubectl(s, "create", "token", "default"))
		harness.ExpectEqual(t, operator+" refuses one with no permission", strings.Contains(fmt.Sprint(err), "403"), true)
	}

	harness.Patch[corev1.Service](s, "shop-server", `spec: {selector: {brolly.dev/server: other}}`)
	prometheus.waitForSeries(`brolly_drift_repairs_total{HERE, kind="Server"} == 1`)
	s.Apply(spec("absent"))
	prometheus.waitForSeries(`ALERTS{HERE, alertname="BrollyReleaseFailed", alertstate="firing"}`)
	prometheus.waitForSeries(`brolly_stack_rollbacks_total{HERE} == 1 and brolly_stalled == 1`)

	db.WaitForRestorable()
	prometheus.waitForSeries(`brolly_database_backups_healthy{HERE} == 1 and brolly_database_backup_failures_total == 0`)
	db.ExecInRepoHost("chmod", "-R", "a-w", "/var/lib/pgbackrest/repository/backup")
	framework.RunRequest[v1.StackBackup](s, "failing", "stack: shop", v1.Stalled, "Permission denied")
	prometheus.waitForSeries(`ALERTS{HERE, alertname="BrollyBackupFailed", alertstate="firing"}`)
	db.ExecInRepoHost("chmod", "-R", "u+w", "/var/lib/pgbackrest/repository/backup")

	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	text, err := os.ReadFile("../../config/monitoring/dashboard.json")
	s.Must(errors.Join(err, json.Unmarshal(text, &dashboard)))
	queries := 0
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			prometheus.waitForSeries(strings.NewReplacer("$namespace", s.Namespace, "$stack", "shop").Replace(target.Expr))
			queries++
		}
	}
	harness.ExpectEqual(t, "the dashboard has queries", queries > 20, true)

	harness.Delete[corev1.Pod](s, db.GetLeader())
	prometheus.waitForSeries(`brolly_database_failovers_total{HERE} == 1`)
	harness.Delete[v1.Stack](s, "shop")
	prometheus.waitForSeries(`absent({__name__=~"brolly_.+", HERE})`)
}

// createScraperToken returns a token that may read the operators' metrics.
func createScraperToken(s *harness.TestNamespace) string {
	s.Apply(`
		{apiVersion: v1, kind: ServiceAccount, metadata: {name: scraper}}
		---
		{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: ` + s.Namespace + `}, rules: [{nonResourceURLs: [/metrics], verbs: [get]}]}
		---
		{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: ` + s.Namespace + `},
		 roleRef: {kind: ClusterRole, name: ` + s.Namespace + `}, subjects: [{kind: ServiceAccount, name: scraper, namespace: ` + s.Namespace + `}]}`)
	s.Cleanup(func() { framework.RunKubectl(s, "delete", "clusterrole,clusterrolebinding", s.Namespace) })
	return framework.RunKubectl(s, "create", "token", "scraper")
}

// startPrometheus runs one in the sandbox's network. This is a stub of the Prometheus Operator: it
// turns the monitors and the rules that Brolly has made into a configuration.
func startPrometheus(s *harness.TestNamespace, podMonitors ...string) prometheusServer {
	s.Helper()
	dir, token, own := s.TempDir(), createScraperToken(s), *s
	own.Client = client.NewNamespacedClient(framework.AdminClient, framework.SystemNamespace)
	job := func(name, role, namespace string, selector metav1.LabelSelector, port, relabel, extraFields string) string {
		return fmt.Sprintf(`{job_name: %[1]s, kubernetes_sd_configs: [{kubeconfig_file: %[2]q, role: %[3]s, namespaces: {names: [%[4]s]}, selectors: [{role: %[3]s, label: %[5]q}]}],
			relabel_configs: [{action: keep, source_labels: [__meta_kubernetes_pod_container_port_name], regex: %[6]s},
			{source_labels: [__meta_kubernetes_namespace], target_label: namespace}, {source_labels: [__meta_kubernetes_pod_name], target_label: pod}, %[7]s], %[8]s}`,
			name, os.Getenv("KUBECONFIG"), role, namespace, metav1.FormatLabelSelector(&selector), port, relabel, extraFields)
	}
	var jobs []string
	for _, operator := range v1.Operators {
		spec := harness.Get[monitoringv1.ServiceMonitor](&own, operator).Spec
		endpoint := spec.Endpoints[0]
		jobs = append(jobs, job(operator, "endpoints", framework.SystemNamespace, spec.Selector, endpoint.Port, "", fmt.Sprintf(
			"scheme: %s, honor_labels: %t, tls_config: {insecure_skip_verify: %t}, bearer_token: %s", *endpoint.Scheme, endpoint.HonorLabels, *endpoint.TLSConfig.InsecureSkipVerify, token)))
		s.Must(os.WriteFile(filepath.Join(dir, operator+".rules"), digest.Marshal(harness.Get[monitoringv1.PrometheusRule](&own, operator).Spec), 0o600))
	}
	for _, name := range podMonitors {
		spec, relabel := harness.Get[monitoringv1.PodMonitor](s, name).Spec, ""
		for _, label := range spec.PodTargetLabels {
			relabel += fmt.Sprintf("{source_labels: [__meta_kubernetes_pod_label_%[1]s], target_label: %[1]s},", strings.NewReplacer(".", "_", "/", "_").Replace(label))
		}
		jobs = append(jobs, job(name, "pod", s.Namespace, spec.Selector, *spec.PodMetricsEndpoints[0].Port, relabel, ""))
	}
	settings := `{global: {scrape_interval: 5s, evaluation_interval: 2s}, rule_files: ["*.rules"], scrape_configs: [` + strings.Join(jobs, ",") + `]}`
	s.Must(os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(settings), 0o600))
	server := exec.CommandContext(s.Context(), "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:19090", "--log.level=error")
	server.Dir, server.Stderr = dir, os.Stderr
	s.Must(server.Start())
	s.Cleanup(func() { _ = server.Wait() })
	return prometheusServer{framework.Endpoint{Namespace: s, Client: http.DefaultClient, BaseURL: "http://127.0.0.1:19090"}}
}

type prometheusServer struct{ framework.Endpoint }

// countSeries returns how many series a query gives.
func (p prometheusServer) countSeries(query string) (int, error) {
	var result struct{ Data struct{ Result []any } }
	body, err := p.TryGet("/api/v1/query?" + url.Values{"query": {query}}.Encode())
	if err == nil {
		err = json.Unmarshal([]byte(body), &result)
	}
	return len(result.Data.Result), err
}

// waitForSeries waits for a query to give a series. In it, HERE selects the test's namespace.
func (p prometheusServer) waitForSeries(query string) {
	p.Namespace.Helper()
	p.Namespace.WaitUntil(query, func() error {
		count, err := p.countSeries(strings.ReplaceAll(query, "HERE", fmt.Sprintf("namespace=%q", p.Namespace.Namespace)))
		if err == nil && count == 0 {
			err = errors.New("there is no such series")
		}
		return err
	})
}

package integration

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"testing"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"

	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/testkit"
)

func TestEachAlertHasATestAndARunbookEntry(t *testing.T) {
	t.Parallel()
	promtool := exec.CommandContext(t.Context(), "promtool", "test", "rules", "../../config/monitoring/rules_test.yaml")
	if output, err := promtool.CombinedOutput(); err != nil {
		t.Errorf("promtool: %v: %s", err, output)
	}
	text, err := os.ReadFile("../../config/monitoring/rules.yaml")
	tests, testsErr := os.ReadFile("../../config/monitoring/rules_test.yaml")
	runbook, runbookErr := os.ReadFile("../../docs/monitoring.md")
	if err := errors.Join(err, testsErr, runbookErr); err != nil {
		t.Fatal(err)
	}
	for _, group := range testkit.Decode[monitoringv1.PrometheusRuleSpec](t, string(text)).Groups {
		for _, rule := range group.Rules {
			harness.ExpectEqual(t, rule.Alert+" has a test", bytes.Contains(tests, []byte("alertname: "+rule.Alert+"\n")), true)
			harness.ExpectEqual(t, rule.Alert+" has an entry", bytes.Contains(runbook, []byte("### "+rule.Alert+"\n")), true)
		}
	}
}

package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
)

// InstallMonitoringCRDs installs the three CRDs of the Prometheus Operator that Brolly uses, made from its own types.
func (s *TestNamespace) InstallMonitoringCRDs() (names []string) {
	s.Helper()
	dir := s.TempDir()
	generate := exec.CommandContext(s.Context(), "controller-gen", "crd", "paths="+reflect.TypeFor[monitoringv1.PodMonitor]().PkgPath(), "output:dir="+dir)
	if output, err := generate.CombinedOutput(); err != nil {
		s.Fatalf("%v: %s", err, output)
	}
	for _, plural := range []string{monitoringv1.PodMonitorName, monitoringv1.ServiceMonitorName, monitoringv1.PrometheusRuleName} {
		text, err := os.ReadFile(filepath.Join(dir, "monitoring.coreos.com_"+plural+".yaml"))
		s.Must(err)
		s.Apply(string(text))
		names = append(names, plural+".monitoring.coreos.com")
	}
	return names
}

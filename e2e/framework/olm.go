package framework

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/packaging"
)

// ListStableReleases returns the minor versions on the channel stable, oldest first, and the working tree's.
func ListStableReleases(s *harness.TestNamespace) (stable []packaging.Release, next string) {
	tree, err := packaging.Open("../..")
	s.Must(err)
	stable = slices.DeleteFunc(slices.Clone(tree.Releases), func(release packaging.Release) bool {
		return release.Version.Patch > 0 || !slices.Contains(release.Channels, packaging.Stable)
	})
	if len(stable) == 0 {
		s.Fatal("no release is on the channel stable")
	}
	return stable, tree.Next().Version.String()
}

// UninstallOperators removes the operators with the plugin, and leaves the CRDs. If the test fails, cleanup reinstalls them.
func UninstallOperators(s *harness.TestNamespace) {
	s.Helper()
	RequireSandbox(s)
	s.Cleanup(func() {
		if s.Failed() {
			s.Log(RunKubectl(s, "-n", SystemNamespace, "get", "subscriptions,installplans,csv,pods"))
			RunCommand(s, SandboxScript, "reinstall")
		}
	})
	RunShell(s, "kubectl brolly uninstall", 0, "Removed brolly-database.v", "brolly-stack.v")
	harness.ExpectEqual(s, "operators that are left", RunKubectl(s, "-n", SystemNamespace, "get", "deployments", "-o", "name"), "")
}

// Subscribe applies an install.yaml, with another channel.
func Subscribe(s *harness.TestNamespace, file, channel string) {
	s.Helper()
	content, err := os.ReadFile(file)
	s.Must(err)
	apply := exec.CommandContext(s.Context(), "kubectl", "apply", "-f", "-")
	apply.Stdin = strings.NewReader(strings.Replace(string(content), "channel: fast", "channel: "+channel, 1))
	if output, err := apply.CombinedOutput(); err != nil {
		s.Fatalf("%v: %s", err, output)
	}
}

// WaitForOperatorVersion waits until OLM has finished with the four operators at version, or at the one that overrides gives.
func WaitForOperatorVersion(s *harness.TestNamespace, version string, overrides map[string]string) {
	s.Helper()
	expectedPhases := map[string]olm.ClusterServiceVersionPhase{}
	for _, name := range v1.Operators {
		own, differs := overrides[name]
		if !differs {
			own = version
		}
		expectedPhases[name+".v"+own] = olm.CSVPhaseSucceeded
	}
	s.WaitUntil("the operators to be at "+version, func() error {
		var all olm.ClusterServiceVersionList
		err := AdminClient.List(s.Context(), &all, client.InNamespace(SystemNamespace))
		phases := map[string]olm.ClusterServiceVersionPhase{}
		for _, csv := range all.Items {
			phases[csv.Name] = csv.Status.Phase
		}
		if err == nil && !maps.Equal(phases, expectedPhases) {
			err = fmt.Errorf("the CSV phases are %v", phases)
		}
		return err
	})
	WaitForOperators(s, 1)
}

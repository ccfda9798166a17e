//go:build e2e

package bench

import (
	"strings"
	"testing"

	"brolly.dev/brolly/e2e/framework"
)

// BenchmarkUpgrade times the four operators' upgrade from the last stable release to the working tree.
func BenchmarkUpgrade(b *testing.B) {
	results := newResults(b, "upgrade")
	s := framework.NewSerialNamespace(b)
	stable, next := framework.ListStableReleases(s)
	last := stable[len(stable)-1]
	for _, manual := range []bool{false, true, true, false} {
		framework.UninstallOperators(s)
		framework.Subscribe(s, "../../dist/install.yaml", last.Series())
		framework.WaitForOperatorVersion(s, last.Version.String(), nil)
		edited, method := []string{"subscription/brolly"}, "One Subscription"
		if manual {
			edited, method = strings.Fields(framework.RunKubectl(s, "-n", framework.SystemNamespace, "get", "subscriptions", "-o", "name")), "All four by hand"
		}
		results.add("Four operators upgraded", method, measureSeconds(func() {
			// In one call, and with the stack operator's Subscription last, so that it does not update the others first.
			args := append([]string{"-n", framework.SystemNamespace, "patch", "--type=merge", "--patch", `{"spec": {"channel": "fast"}}`}, edited[1:]...)
			framework.RunKubectl(s, append(args, edited[0])...)
			framework.WaitForOperatorVersion(s, next, nil)
		}))
	}
}

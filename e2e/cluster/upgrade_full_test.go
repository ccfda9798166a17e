//go:build e2e && full

package cluster

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/packaging"
)

// subscribeManually replaces the Subscription that OLM made for an operator with a user's own.
func subscribeManually(s *harness.TestNamespace, operator, channel string) {
	s.Helper()
	framework.RunKubectl(s, "-n", framework.SystemNamespace, "delete", "subscriptions", "-l", "operators.coreos.com/"+operator+"."+framework.SystemNamespace)
	s.Must(framework.AdminClient.Create(s.Context(), &olm.Subscription{
		Namespace: framework.SystemNamespace, Name: "mine",
		Spec: &olm.SubscriptionSpec{Package: operator, Channel: channel, CatalogSource: "brolly", CatalogSourceNamespace: framework.SystemNamespace},
	}))
}

// publishPatch releases a patch of the server operator from a copy of this tree, in dir.
func publishPatch(ctx context.Context, dir, version string) error {
	script := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", `
		git clone --quiet --shared --no-checkout . "$1"
		git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -T - -cf - | tar -C "$1" -xf -
		cd "$1"; git add --all; git -c user.name=test -c user.email=test@example.com commit --quiet --allow-empty --no-gpg-sign --message=test
		go build -o dist/release ./cmd/release
		dist/release cut "$2" brolly-server
		dist/release promote "$2"
		dist/release publish --channel fast --arch "$3" "$REGISTRY"`, "bash", dir, version, runtime.GOARCH)
	script.Dir = "../.."
	if output, err := script.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func TestOperatorUpgradesAndReinstallsUnderLoad(t *testing.T) {
	s := framework.NewSerialNamespace(t)
	stable, next := framework.ListStableReleases(s)
	first, last := stable[max(0, len(stable)-2)], stable[len(stable)-1].Version
	patch, patched, published := fmt.Sprintf("%d.%d.99", last.Major, last.Minor), t.TempDir(), make(chan error, 1)
	framework.UninstallOperators(s)
	go func() { published <- publishPatch(t.Context(), patched, patch) }()
	framework.Subscribe(s, "../../dist/install.yaml", first.Series())
	framework.WaitForOperatorVersion(s, first.Version.String(), nil)

	db := framework.NewDatabase(s, "shop-database")
	s.RunStack(strings.Replace(shopRelease{version: "1.0.0"}.buildSpec(), "database: {}", "database: {instances: 2}", 1))
	db.CreateItems()
	backedUp, _ := db.AddItems()
	framework.RunRequest[v1.StackBackup](s, "old", "stack: shop", v1.Ready, "")
	db.AddItems()
	pods, writer, stop := getRunningPodIDs(s, s.Namespace), framework.StartCommitWriter(s, db.GetConnConfig(db.ResourceName)), framework.NewServiceEndpoint(s, "shop-server").StartLoad("/")
	editSubscription(s, `"channel": "stable"`)
	framework.WaitForOperatorVersion(s, last.String(), nil)
	expectNoRestart(s, pods, last.String())

	// A patch of one operator, which waits for approval.
	others := func() string {
		return getRunningPodIDs(s, framework.SystemNamespace, "-l", v1.LabelName+" in (brolly-stack,brolly-services,brolly-database)")
	}
	before := others()
	editSubscription(s, `"installPlanApproval": "Manual"`)
	s.Must(<-published)
	framework.Subscribe(s, filepath.Join(patched, "dist/install.yaml"), packaging.Stable)
	description, command, _ := strings.Cut(waitForOperatorsReason(s, "ApprovalRequired", ""), " waits for approval: ")
	harness.ExpectEqual(t, "the CSV that waits for approval", description, "brolly-server.v"+patch)
	framework.WaitForOperatorVersion(s, last.String(), nil)
	framework.RunCommand(s, "bash", "-c", command)
	framework.WaitForOperatorVersion(s, last.String(), map[string]string{v1.ServerOperator: patch})
	harness.ExpectEqual(t, "the other operators' pods", others(), before)

	editSubscription(s, `"installPlanApproval": "Automatic", "channel": "fast"`)
	framework.WaitForOperatorVersion(s, next, nil)
	waitForOperatorsReason(s, "Current", "")
	expectNoRestart(s, pods, next)
	harness.WaitForObject(s, db.ResourceName, "name the risk of its image", func(database *v1.Database) bool {
		update := meta.FindStatusCondition(database.Status.Conditions, v1.UpdateAvailable)
		return update != nil && update.Reason == v1.ReasonDataAtRisk && strings.Contains(update.Message, "unlogged tables")
	})

	// The plugin must not take what OLM found before for its answer.
	framework.RunShell(s, "kubectl brolly install --channel absent --catalog $REGISTRY/brolly-catalog:latest", 1, "no operators found in channel absent")
	waitForOperatorsReason(s, "ResolutionFailed", "no operators found in channel absent")

	// A user's own Subscription stays where it is, while OLM's follow.
	subscribeManually(s, v1.ServerOperator, packaging.Fast)
	editSubscription(s, `"channel": "stable"`)
	waitForOperatorsReason(s, "ChannelMismatch", `Subscription mine is on channel "fast", and brolly-stack on "stable"`)
	s.WaitUntil("the channels", func() error {
		channels := strings.Fields(framework.RunKubectl(s, "-n", framework.SystemNamespace, "get", "subscriptions", "--sort-by=.spec.name", "-o", "jsonpath={.items[*].spec.channel}"))
		if !slices.Equal(channels, []string{"stable", "fast", "stable", "stable"}) {
			return fmt.Errorf("those of database, server, services and stack are %v", channels)
		}
		return nil
	})

	framework.UninstallOperators(s)
	writer.WaitForCommits()
	framework.RunKubectl(s, "-n", framework.SystemNamespace, "apply", "--server-side", "--force-conflicts", "-k", "../../dist/plain")
	framework.WaitForOperators(s, 1)
	expectNoRestart(s, pods, next)
	framework.RunKubectl(s, "-n", framework.SystemNamespace, "delete", "deployments,services,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings", "-l", v1.LabelVersion+"="+next)
	framework.RunShell(s, "kubectl brolly install --channel fast --catalog $(grep -o '[^ ]*brolly-catalog@.*' ../../dist/install.yaml)", 0, "starting the catalog", "✓ brolly-stack "+next, "✓ brolly-database "+next)
	framework.WaitForOperatorVersion(s, next, nil)
	stop()
	writer.ExpectNoLostCommits()
	expectNoRestart(s, pods, next)

	writer.Stop()
	s.Apply(`{kind: StackRestore, metadata: {name: back}, spec: {stack: shop, backup: old}}`)
	waitForUpgradeable := func(status string) {
		t.Helper()
		s.WaitFor("Upgradeable to be "+status, func() bool {
			return framework.RunKubectl(s, "-n", framework.SystemNamespace, "get", "operatorcondition", "brolly-database.v"+next, "-o", `jsonpath={.spec.conditions[?(@.type=="Upgradeable")].status}`) == status
		})
	}
	waitForUpgradeable("False")
	framework.WaitForResult[v1.StackRestore](s, "back", v1.Ready, "")
	waitForUpgradeable("True")
	harness.ExpectEqual(t, "the backup of "+first.Version.String(), db.GetChecksum(), backedUp)
}

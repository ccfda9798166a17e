//go:build e2e

package cluster

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func editSubscription(s *harness.TestNamespace, spec string) {
	s.Helper()
	framework.RunKubectl(s, "-n", framework.SystemNamespace, "patch", "subscription", "brolly", "--type=merge", "--patch", `{"spec": {`+spec+`}}`)
}

// listRelatedImages returns what a mirror of the installed catalog would copy, and fails the test unless all of that is there, by digest.
func listRelatedImages(s *harness.TestNamespace) (images []string) {
	s.Helper()
	dir := s.TempDir()
	framework.RunCommand(s, "bash", "-euo", "pipefail", "-c", `crane export "$1" - | tar -C "$2" -xf -`, "bash", framework.RunKubectl(s, "-n", framework.SystemNamespace, "get", "catalogsource", "brolly", "-o", "jsonpath={.spec.image}"), dir)
	catalog, err := declcfg.LoadFS(s.Context(), os.DirFS(dir))
	s.Must(err)
	for _, bundle := range catalog.Bundles {
		for _, related := range bundle.RelatedImages {
			_, digest, _ := strings.Cut(related.Image, "@")
			harness.ExpectEqual(s, "the digest of "+related.Image, framework.RunCommand(s, "crane", "digest", related.Image), digest)
			images = append(images, related.Image)
		}
		harness.ExpectEqual(s, "a mirror of the catalog has "+bundle.Image, slices.Contains(images, bundle.Image), true)
	}
	return images
}

// waitForOperatorsReason waits for the Stack to give a reason for OperatorsCurrent, and returns the message, which has the text.
func waitForOperatorsReason(s *harness.TestNamespace, reason, text string) (message string) {
	s.Helper()
	harness.WaitForObject(s, "shop", "report the operators as "+reason, func(stack *v1.Stack) bool {
		condition := meta.FindStatusCondition(stack.Status.Conditions, v1.OperatorsCurrent)
		if condition != nil {
			message = condition.Message
		}
		return condition != nil && condition.Reason == reason && strings.Contains(message, text)
	})
	return message
}

func getRunningPodIDs(s *harness.TestNamespace, namespace string, selector ...string) string {
	s.Helper()
	return framework.RunKubectl(s, append([]string{"-n", namespace, "get", "pods", "--field-selector=status.phase=Running", "-l", v1.LabelComponent + "!=" + v1.VolumeBackupComponent, "-o",
		`jsonpath={range .items[*]}{.metadata.name} {.metadata.uid} {.status.containerStatuses[*].restartCount}{"\n"}{end}`}, selector...)...)
}

// expectNoRestart waits until the operators at version have reconciled the Stack, and checks that getRunningPodIDs still returns pods.
func expectNoRestart(s *harness.TestNamespace, pods, version string) {
	s.Helper()
	// Only running operators report on a new generation.
	harness.Patch[v1.Stack](s, "shop", `spec: {paused: true}`)
	harness.WaitForObject(s, "shop", "pause", func(stack *v1.Stack) bool { return meta.IsStatusConditionTrue(stack.Status.Conditions, v1.Paused) })
	harness.Patch[v1.Stack](s, "shop", `spec: {paused: false}`)
	status := s.WaitForStackReady().Status
	harness.ExpectEqual(s, "revision and operator", fmt.Sprint(status.Revision, " ", status.Operators[v1.DatabaseOperator]), "1 "+version)
	harness.ExpectEqual(s, "pods", getRunningPodIDs(s, s.Namespace), pods)
}

func TestAnUpgradeFromTheLastReleaseRestartsNoPod(t *testing.T) {
	s := framework.NewSerialNamespace(t)
	stable, next := framework.ListStableReleases(s)
	last := stable[len(stable)-1]
	framework.UninstallOperators(s)
	framework.Subscribe(s, "../../dist/install.yaml", last.Series())
	framework.WaitForOperatorVersion(s, last.Version.String(), nil)

	db := framework.NewDatabase(s, "shop-database")
	buildSpec := func(release shopRelease) string {
		release.extraFields = "envFrom: [{configMapRef: {name: settings}}]\n\t\tvolumes: [{name: files, size: 1Gi}]"
		return strings.NewReplacer("database: {}", "database: {instances: 2}",
			"name: payments,", "name: payments, mounts: [{name: files, path: /files}],").Replace(release.buildSpec())
	}
	applySettings(s, "MODE: one")
	s.RunStack(buildSpec(shopRelease{version: "1.0.0"}))
	db.WaitForRestorable()
	pods := getRunningPodIDs(s, s.Namespace)
	writer := framework.StartCommitWriter(s, db.GetConnConfig(db.ResourceName))
	stopLoad := framework.NewServiceEndpoint(s, "shop-server").StartLoad("/")

	editSubscription(s, `"channel": "fast"`)
	framework.WaitForOperatorVersion(s, next, nil)
	waitForOperatorsReason(s, "Current", "")
	framework.WaitForBackupsHealthy(s, "shop")
	expectNoRestart(s, pods, next)

	// The first release changes only the server, and so restarts no service and repeats no migration.
	services := s.GetPodIDs("catalog") + s.GetPodIDs("cart") + s.GetPodIDs("payments")
	s.RunStack(buildSpec(shopRelease{version: "1.0.0", server: `image: "example.com/shop:1.0.0", args: [server], env: [{name: A, value: b}]`}))
	framework.RunShell(s, "B history shop --revision 2", 0, "server ", "shop:1.0.0@sha256:", "server: env A: unset -> b")
	framework.RunShell(s, "B rollback shop", 0, "shop runs 1.0.0 (revision 3)")
	harness.ExpectEqual(t, "the services' pods", s.GetPodIDs("catalog")+s.GetPodIDs("cart")+s.GetPodIDs("payments"), services)
	harness.ExpectEqual(t, "Jobs", framework.RunKubectl(s, "get", "jobs", "-l", v1.LabelComponent+"!="+v1.VolumeBackupComponent, "-o", "name"), "job.batch/shop-migration-1")
	stopLoad()
	writer.ExpectNoLostCommits()
}

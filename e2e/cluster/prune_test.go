//go:build e2e

package cluster

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func TestPruneNeverSelectsWhatIsInUse(t *testing.T) {
	s := newParallelNamespace(t)
	spec := func(volumes string) string {
		return `{database: {}, volumes: [` + volumes + `], server: {image: "testapp:1", args: [serve], port: 8080, mounts: [{name: mounted, path: /data}]}}`
	}
	const remaining = "{name: mounted, size: 1Gi}, {name: unmounted, size: 1Gi}"
	s.RunStack(spec(remaining + ", {name: removed, size: 2Gi}, {name: borrowed, size: 1Gi}"))
	s.Apply(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: mine}, spec: {schedule: "@yearly", jobTemplate: {spec: {template: {spec: {
		restartPolicy: Never, containers: [{name: mine, image: "testapp:1"}], volumes: [{name: data, persistentVolumeClaim: {claimName: shop-borrowed}}]}}}}}}`)
	framework.RunShell(s, "B prune shop --yes", 0, "There is nothing to prune")
	framework.RunShell(s, "B plan"+writeManifest(s, "apiVersion: brolly.dev/v1\n"+harness.BuildStack(`{database: {storage: {size: 5Gi}}}`)), 0, "cannot shrink", "Downtime: server will be removed")

	s.RunStack(spec(remaining))
	harness.WaitForObject(s, "snapshots-shop-mounted", "be bound", func(claim *corev1.PersistentVolumeClaim) bool { return claim.Spec.VolumeName != "" })
	harness.ExpectEqual(t, "rows", strings.Count(framework.RunShell(s, "B prune shop --dry-run -o json", 0, `"name": "shop-removed"`, `"size": "2Gi"`), `"kind"`), 1)
	framework.RunShell(s, "echo y | B prune shop", 0, "shop-removed", "Deleted 1 of 1")
	harness.WaitForDeletion[corev1.PersistentVolumeClaim](s, "shop-removed")
	const live = "backup-shop-database data-shop-database-0 shop-borrowed shop-mounted shop-unmounted snapshots-shop-mounted"
	harness.ExpectEqual(t, "claims", listClaims(s), live)

	// Orphans run on, and keep what they use.
	framework.RunKubectl(s, "delete", "stack", "shop", "--cascade=orphan")
	harness.ExpectEqual(t, "rows", strings.Count(framework.RunShell(s, "B prune shop --dry-run -o json", 0, "shop-unmounted"), `"kind"`), 1)
	framework.RunShell(s, "B prune shop-database --yes", 0, "There is nothing to prune")
	harness.WaitForState[v1.Database](s, "shop-database", v1.Ready, "")
}

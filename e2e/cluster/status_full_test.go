//go:build e2e && full

package cluster

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func TestALostVolumeIsRestoredByTheSuggestedCommand(t *testing.T) {
	s := newParallelNamespace(t)
	db := startRestorableStack(s)
	expected, _ := db.AddItems()
	framework.RunRequest[v1.DatabaseBackup](s, "point", "database: shop-database, type: RestorePoint", v1.Ready, "")

	harness.Delete[corev1.PersistentVolumeClaim](s, "data-shop-database-0")
	harness.Delete[corev1.Pod](s, "shop-database-0")
	s.WaitForStackStalled("kubectl brolly restore shop")
	framework.RunShell(s, "B restore shop --yes", 0)
	harness.ExpectEqual(t, "after the restore", db.GetChecksum(), expected)
}

func TestADroppedDatabaseIsRestoredByTheSuggestedCommand(t *testing.T) {
	s := newParallelNamespace(t)
	db := startRestorableStack(s)
	expected, timestamp := db.AddItems()

	framework.RunKubectl(s, "exec", db.GetLeader(), "--", "psql", "postgres", "app", "-c", "DROP DATABASE app")
	s.WaitForStackStalled("kubectl brolly restore shop --time")
	framework.RunShell(s, "B restore shop --yes --time "+timestamp, 0)
	harness.ExpectEqual(t, "after the restore", db.GetChecksum(), expected)
}

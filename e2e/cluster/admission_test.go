//go:build e2e

package cluster

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

// applyQuota waits until admission enforces the quota.
func applyQuota(s *harness.TestNamespace, hard string) {
	s.Helper()
	s.Apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {` + hard + `}}}`)
	harness.WaitForObject(s, "team", "be enforced", func(quota *corev1.ResourceQuota) bool {
		for name, amount := range quota.Spec.Hard {
			if _, counted := quota.Status.Used[name]; !counted || !amount.Equal(quota.Status.Hard[name]) {
				return false
			}
		}
		return true
	})
}

func TestARestoreOverQuotaStopsNoPod(t *testing.T) {
	s := newParallelNamespace(t)
	db := framework.NewDatabase(s, "shop-database")
	s.RunStack(`{database: {instances: 2}, server: {image: "testapp:1", args: [serve], port: 8080}}`)
	db.WaitForRestorable()
	applyQuota(s, "requests.storage: 55Gi") // The instances and the repository have 40Gi, and each fresh claim needs 10Gi.
	pods := s.GetPodIDs("database") + s.GetPodIDs("server")

	framework.RunRequest[v1.StackRestore](s, "back", "stack: shop", v1.Stalled, "exceeded quota: team")
	harness.ExpectEqual(t, "pods", s.GetPodIDs("database")+s.GetPodIDs("server"), pods)
	harness.WaitForDeletion[corev1.PersistentVolumeClaim](s, "data2-shop-database-0")

	s.RunSubtest("a dropped database stalls with the restore command", func(s *harness.TestNamespace) {
		db := framework.NewDatabase(s, "shop-database")
		framework.RunKubectl(s, "exec", db.GetLeader(), "--", "psql", "postgres", "app", "-c", "DROP DATABASE app")
		s.WaitForStackStalled("kubectl brolly restore shop --time")
	})
}

func TestResourcesThatCannotRunLeaveTheDatabaseServing(t *testing.T) {
	s := newParallelNamespace(t)
	db := framework.StartDatabase(s, "")
	db.WaitForRestorable()
	applyQuota(s, "requests.memory: 1Gi")
	pods := s.GetPodIDs("database") + s.GetPodIDs("database-backup")

	harness.Patch[v1.Database](s, "db", `spec: {resources: {requests: {memory: 2Gi}}}`)
	db.WaitForStalled("exceeded quota: team")
	harness.Patch[v1.Database](s, "db", `spec: {resources: null, backup: {resources: {requests: {memory: 2Gi}}}}`)
	db.WaitForStalled("exceeded quota: team")
	harness.ExpectEqual(t, "pods", s.GetPodIDs("database")+s.GetPodIDs("database-backup"), pods)

	// This fits only in place of the old pod, and not beside it.
	db.UpdateSpec("resources: {requests: {memory: 800Mi}}, backup: {resources: null}")
	harness.ExpectEqual(t, "shared_buffers", db.RunAsApp("SHOW shared_buffers"), "200MB")

	harness.Delete[corev1.ResourceQuota](s, "team")
	harness.Patch[v1.Database](s, "db", `spec: {resources: {requests: {memory: 512Gi}}}`)
	db.WaitForStalled("Insufficient memory")
	harness.WaitForObject(s, "db", "be available", func(database *v1.Database) bool {
		return meta.IsStatusConditionTrue(database.Status.Conditions, v1.Available)
	})
	harness.ExpectEqual(t, "shared_buffers of the pod that returned", db.RunAsApp("SHOW shared_buffers"), "200MB")
	db.WaitForStalled("Insufficient memory")
	db.UpdateSpec("resources: {requests: {memory: 800Mi}}")
}

func TestALimitRangeIsQuotedAndThenMet(t *testing.T) {
	s := newLongParallelNamespace(t)
	s.Apply(`{apiVersion: v1, kind: LimitRange, metadata: {name: team}, spec: {limits: [{type: Container, default: {memory: 384Mi}, min: {memory: 128Mi}}]}}`)
	s.Apply(`{kind: Database, metadata: {name: db}, spec: {}}`)
	db := framework.NewDatabase(s, "db")
	db.WaitForStalled("memory limit of 384Mi")

	// The preflight pod and the bootstrap pod would request less than the minimum.
	db.UpdateSpec("resources: {requests: {memory: 300Mi}}, backup: {resources: {requests: {memory: 128Mi}}}, parameters: {work_mem: 5MB}")
	db.CreateItems()
	db.WaitForRestorable()
	expected, _ := db.AddItems()
	db.Restore("back", "")

	harness.Delete[corev1.LimitRange](s, "team")
	s.RunSubtest("pruning after an undo keeps the live claim", func(s *harness.TestNamespace) {
		db := framework.NewDatabase(s, "db")
		db.WaitForRestorable()
		db.AddItems()
		db.Restore("undo", "undo: back")
		selector := harness.Get[v1.DatabaseRestore](s, "back").Status.OldVolumes
		harness.ExpectEqual(s, "claims that the undone restore selects", listClaims(s, "-l", selector), "")
		db.WaitForRestorable()
		framework.RunShell(s, "B prune db --yes", 0, "data2-db-0")
		s.WaitFor("the replaced claim to be deleted", func() bool { return listClaims(s) == "backup-db data-db-0" })
		harness.ExpectEqual(s, "the rows after pruning", db.GetChecksum(), expected)
	})
}

func TestExhaustedConnectionSlotsAndStorageQuota(t *testing.T) {
	framework.RequireSandbox(t)
	s := newParallelNamespace(t)
	framework.StartDatabase(s, "parameters: {max_connections: 25}, backup: {enabled: false}")
	s.RunSubtest("exhausted connection slots show in status", func(s *harness.TestNamespace) {
		db := framework.NewDatabase(s, "db")
		connection := db.GetConnConfig("db")
		sessions := []*pgx.Conn{framework.Connect(s, connection)}
		harness.WaitForObject(s, "db", "be unavailable", func(database *v1.Database) bool {
			// As a leaking pool does, this takes each slot that becomes free.
			if session, err := pgx.ConnectConfig(s.Context(), connection); err == nil {
				sessions = append(sessions, session)
			}
			available := meta.FindStatusCondition(database.Status.Conditions, v1.Available)
			return available.Status == "False" && strings.Contains(available.Message, "max_connections")
		})
		for _, session := range sessions {
			s.Must(session.Close(s.Context()))
		}
		db.WaitForReady()
	})
	s.RunSubtest("a rejected claim does not stop a password rotation", func(s *harness.TestNamespace) {
		db := framework.NewDatabase(s, "db")
		applyQuota(s, "requests.storage: 15Gi")
		harness.Patch[v1.Database](s, "db", `spec: {instances: 2}`)
		db.WaitForStalled("exceeded quota: team")

		password := string(harness.Get[corev1.Secret](s, "db").Data[v1.KeyPassword])
		db.Annotate(v1.RequestRotatePassword, "now")
		harness.WaitForObject(s, "db", "have a new password", func(secret *corev1.Secret) bool { return string(secret.Data[v1.KeyPassword]) != password })
		framework.Connect(s, db.GetConnConfig("db"))
		db.WaitForStalled("exceeded quota: team")
	})
}

//go:build e2e

package cluster

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/status"
)

func listClaims(s *harness.TestNamespace, arguments ...string) string {
	s.Helper()
	return framework.RunKubectl(s, append([]string{"get", "pvc", "-o", "jsonpath={.items[*].metadata.name}"}, arguments...)...)
}

func TestARestoreReportsWhatHappenedWhenItsStackIsDeleted(t *testing.T) {
	s := newLongParallelNamespace(t)
	db := startRestorableStack(s)
	restored, timestamp := db.AddItems()
	latest, _ := db.AddItems()

	// The finalizer keeps the switch at the step that stops the instances.
	harness.Patch[corev1.Pod](s, "shop-database-0", `metadata: {finalizers: [test/hold]}`)
	s.Apply(`{kind: StackRestore, metadata: {name: back}, spec: {stack: shop, time: "` + timestamp + `"}}`)
	harness.WaitForObject(s, "shop-database-0", "be deleted", func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	harness.Delete[v1.Stack](s, "shop")
	harness.WaitForObject(s, db.ResourceName, "be deleted", func(database *v1.Database) bool { return database.DeletionTimestamp != nil })
	harness.Patch[corev1.Pod](s, "shop-database-0", `metadata: {finalizers: null}`)
	harness.WaitForDeletion[v1.Stack](s, "shop")
	outcome, _ := status.GetResult(framework.WaitForResult[v1.StackRestore](s, "back", v1.Stalled, ""))

	s.RunStack("database: {}")
	if checksum := db.GetChecksum(); checksum != latest {
		t.Errorf("the restore reported %q, and took effect: %t", outcome.Message, checksum == restored)
	}

	s.RunSubtest("a lost volume stalls with the restore command", func(s *harness.TestNamespace) {
		db := framework.NewDatabase(s, "shop-database")
		db.WaitForRestorable()
		harness.Delete[corev1.PersistentVolumeClaim](s, "data-shop-database-0")
		harness.Delete[corev1.Pod](s, "shop-database-0")
		s.WaitForStackStalled("kubectl brolly restore shop")
	})
}

func TestRestoreReadsAnEarlierRepositoryUntilItIsPruned(t *testing.T) {
	s := newLongParallelNamespace(t)
	db := startRestorableStack(s)
	expected, timestamp := db.AddItems()
	db.AddItems()
	framework.RunRequest[v1.DatabaseBackup](s, "point", "database: shop-database, type: RestorePoint", v1.Ready, "")

	s.RunStack("database: {backup: {s3: " + framework.SetUpBucket(s, s.Namespace) + "}}")
	framework.RunRequest[v1.StackBackup](s, "moved", "stack: shop", v1.Ready, "s3://backups/")
	framework.RestoreStack(s, "back", `time: "`+timestamp+`"`)
	harness.ExpectEqual(t, "the rows from the earlier repository", db.GetChecksum(), expected)

	framework.RunShell(s, "B prune shop --yes", 0, "backup-shop-database", "data-shop-database-0")
	harness.WaitForDeletion[corev1.PersistentVolumeClaim](s, "backup-shop-database")
	framework.RunRequest[v1.StackRestore](s, "too-late", `stack: shop, time: "`+timestamp+`"`, v1.Stalled, "is before the first backup")

	// When all that the deleted Stack retained is pruned, its name is free.
	harness.Delete[v1.Stack](s, "shop")
	harness.WaitForDeletion[v1.Stack](s, "shop")
	output := framework.RunShell(s, "B prune shop --dry-run", 0, "s3://backups/"+s.Namespace)
	harness.ExpectEqual(t, "the current claim is listed", strings.Contains(output, "data3-shop-database-0"), true)
	framework.RunShell(s, "B prune shop --yes", 0)
	s.WaitFor("all to be deleted", func() bool {
		return framework.RunKubectl(s, "get", "pvc,secrets,configmaps,services,endpoints,pods", "-l", v1.LabelStack+"=shop", "-o", "name") == ""
	})
	s.RunStack("database: {backup: {s3: " + framework.SetUpBucket(s, s.Namespace) + "}}")
	harness.ExpectEqual(t, "tables of the new database", db.RunAsApp("SELECT count(*) FROM pg_tables WHERE tablename = 'items'"), "0")
}

func TestACloneOfAnEarlierTimeRunsNoWorker(t *testing.T) {
	s := newLongParallelNamespace(t)
	db := framework.NewDatabase(s, "shop-database")
	spec := func(worker, schedule string) string {
		return `{database: {}, services: [{name: ` + worker + `, image: "testapp:1", args: [sleep, 1h]},
			{name: ` + schedule + `, image: "testapp:1", args: [say, swept], schedule: "@daily"}]}`
	}
	s.RunStack(spec("mailer", "sweep"))
	db.TakeBackup("before")
	timestamp := db.RunAsApp(`SELECT to_json(now()) #>> '{}'`)
	s.WaitFor("the next second", func() bool { return db.RunAsApp(`SELECT now() > '`+timestamp+`'::timestamptz + '1s'`) == "t" })
	s.RunStack(spec("sweep", "cleanup")) // The schedule's name is now a worker's.

	framework.RunShell(s, "B clone shop copy --time "+timestamp, 0, "copy is a copy of shop")
	harness.ExpectEqual(t, "replicas of the old worker", *harness.Get[v1.AppService](s, "copy-mailer").Spec.Replicas, 0)
	harness.ExpectEqual(t, "the old schedule is suspended", harness.Get[v1.AppService](s, "copy-sweep").Spec.Suspend, true)
}

// startRestorableStack runs a Stack with a default database, creates the items table, and waits until it can be restored.
func startRestorableStack(s *harness.TestNamespace) framework.Database {
	db := framework.NewDatabase(s, "shop-database")
	s.RunStack("database: {}")
	db.CreateItems()
	db.WaitForRestorable()
	return db
}

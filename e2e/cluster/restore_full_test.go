//go:build e2e && full

package cluster

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/status"
)

func TestRestoreAfterAnUndoWasUndone(t *testing.T) {
	s := newLongParallelNamespace(t)
	db := framework.StartDatabase(s, "")
	db.CreateItems()
	db.WaitForRestorable()
	_, first := db.AddItems()
	db.AddItems()

	db.Restore("back", `time: "`+first+`"`)
	db.WaitForRestorable()
	db.Restore("undo", "undo: back")
	selector := harness.Get[v1.DatabaseRestore](s, "back").Status.OldVolumes
	harness.ExpectEqual(t, "claims that the undone restore selects", listClaims(s, "-l", selector), "")
	db.WaitForRestorable()
	expected, timestamp := db.AddItems()

	db.Restore("redo", "undo: undo")
	db.WaitForRestorable()
	db.Restore("again", `time: "`+timestamp+`"`)
	harness.ExpectEqual(t, "the rows of the timestamp", db.GetChecksum(), expected)

	framework.RunShell(s, "B prune db --dry-run", 0, "data-db-0", "10Gi", "data2-db-0")
	framework.RunShell(s, "B prune db </dev/null", 1, "nothing was changed")
	framework.RunShell(s, "B prune db --yes", 0)
	s.WaitFor("the replaced claims to be deleted", func() bool { return listClaims(s) == "backup-db data3-db-0" })
	harness.ExpectEqual(t, "the rows after pruning", db.GetChecksum(), expected)
}

func TestPointInTimeRestoreAndUndo(t *testing.T) {
	s := newLongParallelNamespace(t)
	db := framework.NewDatabase(s, "shop-database")
	s.Apply(framework.SettingsSecrets)
	s.RunStack(framework.BuildItemsSpec("1", framework.CreateItemsSQL, "instances: 2", ""))
	first, _ := db.AddItems()
	backup := framework.RunRequest[v1.StackBackup](s, "first", "stack: shop", v1.Ready, "is in claim backup-shop-database").Status
	harness.ExpectEqual(t, "the backup", fmt.Sprint(*backup.OnlyOnThisCluster, backup.Size.Value() > 1<<20, backup.Excludes), "true true [Secret settings-1]")

	// The timestamp is on a later timeline than any backup.
	primary := db.GetLeader()
	db.Annotate(v1.RequestSwitchover, "any")
	s.WaitFor("a switchover", func() bool { return db.GetLeader() != primary && db.GetLeader() != "" })
	second, timestamp := db.AddItems()
	third, _ := db.AddItems()

	server := s.GetPodIDs("server")
	for name, refusal := range map[string][2]string{
		"future": {`time: "` + time.Now().Add(time.Hour).Format(time.RFC3339) + `"`, "is in the future; what can be restored: "},
		"early":  {`time: "2020-01-01T00:00:00Z"`, "is before the first backup; what can be restored: "},
	} {
		framework.RunRequest[v1.StackRestore](s, name, "stack: shop, "+refusal[0], v1.Stalled, refusal[1])
	}
	harness.ExpectEqual(t, "the server's pods", s.GetPodIDs("server"), server)

	old := framework.RestoreStack(s, "back", `time: "`+timestamp+`"`).OldVolumes
	harness.ExpectEqual(t, "after the restore", db.GetChecksum(), second)
	framework.NewServiceEndpoint(s, "shop-server").WaitForResponse("2000", "/sql", "SELECT count(*) FROM items")
	harness.ExpectEqual(t, "the old claims", framework.RunKubectl(s, "get", "pvc", "-l", old, "-o", "jsonpath={.items[*].metadata.name}"), "data-shop-database-0 data-shop-database-1")
	s.WaitForStackReady()

	framework.RestoreStack(s, "forth", "undo: back")
	harness.ExpectEqual(t, "after undoing it", db.GetChecksum(), third)

	harness.Delete[v1.StackBackup](s, "first")
	framework.RestoreStack(s, "by-name", "backup: first")
	harness.ExpectEqual(t, "after restoring the backup", db.GetChecksum(), first)
	framework.RunRequest[v1.StackBackup](s, "after", "stack: shop, type: Incremental", v1.Ready, "")

	framework.RunKubectl(s, "delete", "pvc", "-l", old) // Those volumes are out of use again.
	harness.WaitForObject(s, db.ResourceName, "list one set of old volumes", func(database *v1.Database) bool { return len(database.Status.OldVolumes) == 1 })
	framework.RunRequest[v1.StackRestore](s, "too-late", "stack: shop, undo: by-name", v1.Stalled, "no volumes that")
}

func TestRestoreUndoesADestructiveMigration(t *testing.T) {
	s := newLongParallelNamespace(t)
	db, broken := framework.NewDatabase(s, "shop-database"), `verify: {args: [exit, "1"]},`
	s.Apply(framework.SettingsSecrets)
	s.RunStack(framework.BuildItemsSpec("1", framework.CreateItemsSQL, "", ""))
	server := framework.NewServiceEndpoint(s, "shop-server")
	before, _ := db.AddItems()
	framework.RunRequest[v1.StackBackup](s, "first", "stack: shop, type: Incremental", v1.Ready, "")

	s.Apply(harness.BuildStack(framework.BuildItemsSpec("2", "ALTER TABLE items DROP price", "", broken)))
	held := s.WaitForStackStalled("kubectl brolly restore shop --before-revision 2").Status.Release
	harness.ExpectEqual(t, "there is a restore point", held.RestorePoint != "", true)
	harness.ExpectEqual(t, "the migration has changed the data", db.GetChecksum() != before, true)

	harness.Delete[corev1.Secret](s, "settings-1")
	framework.RunRequest[v1.StackRestore](s, "too-soon", "stack: shop, beforeRevision: 2", v1.Stalled, "server: Secret settings-1 does not exist; nothing was stopped")
	// Which revision goes with a backup shows only once that is on a fresh volume.
	framework.RunRequest[v1.StackRestore](s, "unfit", "stack: shop, backup: first", v1.Stalled, "server: Secret settings-1 does not exist; nothing was stopped")
	harness.WaitForDeletion[v1.DatabaseRestore](s, "unfit")
	harness.WaitForDeletion[corev1.PersistentVolumeClaim](s, "data2-shop-database-0")
	s.Apply(framework.SettingsSecrets)
	harness.ExpectEqual(t, "revision", framework.RestoreStack(s, "back", "beforeRevision: 2").Revision, 1)
	harness.ExpectEqual(t, "after the restore", db.GetChecksum(), before)
	server.WaitForResponse("1", "/")
	harness.ExpectEqual(t, "version", s.WaitForStackStalled("running revision 1 again, after restore back").Status.Version, "1")

	// With onFailure: Restore, the same happens automatically.
	before, _ = db.AddItems()
	s.Apply(harness.BuildStack(framework.BuildItemsSpec("2", "ALTER TABLE items DROP price, DROP name", "", broken+" release: {onFailure: Restore},")))
	framework.WaitForResult[v1.StackRestore](s, "shop-revision-4", v1.Ready, "with revision 3")
	harness.ExpectEqual(t, "after the failed release", db.GetChecksum(), before)
	server.WaitForResponse("1", "/")

	// The restored data has never seen the migration, so it runs again.
	s.RunStack(framework.BuildItemsSpec("2", "ALTER TABLE items DROP price, DROP name", "", ""))
	server.WaitForResponse("(1)", "/sql", "SELECT items::text FROM items WHERE id = 1")
}

func TestRestoreSurvivesItsOperatorsBeingKilled(t *testing.T) {
	s := framework.NewSerialNamespace(t)
	db := framework.NewDatabase(s, "shop-database")
	s.Apply(framework.SettingsSecrets)
	s.RunStack(framework.BuildItemsSpec("1", framework.CreateItemsSQL, `backup: {schedule: "@every 10s"}`, ""))
	db.WaitForRestorable()
	before, timestamp := db.AddItems()
	s.RunStack(framework.BuildItemsSpec("2", "TRUNCATE items", `backup: {schedule: "@every 10s"}`, ""))

	start := stopOperators(s)
	taken := strings.Count(db.ExecInRepoHost("pgbackrest", "info"), " backup: ")
	s.WaitFor("a scheduled backup with no operator", func() bool { return strings.Count(db.ExecInRepoHost("pgbackrest", "info"), " backup: ") > taken })
	s.Apply(`{kind: StackRestore, metadata: {name: back}, spec: {stack: shop, time: "` + timestamp + `"}}`)
	start()

	// Each time that the volume set state reaches another step, both operators are killed.
	kills, last := 0, ""
	s.WaitFor("the restore to end", func() bool {
		state := harness.Get[corev1.ConfigMap](s, db.ResourceName+"-state").Data["state.json"]
		_, step, _ := strings.Cut(state, `"operation":`)
		_, step, _ = strings.Cut(step, `"step":`)
		if step, _, _ = strings.Cut(step, ","); step != last && step != `"Prepared"` {
			kills, last = kills+1, step
			for _, operator := range []string{v1.Operators[0], v1.DatabaseOperator} {
				s.Must(framework.AdminClient.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(framework.SystemNamespace), client.MatchingLabels{v1.LabelName: operator}, client.GracePeriodSeconds(0)))
			}
		}
		_, ended := status.GetResult(harness.Get[v1.StackRestore](s, "back"))
		return ended
	})
	framework.WaitForResult[v1.StackRestore](s, "back", v1.Ready, "with revision 1")
	harness.ExpectEqual(t, "killed at three steps or more", kills >= 3, true)
	harness.ExpectEqual(t, "after the restore", db.GetChecksum(), before)
	framework.NewServiceEndpoint(s, "shop-server").WaitForResponse("1", "/")
	harness.ExpectEqual(t, "sets of old volumes", len(db.WaitForReady().Status.OldVolumes), 1)
}

func TestARestoredMigrationIsNotAppliedTwiceWithKeptRevisions(t *testing.T) {
	expectRestoredMigrationAppliedOnce(newParallelNamespace(t), 10)
}

func TestARestoredMigrationIsNotAppliedTwiceWithPrunedRevisions(t *testing.T) {
	expectRestoredMigrationAppliedOnce(newParallelNamespace(t), 1)
}

func expectRestoredMigrationAppliedOnce(s *harness.TestNamespace, historyLimit int) {
	db := framework.NewDatabase(s, "shop-database")
	spec := func(version, statement, verifyExitCode string) string {
		return fmt.Sprintf(`{version: %q, database: {}, migration: {args: [sql, %q]}, verify: {args: [exit, %q]},
					release: {historyLimit: %d}, server: {image: "testapp:1", args: [serve], port: 8080}}`, version, statement, verifyExitCode, historyLimit)
	}
	const multiply = "UPDATE prices SET price = price * 100"
	s.RunStack(spec("1", "CREATE TABLE prices AS SELECT 5 AS price", "0"))
	s.Apply(harness.BuildStack(spec("2", multiply, "1")))
	s.WaitForStackStalled("rolled back to revision 1")
	timestamp := db.RunAsApp(`SELECT to_json(now()) #>> '{}'`)
	framework.RunRequest[v1.StackBackup](s, "migrated", "stack: shop, type: Incremental", v1.Ready, "")
	s.Apply(harness.BuildStack(spec("3", multiply, "1"))) // With a historyLimit of 1, this prunes the revision that migrated.
	s.WaitForStackStalled("rolled back to revision 1")

	framework.RestoreStack(s, "later", `time: "`+timestamp+`"`)
	s.RunStack(spec("4", multiply, "0"))
	harness.ExpectEqual(s, "price", db.RunAsApp("SELECT price FROM prices"), "500")
}

//go:build e2e && full

package cluster

import (
	"strings"
	"testing"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func TestAFullRepositoryDoesNotStopTheDatabase(t *testing.T) {
	s := newLongParallelNamespace(t)
	spec := func(version, statement string) string {
		return framework.BuildItemsSpec(version, statement, "storage: {size: 256Mi}, backup: {storage: {size: 48Mi, storageClassName: "+s.Namespace+"}}", "")
	}
	db := framework.NewDatabase(s, "shop-database")
	framework.CreateSmallVolume(s, "node1")
	t.Cleanup(func() { db.ExecInRepoHost("rm", "-rf", "/var/lib/pgbackrest/repository", "/var/lib/pgbackrest/filler") })
	s.Apply(framework.SettingsSecrets)
	s.RunStack(spec("1", framework.CreateItemsSQL))
	db.WaitForRestorable()

	db.ExecInRepoHost("sh", "-c", "cat /dev/zero >/var/lib/pgbackrest/filler || true")
	// As a new replica's copy does, this puts a small file among the WAL that waits.
	db.RunAsSuperuser(db.GetLeader(), "SELECT pg_backup_start('copy', true); SELECT pg_backup_stop(false)")
	db.RunAsSuperuser(db.GetLeader(), strings.Repeat("INSERT INTO items DEFAULT VALUES; SELECT pg_switch_wal(); ", 20))
	_, lost := db.AddItems()
	db.WaitForBackups("RepositoryFull")
	s.WaitFor("WAL to be capped", func() bool {
		db.RunAsSuperuser(db.GetLeader(), "CHECKPOINT")
		return db.RunAsSuperuser(db.GetLeader(), "SELECT sum(size) < 160 * 2^20 FROM pg_ls_waldir()") == "t"
	})
	s.WaitForStackReady()

	// A migration waits, with nothing stopped, until the user unblocks it.
	server := s.GetPodIDs("server")
	s.Apply(harness.BuildStack(spec("2", "ALTER TABLE items ADD note text")))
	harness.WaitForState[v1.Stack](s, "shop", v1.Reconciling, "the repository is full: raise backup.storage.size; to continue without one, annotate the Stack with brolly.dev/skip-restore-point=2")
	harness.ExpectEqual(t, "the server's pods", s.GetPodIDs("server"), server)
	framework.RunKubectl(s, "annotate", "stack", "shop", v1.RequestSkipRestorePoint+"=2")
	s.WaitForStackReady()

	db.ExecInRepoHost("rm", "/var/lib/pgbackrest/filler")
	db.WaitForRestorable()
	windows := db.WaitForBackups("Archiving").Windows
	harness.ExpectEqual(t, "windows, with a gap between them", len(windows), 2)
	running := getRunningPodIDs(s, s.Namespace, "-l", v1.LabelComponent+"!=database-build")
	framework.RunRequest[v1.StackRestore](s, "gap", `stack: shop, time: "`+lost+`"`, v1.Stalled, "is in a gap; what can be restored: "+string(windows[0].From)+" to "+string(windows[0].Until))
	harness.ExpectEqual(t, "pods after the refusal", getRunningPodIDs(s, s.Namespace, "-l", v1.LabelComponent+"!=database-build"), running)

	// No commit comes after this timestamp.
	last, timestamp := db.AddItems()
	framework.RestoreStack(s, "end", `time: "`+timestamp+`"`)
	harness.ExpectEqual(t, "after the restore", db.GetChecksum(), last)
}

func TestAnUnavailableRepositoryBlocksNoShutdownOrStart(t *testing.T) {
	s := newParallelNamespace(t)
	db := framework.StartDatabase(s, "")
	db.CreateItems()
	db.WaitForRestorable()
	harness.Patch[v1.Database](s, db.ResourceName, `spec: {paused: true}`)
	harness.WaitForState[v1.Database](s, db.ResourceName, v1.Reconciling, "paused")
	framework.RunKubectl(s, "delete", "deployment", "db-backup", "--cascade=foreground")
	last, timestamp := db.AddItems()
	// With less time than pgBackRest takes to give up.
	framework.RunKubectl(s, "delete", "pod", "db-0", "--grace-period=60", "--wait=false")
	harness.ExpectEqual(t, "the shutdown has ended by itself", strings.Contains(framework.RunKubectl(s, "logs", "--follow", "db-0"), "database system is shut down"), true)

	// With more waiting than pgBackRest could give up on, one by one, in the time that this test waits.
	db.RunAsApp("CREATE TABLE IF NOT EXISTS writable ()")
	db.RunAsSuperuser("db-0", strings.Repeat("SELECT pg_logical_emit_message(false, 'x', 'x'); SELECT pg_switch_wal(); ", 12))
	started := db.GetStartTime("db-0")
	_, _ = framework.TryCommand("kubectl", "-n", s.Namespace, "exec", "db-0", "--", "sh", "-c", "kill -KILL -1") // It ends with the container.
	harness.ExpectEqual(t, "after a crash", db.GetChecksum(), last)
	harness.ExpectEqual(t, "the server has started again", db.GetStartTime("db-0") != started, true)

	db.UpdateSpec("paused: false")
	db.WaitForRestorable()
	db.AddItems()
	framework.RunRequest[v1.DatabaseRestore](s, "back", `database: db, time: "`+timestamp+`"`, v1.Ready, "")
	harness.ExpectEqual(t, "what was archived late", db.GetChecksum(), last)
}

//go:build e2e && full

package cluster

import (
	"testing"

	"brolly.dev/brolly/e2e/framework"
)

func TestAReplicaThatCannotFinishStartingIsRebuilt(t *testing.T) {
	s := newParallelNamespace(t)
	db := framework.StartDatabase(s, "instances: 2, backup: {enabled: false}")
	members := db.ListMembers()
	primary, replica := members[0].Name, members[1].Name

	// Its first checkpoint is that of its base backup, whose end it has.
	const getCheckpoint = "SELECT checkpoint_lsn FROM pg_control_checkpoint()"
	db.RunAsSuperuser(primary, "CHECKPOINT")
	s.WaitFor("the replica to have a later checkpoint", func() bool {
		db.RunAsSuperuser(replica, "CHECKPOINT")
		return db.RunAsSuperuser(replica, getCheckpoint) == db.RunAsSuperuser(primary, getCheckpoint)
	})
	// As one that has diverged does, it needs WAL to become consistent, and the primary sends it none.
	label := db.RunAsSuperuser(replica, `SELECT format(E'START WAL LOCATION: %s (file %s)\nCHECKPOINT LOCATION: %s\nBACKUP METHOD: streamed\nBACKUP FROM: primary',
		redo_lsn, redo_wal_file, checkpoint_lsn) FROM pg_control_checkpoint()`)
	editRules := func(script string) {
		framework.RunKubectl(s, "exec", primary, "--", "sh", "-ec", `sed -i "$0" "$(psql -Atc 'SHOW hba_file')"; psql -c 'SELECT pg_reload_conf()'`, script)
	}
	editRules("1i host replication all all reject")
	framework.RunKubectl(s, "exec", replica, "--", "sh", "-ec", `cd /var/lib/postgresql/data/pgdata; echo "$0" >backup_label; pg_ctl stop --mode=immediate -D .`, label)

	s.WaitForEvent("Rebuilding", "it cannot follow the primary (starting)")
	editRules("1d")
	db.WaitForReady()
}

//go:build e2e

package cluster

import (
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func TestFailoverToAReplicaThatLacksOnlyUncommittedWAL(t *testing.T) {
	s := newParallelNamespace(t)
	db := framework.StartDatabase(s, "instances: 2, parameters: {wal_level: logical, wal_sender_timeout: 10min}, backup: {enabled: false}")
	members := db.ListMembers()
	primary, replica := members[0].Name, members[1].Name
	db.RunAsSuperuser(primary, "SELECT pg_create_logical_replication_slot('changes', 'pgoutput')")
	db.CreateItems()
	committed, _ := db.AddItems()
	s.WaitFor("the replica to be in the quorum", func() bool {
		return harness.Get[corev1.Endpoints](s, "db-sync").Annotations["sync_standby"] == replica // Patroni keeps its state there.
	})

	signal := func(instance, arguments string) {
		framework.RunKubectl(s, "exec", instance, "--", "sh", "-c", "kill "+arguments)
	}
	receiver := db.RunAsSuperuser(replica, "SELECT pid FROM pg_stat_wal_receiver")
	signal(replica, "-STOP "+receiver)
	db.RunAsSuperuser(primary, "SELECT count(pg_logical_emit_message(false, 'x', repeat('x', 1000000))) FROM generate_series(1, 40)")
	written, err := strconv.Atoi(db.RunAsSuperuser(primary, "SELECT pg_current_wal_flush_lsn() - '0/0'"))
	s.Must(err)
	s.WaitFor("the primary to publish its position", func() bool {
		published, _ := strconv.Atoi(harness.Get[corev1.Endpoints](s, "db").Annotations["optime"])
		return published >= written
	})
	harness.ExpectEqual(t, "the user's slots", db.RunAsSuperuser(primary, "SELECT slot_name FROM pg_replication_slots WHERE slot_type = 'logical'"), "changes")

	signal(primary, "-STOP -1")
	signal(replica, "-CONT "+receiver)
	s.WaitFor("the replica to become the leader", func() bool { return db.GetLeader() == replica })
	harness.ExpectEqual(t, "what was committed", db.GetChecksum(), committed)
	_, _ = framework.TryCommand("kubectl", "-n", s.Namespace, "exec", primary, "--", "sh", "-c", "kill -KILL -1") // It ends with the container.
}

//go:build e2e

package cluster

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/status"
)

// insertLargeCommit writes 20 MB, which is more than the socket buffers of a stalled standby hold.
const insertLargeCommit = `CREATE TABLE large AS SELECT i, repeat('x', 1000) FROM generate_series(1, 20000) AS i`

func TestAStandbyThatLacksACommitIsNotPromoted(t *testing.T) {
	s := newParallelNamespace(t)
	db := framework.StartDatabase(s, "instances: 3, backup: {enabled: false}")
	members := db.ListMembers()
	s.WaitFor("a promotable standby", func() bool { return len(db.GetPromotableStandbys()) > 0 })
	primary, current, stalled := members[0].Name, members[1].Name, members[2].Name
	if !slices.Contains(db.GetPromotableStandbys(), current) {
		current, stalled = stalled, current
	}

	resume := db.StallReceiver(stalled)
	db.RunAsSuperuser(primary, insertLargeCommit)
	db.CrashInstance(current)
	s.WaitFor("Patroni to drop the crashed standby", func() bool { return !slices.Contains(db.GetPromotableStandbys(), current) })
	db.CrashInstance(primary)
	resume()
	if db.WaitForElection(stalled) {
		t.Fatalf("%s was promoted without the last commit", stalled)
	}

	db.KillContainer(current)
	db.KillContainer(primary)
	harness.ExpectEqual(t, "rows", db.RunAsApp("SELECT count(*) FROM pg_class WHERE relname = 'large'")+" "+db.RunAsSuperuser(db.GetLeader(), "SELECT count(*) FROM large"), "1 20000")

	// A switchover can name a standby that commits do not wait for.
	s.WaitFor("two standbys to stream", func() bool {
		return db.RunAsSuperuser(db.GetLeader(), "SELECT count(*) FROM pg_stat_replication WHERE state = 'streaming'") == "2"
	})
	s.WaitFor("a promotable standby", func() bool { return len(db.GetPromotableStandbys()) > 0 })
	members = db.ListMembers()
	target := members[1].Name
	if slices.Contains(db.GetPromotableStandbys(), target) {
		target = members[2].Name
	}
	db.Annotate(v1.RequestSwitchover, target)
	s.WaitFor(target+" to become the leader", func() bool { return db.GetLeader() == target })
}

func TestAStaleReplicaIsNotPromotedAndTheAdviceStays(t *testing.T) {
	s := newLongParallelNamespace(t)
	db := framework.StartDatabase(s, "instances: 2, backup: {enabled: false}")
	members := db.ListMembers()
	primary, replica := members[0].Name, members[1].Name

	resume := db.StallReceiver(replica)
	db.RunAsSuperuser(primary, insertLargeCommit) // It is acknowledged when the primary has dropped the replica.
	db.CrashInstance(primary)
	resume()
	harness.ExpectEqual(t, "the stale replica was promoted", db.WaitForElection(replica), false)

	harness.Delete[corev1.PersistentVolumeClaim](s, "data-"+primary)
	framework.RunKubectl(s, "delete", "pod", primary, "--grace-period=1")
	harness.WaitForObject(s, primary, "run on an empty volume", func(pod *corev1.Pod) bool { return strings.Contains(pod.Annotations["status"], "uninitialized") })
	message := status.FromConditions(db.WaitForStalled(v1.RequestPromote + "=" + replica)).Message
	harness.ExpectEqual(t, "the message names the lost volume", strings.Contains(message, primary), true)

	db.Annotate(v1.RequestPromote, replica)
	harness.ExpectEqual(t, "primary", db.WaitForReady().Status.Primary, replica)

	s.RunSubtest("ALTER SYSTEM causes no endless switchovers", func(s *harness.TestNamespace) {
		db := framework.NewDatabase(s, "db")
		alterSystem := func(statement string) {
			for _, instance := range []string{"db-0", "db-1"} {
				db.RunAsSuperuser(instance, "ALTER SYSTEM "+statement)
				db.RunAsSuperuser(instance, "SELECT pg_reload_conf()")
			}
		}
		earlierCount := len(s.ListEvents("Switchover"))
		alterSystem("SET max_connections = 300")
		db.WaitForStalled("max_connections")
		if switchovers := s.ListEvents("Switchover"); len(switchovers) > earlierCount+1 {
			s.Errorf("switchovers: %s", strings.Join(switchovers, "; "))
		}
		alterSystem("RESET max_connections")
		db.WaitForReady()
	})
}

func TestUnloggedTablesSurviveARestartAndAnUpgrade(t *testing.T) {
	s := newParallelNamespace(t)
	db := framework.StartDatabase(s, "version: 16, backup: {enabled: false}")
	db.RunAsApp("CREATE UNLOGGED TABLE IF NOT EXISTS sessions AS SELECT generate_series(1, 100)")
	const count = "SELECT count(*) FROM sessions"

	db.UpdateSpec("resources: {requests: {memory: 300Mi}}")
	harness.ExpectEqual(t, "rows after a restart", db.RunAsApp(count), "100")
	db.RunAsApp("TRUNCATE sessions; INSERT INTO sessions SELECT generate_series(1, 200)")
	db.UpdateSpec("version: 17")
	harness.ExpectEqual(t, "rows after an upgrade", db.RunAsApp(count), "200")
}

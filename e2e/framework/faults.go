package framework

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
)

// CrashScript stops Patroni and kills PostgreSQL, so that the instance stays down until its container is killed.
const CrashScript = `for p in /proc/[0-9]*; do [ "$(<$p/comm)" != patroni ] || kill -STOP ${p#/proc/}; done 2>/dev/null
		for p in /proc/[0-9]*; do [ "$(<$p/comm)" != postgres ] || kill -KILL ${p#/proc/}; done 2>/dev/null; true`

// InjectFault runs the sandbox command do, and returns a function that runs undo. Cleanup runs it too.
func InjectFault(s *harness.TestNamespace, do, undo, target string) func() {
	s.Helper()
	target = strings.TrimPrefix(target, "node")
	repair := func() { RunCommand(s, SandboxScript, undo, target) }
	s.Cleanup(repair)
	RunCommand(s, SandboxScript, do, target)
	return repair
}

// PowerOffNode stops a node abruptly, and returns the function that starts it.
func PowerOffNode(s *harness.TestNamespace, node string) func() {
	return InjectFault(s, "stop-node", "start-node", node)
}

// PartitionNode disconnects a node from the network, and returns the function that reconnects it.
func PartitionNode(s *harness.TestNamespace, node string) func() {
	return InjectFault(s, "cut", "heal", node)
}

// HasTwoStreamingReplicas reports whether two replicas that match condition replied to primary in the last second. It needs ongoing writes.
func HasTwoStreamingReplicas(s *harness.TestNamespace, primary, condition string) bool {
	count, _ := TryCommand("kubectl", "--request-timeout=5s", "-n", s.Namespace, "exec", primary, "--", "psql", "-Atc",
		"SELECT count(*) FROM pg_stat_replication WHERE reply_time > now() - interval '1s' AND "+condition)
	return count == "2"
}

// WaitForThreeHealthy waits until all three instances are healthy, by a status that is newer than this call.
func (db Database) WaitForThreeHealthy() []v1.Member {
	db.Helper()
	db.WaitFor("two replicas to stream", func() bool { return HasTwoStreamingReplicas(db.TestNamespace, db.GetLeader(), "state = 'streaming'") })
	db.WaitFor("a promotable standby", func() bool { return len(db.GetPromotableStandbys()) > 0 })
	// Only a running operator reports on a new generation.
	db.UpdateSpec(`allowFrom: [{podSelector: {matchLabels: {at: "` + time.Now().Format("150405.000") + `"}}}]`)
	return db.ListMembers()
}

// GetPromotableStandbys returns the standbys that Patroni may promote.
func (db Database) GetPromotableStandbys() []string {
	db.Helper()
	names := harness.Get[corev1.Endpoints](db.TestNamespace, db.ResourceName+"-sync").Annotations["sync_standby"]
	return strings.FieldsFunc(names, func(character rune) bool { return character == ',' })
}

// StallReceiver stops a standby's WAL receiver, as a stalled disk would.
func (db Database) StallReceiver(instance string) (resume func()) {
	db.Helper()
	receiver := db.RunAsSuperuser(instance, "SELECT pid FROM pg_stat_wal_receiver")
	RunKubectl(db.TestNamespace, "exec", instance, "--", "sh", "-c", "kill -STOP "+receiver)
	return func() { RunKubectl(db.TestNamespace, "exec", instance, "--", "sh", "-c", "kill -CONT "+receiver) }
}

// CrashInstance runs CrashScript in an instance.
func (db Database) CrashInstance(instance string) {
	db.Helper()
	RunKubectl(db.TestNamespace, "exec", instance, "--", "bash", "-c", CrashScript)
}

// KillContainer kills every process of an instance's container, so that the kubelet restarts it.
func (db Database) KillContainer(instance string) {
	_, _ = TryCommand("kubectl", "--request-timeout=10s", "-n", db.Namespace, "exec", instance, "--", "sh", "-c", "kill -KILL -1") // It ends with the container.
}

// WaitForElection waits until a standby has either been promoted or declined, and reports which.
func (db Database) WaitForElection(standby string) (promoted bool) {
	db.Helper()
	db.WaitFor(standby+" to take part in an election", func() bool {
		promoted = db.GetLeader() == standby
		return promoted || strings.Contains(RunKubectl(db.TestNamespace, "logs", "--tail=3", standby), "not the healthiest node")
	})
	return promoted
}

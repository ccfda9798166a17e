//go:build e2e && full

package cluster

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

// stopOperators stops all four, and OLM, which would start them again.
func stopOperators(s *harness.TestNamespace) (start func()) {
	scale := func(replicas string) {
		framework.RunCommand(s, "kubectl", "-n", "olm", "scale", "deployment/olm-operator", "--replicas", replicas)
		framework.RunCommand(s, "kubectl", append([]string{"-n", framework.SystemNamespace, "scale", "--replicas", replicas, "deployment"}, v1.Operators...)...)
	}
	start = func() { scale("1") }
	s.Cleanup(start)
	scale("0")
	framework.WaitForOperators(s, 0)
	return start
}

func TestNoAcknowledgedCommitIsLost(t *testing.T) {
	framework.RequireSandbox(t)
	s := framework.NewSerialNamespace(t)
	db := framework.StartDatabase(s, "instances: 3")
	writer := framework.StartCommitWriter(s, db.GetConnConfig("db"))
	runScenario := func(name string, run func(s *harness.TestNamespace, db framework.Database, members []v1.Member)) {
		members := db.WaitForThreeHealthy()
		ok := t.Run(name, func(t *testing.T) {
			inner := *s
			inner.TB = t
			began := time.Now()
			run(&inner, framework.NewDatabase(&inner, db.ResourceName), members)
			framework.CommitWriter{Writer: writer.Writer, Namespace: &inner}.ExpectNoLostCommits()
			_, pause := writer.GetStatsSince(began)
			t.Logf("longest pause in writes: %s", pause.Round(100*time.Millisecond))
		})
		if !ok {
			t.FailNow()
		}
	}
	waitForFailover := func(db framework.Database, from v1.Member) {
		db.Helper()
		db.WaitFor("another instance to become the leader", func() bool { leader := db.GetLeader(); return leader != "" && leader != from.Name })
	}

	runScenario("drain", func(s *harness.TestNamespace, db framework.Database, members []v1.Member) {
		s.Cleanup(func() { framework.RunKubectl(s, "uncordon", members[0].Node) })
		framework.RunKubectl(s, "drain", members[0].Node, "--pod-selector="+v1.LabelDatabase+"=db", "--delete-emptydir-data")
		waitForFailover(db, members[0])
		// The budget lets no second instance go.
		_, err := framework.TryCommand("kubectl", "drain", members[1].Node, "--pod-selector="+v1.LabelDatabase+"=db", "--delete-emptydir-data", "--dry-run=server", "--timeout=1s")
		harness.ExpectEqual(s, "a second drain is blocked", err != nil && strings.Contains(err.Error(), "disruption budget"), true)
	})

	runScenario("power cut with all operators stopped", func(s *harness.TestNamespace, db framework.Database, members []v1.Member) {
		stopOperators(s)
		framework.PowerOffNode(s, members[0].Node)
		waitForFailover(db, members[0])
	})

	runScenario("partition with a session open", func(s *harness.TestNamespace, db framework.Database, members []v1.Member) {
		// The session is in the primary's own pod, so it stays with the primary while that is cut off.
		framework.RunKubectl(s, "exec", members[0].Name, "--", "setsid", "--fork", "bash", "-c",
			`exec >/tmp/acknowledged 2>/dev/null; yes 'INSERT INTO commits VALUES (-(random() * 1e18)::bigint) RETURNING id; SELECT FROM pg_sleep(0.02);' | psql app -Atq`)
		acknowledged := func() []string {
			return strings.Fields(framework.RunKubectl(s, "exec", members[0].Name, "--", "cat", "/tmp/acknowledged"))
		}
		s.WaitFor("the session to write", func() bool { return len(acknowledged()) > 0 })
		heal := framework.PartitionNode(s, members[0].Node)
		waitForFailover(db, members[0])
		framework.CommitWriter{Writer: writer.Writer, Namespace: s}.WaitForCommits()
		heal()
		db.WaitForThreeHealthy()
		for _, text := range acknowledged() {
			id, err := strconv.ParseInt(text, 10, 64)
			s.Must(err)
			writer.Acknowledge(id)
		}
	})

	runScenario("controller manager restarts while the primary is dead", func(s *harness.TestNamespace, db framework.Database, members []v1.Member) {
		state := func() string {
			return framework.RunKubectl(s, "get", "endpoints", "db", "db-config", "db-sync", "db-failover", "-o", "jsonpath={.items[*].metadata.uid}")
		}
		before := state()
		framework.PowerOffNode(s, members[0].Node)
		framework.InjectFault(s, "stop", "start", "controllers")()
		waitForFailover(db, members[0])
		framework.CommitWriter{Writer: writer.Writer, Namespace: s}.WaitForCommits()
		harness.ExpectEqual(s, "Patroni's Endpoints", state(), before)
	})

	runScenario("API server is down for two minutes", func(s *harness.TestNamespace, db framework.Database, members []v1.Member) {
		session := framework.Connect(s, db.GetConnConfig("db"))
		began := time.Now()
		restart := framework.InjectFault(s, "stop", "start", "apiserver")
		for id := int64(1); time.Since(began) < 2*time.Minute; id++ {
			ctx, cancel := context.WithTimeout(s.Context(), 30*time.Second)
			_, err := session.Exec(ctx, "INSERT INTO commits SELECT $1 FROM pg_sleep(0.1)", id)
			cancel()
			s.Must(err)
			writer.Acknowledge(id)
		}
		restart()
		harness.ExpectEqual(s, "primary", db.GetLeader(), members[0].Name)
	})

	runScenario("power cut of every node", func(s *harness.TestNamespace, _ framework.Database, members []v1.Member) {
		var repairs []func()
		for _, member := range members {
			repairs = append(repairs, framework.PowerOffNode(s, member.Node))
		}
		for _, repair := range slices.Backward(repairs) { // The primary comes last.
			repair()
		}
	})
	db.WaitForThreeHealthy()
	writer.ExpectNoLostCommits()
}

func TestOnlyAUserForcesAPromotion(t *testing.T) {
	framework.RequireSandbox(t)
	s := framework.NewSerialNamespace(t)
	db := framework.StartDatabase(s, "instances: 2")
	members := db.ListMembers()
	primary, replica := members[0].Name, members[1].Name
	db.Annotate(v1.RequestPromote, replica)
	s.WaitForEvent("RequestRefused", "is the primary, and answers")
	db.RunAsSuperuser(primary, "CREATE TABLE t (i int)")

	// An instance whose node is cordoned cannot come back. First the replica, so that it misses a commit.
	evictInstance := func(member v1.Member) (uncordon func()) {
		uncordon = func() { framework.RunKubectl(s, "uncordon", member.Node) }
		s.Cleanup(uncordon)
		framework.RunKubectl(s, "cordon", member.Node)
		framework.RunKubectl(s, "delete", "pod", member.Name)
		return uncordon
	}
	uncordonReplica := evictInstance(members[1])
	harness.WaitForObject(s, "db", "say that it has no standby", func(database *v1.Database) bool {
		return strings.Contains(meta.FindStatusCondition(database.Status.Conditions, v1.Synchronous).Message, "commits are on the primary alone")
	})
	db.RunAsSuperuser(primary, "INSERT INTO t VALUES (1)")
	uncordonPrimary := evictInstance(members[0])
	uncordonReplica()
	harness.WaitForState[v1.Database](s, "db", v1.Reconciling, v1.RequestPromote+"="+replica)
	s.WaitFor("the replica to decline", func() bool {
		return strings.Contains(framework.RunKubectl(s, "logs", replica), "not the healthiest node")
	})
	harness.ExpectEqual(t, "leader", db.GetLeader(), "")

	db.Annotate(v1.RequestPromote, replica)
	harness.WaitForObject(s, "db", "be available", func(database *v1.Database) bool {
		return meta.IsStatusConditionTrue(database.Status.Conditions, v1.Available)
	})
	uncordonPrimary()
	db.WaitForStalled(primary + " may hold commits that the promoted instance lacks")
	harness.ExpectEqual(t, "rows on the old primary and the new", db.RunAsSuperuser(primary, "SELECT count(*) FROM t")+db.RunAsSuperuser(replica, "SELECT count(*) FROM t"), "10")
	harness.Delete[corev1.PersistentVolumeClaim](s, "data-"+primary)
	harness.Delete[corev1.Pod](s, primary)
	harness.ExpectEqual(t, "primary", db.WaitForReady().Status.Primary, replica)
}

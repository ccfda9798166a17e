//go:build e2e && full

package cluster

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func TestScalingAndUpdatesKeepEveryCommit(t *testing.T) {
	framework.RequireSandbox(t)
	s := newLongParallelNamespace(t)
	db := framework.StartDatabase(s, "")
	writer := framework.StartCommitWriter(s, db.GetConnConfig("db"))
	synchronous := func() *metav1.Condition {
		return meta.FindStatusCondition(db.WaitForReady().Status.Conditions, v1.Synchronous)
	}
	harness.ExpectEqual(t, "Synchronous", synchronous().Message, "no synchronous standby: there is one instance")
	session := framework.Connect(s, db.GetConnConfig("db"))
	framework.RunKubectl(s, "scale", "database", "db", "--replicas=3")
	members := db.ListMembers()
	harness.ExpectEqual(t, "nodes", len(map[string]bool{members[0].Node: true, members[1].Node: true, members[2].Node: true}), 3)
	harness.ExpectEqual(t, "Synchronous", synchronous().Status, metav1.ConditionTrue)
	s.Must(session.Ping(t.Context()))
	var replica bool
	s.Must(framework.Connect(s, db.GetConnConfig("db-ro")).QueryRow(t.Context(), "SELECT pg_is_in_recovery()").Scan(&replica))
	harness.ExpectEqual(t, "the read-only Service leads to a replica", replica, true)

	// An image that cannot be pulled reaches no instance. One that can is rolled out with the new resources.
	defaultImage, pods := db.WaitForReady().Status.Image, s.GetPodIDs("database")
	harness.Patch[v1.Database](s, "db", `spec: {image: "example.com/absent:1"}`)
	db.WaitForStalled("cannot pull image")
	harness.ExpectEqual(t, "pods", s.GetPodIDs("database"), pods)
	other := framework.RunCommand(s, "crane", "mutate", defaultImage, "--label", "test="+s.Namespace, "--tag", framework.Registry+"/other-postgresql:17")
	db.UpdateSpec(`image: "` + other + `", resources: {requests: {memory: 400Mi}}`)
	harness.ExpectEqual(t, "switchovers", len(s.WaitForEvents("Switchover", 1)), 1)
	for _, pod := range s.ListPods(v1.LabelComponent, "database") {
		harness.ExpectEqual(t, pod.Name, pod.Spec.Containers[0].Image+" "+db.RunAsSuperuser(pod.Name, "SHOW shared_buffers"), other+" 100MB")
	}
	status := db.UpdateSpec(`image: null`).Status
	harness.ExpectEqual(t, "image", status.Image, other)
	harness.ExpectEqual(t, "UpdateAvailable", meta.IsStatusConditionTrue(status.Conditions, v1.UpdateAvailable), true)

	db.Annotate(v1.RequestSwitchover, "db-2")
	s.WaitFor("db-2 to become the leader", func() bool { return db.GetLeader() == "db-2" })
	harness.ExpectEqual(t, "primary", db.UpdateSpec("instances: 1").Status.Primary, "db-0")
	harness.WaitForDeletion[corev1.PersistentVolumeClaim](s, "data-db-2")
	harness.ExpectEqual(t, "image", db.UpdateSpec("updatePolicy: Automatic").Status.Image, defaultImage)
	writer.ExpectNoLostCommits()
}

func TestBrokenReplicasAreRebuilt(t *testing.T) {
	s := newParallelNamespace(t)
	db := framework.StartDatabase(s, "instances: 2, storage: {size: 256Mi}")
	members := db.ListMembers()
	primary, replica := members[0].Name, members[1].Name
	shell := func(script string) { framework.RunKubectl(s, "exec", replica, "--", "bash", "-ec", script) }
	signal := func(name string) {
		shell(`for p in /proc/[0-9]*; do case $(<$p/comm) in patroni|postgres) kill -` + name + ` ${p#/proc/};; esac; done 2>/dev/null || true`)
	}
	waitForRebuild := func(cause, rows string) {
		t.Helper()
		s.WaitForEvent("Rebuilding", cause)
		s.WaitFor("the replica to have the data", func() bool {
			count, _ := framework.TryCommand("kubectl", "-n", s.Namespace, "exec", replica, "--", "psql", "app", "-Atc", "SELECT count(*) FROM t")
			return count == rows
		})
		harness.ExpectEqual(t, "primary", db.WaitForReady().Status.Primary, primary)
	}

	// The replica is stopped while the primary writes more WAL than a slot may hold.
	signal("STOP")
	// With less time than PostgreSQL takes, by default, to give up on it.
	framework.RunKubectl(s, "exec", primary, "--", "timeout", "45", "psql", "app", "-c", "CREATE TABLE t (i int)")
	db.RunAsSuperuser(primary, strings.Repeat("INSERT INTO t VALUES (1); SELECT pg_switch_wal(); ", 20)+"CHECKPOINT")
	db.RunAsSuperuser(primary, "CHECKPOINT")
	harness.ExpectEqual(t, "WAL is capped", db.RunAsSuperuser(primary, "SELECT sum(size) < 160 * 2^20 FROM pg_ls_waldir()"), "t")
	signal("CONT")
	waitForRebuild("no longer has the WAL", "20")

	shell(`pg_ctl stop --mode=immediate -D /var/lib/postgresql/data/pgdata; rm /var/lib/postgresql/data/pgdata/global/pg_control`)
	db.RunAsSuperuser(primary, "SET synchronous_commit = local; INSERT INTO t VALUES (1)")
	waitForRebuild("cannot follow the primary", "21")
}

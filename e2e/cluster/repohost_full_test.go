//go:build e2e && full

package cluster

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/pki"
)

func TestTheRepoHostReportsNoSpuriousErrors(t *testing.T) {
	framework.RequireSandbox(t)
	s := newParallelNamespace(t)
	db := framework.StartDatabase(s, "")
	db.CreateItems()
	db.WaitForRestorable()
	identity, err := pki.Bundle(harness.Get[corev1.Secret](s, "db-tls").Data).Client("db", time.Now())
	s.Must(err)
	repoHost := agentapi.Client{Address: harness.Get[corev1.Service](s, "db-backup").Spec.ClusterIP, TLS: identity}

	// Each restore point has the repository host learn of new WAL, and then check for it.
	reasons := sets.New[string]()
	ctx, stop := context.WithCancel(t.Context())
	var polling sync.WaitGroup
	polling.Go(func() {
		for ctx.Err() == nil {
			if report, err := repoHost.GetReport(ctx); err == nil {
				reasons.Insert(report.Reason)
			}
		}
	})
	for i := range 3 {
		framework.RunRequest[v1.DatabaseBackup](s, fmt.Sprint("point-", i), "database: db, type: RestorePoint", v1.Ready, "")
	}
	stop()
	polling.Wait()
	harness.ExpectEqual(t, "reasons", fmt.Sprintf("%q", sets.List(reasons)), `[""]`)

	// The repository is lost, and its stanza is made again while an attempt to archive has the lock.
	db.ExecInRepoHost("sh", "-c", `rm -r /var/lib/pgbackrest/repository; touch /tmp/held; mkdir -p /tmp/pgbackrest
		setsid --fork flock "/tmp/pgbackrest/$0-archive-1.lock" sh -c 'while [ -e /tmp/held ]; do sleep 0.1; done' >/dev/null 2>&1`, db.RunAsSuperuser("db-0", "SHOW "+agentapi.StanzaSetting))
	log := func() string { return framework.RunKubectl(s, "logs", "deployment/db-backup") }
	s.Apply(`{kind: DatabaseBackup, metadata: {name: locked}, spec: {database: db}}`)
	s.WaitFor("two attempts to take the lock", func() bool { return strings.Count(log(), `command=stanza-create cause="unable to acquire lock`) >= 2 })
	db.ExecInRepoHost("rm", "/tmp/held")
	framework.RunRequest[v1.DatabaseBackup](s, "again", "database: db", v1.Ready, "")
	harness.ExpectEqual(t, "a backup has failed for the lock", strings.Contains(log(), `error="unable to acquire lock`), false)
}

func TestABackupWaitsForAnUnreachablePrimary(t *testing.T) {
	s := newParallelNamespace(t)
	db := framework.StartDatabase(s, "")
	db.WaitForRestorable()
	// As in a switchover, the repository host's last report is of a primary that it can no longer reach.
	rules := db.RunAsSuperuser("db-0", "SHOW hba_file")
	edit := func(script string) {
		framework.RunKubectl(s, "exec", "db-0", "--", "sh", "-ec", `sed -i "$0" "$1"; psql -c 'SELECT pg_reload_conf()' app`, script, rules)
	}
	edit("1i host all all " + s.ListPods(v1.LabelComponent, "database-backup")[0].Status.PodIP + "/32 reject")
	s.Apply(`{kind: DatabaseBackup, metadata: {name: early}, spec: {database: db}}`)
	harness.WaitForObject(s, "early", "no primary", func(backup *v1.DatabaseBackup) bool {
		return strings.Contains(status.FromConditions(backup).Message, "no primary")
	})
	edit("1d")
	framework.WaitForResult[v1.DatabaseBackup](s, "early", v1.Ready, "")
}

func TestAPartiallyCreatedStanzaIsRecreated(t *testing.T) {
	s := newParallelNamespace(t)
	db := framework.StartDatabase(s, "")
	first := db.WaitForBackups("Archiving").Last.Label
	// stanza-create writes archive.info, and then backup.info.
	db.ExecInRepoHost("sh", "-c", "rm -r /var/lib/pgbackrest/repository/backup/*")
	framework.RunKubectl(s, "delete", "pods", "-l", v1.LabelComponent+"=database-backup")
	s.WaitFor("another backup", func() bool { return db.WaitForBackups("Archiving").Last.Label != first })
}

func TestAHungArchivePushBlocksNoOther(t *testing.T) {
	s := newParallelNamespace(t)
	db := framework.StartDatabase(s, "")
	db.WaitForRestorable()
	stanza := db.RunAsSuperuser("db-0", "SHOW "+agentapi.StanzaSetting)
	// It takes the lock, and then waits without end for its file.
	framework.RunKubectl(s, "exec", "db-0", "--", "sh", "-c", `mkfifo /tmp/$1
		setsid --fork sh -c 'until [ -e /tmp/held ]; do pgbackrest archive-push --stanza=$0 /tmp/$1; done' $0 $1 >/dev/null 2>&1`, stanza, "00000001000000FF000000FF")
	s.WaitFor("the primary to be locked out", func() bool {
		db.RunAsSuperuser("db-0", "SELECT pg_logical_emit_message(false, 'x', 'x'), pg_switch_wal()")
		return strings.Contains(framework.RunKubectl(s, "logs", "db-0"), "LockAcquireError")
	})
	framework.RunKubectl(s, "exec", "db-0", "--", "touch", "/tmp/held")
	s.WaitFor("the repository host to end it", func() bool {
		return strings.Contains(framework.RunKubectl(s, "logs", "deployment/db-backup"), "has fallen silent")
	})
	db.RunAsSuperuser("db-0", "SELECT pg_reload_conf()") // The archiver would sleep for a minute.
	framework.RunRequest[v1.DatabaseBackup](s, "point", "database: db, type: RestorePoint", v1.Ready, "")
}

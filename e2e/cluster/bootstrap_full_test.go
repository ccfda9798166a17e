//go:build e2e && full

package cluster

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/status"
)

func TestRecoveryFromTheBucketOnly(t *testing.T) {
	s := newLongParallelNamespace(t)
	s3Fields, db := framework.SetUpBucket(s, s.Namespace), framework.NewDatabase(s, "shop-database")
	spec := framework.BuildItemsSpec("1", framework.CreateItemsSQL, "backup: {s3: "+s3Fields+"}", "")
	s.Apply(framework.SettingsSecrets)
	s.RunStack(spec)
	db.AddItems()
	backup := framework.RunRequest[v1.StackBackup](s, "first", "stack: shop", v1.Ready, "s3://backups/"+s.Namespace+"/"+s.Namespace+"/shop-database").Status
	harness.ExpectEqual(t, "only on this cluster", *backup.OnlyOnThisCluster, false)
	stored := db.ExecInRepoHost("sh", "-c", "pgbackrest repo-get --raw revisions/$(pgbackrest repo-ls revisions) | head -c 8")
	harness.ExpectEqual(t, "the stored revision starts with", stored, "Salted__")
	last, _ := db.AddItems()
	framework.RunRequest[v1.DatabaseBackup](s, "point", "database: shop-database, type: RestorePoint", v1.Ready, "can be restored")

	// A clone that is given its source's bucket and path. The source is idle, so only a switch of its own WAL may show.
	archive := func() []string { return strings.Fields(db.ExecInRepoHost("pgbackrest", "repo-ls", "--recurse")) }
	before := archive()
	s.Apply(`{kind: Stack, metadata: {name: copy}, spec: {database: {bootstrap: {stack: shop}, backup: {s3: ` + s3Fields + `}}, deletionPolicy: Delete}}`)
	harness.WaitForState[v1.Stack](s, "copy", v1.Ready, "")
	clone := framework.NewDatabase(s, "copy-database")
	harness.ExpectEqual(t, "the clone", clone.GetChecksum(), last)
	clone.AddItems()
	framework.RunRequest[v1.StackBackup](s, "of-copy", "stack: copy", v1.Ready, "/copy-database")
	after := archive()
	harness.ExpectEqual(t, "files of the source that are gone", len(slices.DeleteFunc(slices.Clone(before), func(file string) bool { return slices.Contains(after, file) })), 0)
	for _, file := range after {
		if !slices.Contains(before, file) && !strings.Contains(file, "/17-1/0000000100000000/00000001") {
			t.Errorf("the source's archive has gained %s", file)
		}
	}
	harness.ExpectEqual(t, "the source", db.GetChecksum(), last)
	harness.Delete[v1.Stack](s, "copy")
	harness.WaitForDeletion[v1.Stack](s, "copy")

	// The cluster loses all of it. The same manifest does not start empty.
	harness.Delete[v1.Stack](s, "shop")
	harness.WaitForDeletion[v1.Stack](s, "shop")
	framework.RunKubectl(s, "delete", "pvc,configmaps,secrets,services,endpoints", "-l", v1.LabelManagedBy+"="+v1.DatabaseOperator)
	s.Apply(harness.BuildStack(spec))
	s.WaitForStackStalled("there is no data, and s3://backups/")

	// With the clone's backups deleted, the path has one repository below it.
	recoverInNewNamespace(t, s.Namespace, last)

	framework.RestoreStack(s, "latest", "")
	harness.ExpectEqual(t, "in the old namespace", db.GetChecksum(), last)
	s.WaitForStackReady()
	logs := framework.RunKubectl(s, "logs", "deployment/shop-database-backup") + framework.RunKubectl(s, "get", "events,brolly,pods", "-o", "json")
	key := strings.TrimSpace(string(harness.Get[corev1.Secret](s, "s3").Data["AWS_SECRET_ACCESS_KEY"]))
	harness.ExpectEqual(t, "a secret is in a log, an event or status", strings.Contains(logs, key) || strings.Contains(logs, "p@ss"), false)
}

func TestInitdbWaitsUntilTheBucketIsRead(t *testing.T) {
	s := newParallelNamespace(t)
	s3Fields, db := framework.SetUpBucket(s, s.Namespace), framework.NewDatabase(s, "db")
	// Nothing listens there, so the repository host runs for half a minute before its first read ends.
	s.Apply(`{kind: Database, metadata: {name: db}, spec: {backup: {s3: {bucket: backups, endpoint: "https://127.0.0.1:1", secretName: s3}}}}`)
	harness.WaitForObject(s, db.ResourceName, "stall", func(database *v1.Database) bool {
		if harness.Find[appsv1.StatefulSet](s, db.ResourceName) != nil {
			t.Fatal("the database has started, though its bucket may hold backups")
		}
		return status.FromConditions(database).IsStalled()
	})
	db.WaitForStalled("a new database starts only when its repository shows no earlier backups: cannot read the repository")

	s.Apply(`{kind: Database, metadata: {name: db}, spec: {backup: {s3: ` + s3Fields + `}}}`)
	db.WaitForReady()
}

//go:build e2e && full

package cluster

import (
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func buildPluginStack(version, extraFields string) string {
	return "apiVersion: brolly.dev/v1\n" + harness.BuildStack(`{version: "`+version+`", `+extraFields+`
		server: {image: "testapp:`+version+`", args: [say, up, serve], port: 8080, envFrom: [{secretRef: {name: settings}}]},
		services: [{name: cart, image: "testapp:1", args: [say, "cart is up", serve], port: 8080}], migration: {args: [say, migrated]}}`)
}

func TestPluginReleaseCommands(t *testing.T) {
	s := newParallelNamespace(t)
	secret := func(value string) string {
		return `apiVersion: v1` + "\nkind: Secret\nmetadata: {name: settings}\nstringData: {MODE: " + value + "}"
	}
	apply := "kubectl -n " + s.Namespace + " apply"
	first := writeManifest(s, secret("a"), buildPluginStack("1", ""))
	framework.RunShell(s, "B check"+first, 0, "Stack shop is valid", "1. run the migration Job", "2. start cart", "3. start server", "server CART_URL http://shop-cart:8080")
	framework.RunShell(s, "B plan"+writeManifest(s, buildPluginStack("1", "")), 0, "would be created", "Missing: ", "Secret settings does not exist")
	framework.RunShell(s, "B status shop", 1, "has no Stack")
	framework.RunShell(s, apply+first, 0)
	framework.RunShell(s, "grep -m 1 'Ready: 2 components ready' <(exec B status shop --watch 2>&1); found=$?; kill $!; exit $found", 0)
	framework.RunShell(s, "B status shpo", 1, `did you mean "shop"?`)
	framework.RunShell(s, "B status", 2, "name a Stack; there is shop")
	framework.RunShell(s, "kubectl __complete brolly -n "+s.Namespace+" status ''", 0, "shop")
	harness.ExpectEqual(t, "colour in a pipe", strings.Contains(framework.RunShell(s, "B status shop", 0, "✓ shop 1 (revision 1) Ready", "├─ ✓ cart 1 1/1", "testapp:1@sha256:", "└─ ✓ server"), "\x1b"), false)
	framework.RunShell(s, `script -qec "B status shop" /dev/null`, 0, "\x1b[32m✓")
	framework.RunShell(s, "B status shop -o json", 0, `"state": "Ready"`, `"readyPods": 1`)
	framework.RunShell(s, "B logs shop", 0, "[cart-", "] cart is up", "[migration-1-", "] migrated", "[server-")
	framework.RunShell(s, "B logs shop crat", 2, `did you mean "cart"?`)
	framework.RunShell(s, "B rollback shop", 1, "no earlier revision")
	framework.RunShell(s, "B retry shop", 1, "nothing to retry")

	framework.RunShell(s, "B plan"+first, 0, "would not change", "Downtime: none")
	framework.RunShell(s, "B plan"+writeManifest(s, secret("b"), buildPluginStack("1", "deletionPolicy: Delete,")), 0, "no new release", `deletionPolicy: "Retain" -> "Delete"`, "restart server,")
	second := writeManifest(s, buildPluginStack("2", ""))
	framework.RunShell(s, "B plan"+second, 0, "would release 2 (revision 2)", "migration Job, server: image: ", "testapp:1@sha256:", "-> ", "testapp:2",
		"1. pull ", "2. run the migration Job", "3. roll out server\n", "Migration: runs", "Downtime: none")
	harness.ExpectEqual(t, "the revision after planning", s.WaitForStackReady().Status.Revision, 1)
	framework.RunShell(s, "exec 3< <(exec B logs shop migration -f 2>&1); "+apply+second+"; grep -m 1 'migration-2.*migrated' <&3; found=$?; kill $!; exit $found", 0)
	s.WaitForStackReady()
	framework.RunShell(s, "B rollback shop", 0, "shop runs 1 (revision 3)")
	framework.NewServiceEndpoint(s, "shop-server").WaitForResponse("1", "/")
	framework.RunShell(s, "B status shop", 1, "↩ shop 1 (revision 3) Rolled back on request")
	framework.RunShell(s, "B retry shop -o yaml", 0, "revision: 4")
	framework.RunShell(s, apply+writeManifest(s, buildPluginStack("absent", "")), 0)
	s.WaitForStackStalled("rolled back")
	framework.RunShell(s, "B status shop", 1, "✗ shop 2 (revision 4) Stalled", "cannot pull image", "Release: absent (revision 5)")
	framework.RunShell(s, "B retry shop --timeout 1s", 3, "the operation continues")
	framework.RunShell(s, "B history shop", 0, "3 1 Succeeded", "rolled back to revision 1 on request", "4 2 Succeeded, runs", "5 absent RolledBack", "cannot pull image")
}

func TestPluginDatabaseCommands(t *testing.T) {
	framework.RequireSandbox(t) // For its busybox.
	s := newLongParallelNamespace(t)
	spec := func(extraFields string) string {
		return "apiVersion: brolly.dev/v1\n" + harness.BuildStack(`{version: "1", database: {instances: 2`+extraFields+`}, migration: {args: [sql, "CREATE TABLE t (i int)"]},
			server: {image: "testapp:1", args: [serve], port: 8080}, services: [{name: sweep, image: "testapp:1", args: [say, swept], schedule: "@daily"}]}`)
	}
	s.Apply(spec(""))
	s.WaitForStackReady()
	framework.RunShell(s, "B plan"+writeManifest(s, spec(", resources: {limits: {memory: 1Gi}}")), 0, "database.resources: unset -> ", "writes will pause")
	framework.RunShell(s, "B run shop -- testapp sql 'INSERT INTO t VALUES (1)' say '$(PGHOST) $$'", 0, "$(PGHOST) $$")
	framework.RunShell(s, "B run shop --args -- say bye exit 7", 7, "bye")
	framework.RunShell(s, "B run shop -- absent", 1, "executable file not found")
	framework.RunShell(s, `echo 'echo $PGUSER at $SERVER_URL' | B run shop -i --image example.com/olm:1 -- sh`, 0, "app at http://shop-server:8080")
	framework.RunShell(s, "echo 'SELECT current_user, count(*) FROM t' | B psql shop -- -At", 0, "app|1")
	framework.RunShell(s, `script -qec "B psql shop --superuser -- -c 'SELECT current_user'" /dev/null`, 0, "postgres")

	framework.RunShell(s, "B switchover shop --to nobody", 1, "there is shop-database-")
	db := framework.NewDatabase(s, "shop-database")
	was := db.GetLeader()
	harness.ExpectEqual(t, "the primary has moved", strings.Contains(framework.RunShell(s, "B switchover shop", 0, " is the primary."), db.GetLeader()) && db.GetLeader() != was, true)
	framework.RunShell(s, "B switchover shop --to "+was, 0, was+" is the primary.") // Refused, unless the first has waited for it to follow.
	s.WaitForStackReady()

	framework.RunShell(s, "B backup shop --name one", 0, "Backup one holds")
	framework.RunShell(s, "B psql shop -- -c 'INSERT INTO t VALUES (2)'", 0)
	framework.RunShell(s, "B status shop", 0, "✓ database PostgreSQL 17 2/2", "primary", "Backup: ", "(only on this cluster)", "Restorable: ", " to now")
	framework.RunShell(s, "B clone shop copy", 0, "copy is a copy of shop")
	framework.NewServiceEndpoint(s, "copy-server").WaitForResponse("2", "/sql", "SELECT count(*) FROM t")
	harness.ExpectEqual(t, "the copy's job is suspended", *harness.Get[batchv1.CronJob](s, "copy-sweep").Spec.Suspend, true)
	harness.Delete[v1.Stack](s, "copy")

	framework.RunShell(s, "B restore shop --time yesterday", 1, "a time needs a date")
	framework.RunShell(s, "B restore shop --time ''", 2, "--time needs a value")
	framework.RunShell(s, "B restore shop --backup one </dev/null", 1, "It replaces the whole database", "nothing was changed")
	framework.RunShell(s, "B restore shop --backup two --yes", 1, `the repository has no backup "two"`)
	framework.RunShell(s, "echo y | B restore shop --backup one", 0, "Continue?", "shop is restored to", "To undo that: ")
	framework.RunShell(s, "B psql shop -- -Atc 'SELECT max(i) FROM t'", 0, "1")
	db.WaitForReady()
	harness.ExpectEqual(t, "restarts after the clone and the restore", strings.Join(s.ListEvents("Restarting"), ", "), "")
	harness.ExpectEqual(t, "pods that run has left", len(s.ListPods(v1.LabelComponent, "run")), 0)
}

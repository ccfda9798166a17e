//go:build e2e && full

package cluster

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/pki"
)

func TestNamespacesAreIsolated(t *testing.T) {
	framework.RequireSandbox(t)
	s, tenant := newParallelNamespace(t), framework.NewSerialNamespace(t)
	s.Apply(harness.BuildStack(`{database: {}, server: {image: "testapp:1", args: [serve], port: 8080}, migration: {args: [sql, "SELECT 1"]}}`))
	tenant.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: tenant},
		roleRef: {kind: ClusterRole, name: admin}, subjects: [{kind: User, name: tenant}]}`)
	as := func(user, namespace string) string { return "kubectl --as " + user + " -n " + namespace + " " }
	create := func(code int, manifest string, texts ...string) {
		t.Helper()
		framework.RunShell(tenant, as("tenant", tenant.Namespace)+"create"+writeManifest(tenant, "---\n{apiVersion: brolly.dev/v1, "+manifest+"}"), code, texts...)
	}
	create(0, `kind: Database, metadata: {name: own}, spec: {}`)
	create(0, `kind: StackRestore, metadata: {name: theirs}, spec: {stack: shop}`)
	create(0, `kind: Database, metadata: {name: copy}, spec: {backup: {enabled: false}, bootstrap: {stack: shop}}`)
	create(1, `kind: StackBackup, metadata: {name: theirs}, spec: {stack: shop, namespace: `+s.Namespace+`}`, "unknown field")
	// The operators know their objects by labels, which anyone can write.
	create(0, `kind: AppService, metadata: {name: forged, labels: {brolly.dev/stack: shop, app.kubernetes.io/instance: shop, app.kubernetes.io/managed-by: brolly-stack}},
		spec: {image: "testapp:1", wiring: {database: shop-database}}`)
	harness.ExpectEqual(t, "components", len(s.WaitForStackReady().Status.Components), 2)
	for _, line := range []string{"get stacks", "get secret shop-database", "annotate database shop-database brolly.dev/switchover=any", "delete stack shop"} {
		framework.RunShell(tenant, as("tenant", s.Namespace)+line, 1, "Forbidden")
	}
	harness.WaitForState[v1.AppService](tenant, "forged", v1.Stalled, "Secret shop-database does not exist")
	harness.WaitForState[v1.Database](tenant, "copy", v1.Stalled, "there is no Stack shop with a database in this namespace")
	framework.WaitForResult[v1.StackRestore](tenant, "theirs", v1.Stalled, "there is no Stack shop")

	// The sandbox enforces no NetworkPolicy, so here it is the certificates that refuse.
	framework.NewDatabase(tenant, "own").WaitForReady()
	inside := "kubectl -n " + tenant.Namespace + " exec own-0 -- "
	signIn := func(host string) string {
		return inside + "psql 'host=" + host + " sslmode=require sslcert=/etc/brolly/tls/tls.crt sslkey=/etc/brolly/tls/tls.key' -c 'SELECT 1'"
	}
	framework.RunShell(tenant, signIn("own"), 0)
	framework.RunShell(tenant, signIn("shop-database."+s.Namespace), 2, "unknown ca")
	own, err := pki.Bundle(harness.Get[corev1.Secret](tenant, "own-tls").Data).Client("", time.Now())
	s.Must(err)
	own.InsecureSkipVerify = true
	framework.NewDatabase(s, "shop-database").WaitForRestorable()
	_, err = agentapi.Client{Address: harness.Get[corev1.Service](s, "shop-database-backup").Spec.ClusterIP, TLS: own}.GetReport(t.Context())
	harness.ExpectEqual(t, "another namespace's repository host refuses the certificate", strings.Contains(fmt.Sprint(err), "tls: "), true)

	pod := as("system:serviceaccount:"+s.Namespace+":shop-database", s.Namespace)
	for permission, result := range map[string]int{
		"patch pod/shop-database-0": 0, "patch endpoints/shop-database": 0, "patch pod/" + s.ListPods(v1.LabelServer, "shop-server")[0].Name: 1,
		"patch endpoints/shop-server": 1, "create pods": 1, "create endpoints": 1, "patch deployments": 1, "get secrets": 1, "patch databases": 1,
		"list pods -n " + tenant.Namespace: 1,
	} {
		framework.RunShell(s, pod+"auth can-i "+permission, result, []string{"yes", "no"}[result])
	}

	password := string(harness.Get[corev1.Secret](s, "shop-database").Data[v1.KeyPassword])
	framework.NewServiceEndpoint(s, "shop-server").WaitForResponse("1", "/sql", "SELECT 1")
	seen := framework.RunShell(s, "B logs shop && kubectl -n "+s.Namespace+" get events,brolly,all,configmaps,endpoints,controllerrevisions -o json && kubectl -n "+framework.SystemNamespace+
		" logs --tail=-1 -l "+v1.LabelVersion+" && cat /proc/[0-9]*/cmdline; true", 0, "[database-0]", "PGPASSWORD", "State changed", "postgres: ")
	harness.ExpectEqual(t, "the password is in a log, an event, an object or a process's arguments", len(password) < 20 || strings.Contains(seen, password), false)
}

//go:build e2e

package cluster

import (
	"strings"
	"testing"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func TestAStackRecoveredFromItsBucketRefusesARetry(t *testing.T) {
	s := newLongParallelNamespace(t)
	db := framework.NewDatabase(s, "shop-database")
	s.Apply(framework.SettingsSecrets)
	s.RunStack(framework.BuildItemsSpec("1", framework.CreateItemsSQL, "backup: {s3: "+framework.SetUpBucket(s, s.Namespace)+"}", ""))
	framework.RunRequest[v1.StackBackup](s, "first", "stack: shop", v1.Ready, "s3://backups/")
	expected, _ := db.AddItems()
	framework.RunRequest[v1.DatabaseBackup](s, "point", "database: shop-database, type: RestorePoint", v1.Ready, "can be restored")
	harness.Delete[v1.Stack](s, "shop")
	harness.WaitForDeletion[v1.Stack](s, "shop")
	recoverInNewNamespace(t, s.Namespace, expected)
}

// recoverInNewNamespace recovers a Stack of BuildItemsSpec from the only repository below bucketPath, and applies its export.
func recoverInNewNamespace(t *testing.T, bucketPath, expectedChecksum string) {
	s := framework.NewSerialNamespace(t)
	s.Apply(framework.SettingsSecrets)
	s.Apply(harness.BuildStack(`database: {bootstrap: {withRevision: true, s3: ` + framework.SetUpBucket(s, bucketPath) + `}}`))
	harness.ExpectEqual(t, "version", s.WaitForStackStalled("running revision 1 again").Status.Version, "1")
	harness.ExpectEqual(t, "in a new namespace", framework.NewDatabase(s, "shop-database").GetChecksum(), expectedChecksum)
	rowCount, _, _ := strings.Cut(expectedChecksum, " ")
	framework.NewServiceEndpoint(s, "shop-server").WaitForResponse(rowCount, "/sql", "SELECT count(*) FROM items")

	// Its spec has no workloads, so a retry would remove them.
	server := s.GetPodIDs("server")
	framework.RunShell(s, "B retry shop", 1, "kubectl brolly export shop")
	framework.RunKubectl(s, "annotate", "stack", "shop", v1.RequestRetry+"=now")
	s.WaitForEvent("RequestRefused", "kubectl brolly export shop")
	framework.RunShell(s, "B export shop | kubectl -n "+s.Namespace+" apply -f -", 0)
	s.WaitForStackReady()
	harness.ExpectEqual(t, "the server's pods after applying the export", s.GetPodIDs("server"), server)
	harness.ExpectEqual(t, "migrations after applying the export", framework.RunKubectl(s, "get", "jobs", "-o", "name"), "")
	harness.Delete[v1.Stack](s, "shop")
}

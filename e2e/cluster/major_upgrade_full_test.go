//go:build e2e && full

package cluster

import (
	"strings"
	"testing"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func TestMajorUpgrade(t *testing.T) {
	s := newLongParallelNamespace(t)
	db := framework.StartDatabase(s, "version: 16, instances: 2, extensions: [vector]")
	db.CreateItems()
	db.RunAsApp("ALTER TABLE items ADD IF NOT EXISTS embedding vector(2) DEFAULT '[1,2]'; CREATE TABLE IF NOT EXISTS incompatible (f regproc)")
	db.WaitForRestorable()
	db.AddItems()
	db.Annotate(v1.RequestSwitchover, "db-1")
	s.WaitFor("db-1 to become the leader", func() bool { return db.GetLeader() == "db-1" })
	before, _ := db.AddItems()
	runs := func(version string) {
		t.Helper()
		harness.ExpectEqual(t, "version", db.RunAsApp("SHOW server_version_num")[:2], version)
	}

	harness.Patch[v1.Database](s, "db", `spec: {version: "17"}`)
	db.WaitForStalled("public.incompatible.f")
	runs("16")
	harness.ExpectEqual(t, "after the failed upgrade", db.GetChecksum(), before)
	db.UpdateSpec("version: 16")

	db.RunAsApp("DROP TABLE IF EXISTS incompatible")
	early, timestamp := db.AddItems()
	before, _ = db.AddItems()
	status := db.UpdateSpec("version: 17").Status
	runs("17")
	harness.ExpectEqual(t, "after the upgrade", db.GetChecksum(), before)
	harness.ExpectEqual(t, "old volumes", status.OldVolumes[0].Selector+" "+status.OldVolumes[0].ReplacedBy, v1.LabelVolumes+"=db.1"+v1.ReplacedSuffix+" upgrade to 17")
	if err := s.TryApply(`{kind: Database, metadata: {name: db}, spec: {version: 16}}`); err == nil || !strings.Contains(err.Error(), "cannot be lowered") {
		t.Errorf("lowering the version: %v", err)
	}
	framework.RunRequest[v1.DatabaseBackup](s, "upgraded", "database: db", v1.Ready, "")

	// A copy by pg_dump, and a backup from before the upgrade.
	s.Apply(`{kind: Database, metadata: {name: dumped}, spec: {backup: {enabled: false}, bootstrap: {postgres: {secretName: db}}}}`)
	dumped := framework.NewDatabase(s, "dumped")
	dumped.WaitForReady()
	harness.ExpectEqual(t, "the copy", dumped.GetChecksum(), before)
	harness.ExpectEqual(t, "its owner", dumped.RunAsApp("SELECT tableowner, rolsuper FROM pg_tables, pg_roles WHERE tablename = 'items' AND rolname = tableowner"), "app|f")
	framework.RunRequest[v1.DatabaseRestore](s, "back", `database: db, time: "`+timestamp+`"`, v1.Ready, "")
	runs("17")
	harness.ExpectEqual(t, "restored from 16", db.GetChecksum(), early)
}

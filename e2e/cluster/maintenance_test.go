//go:build e2e

package cluster

import (
	"fmt"
	"testing"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func TestARestartNeverOverlapsAMigration(t *testing.T) {
	s := newLongParallelNamespace(t)
	db := framework.NewDatabase(s, "shop-database")
	spec := func(version, statement string, maxConnections int) string {
		return fmt.Sprintf(`{database: {parameters: {max_connections: %d}, backup: {enabled: false}}, migration: {args: [sql, %q]},
			server: {image: "testapp:%s", args: [serve], port: 8080}}`, maxConnections, statement, version)
	}
	s.RunStack(spec("1", "CREATE TABLE seen (step text)", 200))

	// In one apply, the database goes first.
	s.RunStack(spec("2", "INSERT INTO seen VALUES (current_setting('max_connections'))", 300))
	harness.ExpectEqual(t, "max_connections as the migration saw it", db.RunAsApp("SELECT step FROM seen"), "300")

	// During a migration, the database waits. The migration ends when the test inserts a row.
	const waitForRow = "DO $$$$ BEGIN WHILE NOT EXISTS (SELECT FROM seen WHERE step = 'end') LOOP PERFORM pg_sleep(0.1); END LOOP; END $$$$"
	s.Apply(harness.BuildStack(spec("3", waitForRow, 300)))
	s.WaitFor("the migration to run", func() bool {
		return db.RunAsApp("SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'DO %'") == "1"
	})
	s.Apply(harness.BuildStack(spec("3", waitForRow, 350)))
	harness.WaitForState[v1.Database](s, db.ResourceName, v1.Reconciling, "Job shop-migration-3")
	db.RunAsApp("INSERT INTO seen SELECT 'end' EXCEPT SELECT step FROM seen")
	harness.ExpectEqual(t, "revision", s.WaitForStackReady().Status.Revision, 3)
	harness.ExpectEqual(t, "max_connections", db.RunAsApp("SHOW max_connections"), "350")
}

func TestUserSettingsDoNotAffectOperatorSessions(t *testing.T) {
	s := newLongParallelNamespace(t)
	db := framework.NewDatabase(s, "shop-database")
	// The migration is the user's own session and is not retried. On a busy machine it would exceed these timeouts.
	const noTimeouts = "-c idle_session_timeout=0 -c statement_timeout=0 -c transaction_timeout=0"
	spec := func(statement, extensions string) string {
		return fmt.Sprintf(`{migration: {image: "testapp:1", args: [sql, %q], env: [{name: PGOPTIONS, value: %q}]}, database: {instances: 2, extensions: [%s], parameters: {
			datestyle: "SQL, DMY", timezone: Asia/Kolkata, intervalstyle: sql_standard, client_encoding: LATIN1, standard_conforming_strings: "off",
			default_transaction_isolation: serializable, idle_session_timeout: 1s, statement_timeout: 500ms, transaction_timeout: 900ms}}}`, statement, noTimeouts, extensions)
	}
	s.RunStack(spec(framework.CreateItemsSQL, ""))
	db.RunAsApp("ALTER DATABASE app SET role = app; ALTER DATABASE app SET lock_timeout = 1")
	s.RunStack(spec("SELECT 1", "pg_buffercache")) // The release needs a restore point, and the extension a superuser.
	harness.ExpectEqual(t, "the application's datestyle", db.RunAsApp("SHOW datestyle"), "SQL, DMY")

	db.WaitForRestorable()
	expected, timestamp := db.AddItems()
	db.AddItems()
	framework.RunRequest[v1.StackBackup](s, "first", "stack: shop", v1.Ready, "")
	framework.RestoreStack(s, "back", `time: "`+timestamp+`"`)
	harness.ExpectEqual(t, "after the restore", db.GetChecksum(), expected)
}

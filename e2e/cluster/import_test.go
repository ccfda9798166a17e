//go:build e2e

package cluster

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func TestAnImportKeepsSettingsCollationAndPolicies(t *testing.T) {
	s := newLongParallelNamespace(t)
	source := framework.StartDatabase(s, "backup: {enabled: false}")
	runSQL := func(database string, statements ...string) {
		arguments := []string{"exec", "db-0", "--", "psql", database, "-v", "ON_ERROR_STOP=1"}
		for _, statement := range statements {
			arguments = append(arguments, "-c", statement)
		}
		framework.RunKubectl(s, arguments...)
	}
	runSQL("postgres", `CREATE ROLE "shop's" LOGIN PASSWORD 'p'`, `CREATE ROLE reporting`,
		`CREATE DATABASE plain OWNER "shop's" TEMPLATE template0 LOCALE_PROVIDER libc LOCALE 'C'`, `CREATE DATABASE secured OWNER "shop's"`,
		`ALTER DATABASE plain SET search_path = "Sales, EU", public`, `ALTER DATABASE plain SET timezone = 'Pacific/Auckland'`,
		`ALTER ROLE "shop's" IN DATABASE plain SET datestyle = 'SQL, DMY'`, `ALTER DATABASE plain SET session_preload_libraries = auto_explain`)
	runSQL("plain", `SET ROLE "shop's"`, `CREATE SCHEMA "Sales, EU"`, `CREATE TABLE "Sales, EU".words AS SELECT unnest('{b,B,a,A}'::text[]) AS word`)
	runSQL("secured", `SET ROLE "shop's"`, `CREATE TABLE notes AS SELECT 1 AS id`, `ALTER TABLE notes ENABLE ROW LEVEL SECURITY`,
		`CREATE POLICY own ON notes TO "shop's" USING (true)`, `CREATE POLICY reports ON notes TO reporting USING (false)`)
	// importDatabase starts a Database from the source's database, with further parameters in the URI.
	importDatabase := func(t *testing.T, name, database, options string) framework.Database {
		inner := *s
		inner.TB = t
		inner.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: %s-source}, stringData: {uri: "postgres://shop%%27s:p@db/%s?%s"}}`, name, database, options))
		inner.Apply(fmt.Sprintf(`{kind: Database, metadata: {name: %s}, spec: {backup: {enabled: false}, bootstrap: {postgres: {secretName: %[1]s-source}}}}`, name))
		return framework.NewDatabase(&inner, name)
	}

	t.Run("settings and collation", func(t *testing.T) {
		db := importDatabase(t, "plain", "plain", "schema=public&application_name=the-import")
		db.WaitForReady()
		harness.ExpectEqual(t, "settings", db.RunAsApp("SELECT current_setting('timezone'), current_setting('datestyle')"), "Pacific/Auckland|SQL, DMY")
		harness.ExpectEqual(t, "sort order", db.RunAsApp(`SELECT string_agg(word, '' ORDER BY word) FROM "Sales, EU".words`), "ABab")
		harness.ExpectEqual(t, "search_path", db.RunAsApp("SELECT to_regclass('words')"), "words")
		warnings := framework.RunKubectl(s, "get", "database", "plain", "-o", "jsonpath={.status.bootstrap.warnings}")
		harness.ExpectEqual(t, "status names what was left out", strings.Contains(warnings, "session_preload_libraries") && strings.Contains(warnings, "schema"), true)
	})
	t.Run("row-level security", func(t *testing.T) {
		db := importDatabase(t, "secured", "secured", "")
		db.WaitForReady()
		harness.ExpectEqual(t, "policies", db.RunAsApp("SELECT string_agg(policyname || roles::text, ' ' ORDER BY policyname) FROM pg_policies"), "own{app} reports{reporting}")
	})
	t.Run("the system's root certificates", func(t *testing.T) {
		// They do not include the source's authority. The failure lasts, so each attempt waits longer than the last.
		db := importDatabase(t, "verified", "plain", "sslmode=verify-full&sslrootcert=system")
		db.WaitForStalled("certificate verify failed")
		db.WaitForStalled("attempt 1 of")
		harness.Patch[corev1.Secret](db.TestNamespace, "verified-source", `stringData: {uri: "postgres://shop%27s:p@db/plain"}`)
		harness.WaitForState[v1.Database](db.TestNamespace, db.ResourceName, v1.Ready, "")
	})
	t.Run("legacy time zone names", func(t *testing.T) {
		output, err := framework.TryCommand("kubectl", "-n", s.Namespace, "exec", source.GetLeader(), "--", "psql", "-Atc",
			"SELECT '2027-01-01 00:00Z'::timestamptz AT TIME ZONE 'Asia/Calcutta', '2027-01-01 00:00Z'::timestamptz AT TIME ZONE 'US/Eastern'")
		harness.ExpectEqual(t, "local times", fmt.Sprint(output, " ", err), "2027-01-01 05:30:00|2026-12-31 19:00:00 <nil>")
	})
}

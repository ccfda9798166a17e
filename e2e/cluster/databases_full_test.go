//go:build e2e && full

package cluster

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func TestEachDatabaseOfAServerHasItsOwnOwner(t *testing.T) {
	s := newLongParallelNamespace(t)
	spec := func(databases, service string) string {
		return `{database: {databases: [` + databases + `]}, server: {image: "testapp:1", args: [serve], port: 8080},
			migration: {args: [sql, "CREATE TABLE IF NOT EXISTS words AS SELECT current_user::text AS word"]` + service + `},
			services: [{name: lists, image: "testapp:1", args: [serve], port: 8080` + service + `}]}`
	}
	s.RunStack(spec("{name: mailing_lists, extensions: [citext]}, {name: user}", ", database: mailing_lists"))
	lists := framework.NewServiceEndpoint(s, "shop-lists")
	lists.WaitForResponse("mailing_lists", "/sql", "SELECT word::citext FROM words")
	framework.RunShell(s, "B psql shop --database user -- -Atc 'SELECT current_user'", 0, "user")
	db := framework.NewDatabase(s, "shop-database")
	harness.ExpectEqual(t, "who can connect where", db.RunAsSuperuser(db.GetLeader(),
		`SELECT string_agg(rolname || '>' || datname, ' ' ORDER BY rolname) FROM pg_roles, pg_database
		WHERE rolcanlogin AND NOT rolsuper AND datname !~ 'template|postgres' AND has_database_privilege(rolname, datname, 'CONNECT')`),
		"app>app mailing_lists>mailing_lists user>user")

	s.RunSubtest("rotation", func(s *harness.TestNamespace) {
		before := lists.Get("/env?q=PGPASSWORD")
		framework.NewDatabase(s, db.ResourceName).Annotate(v1.RequestRotatePassword, "now")
		s.WaitFor("another password", func() bool { return lists.Get("/env?q=PGPASSWORD") != before })
		lists.WaitForResponse("mailing_lists", "/sql", "SELECT word FROM words")
	})
	s.RunSubtest("an import fills each", func(s *harness.TestNamespace) {
		s.Apply(`{kind: Database, metadata: {name: imported}, spec: {databases: [{name: lists}, {name: empty}],
			bootstrap: {postgres: {secretName: shop-database, databases: [{name: lists, secretName: shop-database-owner-mailing-lists}]}}}}`)
		framework.NewDatabase(s, "imported").WaitForReady()
		framework.RunShell(s, `B psql imported --database lists -- -Atc "SELECT word || ' ' || tableowner FROM words, pg_tables WHERE tablename = 'words'"`, 0, "mailing_lists lists")
		harness.Get[corev1.Secret](s, "imported-owner-empty")

		// It is in no Stack.
		framework.RunShell(s, "B backup imported --name first", 0, "Backup first holds")
		framework.RunShell(s, "B psql imported --database lists -- -c 'DROP TABLE words'", 0)
		framework.RunShell(s, "B restore imported --yes --backup first", 0, "imported is restored to", "To undo that")
		framework.RunShell(s, "B psql database/imported --database lists -- -Atc 'TABLE words'", 0, "mailing_lists")
		framework.RunShell(s, "B backups imported", 0, "first ")
		framework.RunShell(s, "B switchover imported", 1, "no replica is following imported-0")
		framework.RunShell(s, "B backup shop-database", 1, "is part of a Stack")
		harness.Delete[v1.Database](s, "imported")
	})

	s.RunStack(spec("", ""))
	framework.RunShell(s, "B psql shop --database mailing_lists -- -Atc 'TABLE words'", 0, "mailing_lists")
	db.RunAsSuperuser(db.GetLeader(), `DROP DATABASE "user"`)
	s.Apply(harness.BuildStack(spec("{name: user}", "")))
	s.WaitForStackStalled("the database user has been dropped")
}

func TestAGeneratedSecretIsNotGeneratedAgainBesideItsData(t *testing.T) {
	s := newParallelNamespace(t)
	s3Fields := strings.Replace(framework.SetUpBucket(s, s.Namespace), ", encryptionSecretName: s3", "", 1)
	spec := func(extraFields string) string {
		return `{generatedSecrets: [{name: KEY}], database: {backup: {s3: ` + s3Fields + extraFields + `}}, server: {image: "testapp:1", args: [serve], port: 8080}}`
	}
	s.Apply(harness.BuildStack(spec("")))
	s.WaitForStackStalled("database.backup.includeSecrets: required")
	s.RunStack(spec(", includeSecrets: false"))
	key := framework.NewServiceEndpoint(s, "shop-server").Get("/env?q=KEY")
	framework.RunShell(s, "B psql shop --superuser -- -d postgres -Atc 'SELECT name, value IS NULL FROM brolly.generated_secrets'", 0, "KEY|t")
	framework.RunShell(s, "B status shop", 0, "Not backed up: Secret shop-generated")

	harness.Delete[corev1.Secret](s, "shop-generated")
	s.WaitForStackStalled("put the values of KEY back in that Secret")
	framework.RunKubectl(s, "create", "secret", "generic", "shop-generated", "--from-literal=KEY="+key)
	s.WaitForStackReady()
}

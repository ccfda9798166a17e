//go:build e2e && full

package cluster

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func TestCredentialsFollowTheirSecrets(t *testing.T) {
	s := newParallelNamespace(t)
	const specialCharacters = `p@ss:w/o#rd$1 %'"\`
	s.Apply(harness.BuildStack(`
		server: {image: "testapp:1", args: [serve], port: 8080, env: [{name: WHERE, value: "at $(PGHOST)"}]}
		database: {passwordSecret: {name: mine}, extensions: [vector], securityContext: {runAsUser: 54321, runAsGroup: 0, fsGroup: 54322}}`))
	s.WaitForStackStalled("database: passwordSecret: Secret mine does not exist")
	s.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: mine}, stringData: {password: %q}}`, specialCharacters))
	s.WaitForStackReady()
	db, server := framework.NewDatabase(s, "shop-database"), framework.NewServiceEndpoint(s, "shop-server")
	expectPasswordInUse := func(password string) {
		t.Helper()
		server.WaitForResponse(password, "/env", "PGPASSWORD")
		server.WaitForResponse("t", "/sql", "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
		server.WaitForResponse("app", "/sql-by-variables", "SELECT current_user")
		harness.ExpectEqual(t, "revision", s.WaitForStackReady().Status.Revision, 1)
	}
	expectPasswordInUse(specialCharacters)
	server.WaitForResponse("verify-full", "/env", "PGSSLMODE")
	server.WaitForResponse("at shop-database."+s.Namespace+".svc", "/env", "WHERE")
	server.WaitForResponse("f UTF8 i on app 5", "/sql", `SELECT concat_ws(' ', rolsuper, pg_encoding_to_char(encoding), datlocprovider, current_setting('data_checksums'),
		datdba::regrole, '[0,0]'::vector <-> '[3,4]') FROM pg_roles, pg_database WHERE rolname = current_user AND datname = current_database()`)

	waitForNewPassword := func(old string) string {
		return string(harness.WaitForObject(s, "shop-database", "have a new password", func(secret *corev1.Secret) bool { return string(secret.Data["password"]) != old }).Data["password"])
	}
	harness.Patch[v1.Stack](s, "shop", `spec: {database: {passwordSecret: null}}`)
	harness.WaitForObject(s, db.ResourceName, "have no passwordSecret", func(database *v1.Database) bool { return database.Spec.PasswordSecret == nil })
	db.WaitForReady() // Until its operator has seen that, it puts the old password back.
	harness.Patch[corev1.Secret](s, "shop-database", `stringData: {password: "édité"}`)
	expectPasswordInUse("édité")
	db.Annotate(v1.RequestRotatePassword, "now")
	rotated := waitForNewPassword("édité")
	expectPasswordInUse(rotated)
	harness.Delete[corev1.Secret](s, "shop-database")
	expectPasswordInUse(waitForNewPassword(rotated))

	// A restart under a user that /etc/passwd lacks. Meanwhile the Stack and its dependants say so.
	harness.Delete[corev1.Pod](s, "shop-database-0")
	harness.WaitForState[v1.Server](s, "shop-server", v1.Reconciling, "database shop-database is unavailable")
	harness.WaitForState[v1.Stack](s, "shop", v1.Reconciling, "database: ")
	s.WaitForStackReady()

	// A second Stack uses the first one's server as an external one.
	s.Apply(`{kind: Stack, metadata: {name: guest}, spec: {database: {external: {secretName: shop-database}}, server: {image: "testapp:1", args: [serve], port: 8080}}}`)
	framework.NewServiceEndpoint(s, "guest-server").WaitForResponse("app", "/sql", "SELECT current_user")
	logs := framework.RunKubectl(s, "logs", "shop-database-0") + framework.RunCommand(s, "kubectl", "-n", framework.SystemNamespace, "logs", "deploy/brolly-database") + framework.RunKubectl(s, "get", "events,stacks,databases", "-o", "json")
	harness.ExpectEqual(t, "a password is in a log, an event or status", strings.Contains(logs, rotated) || strings.Contains(logs, "p@ss"), false)
}

func TestConnectionsRequireTLSAndAuthentication(t *testing.T) {
	framework.RequireSandbox(t)
	s := newParallelNamespace(t)
	db := framework.StartDatabase(s, "")
	expectRefusal := func(description, expected string, change func(*pgx.ConnConfig)) {
		connection := db.GetConnConfig("db")
		change(connection)
		if _, err := pgx.ConnectConfig(t.Context(), connection); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: expected an error with %q, actual %v", description, expected, err)
		}
	}
	session := framework.Connect(s, db.GetConnConfig("db"))
	expectRefusal("without TLS", "no encryption", func(connection *pgx.ConnConfig) { connection.TLSConfig = nil })
	expectRefusal("as the superuser", "valid client certificate", func(connection *pgx.ConnConfig) { connection.User = "postgres" })
	patroni := &http.Client{Transport: &http.Transport{TLSClientConfig: db.GetConnConfig("db").TLSConfig}}
	address := harness.Get[corev1.Pod](s, "db-0").Status.PodIP
	if _, err := framework.ReadResponse(patroni.Post("https://"+address+":8008/restart", "application/json", nil)); err == nil || !strings.Contains(err.Error(), "403") {
		t.Errorf("a change through Patroni's API with no certificate: %v", err)
	}

	serial := func(conn *pgx.Conn) string {
		return conn.PgConn().Conn().(*tls.Conn).ConnectionState().PeerCertificates[0].SerialNumber.String()
	}
	harness.Patch[corev1.Secret](s, "db-tls", `data: {tls.crt: null}`)
	s.WaitForEvent("CertificateRenewed", "")
	harness.Patch[corev1.Pod](s, "db-0", `metadata: {annotations: {test: x}}`) // The kubelet then need not wait for its next round.
	s.WaitUntil("a new certificate", func() error {
		conn, err := pgx.ConnectConfig(t.Context(), db.GetConnConfig("db"))
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close(t.Context()) }()
		if serial(conn) == serial(session) {
			return errors.New("the old one is served")
		}
		return nil
	})
	db.UpdateSpec("tls: Optional")
	plain := db.GetConnConfig("db")
	plain.TLSConfig = nil
	framework.Connect(s, plain)
	s.Must(session.Ping(t.Context())) // Nothing has restarted.
}

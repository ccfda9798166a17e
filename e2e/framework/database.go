package framework

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
)

// Database is a Database under test.
type Database struct {
	*harness.TestNamespace
	ResourceName string
}

// NewDatabase returns a handle for the Database of that name, which need not exist yet.
func NewDatabase(s *harness.TestNamespace, name string) Database {
	return Database{TestNamespace: s, ResourceName: name}
}

// StartDatabase applies a Database named db with the fields in spec, and waits for it to be ready.
func StartDatabase(s *harness.TestNamespace, spec string) Database {
	s.Helper()
	s.Apply(`{kind: Database, metadata: {name: db}, spec: {` + spec + `}}`)
	db := Database{s, "db"}
	db.WaitForReady()
	return db
}

// WaitForReady waits for the Database to be Ready at its current generation.
func (db Database) WaitForReady() *v1.Database {
	db.Helper()
	return harness.WaitForState[v1.Database](db.TestNamespace, db.ResourceName, v1.Ready, "")
}

// WaitForStalled waits for the Database to be Stalled with a message that contains text.
func (db Database) WaitForStalled(text string) *v1.Database {
	db.Helper()
	return harness.WaitForState[v1.Database](db.TestNamespace, db.ResourceName, v1.Stalled, text)
}

// UpdateSpec patches the spec, and waits for the Database to be ready with it.
func (db Database) UpdateSpec(spec string) *v1.Database {
	db.Helper()
	harness.Patch[v1.Database](db.TestNamespace, db.ResourceName, `spec: {`+spec+`}`)
	return db.WaitForReady()
}

// Annotate sets a request annotation on the Database.
func (db Database) Annotate(request, value string) {
	db.Helper()
	harness.Patch[v1.Database](db.TestNamespace, db.ResourceName, fmt.Sprintf(`metadata: {annotations: {%s: %q}}`, request, value))
}

// ListMembers returns the members, the primary first.
func (db Database) ListMembers() []v1.Member {
	db.Helper()
	members := db.WaitForReady().Status.Members
	slices.SortStableFunc(members, func(a, b v1.Member) int { return cmp.Compare(a.Role, b.Role) })
	return members
}

// GetLeader reads Patroni's lock, which needs no operator.
func (db Database) GetLeader() string {
	db.Helper()
	return harness.Get[corev1.Endpoints](db.TestNamespace, db.ResourceName).Annotations["leader"] // Patroni keeps its state there.
}

// RunAsSuperuser runs a statement as the superuser, in an instance's pod.
func (db Database) RunAsSuperuser(instance, statement string) string {
	db.Helper()
	return RunKubectl(db.TestNamespace, "exec", instance, "--", "psql", "app", "-Atc", statement)
}

// RunAsApp runs a statement on the primary, as the application's role, and retries it until it succeeds.
// The statement must be idempotent: an attempt can fail after it has committed.
func (db Database) RunAsApp(statement string) (output string) {
	db.Helper()
	db.WaitUntil(statement, func() (err error) {
		output, err = TryCommand("kubectl", "-n", db.Namespace, "exec", db.GetLeader(), "--", "psql", "app", "app", "-Atqc", statement)
		return err
	})
	return output
}

// GetStartTime returns when an instance's postmaster started, in seconds since the epoch.
func (db Database) GetStartTime(instance string) string {
	db.Helper()
	return db.RunAsSuperuser(instance, "SELECT extract(epoch FROM pg_postmaster_start_time())")
}

// GetConnConfig returns the application's connection settings, through one of the Services, with the server's name verified.
func (db Database) GetConnConfig(service string) *pgx.ConnConfig {
	db.Helper()
	RequireSandbox(db)
	secret := harness.Get[corev1.Secret](db.TestNamespace, db.ResourceName).Data
	connection, err := pgx.ParseConfig(string(secret["uri"]))
	db.Must(err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(secret["ca.crt"])
	connection.Host = harness.Get[corev1.Service](db.TestNamespace, service).Spec.ClusterIP
	connection.TLSConfig, connection.ConnectTimeout = &tls.Config{RootCAs: roots, ServerName: service + "." + db.Namespace + ".svc"}, 3*time.Second
	return connection
}

// Connect waits for a connection, which is closed when the test ends.
func Connect(s *harness.TestNamespace, connection *pgx.ConnConfig) (conn *pgx.Conn) {
	s.Helper()
	s.WaitUntil("a connection", func() (err error) { conn, err = pgx.ConnectConfig(s.Context(), connection); return err })
	s.Cleanup(func() { _ = conn.Close(s.Context()) })
	return conn
}

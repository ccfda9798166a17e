// Package postgres holds the operator's SQL, which queries an instance's status and provisions it.
package postgres

import (
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/pki"
)

// Server is one instance.
type Server struct {
	Address string
	TLS     *tls.Config
	// Version is its major version.
	Version int
}

func (s Server) withSession(ctx context.Context, database string, timeout time.Duration,
	work func(context.Context, *pgx.Conn) error) error {
	config, err := pgx.ParseConfig("sslmode=disable")
	if err != nil {
		return err
	}
	config.Host, config.Port, config.TLSConfig = s.Address, agentapi.PostgresPort, s.TLS
	config.Database, config.User = database, pki.User
	config.ConnectTimeout, config.DefaultQueryExecMode = 3*time.Second, pgx.QueryExecModeExec
	config.RuntimeParams = agentapi.GetSessionSettings(s.Version)
	maps.Copy(config.RuntimeParams, map[string]string{
		"application_name": "brolly",
		// The application owns its database, and could plant a function for a superuser to call.
		"search_path": "pg_catalog", "local_preload_libraries": "",
		// A statement may hold a password's verifier.
		"log_statement": "none", "log_min_error_statement": "panic", "log_min_duration_statement": "-1",
		// All that is written here is checked again at each reconcile, so it need not wait for a standby.
		"synchronous_commit": "local",
	})
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	return work(ctx, conn)
}

// DropSlot drops a replica's slot if it has lost WAL. Patroni makes a new one.
func (s Server) DropSlot(ctx context.Context, name string) error {
	return s.withSession(ctx, "postgres", 10*time.Second, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots
			WHERE slot_name = $1 AND wal_status = 'lost' AND NOT active`, name)
		return err
	})
}

// DescribeError formats an error without its addresses and ports, which would change status at every attempt.
func DescribeError(err error) string {
	text := err.Error()
	if pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded) {
		return "timed out"
	}
	if rejection, ok := errors.AsType[*pgconn.PgError](err); ok {
		return rejection.Message
	}
	return strings.TrimSpace(text[strings.LastIndex(text, ":")+1:])
}

package postgres

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/jackc/pgx/v5"

	"brolly.dev/brolly/operators/database/agentapi"
)

// Owner is the role that owns one of the further databases, and has its name.
type Owner struct {
	// Verifier is empty until the database is set up.
	Verifier    string `json:"verifier"`
	HasDatabase bool   `json:"hasDatabase"`
}

// IsDatabaseDropped reports whether the owner's database has existed, and is gone.
func (o Owner) IsDatabaseDropped() bool { return !o.HasDatabase && o.Verifier != "" }

// restrictDefaultDatabase keeps the owners out of the default database. The other roles that can connect keep that right.
const restrictDefaultDatabase = `DO $$ DECLARE role name; BEGIN
	IF EXISTS (SELECT FROM pg_database WHERE datname = 'app' AND has_database_privilege('public', oid, 'CONNECT')) THEN
		FOR role IN SELECT rolname FROM pg_roles WHERE rolcanlogin AND NOT rolsuper
			AND shobj_description(oid, 'pg_authid') IS DISTINCT FROM '` + agentapi.OwnerComment + `'
		LOOP EXECUTE format('GRANT CONNECT, TEMPORARY ON DATABASE app TO %I', role); END LOOP;
		REVOKE ALL ON DATABASE app FROM PUBLIC;
	END IF;
END $$`

// CreateOwner creates the owner of a further database. It reports false if a role or a database has that name already.
func (s Server) CreateOwner(ctx context.Context, name string) (created bool, err error) {
	err = s.withSession(ctx, "postgres", provisionTimeout, func(ctx context.Context, conn *pgx.Conn) error {
		err := conn.QueryRow(ctx, `SELECT NOT EXISTS (SELECT FROM pg_roles WHERE rolname = $1::text)
			AND NOT EXISTS (SELECT FROM pg_database WHERE datname = $1::text)`, name).Scan(&created)
		if err == nil && created {
			_, err = conn.Exec(ctx, agentapi.BuildCreateOwner(pgx.Identifier{name}.Sanitize()), pgx.QueryExecModeSimpleProtocol)
		}
		return err
	})
	return created, err
}

// ProvisionOwner gives an owner its database, which no other role may connect to, and then its password.
func (s Server) ProvisionOwner(ctx context.Context, name string, owner Owner, password string) error {
	identifier := pgx.Identifier{name}.Sanitize()
	var statements []string
	if owner.Verifier == "" {
		if !owner.HasDatabase {
			statements = append(statements, "CREATE DATABASE "+identifier+" OWNER "+identifier)
		}
		statements = append(statements, "REVOKE ALL ON DATABASE "+identifier+" FROM PUBLIC", restrictDefaultDatabase)
	}
	if !MatchesVerifier(owner.Verifier, password) {
		statements = append(statements, "ALTER ROLE "+identifier+" PASSWORD '"+ComputeVerifier(password, []byte(rand.Text()), 4096)+"'")
	}
	if statements == nil {
		return nil
	}
	return s.withSession(ctx, "postgres", provisionTimeout, func(ctx context.Context, conn *pgx.Conn) error {
		for _, statement := range statements {
			if _, err := conn.Exec(ctx, statement); err != nil {
				return fmt.Errorf("setting up the database %s: %w", name, err)
			}
		}
		return nil
	})
}

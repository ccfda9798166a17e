package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// A Stack's generated secrets are in a table that only the superuser can read, so that they are in every backup of the
// data that depends on them. A value is NULL where the backups must not hold it. Without statistics, no other table
// has a copy.
//
//nolint:gosec // It is SQL, and has no value.
const createSecretsTable = `CREATE SCHEMA IF NOT EXISTS brolly;
	CREATE TABLE IF NOT EXISTS brolly.generated_secrets (name text PRIMARY KEY, value bytea);
	ALTER TABLE brolly.generated_secrets ALTER value SET STATISTICS 0;
	TRUNCATE brolly.generated_secrets` // Unlike DELETE, this leaves no old value in the table's file.

// ReadSecrets returns the stored secrets. A value that is not stored is nil.
func (s Server) ReadSecrets(ctx context.Context) (map[string][]byte, error) {
	secrets := map[string][]byte{}
	err := s.withSession(ctx, "postgres", provisionTimeout, func(ctx context.Context, conn *pgx.Conn) error {
		var exists bool
		if err := conn.QueryRow(ctx, "SELECT to_regclass('brolly.generated_secrets') IS NOT NULL").Scan(&exists); err != nil || !exists {
			return err
		}
		rows, err := conn.Query(ctx, "SELECT name, value FROM brolly.generated_secrets")
		if err != nil {
			return err
		}
		var name string
		var value []byte
		_, err = pgx.ForEachRow(rows, []any{&name, &value}, func() error { secrets[name] = value; return nil })
		return err
	})
	return secrets, err
}

// WriteSecrets replaces the stored secrets.
func (s Server) WriteSecrets(ctx context.Context, secrets map[string][]byte) error {
	return s.withSession(ctx, "postgres", provisionTimeout, func(ctx context.Context, conn *pgx.Conn) error {
		return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, createSecretsTable, pgx.QueryExecModeSimpleProtocol); err != nil {
				return err
			}
			for name, value := range secrets {
				if _, err := tx.Exec(ctx, "INSERT INTO brolly.generated_secrets VALUES ($1, $2)", name, value); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

package bootstrap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"brolly.dev/brolly/operators/database/agentapi"
)

// importTarget gives the new database what a dump leaves out of its source.
type importTarget struct {
	// name is that of the database and of its owner, and identifier the same for SQL. owners holds all targets' names.
	name, identifier string
	owners           []string

	connection sourceConnection
	source     sourceDescription
	// warnings lists what could not be imported.
	warnings []string
}

// newImportTarget describes a database's source. It also returns the target with an error.
func newImportTarget(ctx context.Context, name string, owners []string) (*importTarget, error) {
	t := &importTarget{name: name, identifier: pgx.Identifier{name}.Sanitize(), owners: owners}
	dir := agentapi.SourceDir
	if name != agentapi.Application {
		dir = agentapi.GetImportDir(name)
	}
	var err error
	if t.connection, err = readSourceConnection(dir); err != nil {
		return t, err
	}
	for _, warning := range t.connection.warnings {
		t.warn("%s", warning)
	}
	t.source, err = t.connection.describe(ctx)
	return t, err
}

// getMessagePrefix names any database but the default one.
func (t *importTarget) getMessagePrefix() string {
	if t.name == agentapi.Application {
		return ""
	}
	return "database " + t.name + ": "
}

func (t *importTarget) annotateError(err error) error {
	return fmt.Errorf("%s%w", t.getMessagePrefix(), err)
}

func (t *importTarget) warn(format string, args ...any) {
	t.warnings = append(t.warnings, t.getMessagePrefix()+fmt.Sprintf(format, args...))
}

func (t *importTarget) createOwner(ctx context.Context, conn *pgx.Conn) error {
	statement := agentapi.BuildCreateOwner(t.identifier)
	if t.name == agentapi.Application {
		statement = "CREATE ROLE " + t.identifier + " LOGIN"
	}
	_, err := conn.Exec(ctx, statement)
	return err
}

// createDatabase creates the database with the source's locale, or else the nearest that the image has.
func (t *importTarget) createDatabase(ctx context.Context, conn *pgx.Conn) error {
	locale := t.source.Locale
	// It reports whether PostgreSQL accepts the clause.
	create := func(clause string, arguments ...any) (bool, error) {
		statement := "CREATE DATABASE " + t.identifier + " OWNER " + t.identifier + " TEMPLATE template0 " + clause
		_, err := conn.Exec(ctx, statement, append([]any{pgx.QueryExecModeSimpleProtocol}, arguments...)...)
		if _, rejected := errors.AsType[*pgconn.PgError](err); rejected {
			return false, nil
		}
		return err == nil, err
	}
	var created bool
	var err error
	switch {
	case locale.Provider == "i" && locale.Rules != "":
		created, err = create("LOCALE_PROVIDER icu ICU_LOCALE $1 ICU_RULES $2", locale.Name, locale.Rules)
	case locale.Provider == "i":
		created, err = create("LOCALE_PROVIDER icu ICU_LOCALE $1", locale.Name)
	case locale.Provider == "b":
		created, err = create("LOCALE_PROVIDER builtin BUILTIN_LOCALE $1", locale.Name)
	default:
		created, err = create("LOCALE_PROVIDER libc LC_COLLATE $1 LC_CTYPE $2 ENCODING $3", locale.Collate,
			locale.Ctype, locale.Encoding)
		if created {
			return nil
		}
		if err == nil && (locale.Collate == "C" || locale.Collate == "POSIX") {
			created, err = create("LOCALE_PROVIDER libc LC_COLLATE 'C'") // Only the character classes are missing.
		}
	}
	if locale.Encoding != "UTF8" {
		t.warn("The source's encoding is %s, and its text was converted to UTF8.", locale.Encoding)
	}
	if created || err != nil {
		return err
	}

	name := cmp.Or(locale.Name, locale.Collate)
	language, _, _ := strings.Cut(strings.ReplaceAll(name, "_", "-"), ".")
	created, err = create("LOCALE_PROVIDER icu ICU_LOCALE $1", language)
	if created || err != nil {
		t.warn("The image has no locale %s, so text sorts by ICU's %s. The order of punctuation and spaces can differ.",
			name, language)
		return err
	}
	t.warn("The image has no locale %s, so text sorts as in a new database.", name)
	_, err = conn.Exec(ctx, "CREATE DATABASE "+t.identifier+" OWNER "+t.identifier)
	return err
}

// createRoles creates the roles that the dump names. None of them can log in.
func (t *importTarget) createRoles(ctx context.Context, conn *pgx.Conn) error {
	for _, role := range t.source.Roles {
		if slices.Contains(t.owners, role.Name) || role.Name == "postgres" {
			continue
		}
		var exists bool // Another source may have had it too.
		if err := conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_roles WHERE rolname = $1)", role.Name).Scan(&exists); err != nil {
			return err
		}
		identifier, statement := pgx.Identifier{role.Name}.Sanitize(), ""
		if !exists {
			statement = "CREATE ROLE " + identifier + " NOLOGIN;"
		}
		if role.Inherited {
			statement += "GRANT " + identifier + " TO " + t.identifier
		} else if role.Name != t.source.User {
			t.warn("The role %q was created without a password or grants, as a policy or a user mapping names it.",
				role.Name)
		}
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// reassignPolicies has the row-level security policies that name the source's user name the database's owner.
func (t *importTarget) reassignPolicies(ctx context.Context, conn *pgx.Conn) error {
	rows, err := conn.Query(ctx, `SELECT format('ALTER POLICY %I ON %I.%I TO %s', policyname, schemaname, tablename,
		(SELECT string_agg(DISTINCT quote_ident(role), ', ') FROM unnest(array_replace(roles, $1::name, $2::name)) AS role))
		FROM pg_policies WHERE $1::name = ANY (roles)`, t.source.User, t.name)
	if err != nil {
		return err
	}
	statements, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil || len(statements) == 0 {
		return err
	}
	_, err = conn.Exec(ctx, strings.Join(statements, "; "))
	return err
}

// uncopiedSettings would make the new database read-only, or name what it lacks.
var uncopiedSettings = []string{
	"default_transaction_read_only", "default_tablespace", "temp_tablespaces", "local_preload_libraries",
}

// applySettings sets on the database what applied to the source's user. The spec's parameters take precedence.
func (t *importTarget) applySettings(ctx context.Context, conn *pgx.Conn, parameters map[string]string) error {
	settings := map[string]string{}
	for name, value := range t.source.ServerSettings {
		var own string
		if err := conn.QueryRow(ctx, "SELECT reset_val FROM pg_settings WHERE lower(name) = $1",
			name).Scan(&own); err != nil {
			return err
		}
		if name == "search_path" || strings.TrimPrefix(value, "Etc/") != own {
			settings[name] = value
		}
	}
	for _, setting := range t.source.Settings {
		name, value, _ := strings.Cut(setting, "=")
		settings[strings.ToLower(name)] = value
	}
	if t.source.HasUserSchema && t.source.User != t.name {
		path := cmp.Or(settings["search_path"], `"$user", public`)
		settings["search_path"] = strings.ReplaceAll(path, `"$user"`, pgx.Identifier{t.source.User}.Sanitize())
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if _, given := parameters[name]; given {
			continue
		}
		applied, err := applyDatabaseSetting(ctx, conn, name, settings[name])
		if err != nil {
			return err
		}
		if !applied {
			t.warn("The source's setting %s was not carried over.", name) // Its value may be a secret.
		}
	}
	return nil
}

// applyDatabaseSetting reports false for a setting that needs a superuser, or whose value this server rejects.
func applyDatabaseSetting(ctx context.Context, conn *pgx.Conn, name, value string) (bool, error) {
	var allowed bool
	err := conn.QueryRow(ctx,
		`SELECT coalesce((SELECT context = 'user' FROM pg_settings WHERE lower(name) = $1), $1 LIKE '%.%')`, name).Scan(&allowed)
	if err != nil || !allowed || slices.Contains(uncopiedSettings, name) {
		return false, err
	}
	// FROM CURRENT keeps the quoting of a list. The block runs as one statement, to which the new value does not apply.
	_, err = conn.Exec(ctx, "SELECT set_config('brolly.name', $1, false), set_config('brolly.value', $2, false)", name,
		value)
	if err == nil {
		_, err = conn.Exec(ctx, `DO $$ DECLARE name text := pg_catalog.current_setting('brolly.name'); BEGIN
			PERFORM pg_catalog.set_config(name, pg_catalog.current_setting('brolly.value'), true);
			EXECUTE pg_catalog.format('ALTER DATABASE %I SET %I FROM CURRENT', pg_catalog.current_database(), name);
		END $$`)
	}
	if _, rejected := errors.AsType[*pgconn.PgError](err); rejected {
		return false, nil
	}
	return err == nil, err
}

package postgres

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/xdg-go/scram"

	"brolly.dev/brolly/internal/hint"
	"brolly.dev/brolly/operators/database/agentapi"
)

const provisionTimeout = time.Minute

// Provision gives a primary the application's role and database, where its report shows a need. A database that was
// dropped is not created again. An empty password leaves the role's as it is. After success, the report is up to date.
func (s Server) Provision(ctx context.Context, report *Report, password string) error {
	name := pgx.Identifier{agentapi.Application}.Sanitize()
	statements := s.buildSuperuserStatements(report)
	if report.Verifier == nil {
		statements = append(statements, "CREATE ROLE "+name+" LOGIN")
	}
	createsDatabase := !report.HasDatabase && !report.IsDatabaseDropped()
	if createsDatabase {
		statements = append(statements, "CREATE DATABASE "+name+" OWNER "+name)
	}
	verifier := report.Verifier
	if password != "" && !report.HasPassword(password) {
		// The password itself never reaches the server. A verifier holds no quote.
		verifier = new(ComputeVerifier(password, []byte(rand.Text()), 4096))
		statements = append(statements, "ALTER ROLE "+name+" PASSWORD '"+*verifier+"'")
	}
	if statements == nil {
		return nil
	}
	return s.withSession(ctx, "postgres", provisionTimeout, func(ctx context.Context, conn *pgx.Conn) error {
		for _, statement := range statements {
			if _, err := conn.Exec(ctx, statement); err != nil {
				return fmt.Errorf("setting up the application's role and database: %w", err)
			}
		}
		report.Verifier, report.HasDatabase = verifier, report.HasDatabase || createsDatabase
		return nil
	})
}

// HasPassword reports whether the application's role has the password.
func (r *Report) HasPassword(password string) bool {
	return r.Verifier != nil && MatchesVerifier(*r.Verifier, password)
}

// buildSuperuserStatements sets the session settings on the superuser's role. There they override the server's and a
// database's for Patroni, pgBackRest and the agents of every image.
func (s Server) buildSuperuserStatements(report *Report) []string {
	var missing []string
	settings := agentapi.GetSessionSettings(s.Version)
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if !slices.ContainsFunc(report.SuperuserSettings,
			func(setting string) bool { return strings.EqualFold(setting, name+"="+settings[name]) }) {
			// Both are constants.
			missing = append(missing, fmt.Sprintf("ALTER ROLE SESSION_USER SET %s = '%s'", name, settings[name]))
		}
	}
	if missing == nil {
		return nil
	}
	return []string{strings.Join(missing, "; ")}
}

// ComputeVerifier returns what PostgreSQL stores of a password.
func ComputeVerifier(password string, salt []byte, rounds int) string {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil {
		// PostgreSQL, too, takes a password as it is where SASLprep refuses it.
		client, _ = scram.SHA256.NewClientUnprepped("", password, "")
	}
	keys, _ := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(salt), Iters: rounds})
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", rounds, encode(salt), encode(keys.StoredKey), encode(keys.ServerKey))
}

// A role can set its own verifier. The limit on rounds keeps one from exhausting the operator's CPU.
var verifierPattern = regexp.MustCompile(`^SCRAM-SHA-256\$([1-9]\d{0,4}):([^$]+)\$`)

// MatchesVerifier reports whether a verifier is that of the password.
func MatchesVerifier(verifier, password string) bool {
	parts := verifierPattern.FindStringSubmatch(verifier)
	if parts == nil {
		return false
	}
	rounds, _ := strconv.Atoi(parts[1])
	salt, err := base64.StdEncoding.DecodeString(parts[2])
	return err == nil && ComputeVerifier(password, salt, rounds) == verifier
}

// CreateExtensions creates the extensions that a database lacks. rejection describes why one could not
// be created; an error means that the server could not be queried.
func (s Server) CreateExtensions(ctx context.Context, database string, extensions []string) (rejection string, err error) {
	if len(extensions) == 0 {
		return "", nil
	}
	err = s.withSession(ctx, database, provisionTimeout, func(ctx context.Context, conn *pgx.Conn) error {
		var available, installed []string
		err := conn.QueryRow(ctx,
			`SELECT ARRAY(SELECT name::text FROM pg_available_extensions ORDER BY 1), ARRAY(SELECT extname::text FROM pg_extension)`).
			Scan(&available, &installed)
		if err != nil {
			return err
		}
		for _, extension := range extensions {
			if slices.Contains(installed, extension) {
				continue
			}
			if !slices.Contains(available, extension) {
				rejection = fmt.Sprintf("extensions: the image has no %q%s", extension,
					hint.SuggestClosest(extension, available))
				continue
			}
			_, err := conn.Exec(ctx,
				"SET search_path = public; CREATE EXTENSION IF NOT EXISTS "+pgx.Identifier{extension}.Sanitize()+" CASCADE", pgx.QueryExecModeSimpleProtocol)
			if serverErr, rejected := errors.AsType[*pgconn.PgError](err); rejected {
				rejection = fmt.Sprintf("extensions: cannot create %q: %s", extension, serverErr.Message)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	return rejection, err
}

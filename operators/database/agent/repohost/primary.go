package repohost

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"time"

	"github.com/jackc/pgx/v5"

	"brolly.dev/brolly/operators/database/agent/httpserver"
	"brolly.dev/brolly/operators/database/agent/supervisor"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/archive"
)

var errNoPrimary = errors.New(agentapi.FailureNoPrimary)

// archiverStatus is the primary's archiver status.
type archiverStatus struct {
	archive.Primary
	// failedFile names the last file that it failed to archive, and failureCount counts all failures.
	failedFile   string
	failureCount int64
}

// connect connects to the primary as the superuser.
func (h *host) connect(ctx context.Context) (*pgx.Conn, error) {
	config, configErr := pgx.ParseConfig("sslmode=disable dbname=postgres user=postgres")
	identity, err := httpserver.LoadTLS(agentapi.TLSDir)
	if err := errors.Join(configErr, err); err != nil {
		return nil, err
	}
	identity.ServerName = h.Primary
	config.Host, config.Port, config.TLSConfig = h.Primary, agentapi.PostgresPort, identity
	config.ConnectTimeout = 3 * time.Second
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.RuntimeParams = agentapi.GetSessionSettings(0)
	maps.Copy(config.RuntimeParams, map[string]string{
		"application_name": "brolly-backup", "search_path": "pg_catalog", "synchronous_commit": "local",
	})
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, errors.Join(errNoPrimary, err)
	}
	return conn, nil
}

// queryArchiver queries the primary's archiver status. It returns nil if there is no primary that archives.
func (h *host) queryArchiver(ctx context.Context) *archiverStatus {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	conn, err := h.connect(ctx)
	if err != nil {
		return nil
	}
	defer func() { _ = conn.Close(ctx) }()
	var state archiverStatus
	var last string
	err = conn.QueryRow(ctx, `SELECT current_setting($1), coalesce(last_archived_wal, ''), coalesce(last_failed_wal, ''), failed_count,
		coalesce(last_failed_time > coalesce(last_archived_time, '-infinity'), false) FROM pg_stat_archiver WHERE NOT pg_is_in_recovery()`, agentapi.StanzaSetting).
		Scan(&state.Stanza, &last, &state.failedFile, &state.failureCount, &state.ArchivingFailed)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		slog.Warn("Cannot read the primary's archiver statistics", "error", err)
	}
	if err != nil || state.Stanza == "" {
		return nil
	}
	if segment, ok := archive.ParseSegment(last); ok {
		state.ArchivedPosition = segment.Position
	}
	return &state
}

// flushWAL makes the primary archive all its WAL so far, and returns the time on its clock. With addCommit, a commit
// follows that time, so that recovery to it has a stop point whatever comes later.
func (h *host) flushWAL(ctx context.Context, addCommit bool) (time.Time, uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	var now time.Time
	conn, err := h.connect(ctx)
	if err != nil {
		return now, 0, err
	}
	defer func() { _ = conn.Close(ctx) }()
	var name string
	err = conn.QueryRow(ctx, `SELECT clock_timestamp(), CASE WHEN $1 THEN pg_current_xact_id() END`,
		addCommit).Scan(&now, nil)
	if err == nil {
		// After failures the archiver sleeps for up to a minute, and a reload wakes it.
		err = conn.QueryRow(ctx, `SELECT pg_walfile_name(pg_switch_wal() - 1), CASE WHEN last_failed_time > coalesce(last_archived_time, '-infinity')
			THEN pg_reload_conf() END FROM pg_stat_archiver`).Scan(&name, nil)
	}
	for waiting := true; err == nil && waiting; {
		err = conn.QueryRow(ctx,
			`SELECT pg_stat_file('pg_wal/archive_status/' || $1::text || '.ready', true) IS DISTINCT FROM NULL`, name).Scan(&waiting)
		if waiting {
			supervisor.Sleep(ctx, 50*time.Millisecond)
		}
	}
	if ctx.Err() != nil {
		err = errors.New("the primary's WAL does not reach the repository")
	}
	segment, _ := archive.ParseSegment(name)
	return now, segment.Position, err
}

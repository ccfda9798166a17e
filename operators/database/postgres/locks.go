package postgres

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/operators/database/agentapi"
)

// lockWaitQuery describes the longest wait of a client's sessions. A session that blocks it may itself be waiting, so
// the holder is the blocker that waits for nothing, and of several, the one with the oldest transaction. pg_blocking_pids
// is called once for each waiting session, as it briefly locks the lock manager.
const lockWaitQuery = `WITH RECURSIVE
	waits AS MATERIALIZED (
		SELECT pid, relation, waitstart, pg_blocking_pids(pid) AS blockers FROM pg_locks WHERE NOT granted),
	migration AS (
		SELECT waits.* FROM waits JOIN pg_stat_activity USING (pid)
		WHERE host(client_addr) = $1 AND waitstart < clock_timestamp() - interval '1 second' ORDER BY waitstart LIMIT 1),
	ahead(pid) AS (
		SELECT unnest(blockers) FROM migration UNION SELECT unnest(blockers) FROM waits JOIN ahead USING (pid)),
	behind(pid) AS (
		SELECT pid FROM migration UNION SELECT waits.pid FROM waits JOIN behind ON behind.pid = ANY (waits.blockers))
	SELECT migration.pid, extract(epoch FROM clock_timestamp() - migration.waitstart)::float8, json_build_object(
		'relation',         migration.relation::regclass::text,
		'pid',              ahead.pid,
		'user',             holder.usename,
		'application',      coalesce(nullif(holder.application_name, ''), nullif(holder.backend_type, 'client backend')),
		'address',          host(holder.client_addr),
		'state',            holder.state,
		'transactionStart', to_char(holder.xact_start AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'),
		'queued',           (SELECT count(*) - 1 FROM behind))
	FROM migration CROSS JOIN ahead LEFT JOIN pg_stat_activity AS holder ON holder.pid = ahead.pid
	ORDER BY ahead.pid IN (SELECT pid FROM waits), holder.xact_start LIMIT 1`

// WatchLockWait returns the lock that a session from an address has waited for for over a second, or nil. If that has
// lasted longer than timeout, and timeout is not 0, it also cancels the session's statement.
func (s Server) WatchLockWait(ctx context.Context, database, address string, timeout time.Duration) (*v1.LockWait, error) {
	var lock *v1.LockWait
	err := s.withSession(ctx, cmp.Or(database, agentapi.Application), 5*time.Second, func(ctx context.Context, conn *pgx.Conn) error {
		var pid int32
		var waitedSeconds float64
		err := conn.QueryRow(ctx, lockWaitQuery, address).Scan(&pid, &waitedSeconds, &lock)
		if err == nil && timeout > 0 && waitedSeconds > timeout.Seconds() {
			_, err = conn.Exec(ctx, `SELECT pg_cancel_backend(pid) FROM pg_locks WHERE pid = $1 AND NOT granted`, pid)
		}
		return err
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return lock, err
}

package postgres

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/patroni"
	"brolly.dev/brolly/operators/database/tuning"
)

// Report is the status of a running instance.
type Report struct {
	Replica bool `json:"replica"`
	// Configuration is the digest of the configuration that it has loaded.
	Configuration string `json:"configuration"`
	// Pending names the settings that wait for a restart, and Sizes has the values of tuning.Sizes.
	Pending []string       `json:"pending"`
	Sizes   map[string]int `json:"sizes"`
	// Altered holds what ALTER SYSTEM has set, and Arguments the settings on the server's command line, which override
	// that.
	Altered   map[string]string `json:"altered"`
	Arguments map[string]string `json:"arguments"`
	// Replayed is the WAL position that a replica has replayed.
	Replayed string `json:"replayed"`

	// Of a primary: the replicas that have caught up, those that commits wait for, and the slots
	// whose WAL is gone.
	Streaming   []string `json:"streaming"`
	Synchronous []string `json:"synchronous"`
	LostSlots   []string `json:"lostSlots"`
	// Of a primary too: how far each replica is behind, and how often archiving has failed.
	Lag             map[string]Lag `json:"lag"`
	ArchiveFailures int            `json:"archiveFailures"`
	// Waits reports whether a commit waits for a standby, whether or not there is one.
	Waits bool `json:"waits"`

	// Verifier is that of the application's password, and HasDatabase reports whether its database exists.
	Verifier    *string `json:"verifier"`
	HasDatabase bool    `json:"hasDatabase"`
	// Owners holds the owners of the further databases, by name.
	Owners map[string]Owner `json:"owners"`
	// SuperuserSettings holds, as name=value, what is set for the superuser's role.
	SuperuserSettings []string `json:"superuserSettings"`
	// CommitsAsynchronously reports whether a role or a database has turned synchronous_commit off.
	CommitsAsynchronously bool `json:"commitsAsynchronously"`
	// ExhaustedLimit names the limit that leaves the application no connection slot, if one does.
	ExhaustedLimit string `json:"exhaustedLimit"`
}

// IsDatabaseDropped reports whether the application's database is gone. Its role gets a password only after it exists.
func (r *Report) IsDatabaseDropped() bool {
	return !r.HasDatabase && r.Verifier != nil && *r.Verifier != ""
}

// Lag is what a replica has yet to replay.
type Lag struct {
	Bytes   float64 `json:"bytes"`
	Seconds float64 `json:"seconds"`
}

const probeQuery = `SELECT json_build_object(
	'replica',       pg_is_in_recovery(),
	'configuration', current_setting($1, true),
	'pending',       (SELECT json_agg(name ORDER BY name) FROM pg_settings WHERE pending_restart),
	'sizes',         (SELECT json_object_agg(name, current_setting(name)::int) FROM unnest($2::text[]) AS name),
	'altered',       (SELECT json_object_agg(lower(line[1]), line[2])
	                  FROM regexp_matches(pg_read_file('postgresql.auto.conf', true), '^([\w.]+) = ''(.*)''$', 'gn') AS line),
	'arguments',     (SELECT json_object_agg(name, setting) FROM pg_settings WHERE source = 'command line'),
	'superuserSettings', (SELECT rolconfig FROM pg_roles WHERE rolname = session_user),
	'commitsAsynchronously', EXISTS (SELECT FROM pg_db_role_setting, unnest(setconfig) AS setting WHERE setting ~* '^synchronous_commit=(off|local|false|no|0)$'),
	'exhaustedLimit', (SELECT CASE
	                    WHEN count(*) >= current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
	                                     - current_setting('reserved_connections')::int THEN 'max_connections'
	                    WHEN count(*) FILTER (WHERE datname = $3::text) >= (SELECT nullif(datconnlimit, -1) FROM pg_database WHERE datname = $3::text)
	                      OR count(*) FILTER (WHERE usename = $3::text) >= (SELECT nullif(rolconnlimit, -1) FROM pg_roles WHERE rolname = $3::text)
	                      THEN 'the CONNECTION LIMIT of its role or its database'
	                  END FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()),
	'replayed',      pg_last_wal_replay_lsn(),
	'streaming',     (SELECT json_agg(application_name) FROM pg_stat_replication WHERE state = 'streaming'),
	'synchronous',   (SELECT json_agg(application_name) FROM pg_stat_replication WHERE state = 'streaming' AND sync_state IN ('sync', 'quorum')),
	'lostSlots',     (SELECT json_agg(slot_name) FROM pg_replication_slots WHERE wal_status = 'lost'),
	'lag',           (SELECT json_object_agg(application_name, json_build_object('bytes', pg_current_wal_lsn() - replay_lsn, 'seconds', extract(epoch FROM replay_lag)))
	                  FROM pg_stat_replication WHERE NOT pg_is_in_recovery()),
	'archiveFailures', (SELECT failed_count FROM pg_stat_archiver),
	'waits',         current_setting('synchronous_standby_names') <> '',
	'owners',        (SELECT json_object_agg(rolname, json_build_object('verifier', coalesce(rolpassword, ''),
	                    'hasDatabase', EXISTS (SELECT FROM pg_database WHERE datname = rolname AND datconnlimit <> -2)))
	                  FROM pg_authid JOIN pg_shdescription ON objoid = pg_authid.oid WHERE description = $4::text),
	'verifier',      (SELECT coalesce(rolpassword, '') FROM pg_authid WHERE rolname = $3::text),
	'hasDatabase',   EXISTS (SELECT FROM pg_database WHERE datname = $3::text AND datconnlimit <> -2))` // -2 marks one that is half dropped.

// Probe queries an instance's status.
func (s Server) Probe(ctx context.Context) (*Report, error) {
	var report Report
	err := s.withSession(ctx, "postgres", 5*time.Second, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, probeQuery, patroni.DigestSetting, slices.Collect(maps.Keys(tuning.Sizes)),
			agentapi.Application, agentapi.OwnerComment).Scan(&report)
	})
	if err != nil {
		return nil, err
	}
	return &report, nil
}

// SlotName returns the name that Patroni gives an instance's slot.
func SlotName(instance string) string { return strings.ReplaceAll(instance, "-", "_") }

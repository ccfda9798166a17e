package specs

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/archive"
	"brolly.dev/brolly/operators/database/tuning"
)

// archiveScript is a shell script, as a database keeps the agent of its image.
var archiveScript = strings.Join([]string{
	`status=$PGBACKREST_PG1_PATH/pg_wal/archive_status;`,
	// A gap in the backups is better than a full disk. pgBackRest's own cap takes every file that
	// waits to be as large as the first, which may be a few bytes that a new replica has left.
	`set -- "$status"/*.ready;`,
	`if [ $# -gt MOST ]; then echo "dropped %f, as over MOST files wait to be archived" >&2; exit 0; fi;`,
	`set -- pgbackrest archive-push --stanza=STANZA --io-timeout=10 --db-timeout=30 --protocol-timeout=60 %p;`,
	// Only Patroni gives an absolute path. After a crash, it tries every file that waits before it starts
	// PostgreSQL, however long each takes to fail, and then deletes the marks by which they wait.
	`case %p in /*) mkdir -p /tmp/unsent;`,
	`[ -z "$(find /tmp/unsent -type f -mmin -1 -print -quit)" ] || exit 1;`,
	`timeout 15 "$@" && exit 0;`,
	`find "$status" -name "*.ready" -exec cp -t /tmp/unsent {} +; exit 1;; esac;`,
	`[ -d /tmp/unsent ] && find /tmp/unsent -type f -exec mv -t "$status" {} + && rmdir /tmp/unsent;`,
	`exec "$@"`,
}, " ")

// BuildArchiveSettings returns the settings by which the primary sends its WAL to the repository host. WAL that waits
// to be archived may take a quarter of the volume's capacity.
func BuildArchiveSettings(backup v1.Backups, stanza string, capacity resource.Quantity) tuning.Settings {
	// The mode is always on, as a change to it requires a restart.
	if !backup.IsEnabled() {
		return tuning.Settings{"archive_mode": "on", "archive_command": "true"}
	}
	maxWaitingCount := strconv.FormatInt(capacity.Value()/4/archive.SegmentSize, 10)
	return tuning.Settings{
		"archive_mode": "on", "archive_timeout": "45s", agentapi.StanzaSetting: stanza,
		"archive_command": strings.NewReplacer("STANZA", stanza, "MOST", maxWaitingCount).Replace(archiveScript),
	}
}

package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"brolly.dev/brolly/operators/database/archive"
)

var (
	restoredFile    = regexp.MustCompile(`restored log file "(\w{24})"`)
	lastTransaction = regexp.MustCompile(`last completed transaction was at log time (.*)`)
	nextTransaction = regexp.MustCompile(`recovery stopping before \w+ of transaction (\d+), time (.*)`)
)

// recovery replays the WAL of a plan over the backup in dir.
type recovery struct {
	dir  string
	plan archive.Plan

	// What the replays have shown: the last segment that was read, the time of the last transaction that was
	// applied, and the ID and the time of the one before which they stopped.
	reached                    uint64
	lastTime, nextID, nextTime string
	// hasInvalidDatabase reports whether a DROP DATABASE was replayed without its commit.
	hasInvalidDatabase bool
}

func (r *recovery) watch(line string) {
	if match := restoredFile.FindStringSubmatch(line); match != nil {
		segment, _ := archive.ParseSegment(match[1])
		r.reached = max(r.reached, segment.Position)
	}
	if match := lastTransaction.FindStringSubmatch(line); match != nil {
		r.lastTime = match[1]
	}
	if match := nextTransaction.FindStringSubmatch(line); match != nil {
		r.nextID, r.nextTime = match[1], match[2]
	}
}

// replay runs the server with settings, each as name=value, until it has been promoted.
func (r *recovery) replay(ctx context.Context, settings ...string) error {
	// To PostgreSQL any ordinary failure means that the archive ends here. To pgBackRest only 1 does.
	const fetch = `pgbackrest archive-get %f "%p"; case $? in 0) ;; 1) exit 1 ;; *) exit 255 ;; esac`
	var flags []string
	// It needs room for as many prepared transactions as the source had.
	defaults := []string{"restore_command=" + fetch, "recovery_target_action=promote", "max_prepared_transactions=1000"}
	for _, setting := range append(defaults, settings...) {
		flags = append(flags, "-c", setting)
	}
	return runOffline(ctx, r.plan.Version, r.dir, flags, r.watch, func(conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "ALTER SYSTEM RESET restore_command")
		_, timelineErr := conn.Exec(ctx, "ALTER SYSTEM RESET recovery_target_timeline")
		row := conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_catalog.pg_database WHERE datconnlimit = -2)")
		return errors.Join(err, timelineErr, row.Scan(&r.hasInvalidDatabase))
	})
}

// run replays WAL up to the plan's target, and leaves a primary that is shut down.
func (r *recovery) run(ctx context.Context) error {
	if err := errors.Join(os.Setenv("PGBACKREST_STANZA", r.plan.Stanza),
		os.Setenv("PGBACKREST_PG1_PATH", r.dir)); err != nil {
		return err
	}
	if r.plan.Immediate {
		return r.replay(ctx, "recovery_target=immediate")
	}
	if !r.plan.Stop.IsZero() {
		err := r.replay(ctx, "recovery_target_time="+r.plan.Stop.UTC().Format("2006-01-02 15:04:05.999999+00"))
		if err == nil || !strings.Contains(err.Error(), "recovery ended before configured recovery target was reached") {
			return err
		}
		if err := r.checkComplete("time: WAL is missing around " + archive.FormatTime(r.plan.Stop)); err != nil {
			return err
		}
	}
	// No commit came after the time, so the data at the end is the data at that time.
	if err := r.replay(ctx); err != nil {
		return err
	}
	return r.checkComplete("WAL is missing from the archive")
}

// checkComplete returns an error with the message, unless the replays have reached the end of the WAL.
func (r *recovery) checkComplete(message string) error {
	switch {
	case r.plan.End != 0 && r.reached >= r.plan.End:
		return nil
	case r.lastTime != "":
		return fmt.Errorf("%s; the last commit before it is at %s", message, r.lastTime)
	}
	return errors.New(message)
}

// runToLastTransaction replays a fresh copy of the backup, and stops just after the last transaction that run applied.
// A recovery to a time continues until the next commit, and DROP DATABASE deletes its files before it commits.
func (r *recovery) runToLastTransaction(ctx context.Context) error {
	last := r.lastTime
	if last == "" {
		return r.replay(ctx, "recovery_target=immediate")
	}
	// Only a stop before that transaction shows its ID. The server then shuts down, which replay reports as an error.
	r.nextID = ""
	err := r.replay(ctx, "recovery_target_time="+last, "recovery_target_inclusive=off", "recovery_target_action=shutdown")
	switch {
	case err != nil && strings.Contains(err.Error(), "stop point is before consistent recovery point"):
		return r.replay(ctx, "recovery_target=immediate")
	case r.nextID == "":
		return fmt.Errorf("finding the last transaction before a DROP DATABASE: %w", err)
	case r.nextTime != last: // Transactions can commit in another order than that of their times.
		return fmt.Errorf("time: a DROP DATABASE follows it, and no stop before that can be found: restore to before %s", last)
	}
	return r.replay(ctx, "recovery_target_xid="+r.nextID)
}

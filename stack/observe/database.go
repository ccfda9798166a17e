package observe

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/specs"
)

// maxUpdateWait bounds a Job's wait for the database's update, which a lost replica can block. The update then waits
// for the Job.
const maxUpdateWait = 10 * time.Minute

func describeDatabase(database *v1.Database, now time.Time) release.Database {
	if database == nil {
		return release.Database{}
	}
	result := release.Database{Outcome: status.FromConditions(database)}
	if lock := database.Status.MigrationLock; lock != nil {
		result.LockWait = describeLockWait(lock)
	}
	if available := meta.FindStatusCondition(database.Status.Conditions, v1.Available); available != nil {
		isCurrent := available.ObservedGeneration == database.Generation // A release may need an extension that it adds.
		result.Available = isCurrent && database.IsWritable() && database.DeletionTimestamp == nil
		result.Since = available.LastTransitionTime.Time
		if available.Reason == v1.ReasonConnectionsExhausted {
			result.Busy = available.Message
		}
	}
	if updating := meta.FindStatusCondition(database.Status.Conditions, v1.Updating); updating != nil {
		since := updating.LastTransitionTime.Time
		if updating.Status != metav1.ConditionTrue {
			result.IdleSince = since
		} else if now.Sub(since) < maxUpdateWait {
			result.Busy = "waiting for its update to end: " + result.Message
		}
	}
	return result
}

func describeLockWait(lock *v1.LockWait) string {
	subject, holder := "a lock", "a prepared transaction (see pg_prepared_xacts)"
	if lock.Relation != "" {
		subject += " on " + lock.Relation
	}
	if lock.PID != 0 {
		holder = fmt.Sprintf("session %d (user %q, application %q, client %s, %s", lock.PID, lock.User, lock.Application,
			cmp.Or(lock.Address, "local"), cmp.Or(lock.State, "active"))
		if lock.TransactionStart != nil {
			holder += ", transaction started at " + lock.TransactionStart.UTC().Format(time.RFC3339)
		}
		holder += ")"
	}
	return fmt.Sprintf("waiting for %s that is held by %s, with %s queued behind the migration",
		subject, holder, status.FormatCount(lock.Queued, "session"))
}

// describeBackups requires a Snapshot that has a revision.
func (s Snapshot) describeBackups() release.Backups {
	backups := release.Backups{Enabled: specs.HasBackups(s.Stack.Spec.Database), Error: "waiting for the database"}
	// A value that is not a number names no revision.
	backups.SkipRevision, _ = strconv.ParseInt(s.Stack.Annotations[v1.RequestSkipRestorePoint], 10, 64)
	if s.Database != nil {
		switch health := meta.FindStatusCondition(s.Database.Status.Conditions, v1.BackupsHealthy); {
		case health == nil:
		case health.Status == metav1.ConditionTrue || health.Reason == v1.ReasonBackupFailed || health.Reason == v1.ReasonVerificationFailed:
			backups.Error = "" // A failed backup leaves the earlier ones, and the WAL since.
		default:
			backups.Error = health.Message
		}
	}
	name := specs.FormatRestorePointName(s.Stack.Name, s.Revisions.Latest().Number())
	for _, point := range s.RestorePoints {
		if point.Name == name && metav1.IsControlledBy(point, s.Stack) {
			backups.RestorePoint, _ = point.Status.Time.Parse() // The database operator wrote it.
			backups.WaitMessage = status.FromConditions(point).Message
		}
	}
	return backups
}

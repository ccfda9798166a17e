package controller

import (
	"cmp"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/archive"
	"brolly.dev/brolly/operators/database/specs"
)

// getInitializationBlocker returns why a database without data must not start empty, as if it had never had any.
func (c cluster) getInitializationBlocker(backups backupsResult) status.Outcome {
	for number := range c.claimsBySet {
		if c.state.Find(number) != nil {
			return status.Stalled(v1.ReasonDataMissing, "the volumes in use are gone, and older ones remain, which kubectl brolly prune %s lists: %s",
				cmp.Or(getStackName(c.Database), c.Name), getRestoreAdvice(c.Database, false))
		}
	}
	switch report := backups.report; {
	case backups.empty || (c.Spec.Bootstrap != nil && c.Spec.Bootstrap.S3 != nil):
		return status.Outcome{}
	case report == nil || !report.Readable:
		outcome := status.Worst(backups.problem, status.Reconciling(v1.ReasonProgressing, "it has not been read"))
		if report != nil && report.Reason == v1.ReasonRepositoryUnreadable {
			outcome.State = v1.Stalled
		}
		outcome.Message = "a new database starts only when its repository shows no earlier backups: " + outcome.Message
		return outcome
	case report.Last != nil:
		return status.Stalled(v1.ReasonDataMissing, "there is no data, and %s has backups up to %s: to start empty, choose another repository; %s",
			specs.GetDesiredLocation(c.Database).Repository, archive.FormatTime(report.Last.Stop), getRestoreAdvice(c.Database, false))
	}
	return status.Outcome{}
}

// getRestoreAdvice returns how to restore the database: to the latest timestamp, or with toTime to one that the user chooses.
func getRestoreAdvice(database *v1.Database, toTime bool) string {
	stack := getStackName(database)
	switch {
	case !database.Spec.Backup.IsEnabled():
		return "backups are off, so there is nothing to restore"
	case stack == "" && toTime:
		return "to restore it, apply a DatabaseRestore with a time before that"
	case stack == "":
		return "to restore the database from its backups, apply a DatabaseRestore"
	case toTime:
		return "to restore it, run: kubectl brolly restore " + stack + " --time TIME"
	}
	return "to restore the database from its backups, run: kubectl brolly restore " + stack
}

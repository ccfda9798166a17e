package controller

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/postgres"
	"brolly.dev/brolly/operators/database/specs"
)

// databaseBackupReconciler reconciles DatabaseBackups, which the repository host carries out.
type databaseBackupReconciler struct{ databaseClient }

func (r databaseBackupReconciler) register(ctx context.Context) error {
	return reconciler.Register(ctx, r.Client, reconciler.Options[*v1.DatabaseBackup]{
		OneShot:   true,
		Reconcile: r.reconcile,
		Reads:     []client.Object{&v1.Database{}},
		References: func(backup *v1.DatabaseBackup) []objectmeta.Reference {
			return []objectmeta.Reference{{Kind: "Database", Name: backup.Spec.Database}}
		},
	})
}

func (r databaseBackupReconciler) reconcile(ctx context.Context, backup *v1.DatabaseBackup) (status.Outcome, error) {
	database, err := r.getSubject(ctx, backup, backup.Spec.Database)
	if err != nil {
		return status.Outcome{}, err
	}
	if !database.Spec.Backup.IsEnabled() {
		return newBackupsDisabledOutcome(database), nil
	}
	if !database.IsWritable() {
		return status.Reconciling(v1.ReasonWaiting, "waiting for the database: %s", status.FromConditions(database).Message), nil
	}
	isRestorePoint := backup.Spec.Type == v1.RestorePoint
	host, err := r.prepareRepositoryHost(ctx, database, isRestorePoint)
	if err != nil {
		return status.Outcome{}, err
	}
	// The repository host identifies a request by the UID, so sending it again is idempotent.
	progress, err := host.SendRequest(ctx, agentapi.Request{ID: string(backup.UID), Kind: backup.Spec.Type, Name: backup.Name})
	switch {
	case err != nil:
		return newRetryOutcome("the repository does not answer: %s", postgres.DescribeError(err)), nil
	case progress.Failure == agentapi.FailureNoPrimary, progress.Failure != "" && isRestorePoint: // The report can be five seconds old.
		return newRetryOutcome("%s", progress.Failure), nil
	case progress.Failure != "":
		return status.Failed("%s", progress.Failure), nil
	case !progress.Done:
		return status.Reconciling("Running", "%s", progress.Step).WithRequeueAfter(time.Second / 10), nil
	}
	backup.Status.RepositoryLocation, backup.Status.Time = specs.GetDesiredLocation(database), v1.NewTimestamp(progress.Time)
	if progress.Backup == nil {
		return status.Ready("%s can be restored", backup.Status.Time), nil
	}
	backup.Status.BackupInfo = buildBackupInfo(progress.Backup)
	return status.Ready("backup %s is in %s", backup.Status.Label, backup.Status.Repository), nil
}

// prepareRepositoryHost returns a repository host that can take a backup, and that has stored the Stack's revisions.
func (r databaseBackupReconciler) prepareRepositoryHost(ctx context.Context, database *v1.Database, isRestorePoint bool) (*agentapi.Client, error) {
	host, err := r.findRepositoryHost(ctx, database)
	if err != nil {
		return nil, err
	}
	inUse := database.Status.Backups
	isMoving := inUse != nil && inUse.Repository != specs.GetDesiredLocation(database).Repository
	if host == nil || isMoving {
		if health := meta.FindStatusCondition(database.Status.Conditions, v1.BackupsHealthy); health != nil {
			return nil, newRetryOutcome("waiting for the repository: %s", health.Message).Err()
		}
		return nil, newRetryOutcome("waiting for the repository").Err()
	}
	report, err := host.GetReport(ctx)
	switch {
	case err != nil:
		return nil, newRetryOutcome("the repository does not answer: %s", postgres.DescribeError(err)).Err()
	case report.Reason == v1.ReasonNoBackupYet, report.Reason == v1.ReasonNoPrimary,
		isRestorePoint && report.Reason != "" && report.Reason != v1.ReasonBackupFailed:
		return nil, newRetryOutcome("%s", report.Message).Err()
	case report.Reason != "":
		return host, nil
	}
	progress, err := r.storeRevisions(ctx, database, *host, &report)
	switch {
	case err != nil:
		return nil, err
	case progress.Failure != "":
		return nil, newRetryOutcome("cannot store the revision: %s", progress.Failure).Err()
	case !progress.Done:
		return nil, newRetryOutcome("storing the revision").Err()
	}
	return host, nil
}

func newRetryOutcome(format string, args ...any) status.Outcome {
	return status.Reconciling(v1.ReasonWaiting, format, args...).WithRequeueAfter(time.Second)
}

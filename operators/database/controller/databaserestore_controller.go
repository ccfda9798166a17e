package controller

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/retained"
	"brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/operators/database/stored"
	"brolly.dev/brolly/operators/database/volumeset"
)

// databaseRestoreReconciler reconciles DatabaseRestores. databaseReconciler carries a restore out, and this reports
// its progress from the stored state.
type databaseRestoreReconciler struct{ databaseClient }

func (r databaseRestoreReconciler) register(ctx context.Context) error {
	return reconciler.Register(ctx, r.Client, reconciler.Options[*v1.DatabaseRestore]{
		OneShot:    true,
		Reconcile:  r.reconcile,
		AmendEnded: func(restore *v1.DatabaseRestore) { restore.Status.NarrowOldVolumes() },
		Reads:      []client.Object{&v1.Database{}, &corev1.ConfigMap{}},
		References: func(restore *v1.DatabaseRestore) []objectmeta.Reference {
			name := restore.Spec.Database
			return []objectmeta.Reference{{Kind: "Database", Name: name}, {Kind: "ConfigMap", Name: name + stored.Suffix}}
		},
	})
}

func (r databaseRestoreReconciler) reconcile(ctx context.Context, restore *v1.DatabaseRestore) (status.Outcome, error) {
	if _, err := restore.Spec.Time.Parse(); err != nil {
		return status.Failed("time: %v", err), nil
	}
	// Once the instances stop, only the stored state says how the restore ends, even if the Database is deleted.
	named := &v1.Database{Namespace: restore.Namespace, Name: restore.Spec.Database}
	state, err := retained.ReadState(ctx, r.Client, named, r.FindLatest)
	if err != nil {
		return status.Outcome{}, err
	}
	operation := state.Operation
	if state.Restore != nil && state.Restore.ID == string(restore.UID) {
		operation = state.Restore
	}
	hasBegun := operation != nil && operation.ID == string(restore.UID)
	database, err := r.getSubject(ctx, restore, restore.Spec.Database)
	_, isGone := status.ClassifyError(err)
	switch {
	case isGone && hasBegun && operation.Step == volumeset.Ended:
		database = named
	case isGone && hasBegun && !operation.Switching.IsZero():
		return status.Reconciling(v1.ReasonWaiting, "the Database was deleted during the switch: waiting for the result"), nil
	case err != nil:
		return status.Outcome{}, err
	}
	needsBackups := restore.Spec.Undo == "" && (!hasBegun || operation.Step == volumeset.Checking || operation.Step == volumeset.Building)
	switch {
	case needsBackups && !database.Spec.Backup.IsEnabled():
		return newBackupsDisabledOutcome(database), nil
	case hasBegun:
		return setRestoreStatus(restore, database, operation), nil
	case restore.DeletionTimestamp != nil && restore.Spec.Hold:
		return status.Failed("it was withdrawn"), nil
	case operation != nil:
		return status.Reconciling(v1.ReasonWaiting, "waiting for %s to end", operation.Title()), nil
	}
	return status.Reconciling(v1.ReasonWaiting, "waiting for the database: %s", status.FromConditions(database).Message), nil
}

// setRestoreStatus sets a restore's status from its operation, and returns its outcome.
func setRestoreStatus(restore *v1.DatabaseRestore, database *v1.Database, operation *volumeset.Operation) status.Outcome {
	result := operation.Result
	restore.Status.Time = v1.NewTimestamp(result.Time)
	if result.Backup != nil {
		restore.Status.Backup = result.Backup.Label
	}
	if result.RevisionFile != nil {
		restore.Status.Revision = newRawRevision(result.RevisionFile)
	}
	ended, reported := operation.Step == volumeset.Ended, database.Status.Operation
	switch {
	case ended && operation.Failure != "" && operation.Switching.IsZero():
		return status.Failed("%s; the database is as it was", operation.Failure)
	case ended && operation.Failure != "":
		return status.Failed("%s; the database has returned to its old volumes", operation.Failure)
	case ended && reported == nil:
		if operation.From != 0 {
			restore.Status.OldVolumes = specs.GetReplacedSelector(database.Name, operation.From)
		}
		return status.Ready("restored to %s", restore.Status.Time)
	case operation.Step == volumeset.Prepared && restore.Spec.Hold:
		return status.Reconciling(v1.ReasonPrepared, "ready to switch when hold is removed")
	case reported != nil && reported.Name == operation.Name:
		return status.Reconciling("Running", "%s", reported.Message)
	}
	return status.Reconciling("Running", "starting")
}

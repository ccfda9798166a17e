package controller

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/specs"
	"brolly.dev/brolly/stack/volumebackup"
)

// approveDelegate selects and checks the revision for the restored data, restores the volumes to the same time, and marks the delegate for the Stack's
// reconcile.
func (r *stackRestoreReconciler) approveDelegate(ctx context.Context, restore *v1.StackRestore, s observe.Snapshot,
	delegate *v1.DatabaseRestore,
) (status.Outcome, error) {
	timestamp, err := delegate.Status.Time.Parse()
	if err != nil {
		return status.Outcome{}, err
	}
	fromRepository := revision.Decode(s.Stack.Name, delegate.Status.Revision)
	selected, approval := fromRepository, specs.ApprovedFromRepository
	if retained := s.Revisions.FindRunningAt(timestamp, restore.Spec.BeforeRevision); retained != nil {
		selected, approval = retained, retained.Object.Name
	}
	if selected == nil {
		return status.Failed("no revision is known to have run at %s: a DatabaseRestore restores the data alone; nothing was stopped",
			delegate.Status.Time), nil
	}
	// The checks come before the files are copied, and again after that.
	if !isCopyingFiles(s, restore) {
		if err := r.prepareRevision(ctx, s, selected); err != nil {
			return status.Outcome{}, err
		}
	}
	ran, err := findRestoredTasks(s, restore.Spec, timestamp, cmp.Or(fromRepository, selected))
	if err != nil {
		return status.Outcome{}, err
	}
	app, err := selected.Compose()
	if err != nil {
		return status.Outcome{}, err
	}
	hasTarget := delegate.Spec.RestoreTarget != v1.RestoreTarget{}
	if requested, _ := delegate.Spec.Time.Parse(); !requested.IsZero() { // The database's data may not have changed since an earlier time.
		timestamp = requested
	}
	target := volumebackup.NewTarget(restore.Spec.RestoreTarget, timestamp, delegate.Status.Backup, s.Volumes.Lineage, hasTarget)
	target.PrefersLostClaim = true
	moves, err := r.prepareVolumes(ctx, restore, s, app, target)
	if err != nil {
		return status.Outcome{}, err
	}
	return status.Reconciling("Switching", "stopping the workloads"), r.PatchWithLock(ctx, delegate, func() {
		if len(moves) > 0 {
			planned := volumebackup.Switch{Request: restore.UID, Moves: moves, WithDatabase: true, WithCode: true}
			metav1.SetMetaDataAnnotation(&delegate.ObjectMeta, volumebackup.SwitchAnnotation, string(digest.Marshal(planned)))
		}
		metav1.SetMetaDataAnnotation(&delegate.ObjectMeta, specs.ApprovedAnnotation, approval)
		metav1.SetMetaDataAnnotation(&delegate.ObjectMeta, v1.AnnotationTasks, string(digest.Marshal(ran)))
	})
}

// findRestoredTasks returns the migrations that the data of a timestamp has seen, whether or not their releases
// succeeded. It reads fallback if the revisions of that time have been pruned.
func findRestoredTasks(s observe.Snapshot, spec v1.StackRestoreSpec, timestamp time.Time,
	fallback *revision.Revision,
) (map[release.Task]string, error) {
	for _, job := range s.Jobs {
		isMigration := slices.Contains(v1.MigrationComponents, job.Labels[v1.LabelComponent])
		isUnrecorded := isMigration && controllerutil.ContainsFinalizer(job, v1.Finalizer)
		if isUnrecorded && spec.BeforeRevision == 0 && s.DescribeJob(job).Started &&
			job.CreationTimestamp.Time.Before(timestamp) {
			waiting := status.Reconciling(v1.ReasonWaiting, "waiting for Job %s to end", job.Name)
			return nil, waiting.WithRequeueAfter(time.Second).Err()
		}
	}
	taskLog, isRetained := s.Revisions.ReadHistory().FindLog(timestamp)
	if !isRetained {
		var err error
		taskLog, err = fallback.ReadTaskLog()
		if err != nil {
			return nil, err
		}
	}
	ran, running := taskLog.GetRanAt(timestamp)
	// A repository gets a migration's entry only after all its WAL, so its latest data has seen that migration.
	isLatest := spec.RestoreTarget == (v1.RestoreTarget{}) && spec.BeforeRevision == 0
	if running != nil && (isRetained || !isLatest) {
		return nil, status.Failed("time: Job %s was running at %s, so it is not known whether that data has seen it: "+
			"restore to %s or to %s; nothing was stopped",
			running.Job, v1.NewTimestamp(timestamp), v1.NewTimestamp(running.Start), v1.NewTimestamp(running.End)).Err()
	}
	return ran, nil
}

// prepareRevision creates the claims of a revision that is to be restored, and fails the restore if the revision's
// pods could not start.
func (r *stackRestoreReconciler) prepareRevision(ctx context.Context, s observe.Snapshot, stored *revision.Revision) error {
	describeFailure := func(part string, err error) error {
		if outcome, _ := status.ClassifyError(err); outcome.IsStalled() {
			return status.Failed("revision %d could not run: %s: %s; nothing was stopped", stored.Number(), part,
				outcome.Message).Err()
		}
		return err
	}
	app, err := stored.Compose()
	if err != nil {
		return describeFailure("its spec", err)
	}
	if app.Spec.Database == nil && s.Stack.Spec.Database != nil {
		return status.Failed("revision %d had no database", stored.Number()).Err()
	}
	desired, err := compose.Checked(s.Stack)
	if err != nil {
		return status.Failed("correct the Stack's spec first: %v", err).Err()
	}
	claimsOutcome, err := r.reconcileClaims(ctx, s, desired, app)
	if err != nil || claimsOutcome.IsRejection() {
		return describeFailure("volumes", cmp.Or(err, claimsOutcome.Err()))
	}
	replaced := slices.Collect(maps.Keys(s.Workloads))
	for _, component := range app.Components {
		if _, err := r.observer.ResolveContentDigest(ctx, s, app, component.Pods); err != nil {
			return describeFailure(component.Name, err)
		}
		rejection, err := r.checkComponentAdmission(ctx, s, app, component, replaced)
		// A scheduled job would only miss a run, and the database's Secret may not exist yet.
		if err != nil || (rejection.IsRejection() && component.Timing.Schedule == "") {
			return describeFailure(component.Name, cmp.Or(err, rejection.Err()))
		}
	}
	return nil
}

package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/specs"
	"brolly.dev/brolly/stack/volumebackup"
)

// delegateAnnotation holds the UID of a StackRestore's DatabaseRestore, so that a second one is never created.
const delegateAnnotation = "brolly.dev/delegate"

// stackRestoreReconciler reconciles StackRestores. It has the database build the new volume, checks the revision that
// belongs to that data, restores the volumes onto new claims, and approves the restore.
// The Stack's own reconcile does the rest, as a new revision.
type stackRestoreReconciler struct{ stackClient }

func (r *stackRestoreReconciler) register(ctx context.Context) error {
	return reconciler.Register(ctx, r.Client, reconciler.Options[*v1.StackRestore]{
		OneShot:    true,
		Reconcile:  r.reconcile,
		AmendEnded: func(restore *v1.StackRestore) { restore.Status.NarrowOldVolumes() },
		Reads:      []client.Object{&v1.Stack{}, &v1.Database{}, &v1.DatabaseRestore{}},
		References: func(restore *v1.StackRestore) []objectmeta.Reference {
			return listRequestReferences(restore, restore.Spec.Stack, "DatabaseRestore")
		},
	})
}

func (r *stackRestoreReconciler) reconcile(ctx context.Context, restore *v1.StackRestore) (status.Outcome, error) {
	outcome, err := r.advance(ctx, restore)
	if classified, ok := status.ClassifyError(err); ok {
		outcome, err = classified, nil
	}
	if outcome.IsFailed() {
		err = cmp.Or(r.deleteHeldDelegate(ctx, restore), r.removeRequestPods(ctx, restore, restore.Spec.Stack))
	}
	return outcome, err
}

func (r *stackRestoreReconciler) advance(ctx context.Context, restore *v1.StackRestore) (status.Outcome, error) {
	stack, hasDelegate := &v1.Stack{}, restore.Annotations[delegateAnnotation] != ""
	err := r.GetSubject(ctx, restore, "stack", restore.Spec.Stack, stack)
	if failure, _ := status.ClassifyError(err); failure.IsFailed() {
		return r.reconcileWithoutStack(ctx, restore, failure)
	}
	if err != nil {
		return status.Outcome{}, err
	}
	// While its pods run, a restore is polled, and needs no revision or Job that the cache could lack.
	s, err := r.observer.ReadCached(ctx, stack)
	if err == nil && !isCopyingFiles(s, restore) {
		s, err = r.observer.ReadWithLiveHistory(ctx, stack)
	}
	if err != nil {
		return status.Outcome{}, err
	}
	if hasDelegate {
		return r.reconcileDelegate(ctx, restore, s)
	}
	observed, err := r.readVolumes(ctx, s, observe.ComposeUnchecked(s.Stack), s.ListApplications()...)
	if err == nil && len(restore.Status.Volumes) == 0 {
		err = checkComponents(restore, stack, observed)
	}
	switch {
	case err != nil:
		return status.Outcome{}, err
	case !restoresDatabase(restore, s, observed):
		return r.reconcileWithoutDatabase(ctx, restore, s)
	}
	if err := r.checkHasDatabase(ctx, stack, &v1.DatabaseRestore{}); err != nil {
		return status.Outcome{}, err
	}
	return r.reconcileDelegate(ctx, restore, s)
}

func (r *stackRestoreReconciler) reconcileDelegate(ctx context.Context, restore *v1.StackRestore, s observe.Snapshot) (status.Outcome, error) {
	delegateUID := restore.Annotations[delegateAnnotation]
	delegate := &v1.DatabaseRestore{}
	found, err := r.Lookup(ctx, restore.Namespace, restore.Name, delegate)
	switch {
	case err != nil:
		return status.Outcome{}, err
	case found && !metav1.IsControlledBy(delegate, restore):
		return apply.NewConflict(restore, delegate), nil
	case !found && delegateUID == "":
		return r.createDelegate(ctx, restore, s)
	case delegateUID == "":
		return status.Outcome{}, r.PatchWithLock(ctx, restore, func() {
			metav1.SetMetaDataAnnotation(&restore.ObjectMeta, delegateAnnotation, string(delegate.UID))
		})
	case found:
		copyDelegateStatus(restore, delegate)
	}

	created := s.Revisions.Find(func(_ *revision.Revision, record release.Record) bool {
		return record.Restore == delegateUID
	})
	outcome := getDelegateOutcome(delegate)
	_, ended := status.GetResult(delegate)
	switch {
	case created != nil && created.HasSucceeded():
		return r.waitForWorkloads(restore, s, created)
	case created != nil && found && delegate.Spec.Hold && getFailure(created) != "":
		return status.Failed("%s; nothing was stopped: a DatabaseRestore restores the data alone", getFailure(created)), nil
	case !found:
		return status.Failed("its DatabaseRestore was deleted"), nil
	case ended && outcome.IsStalled():
		return outcome, nil
	case ended && created == nil:
		return status.Failed("the database is restored, and the Stack was left as it was: someone else removed the hold"), nil
	case created != nil || delegate.Annotations[specs.ApprovedAnnotation] != "":
		return status.Reconciling("Switching", "%s", status.FromConditions(s.Stack).Message), nil
	case outcome.Reason != v1.ReasonPrepared:
		return outcome, nil
	}
	return r.approveDelegate(ctx, restore, s, delegate)
}

func getFailure(stored *revision.Revision) string {
	record, _ := stored.ReadRecord() // Find has read it.
	return record.Failure
}

func copyDelegateStatus(restore *v1.StackRestore, delegate *v1.DatabaseRestore) {
	restore.Status.Time = delegate.Status.Time
	restore.Status.Backup = delegate.Status.Backup
	restore.Status.OldVolumes = delegate.Status.OldVolumes
}

// reconcileWithoutStack ends a restore whose Stack is gone. Once the hold is removed, only the delegate can report
// whether the database has switched volumes.
func (r *stackRestoreReconciler) reconcileWithoutStack(ctx context.Context, restore *v1.StackRestore,
	failure status.Outcome,
) (status.Outcome, error) {
	if restore.Annotations[specs.ReleasedAnnotation] != "" && volumebackup.ReadSwitch(restore).Request == restore.UID {
		return status.Ready("restored the volumes to %s, and started no workload (%s)", restore.Status.Time, failure.Message), nil
	}
	if restore.Annotations[delegateAnnotation] == "" {
		return failure, nil
	}
	delegate := &v1.DatabaseRestore{}
	found, err := kube.Find(ctx, r.Live, restore.Namespace, restore.Name, delegate)
	if !found || !metav1.IsControlledBy(delegate, restore) || delegate.Spec.Hold {
		return failure, err
	}
	copyDelegateStatus(restore, delegate)
	outcome := getDelegateOutcome(delegate)
	if outcome.IsReady() {
		data := "the database"
		if len(volumebackup.ReadSwitch(delegate).Moves) > 0 {
			data += " and the volumes"
		}
		outcome.Message = fmt.Sprintf("restored %s to %s, and started no workload (%s)", data, delegate.Status.Time, failure.Message)
	}
	return outcome, nil
}

// resolveTimestamp returns the timestamp of time or beforeRevision, or the zero time.
func resolveTimestamp(spec v1.StackRestoreSpec, s observe.Snapshot) (time.Time, error) {
	if spec.BeforeRevision != 0 {
		before := s.Revisions.FindByNumber(spec.BeforeRevision)
		if before == nil {
			return time.Time{}, status.Failed("beforeRevision: revision %d is not kept, so restore to a time", spec.BeforeRevision).Err()
		}
		record, _ := before.ReadRecord() // FindByNumber has read it.
		return cmp.Or(record.RestorePoint, record.Began), nil
	}
	timestamp, err := spec.Time.Parse()
	if err != nil {
		return timestamp, status.Failed("time: %v", err).Err()
	}
	return timestamp, nil
}

// createDelegate runs the checks that need no repository, and creates the DatabaseRestore.
func (r *stackRestoreReconciler) createDelegate(ctx context.Context, restore *v1.StackRestore,
	s observe.Snapshot,
) (status.Outcome, error) {
	spec := restore.Spec
	if s.Database == nil {
		return status.Reconciling(v1.ReasonWaiting, "waiting for the database: %s",
			status.FromConditions(s.Stack).Message), nil
	}
	timestamp, err := resolveTimestamp(spec, s)
	if err != nil {
		return status.Outcome{}, err
	}
	if spec.BeforeRevision != 0 {
		spec.Time = v1.NewTimestamp(timestamp)
	}
	if spec.Undo != "" { // It must not return the database alone.
		if _, err := r.findUndoMoves(ctx, restore.DeepCopy(), s); err != nil {
			return status.Outcome{}, err
		}
	}
	if retained := s.Revisions.FindRunningAt(timestamp, spec.BeforeRevision); retained != nil {
		if err := r.prepareRevision(ctx, s, retained); err != nil {
			return status.Outcome{}, err
		}
	}
	return status.Reconciling("Running", "starting"), r.CreateOwned(ctx, restore, &v1.DatabaseRestore{
		ObjectMeta: buildDelegateMeta(restore, s.Stack.Name),
		Spec: v1.DatabaseRestoreSpec{
			Database: s.Database.Name, RestoreTarget: spec.RestoreTarget, Undo: spec.Undo, Hold: true,
		},
	})
}

// deleteHeldDelegate deletes the DatabaseRestore, and with it the new volume, of a restore that failed before approval.
func (r *stackRestoreReconciler) deleteHeldDelegate(ctx context.Context, restore *v1.StackRestore) error {
	delegate := &v1.DatabaseRestore{}
	if installed, err := r.IsInstalled(ctx, delegate); !installed {
		return err
	}
	found, err := kube.Find(ctx, r.Client, restore.Namespace, restore.Name, delegate)
	_, ended := status.GetResult(delegate)
	if !found || ended || !delegate.Spec.Hold || !metav1.IsControlledBy(delegate, restore) {
		return err
	}
	return r.Remove(ctx, delegate)
}

// waitForWorkloads is Ready once the workloads of the revision that the restore has created are.
func (r *stackRestoreReconciler) waitForWorkloads(restore *v1.StackRestore, s observe.Snapshot,
	created *revision.Revision,
) (status.Outcome, error) {
	record, app, err := created.Read()
	if err != nil {
		return status.Outcome{}, err
	}
	var included []string
	for _, volume := range app.ListClaimVolumes() {
		if slices.ContainsFunc(restore.Status.Volumes, func(done v1.RestoredVolume) bool { return done.Name == volume.Name && done.Claim != "" }) {
			included = append(included, volume.DeclaredClaim)
		}
	}
	restore.Status.Revision, restore.Status.Excludes = record.From, listBackupExcludes(app, observe.ComposeUnchecked(s.Stack), included)
	waiting := ""
	if s.Stack.Status.Revision < created.Number() {
		waiting = "starting the workloads"
	}
	for _, component := range s.Stack.Status.Components {
		if !component.Ready && component.Name != v1.DatabaseComponent && created == s.Revisions.Latest() {
			waiting = cmp.Or(waiting, component.Name+": "+component.Message)
		}
	}
	remaining := compose.ParseDuration(s.Stack.Spec.Release.Timeout) - r.Clock.Since(record.Since)
	switch {
	case waiting == "":
		return status.Ready("restored to %s, with revision %d%s", restore.Status.Time, record.From, describeVolumes(restore)), nil
	case remaining > 0:
		return status.Reconciling("Starting", "%s", waiting).WithRequeueAfter(remaining), nil
	}
	return status.Failed("the data is restored, and the workloads are not ready: %s; to go back, restore with undo: %s",
		waiting, restore.Name), nil
}

package controller

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/specs"
)

// reconcileRecovery requests the restore point, the automatic restore and the volume switch that the decision needs.
func (r *stackReconciler) reconcileRecovery(ctx context.Context, s observe.Snapshot, decision release.Decision) error {
	target := s.Revisions.Latest()
	record, err := target.ReadRecord()
	if err != nil {
		return err
	}
	if err := r.reconcileRestorePoint(ctx, s, record, decision.TakeRestorePoint); err != nil {
		return err
	}
	if decision.RestoreBeforeRevision != 0 {
		restore := &v1.StackRestore{
			Name: revision.FormatName(s.Stack.Name, target.Number()),
			Spec: v1.StackRestoreSpec{Stack: s.Stack.Name, BeforeRevision: decision.RestoreBeforeRevision},
		}
		if err := client.IgnoreAlreadyExists(getOrCreate(ctx, r.Client, s.Stack, restore)); err != nil {
			return err
		}
	}
	if record.Phase != release.Restoring {
		return r.removeRestoreFinalizers(ctx, s, "")
	}
	// Only one restore at a time has the finalizer, as the volumes' state names only the last that has switched.
	if err := r.removeRestoreFinalizers(ctx, s, record.Restore); err != nil || !decision.SwitchVolumes {
		return err
	}
	for _, restore := range s.ListApprovedRestores() {
		if string(restore.GetUID()) != record.Restore || !restore.IsHeld || restore.GetDeletionTimestamp() != nil {
			continue
		}
		return r.PatchWithLock(ctx, restore.Resource, func() {
			if restore.Delegate != nil {
				restore.Delegate.Spec.Hold = false
			} else {
				restore.GetAnnotations()[specs.ReleasedAnnotation] = "true"
			}
			// If it were deleted before its result is recorded, the Stack would not know which data it has.
			controllerutil.AddFinalizer(restore.Resource, v1.Finalizer)
		})
	}
	return nil
}

// reconcileRestorePoint creates the latest revision's restore point if isNeeded, and deletes the obsolete ones.
func (r *stackReconciler) reconcileRestorePoint(ctx context.Context, s observe.Snapshot, record release.Record,
	isNeeded bool,
) error {
	name := specs.FormatRestorePointName(s.Stack.Name, s.Revisions.Latest().Number())
	inProgress := false
	for _, point := range s.RestorePoints {
		// One in progress stays for as long as the release does, as backups can be unhealthy briefly.
		if point.Name == name && record.Phase == release.Releasing && record.RestorePoint.IsZero() {
			inProgress = true
		} else if err := r.Remove(ctx, point); err != nil {
			return err
		}
	}
	if inProgress || !isNeeded {
		return nil
	}
	point := &v1.DatabaseBackup{Name: name, Spec: v1.DatabaseBackupSpec{Database: s.Database.Name, Type: v1.RestorePoint}}
	return r.Apply(ctx, s.Stack, point)
}

func (r *stackReconciler) removeRestoreFinalizers(ctx context.Context, s observe.Snapshot, exceptUID string) error {
	for _, restore := range s.ListApprovedRestores() {
		if string(restore.GetUID()) == exceptUID || isSwitching(restore) {
			continue
		}
		if err := r.removeFinalizer(ctx, restore.Resource); err != nil {
			return err
		}
	}
	return nil
}

package controller

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/specs"
	"brolly.dev/brolly/stack/volumebackup"
)

// restoresDatabase reports whether a restore needs a DatabaseRestore. If it has nothing else to restore either, that reports why.
func restoresDatabase(restore *v1.StackRestore, s observe.Snapshot, observed volumesResult) bool {
	replaced := listReplacedBy(s, restore.Spec.Undo)
	switch {
	case volumebackup.ReadSwitch(restore).Request == restore.UID || !isSelected(restore, v1.DatabaseComponent):
		return false
	case len(restore.Spec.Components) > 0:
		return s.Stack.Spec.Database != nil
	case len(replaced) > 0:
		return replaced[0].WithDatabase
	}
	return observe.ComposeUnchecked(s.Stack).HasManagedDatabase() || !slices.ContainsFunc(observed.volumes, observed.isBackedUp)
}

// reconcileWithoutDatabase reconciles a restore of volumes alone. The StackRestore itself gets the approval.
func (r *stackRestoreReconciler) reconcileWithoutDatabase(ctx context.Context, restore *v1.StackRestore, s observe.Snapshot) (status.Outcome, error) {
	created := s.Revisions.Find(func(_ *revision.Revision, record release.Record) bool { return record.Restore == string(restore.UID) })
	switch {
	case created != nil && created.HasSucceeded():
		return r.waitForWorkloads(restore, s, created)
	case created != nil && getFailure(created) != "":
		return status.Failed("%s; the volumes are as they were", getFailure(created)), nil
	case created == nil && restore.Annotations[specs.ReleasedAnnotation] != "" && volumebackup.ReadSwitch(restore).Request == restore.UID:
		return status.Ready("restored to %s%s", restore.Status.Time, describeVolumes(restore)), nil // Its revision has been pruned.
	case volumebackup.ReadSwitch(restore).Request == restore.UID:
		return status.Reconciling("Switching", "%s", status.FromConditions(s.Stack).Message), nil
	case s.Revisions.Latest() == nil:
		return status.Reconciling(v1.ReasonWaiting, "waiting for the first revision: %s", status.FromConditions(s.Stack).Message), nil
	}
	return r.approveVolumes(ctx, restore, s)
}

func (r *stackRestoreReconciler) approveVolumes(ctx context.Context, restore *v1.StackRestore, s observe.Snapshot) (status.Outcome, error) {
	spec := restore.Spec
	timestamp, err := resolveTimestamp(spec, s)
	if err != nil {
		return status.Outcome{}, err
	}
	if timestamp.After(r.Clock.Now()) {
		return status.Failed("time: %s is in the future", spec.Time), nil
	}
	running, err := cmp.Or(s.Revisions.FindLastSuccessful(), s.Revisions.Latest()).Compose()
	if err != nil {
		return status.Outcome{}, err
	}
	hasTarget := spec.RestoreTarget != (v1.RestoreTarget{}) || spec.BeforeRevision != 0
	moves, err := r.prepareVolumes(ctx, restore, s, running, volumebackup.NewTarget(spec.RestoreTarget, timestamp, "", s.Volumes.Lineage, hasTarget))
	switch {
	case err != nil:
		return status.Outcome{}, err
	case len(moves) == 0 && spec.Undo != "":
		return status.Failed("undo: no volumes that %q replaced are kept", spec.Undo), nil
	case len(moves) == 0:
		return status.Failed("there is nothing to restore%s", strings.ReplaceAll(describeVolumes(restore), " was left as it was, as", ":")), nil
	}

	// Code that has an external database, or other volumes, must keep matching those.
	withCode, beforeNumber := hasTarget && len(spec.Components) == 0 && s.Stack.Spec.Database == nil, spec.BeforeRevision
	if replaced := listReplacedBy(s, spec.Undo); len(replaced) > 0 {
		withCode, beforeNumber, timestamp = replaced[0].WithCode && !replaced[0].WithDatabase, replaced[0].Revision, replaced[0].Time
	} else if timestamp.IsZero() {
		timestamp = findLatestSnapshotTime(restore)
	}
	restore.Status.Time = v1.NewTimestamp(timestamp)
	selected := s.Revisions.FindRunningAt(timestamp, beforeNumber)
	planned := volumebackup.Switch{Request: restore.UID, Moves: moves, WithCode: withCode && selected != nil}
	annotations := map[string]string{specs.ApprovedAnnotation: specs.ApprovedWithCurrentCode, volumebackup.SwitchAnnotation: string(digest.Marshal(planned))}
	if planned.WithCode {
		if err := r.prepareRevision(ctx, s, selected); err != nil {
			return status.Outcome{}, err
		}
		ran, err := findRestoredTasks(s, spec, timestamp, selected)
		if err != nil {
			return status.Outcome{}, err
		}
		annotations[specs.ApprovedAnnotation], annotations[v1.AnnotationTasks] = selected.Object.Name, string(digest.Marshal(ran))
	} else if latest, _ := s.Revisions.Latest().ReadRecord(); !s.HasSettledCode(latest) {
		return status.Reconciling(v1.ReasonWaiting, "waiting for the release to succeed or to roll back: %s", status.FromConditions(s.Stack).Message), nil
	}
	return status.Reconciling("Switching", "stopping the workloads"), r.PatchWithLock(ctx, restore, func() {
		delete(restore.Annotations, specs.ReleasedAnnotation) // It may have been copied from another restore.
		for key, value := range annotations {
			metav1.SetMetaDataAnnotation(&restore.ObjectMeta, key, value)
		}
	})
}

func findLatestSnapshotTime(restore *v1.StackRestore) (latest time.Time) {
	for _, volume := range restore.Status.Volumes {
		if timestamp, _ := volume.Snapshot.Parse(); timestamp.After(latest) { // This operator wrote it.
			latest = timestamp
		}
	}
	return latest
}

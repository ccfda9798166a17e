package controller

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/volumebackup"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
)

// purgeTimeout is how long the deletion of a Stack waits for its snapshots to be deleted from their bucket.
const purgeTimeout = 30 * time.Minute

// settleRestores makes the claims follow a database that is switching while its Stack is deleted, so that a later Stack of this
// name finds files and rows of the same time. The outcome is set until the restore's result is known.
func (r *stackReconciler) settleRestores(ctx context.Context, s observe.Snapshot) (status.Outcome, error) {
	err := r.switchClaims(ctx, s)
	if err == nil {
		err = r.reconcileClaimLabels(ctx, s)
	}
	if err != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return status.Outcome{}, err
	}
	var waiting status.Outcome
	for _, restore := range s.ListApprovedRestores() {
		if isSwitching(restore) {
			waiting = status.Reconciling(v1.ReasonDeleting, "waiting for restore %s to end", restore.GetName())
		}
	}
	return waiting, r.removeRestoreFinalizers(ctx, s, "")
}

// isSwitching reports whether a restore's database may or may not switch, and its claims must then follow.
func isSwitching(restore observe.ApprovedRestore) bool {
	return restore.Delegate != nil && !restore.IsHeld && !restore.HasEnded && len(restore.Switch.Moves) > 0
}

// purgeSnapshots deletes the Stack's snapshots from its bucket, once no other pod uses that. The outcome is set until it has
// ended. An unavailable bucket does not block the deletion for long.
func (r *stackReconciler) purgeSnapshots(ctx context.Context, s observe.Snapshot) (status.Outcome, error) {
	waiting, repository := status.Reconciling(v1.ReasonDeleting, "deleting the snapshots"), s.Volumes.Repository
	if repository == nil || repository.S3 == nil {
		return status.Outcome{}, nil
	}
	builder := volumebackup.Builder{Stack: s.Stack, Image: r.volumesImage, OpenShift: r.openShift}
	builder.Settings.Resources = ptr.Deref(s.Stack.Spec.VolumeBackup, v1.VolumeBackup{}).Resources
	builder.Settings.Resources = cmp.Or(builder.Settings.Resources, ptr.Deref(s.Stack.Spec.Database, v1.Postgres{}).Backup.Resources)
	desired, err := builder.BuildPurgePod(*repository, agentapi.Purge{Lineage: s.Volumes.Lineage, Delete: true})
	if err != nil {
		return status.Outcome{}, err
	}
	remaining := purgeTimeout - r.Clock.Since(s.Stack.DeletionTimestamp.Time)
	for i, pod := range s.Pods {
		if pod.Labels[v1.LabelComponent] == v1.VolumeBackupComponent && pod.Name != desired.Name && !pods.IsFinished(&pod) && remaining > 0 {
			return waiting.WithRequeueAfter(remaining), r.removePod(ctx, &s.Pods[i])
		}
	}
	var failure status.Outcome
	switch pod := s.FindPodByName(desired.Name); {
	case remaining <= 0:
		failure = status.Failed("to delete them takes too long")
	case pod == nil:
		if failure, err = r.createVolumePod(ctx, s.Stack, desired, *repository); !failure.IsSet() || err != nil {
			return waiting, err
		}
	case !pods.IsFinished(pod):
		if failure = r.diagnoseVolumePod(pod); !failure.IsStalled() {
			return waiting.WithRequeueAfter(failure.RequeueAfter).WithRequeueAfter(remaining), nil
		}
	default:
		if result := volumebackup.ReadResult(pod); result.Reason != "" {
			failure = status.Failed("%s", result.Message)
		} else if result.KeptCount > 0 {
			failure = status.Failed("an earlier Stack of this name has snapshots there, and may still run elsewhere")
		}
	}
	if failure.IsSet() {
		r.RecordWarning(s.Stack, "BackupsLeft", "snapshots are left in %s: %s", repository.GetLocation("").Repository, failure.Message)
	}
	for _, earlier := range s.Volumes.EarlierRepositories {
		if earlier.S3 != nil && !earlier.IsSameLocation(*repository) {
			r.RecordWarning(s.Stack, "BackupsLeft", "snapshots are left in %s, which was in use earlier", earlier.GetLocation("").Repository)
		}
	}
	return status.Outcome{}, nil
}

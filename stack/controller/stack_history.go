package controller

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
)

// discardObsoleteHistory deletes the revisions of an earlier Stack of this name if its data is gone, as they record
// migrations that the new data has not seen. It must precede the creation of any claim, and of the Database.
func (r *stackReconciler) discardObsoleteHistory(ctx context.Context, s observe.Snapshot, desired *compose.Application) error {
	if !s.IsRecreated() || s.Database != nil {
		return nil
	}
	// The cache could still have revisions that an earlier reconcile, or prune, has deleted.
	live, err := r.observer.ReadLive(ctx, s.Stack)
	if err != nil {
		return err
	}
	if len(live.Revisions) != len(s.Revisions) {
		return status.ErrStale
	}
	earlier, err := s.Revisions.Latest().Compose()
	if err != nil {
		return err
	}
	isRetained, err := r.hasRetainedData(ctx, s.Stack, earlier, desired)
	if isRetained || err != nil {
		return err
	}
	for _, stored := range live.Revisions {
		if err := r.Remove(ctx, stored.Object); err != nil {
			return err
		}
	}
	r.RecordEvent(s.Stack, "HistoryDiscarded", "deleted the revisions of an earlier Stack of this name, whose data is gone")
	return status.ErrStale
}

// hasRetainedData reports whether the data that the earlier Stack's migrations changed is what the new one will use.
// An external database is taken to be the same.
func (r *stackReconciler) hasRetainedData(ctx context.Context, stack *v1.Stack, earlier, desired *compose.Application) (bool, error) {
	isManaged := func(database *v1.Postgres) bool { return database != nil && database.External == nil }
	selector := client.MatchingLabels{v1.LabelManagedBy: v1.StackOperator, v1.LabelInstance: stack.Name}
	kinds := []client.Object{&corev1.PersistentVolumeClaim{}}
	switch {
	case isManaged(earlier.Spec.Database) != isManaged(desired.Spec.Database) && desired.Spec.Database != nil && earlier.Spec.Database != nil:
		return false, nil
	case isManaged(earlier.Spec.Database):
		database := v1.ComponentName(stack.Name, v1.DatabaseComponent)
		selector = client.MatchingLabels{v1.LabelManagedBy: v1.DatabaseOperator, v1.LabelInstance: database}
		// With its state and no claim, a database waits for a restore, and does not start empty.
		kinds = append(kinds, kube.NewMetadata(workload.ConfigMapKind))
	case earlier.Spec.Database != nil || len(earlier.Claims()) == 0:
		return true, nil
	}
	for _, kind := range kinds {
		objects, err := kube.List(ctx, r.Live, kind, client.InNamespace(stack.Namespace), selector)
		isRetained := slices.ContainsFunc(objects, func(object client.Object) bool {
			return object.GetDeletionTimestamp() == nil && object.GetLabels()[v1.LabelComponent] != v1.VolumeBackupComponent
		})
		if isRetained || err != nil {
			return isRetained, err
		}
	}
	return false, nil
}

package reconciler

import (
	"context"
	"hash/maphash"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
)

// writeStatus writes the resource's status if it differs from the cached one, and records an event for a new state.
func (r *resourceReconciler[T]) writeStatus(ctx context.Context, cached, resource T, outcome status.Outcome) error {
	status.SetOutcome(resource, outcome)
	if equality.Semantic.DeepEqual(getStatusField(cached).Interface(), getStatusField(resource).Interface()) {
		return nil
	}
	r.writtenStatuses.Add(resource.GetUID(), hashStatus(resource))
	cached.SetResourceVersion(resource.GetResourceVersion()) // PatchWithLock has not changed the status.
	next := cached.DeepCopyObject().(T)
	getStatusField(next).Set(getStatusField(resource))
	start := r.Clock.Now()
	err := r.Status().Patch(ctx, next, client.MergeFromWithOptions(cached, client.MergeFromWithOptimisticLock{}))
	r.latency.add(r.Clock.Since(start))
	recordWrite(ctx, next, err)
	if err != nil {
		return err
	}
	_, before := cached.Common()
	previous := meta.FindStatusCondition(before.Conditions, outcome.State)
	if previous != nil && previous.Reason == outcome.Reason {
		return nil
	}
	log.FromContext(ctx).Info("State changed", "state", outcome.State, "reason", outcome.Reason, "message", outcome.Message)
	// That a component has become ready is for its Stack to report, unless it was stalled.
	recovered := meta.IsStatusConditionTrue(before.Conditions, v1.Stalled)
	if outcome.IsStalled() || (outcome.State != v1.Reconciling && (recovered || metav1.GetControllerOfNoCopy(next) == nil)) {
		r.RecordOutcome(next, outcome)
	}
	return nil
}

// isOwnStatusWrite reports whether an update is only the status that the operator last wrote.
func (r *resourceReconciler[T]) isOwnStatusWrite(before, after client.Object) bool {
	written, known := r.writtenStatuses.Get(after.GetUID())
	return known && kube.IsStatusOnlyUpdate(before, after) && written == hashStatus(after)
}

var seed = maphash.MakeSeed()

func hashStatus(resource client.Object) uint64 {
	return maphash.Bytes(seed, digest.Marshal(getStatusField(resource).Interface()))
}

func getStatusField(resource client.Object) reflect.Value {
	return reflect.ValueOf(resource).Elem().FieldByName("Status")
}

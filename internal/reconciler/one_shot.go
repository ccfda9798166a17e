package reconciler

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
)

// subjectTimeout is how long a backup or a restore waits for the resource that it names.
const subjectTimeout = 30 * time.Second

// reconcileOneShot continues while a request is being deleted: whoever holds its finalizer waits for its result.
func (r *resourceReconciler[T]) reconcileOneShot(ctx context.Context, request T) (status.Outcome, error) {
	outcome, ended := status.GetResult(request)
	if !ended {
		return r.options.Reconcile(ctx, request)
	}
	if r.options.AmendEnded != nil {
		r.options.AmendEnded(request)
	}
	if request.GetAnnotations()[status.ResultAnnotation] != "" {
		return outcome, nil
	}
	return outcome, r.PatchWithLock(ctx, request, func() {
		result := labels.Set{status.ResultAnnotation: string(digest.Marshal(outcome))}
		request.SetAnnotations(labels.Merge(request.GetAnnotations(), result))
	})
}

// GetSubject reads the resource that a request names in one of its fields. The two may be applied together, so it
// waits for subjectTimeout. Without that limit, the request could act on a later resource of that name.
func (c *Client) GetSubject(ctx context.Context, request client.Object, field, name string, into client.Object) error {
	found, err := c.Lookup(ctx, request.GetNamespace(), name, into)
	remaining := subjectTimeout - c.Clock.Since(request.GetCreationTimestamp().Time)
	switch {
	case err != nil:
		return err
	case found && into.GetDeletionTimestamp() != nil:
		return status.Failed("%s: %s is being deleted", field, name).Err()
	case found:
		return nil
	case remaining > 0:
		waiting := status.Reconciling(v1.ReasonWaiting, "%s: there is no %s %s yet", field, kube.KindName(into), name)
		return waiting.WithRequeueAfter(remaining).Err()
	}
	return status.Failed("%s: there is no %s %s", field, kube.KindName(into), name).Err()
}

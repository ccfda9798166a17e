package reconciler

import (
	"cmp"
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// staleCacheDelay is the delay before a reconcile that found the cache stale is retried. The watch event that updates
// the cache usually retries it sooner.
const staleCacheDelay = 100 * time.Millisecond

// resourceReconciler reconciles the resources of one kind.
type resourceReconciler[T v1.Resource] struct {
	*Client
	options Options[T]
	guard   *cacheGuard
	// writtenStatuses holds the hash of the status that was last written to each resource, by its UID.
	writtenStatuses *lru.Cache[types.UID, uint64]
}

func newResourceReconciler[T v1.Resource](c *Client, options Options[T]) *resourceReconciler[T] {
	return &resourceReconciler[T]{
		Client: c, options: options, guard: &cacheGuard{client: c}, writtenStatuses: NewLRU[types.UID, uint64](MaxResourceCount),
	}
}

func (r *resourceReconciler[T]) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	return r.guard.run(ctx, request, func(ctx context.Context) (reconcile.Result, error) {
		resource := newObject[T]()
		if err := r.Get(ctx, request.NamespacedName, resource); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		return r.reconcileResource(ctx, resource)
	})
}

func (r *resourceReconciler[T]) reconcileResource(ctx context.Context, resource T) (reconcile.Result, error) {
	cached := resource.DeepCopyObject().(T)
	outcome, err := r.dispatch(ctx, resource)
	if classified, ok := status.ClassifyError(err); ok {
		outcome, err = classified, nil
	}
	switch {
	case status.IsStale(err):
		return reconcile.Result{RequeueAfter: staleCacheDelay}, nil
	case apierrors.IsNotFound(err) && r.options.OneShot:
		return reconcile.Result{RequeueAfter: time.Second}, nil // It, or what it waits for, has just been deleted.
	case err != nil:
		outcome = status.Reconciling(v1.ReasonRetrying, "%v", err)
	}
	if outcome.IsSet() {
		statusErr := r.writeStatus(ctx, cached, resource, outcome)
		if apierrors.IsConflict(statusErr) {
			outcome = outcome.WithRequeueAfter(staleCacheDelay)
		} else {
			err = cmp.Or(err, client.IgnoreNotFound(statusErr))
		}
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	// A resource that has changed takes precedence over a periodic check.
	return reconcile.Result{RequeueAfter: outcome.RequeueAfter, Priority: new(handler.LowPriority / 2)}, nil
}

// dispatch calls the option that applies to the resource. It returns the zero Outcome once the finalizer is removed.
func (r *resourceReconciler[T]) dispatch(ctx context.Context, resource T) (status.Outcome, error) {
	if r.options.OneShot {
		return r.reconcileOneShot(ctx, resource)
	}
	needsFinalizer := r.options.Finalize != nil
	if !resource.GetDeletionTimestamp().IsZero() {
		if needsFinalizer && controllerutil.ContainsFinalizer(resource, v1.Finalizer) {
			if outcome, err := r.options.Finalize(ctx, resource); err != nil || !outcome.IsReady() {
				return outcome, err
			}
		}
		return status.Outcome{}, client.IgnoreNotFound(r.setFinalizer(ctx, resource, false))
	}
	if err := r.setFinalizer(ctx, resource, needsFinalizer); err != nil {
		return status.Outcome{}, err
	}
	if lifecycle, _ := resource.Common(); !lifecycle.Paused {
		return r.options.Reconcile(ctx, resource)
	}
	if r.options.Pause != nil {
		if err := r.options.Pause(ctx, resource); err != nil {
			return status.Outcome{}, err
		}
	}
	const message = "paused: nothing is changed or repaired until spec.paused is removed"
	return status.Outcome{State: v1.Paused, Reason: v1.ReasonPaused, Message: message}, nil
}

func (r *resourceReconciler[T]) setFinalizer(ctx context.Context, resource T, present bool) error {
	if controllerutil.ContainsFinalizer(resource, v1.Finalizer) == present {
		return nil
	}
	change := controllerutil.RemoveFinalizer
	if present {
		change = controllerutil.AddFinalizer
	}
	return r.PatchWithLock(ctx, resource, func() { change(resource, v1.Finalizer) })
}

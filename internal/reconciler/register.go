package reconciler

import (
	"context"
	"reflect"
	"strings"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/status"
)

// Options holds what is specific to one kind. Register adds status, events, pausing and the finalizer.
type Options[T v1.Resource] struct {
	// Reconcile makes the cluster match the spec, and sets the status fields that are specific to the kind.
	Reconcile func(context.Context, T) (status.Outcome, error)
	// Pause, if set, runs in place of Reconcile while the resource is paused.
	Pause func(context.Context, T) error
	// Finalize, if set, cleans up for a deleted resource. The finalizer is removed once its outcome is Ready.
	Finalize func(context.Context, T) (status.Outcome, error)

	// Reads lists the kinds that resources refer to, and References returns the objects that one refers to.
	// A change to such an object reconciles the resources that refer to it.
	Reads      []client.Object
	References func(T) []objectmeta.Reference
	// Triggers lists the kinds whose objects request something of a resource.
	Triggers []Trigger
	// IsRelevantUpdate, if set, reports whether an update to a pod, or to an object that is owned or read, needs a reconcile.
	IsRelevantUpdate func(before, after client.Object) bool
	// ReconcileAll, if set, reconciles every resource whenever it receives a value.
	ReconcileAll <-chan struct{}

	// CollectMetrics, if set, emits a resource's metrics. It must not mutate the resource.
	CollectMetrics func(T, Series)

	// OneShot marks a kind that requests one operation, such as a backup. Reconcile is not called for a resource that
	// has ended, and the kinds that the operator owns do not reconcile it.
	OneShot bool
	// AmendEnded, if set, updates the status of a OneShot resource that has ended.
	AmendEnded func(T)
}

// Register adds the controller of one kind to the operator.
func Register[T v1.Resource](ctx context.Context, c *Client, options Options[T]) error {
	primary, r := newObject[T](), newResourceReconciler(c, options)
	kindController, err := controller.New(strings.ToLower(kube.KindName(primary)), c.manager, controller.Options{
		Reconciler: r, RateLimiter: newRateLimiter(),
	})
	if err != nil {
		return err
	}
	for _, w := range append([]watch{r.newPrimaryWatch()}, r.newSecondaryWatches()...) {
		w.controller = kindController
		if err := c.addWatch(ctx, w); err != nil {
			return err
		}
	}
	if options.CollectMetrics != nil {
		if err := c.manager.Add(&collector[T]{c, options.CollectMetrics}); err != nil {
			return err
		}
	}
	if options.ReconcileAll != nil {
		return kindController.Watch(c.newBroadcastSource(primary, options.ReconcileAll))
	}
	return nil
}

func (r *resourceReconciler[T]) newPrimaryWatch() watch {
	w := watch{kind: newObject[T](), handler: &primaryHandler{}}
	if !r.options.OneShot {
		w.predicate.UpdateFunc = func(e event.UpdateEvent) bool { return !r.isOwnStatusWrite(e.ObjectOld, e.ObjectNew) }
	}
	if r.options.References != nil {
		w.index = referenceIndex
		w.getIndexKeys = func(object client.Object) (keys []string) {
			for _, reference := range r.options.References(object.(T)) {
				keys = append(keys, reference.String())
			}
			return keys
		}
	}
	return w
}

func (r *resourceReconciler[T]) newSecondaryWatches() []watch {
	var watches []watch
	if !r.options.OneShot {
		watches = r.newOwnedWatches()
	}
	for i := range watches {
		watches[i].handler = batchingHandler{watches[i].handler, &r.latency}
	}
	for _, trigger := range r.options.Triggers {
		watches = append(watches, newIndexedWatch(trigger.Kind, triggerIndex, trigger.Resource))
	}
	for _, kind := range r.options.Reads {
		watches = append(watches, r.newReferenceWatch(newObject[T](), kind))
	}
	if isRelevant := r.options.IsRelevantUpdate; isRelevant != nil {
		for i := range watches {
			watches[i].predicate.UpdateFunc = func(e event.UpdateEvent) bool { return isRelevant(e.ObjectOld, e.ObjectNew) }
		}
	}
	return watches
}

func newRateLimiter() workqueue.TypedRateLimiter[reconcile.Request] {
	return workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](20*time.Millisecond, status.RecheckInterval)
}

func newObject[T client.Object]() T { return reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T) }

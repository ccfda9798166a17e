package reconciler

import (
	"context"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Task is work that belongs to the operator, and to no one resource.
type Task struct {
	Name string
	// Run runs at the start, when an object of one of the Kinds changes, and when its outcome asks.
	Run   func(context.Context) (status.Outcome, error)
	Kinds []client.Object
	// Cache, if set, is the one that has those kinds.
	Cache cache.Cache
	// Changed, if set, reports whether an update needs a run.
	IsRelevantUpdate func(before, after client.Object) bool
}

// AddTask adds a task to the operator.
func (c *Client) AddTask(task Task) error {
	taskController, err := controller.New(task.Name, c.manager, controller.Options{
		RateLimiter: newRateLimiter(),
		Reconciler: reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			outcome, err := task.Run(ctx)
			return reconcile.Result{RequeueAfter: outcome.RequeueAfter}, err
		}),
	})
	if err != nil {
		return err
	}
	if task.Cache == nil {
		task.Cache = c.manager.GetCache()
	}
	var filter predicate.Funcs
	if task.IsRelevantUpdate != nil {
		filter.UpdateFunc = func(e event.UpdateEvent) bool { return task.IsRelevantUpdate(e.ObjectOld, e.ObjectNew) }
	}
	enqueue := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request { return []reconcile.Request{{}} })
	for _, kind := range task.Kinds {
		if err := taskController.Watch(source.Kind[client.Object](task.Cache, kind, enqueue, filter)); err != nil {
			return err
		}
	}
	return taskController.Watch(source.Func(func(_ context.Context, work queue) error { work.Add(reconcile.Request{}); return nil }))
}

// NewNamespaceCache returns a cache of one namespace, for kinds that the operator may read only there.
func (c *Client) NewNamespaceCache(namespace string) (cache.Cache, error) {
	own, err := cache.New(c.RESTConfig(), cache.Options{
		Scheme: kube.Scheme, Mapper: c.RESTMapper(), HTTPClient: c.manager.GetHTTPClient(),
		DefaultNamespaces: map[string]cache.Config{namespace: {}}, DefaultTransform: cache.TransformStripManagedFields(),
	})
	if err != nil {
		return nil, err
	}
	return own, c.manager.Add(own)
}

// newBroadcastSource returns a source that reconciles every resource of a kind whenever the channel gets a value.
func (c *Client) newBroadcastSource(kind client.Object, signal <-chan struct{}) source.Source {
	return source.Func(func(ctx context.Context, work queue) error {
		go func() {
			for {
				select {
				case <-ctx.Done():
					return
				case <-signal:
				}
				all, _ := kube.List(ctx, c, kind, client.UnsafeDisableDeepCopy) // It fails only before the start, which reconciles all.
				for _, object := range all {
					work.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(object)})
				}
			}
		}()
		return nil
	})
}

package reconciler

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/status"
)

const (
	ownerIndex     = "owner"
	triggerIndex   = "trigger"
	referenceIndex = "references"
)

// Trigger makes each object of a kind reconcile the resource that it names.
type Trigger struct {
	Kind     client.Object
	Resource func(client.Object) string
}

// watch turns changes to the objects of one kind into reconciles.
type watch struct {
	controller controller.Controller
	kind       client.Object
	handler    handler.EventHandler
	predicate  predicate.Funcs
	// getIndexKeys, if set, returns the keys of an object in the cache's index of the name index.
	getIndexKeys client.IndexerFunc
	index        string
}

// newIndexedWatch reconciles the resource that getResource names, and indexes the kind by that name.
func newIndexedWatch(kind client.Object, index string, getResource func(client.Object) string) watch {
	getIndexKeys := func(object client.Object) []string {
		if name := getResource(object); name != "" {
			return []string{name}
		}
		return nil
	}
	getRequests := func(_ context.Context, object client.Object) []reconcile.Request {
		if name := getResource(object); name != "" {
			return []reconcile.Request{{Namespace: object.GetNamespace(), Name: name}}
		}
		return nil
	}
	return watch{kind: kind, index: index, getIndexKeys: getIndexKeys, handler: handler.EnqueueRequestsFromMapFunc(getRequests)}
}

func (c *Client) newOwnedWatches() []watch {
	var watches []watch
	for _, kind := range c.config.Owns {
		watches = append(watches, newIndexedWatch(kind, ownerIndex, func(object client.Object) string {
			if labels := object.GetLabels(); labels[v1.LabelManagedBy] == c.Operator {
				return labels[v1.LabelInstance]
			}
			return ""
		}))
	}
	if label := c.config.PodLabel; label != "" {
		watches = append(watches, newIndexedWatch(&corev1.Pod{}, ownerIndex, func(pod client.Object) string { return pod.GetLabels()[label] }))
	}
	return watches
}

// newReferenceWatch reconciles the resources of the primary kind that refer to an object of the referenced kind.
func (c *Client) newReferenceWatch(primary, referenced client.Object) watch {
	kind := kube.KindName(referenced)
	getRequests := func(ctx context.Context, object client.Object) []reconcile.Request {
		reference := objectmeta.Reference{Kind: kind, Name: object.GetName()}
		referrers, err := kube.List(ctx, c, primary, client.InNamespace(object.GetNamespace()), client.UnsafeDisableDeepCopy,
			client.MatchingFields{referenceIndex: reference.String()})
		if err != nil {
			log.FromContext(ctx).Error(err, "Cannot list the resources that refer to an object", "kind", kind, "name", object.GetName())
		}
		requests := make([]reconcile.Request, len(referrers))
		for i, referrer := range referrers {
			requests[i].NamespacedName = client.ObjectKeyFromObject(referrer)
		}
		return requests
	}
	return watch{kind: referenced, handler: handler.EnqueueRequestsFromMapFunc(getRequests)}
}

// primaryHandler enqueues a resource itself. After a start, controller-runtime gives every resource a low priority,
// but one that is Reconciling must not wait for all those that are Ready.
type primaryHandler struct {
	handler.EnqueueRequestForObject
}

func (h *primaryHandler) Create(ctx context.Context, e event.CreateEvent, q queue) {
	if status.FromConditions(e.Object.(v1.Resource)).State == v1.Reconciling {
		e.IsInInitialList = false
	}
	h.EnqueueRequestForObject.Create(ctx, e, q)
}

// IsInstalled reports whether the cluster has an object's kind. Once it has, the kind's watches start.
func (c *Client) IsInstalled(ctx context.Context, object client.Object) (bool, error) {
	if !c.hasPendingWatch(object) {
		return true, nil
	}
	kind := kube.GetKind(object)
	if _, err := c.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); meta.IsNoMatchError(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for len(c.pendingWatches[kind]) > 0 {
		if err := c.startWatch(ctx, c.pendingWatches[kind][0]); err != nil {
			return false, err
		}
		c.pendingWatches[kind] = c.pendingWatches[kind][1:]
	}
	return true, nil
}

func (c *Client) checkInstalled(ctx context.Context, object client.Object) error {
	if installed, err := c.IsInstalled(ctx, object); installed || err != nil {
		return err
	}
	kind := kube.GetKind(object)
	missing := status.Stalled("KindMissing", "the cluster has no %s (%s): install its CRD", kind.Kind, kind.GroupVersion())
	return missing.WithRequeueAfter(status.RecheckInterval).Err()
}

func (c *Client) hasPendingWatch(object client.Object) bool {
	kind := kube.GetKind(object)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return len(c.pendingWatches[kind]) > 0
}

// addWatch starts a watch, now or when its kind is installed.
func (c *Client) addWatch(ctx context.Context, w watch) error {
	kind := kube.GetKind(w.kind)
	c.pendingWatches[kind] = append(c.pendingWatches[kind], w)
	_, err := c.IsInstalled(ctx, w.kind)
	return err
}

func (c *Client) startWatch(ctx context.Context, w watch) error {
	cache := c.manager.GetCache()
	_, err := cache.GetInformer(ctx, w.kind)
	if err == nil && w.getIndexKeys != nil {
		err = cache.IndexField(ctx, w.kind, w.index, w.getIndexKeys)
	}
	if err != nil {
		return err
	}
	return w.controller.Watch(source.Kind[client.Object](cache, w.kind, w.handler, w.predicate))
}

package reconciler

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
)

// Lookup is kube.Find in the cache, and then at the API server, as the cache may be stale, be filtered, or not hold
// the kind at all.
func (c *Client) Lookup(ctx context.Context, namespace, name string, into client.Object) (bool, error) {
	found, err := kube.Find(ctx, c, namespace, name, into)
	if found || (err != nil && !isNotCached(err)) {
		return found, err
	}
	return kube.Find(ctx, c.Live, namespace, name, into)
}

func isNotCached(err error) bool {
	_, notCached := errors.AsType[*cache.ErrResourceNotCached](err)
	return notCached
}

// ListPods returns the cached pods of a resource, sorted by name. Of their specs, only nodeName is cached.
func (c *Client) ListPods(ctx context.Context, owner client.Object) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := c.List(ctx, &pods, client.InNamespace(owner.GetNamespace()), client.MatchingFields{ownerIndex: owner.GetName()})
	slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	return pods.Items, err
}

// ListOwned returns the cached objects of one kind that belong to a resource.
func (c *Client) ListOwned(ctx context.Context, owner, kind client.Object) ([]client.Object, error) {
	if c.hasPendingWatch(kind) {
		return nil, nil
	}
	return c.listOwned(ctx, c, owner, kind, client.MatchingFields{ownerIndex: owner.GetName()})
}

// ListOwnedLive is ListOwned from the API server, for decisions that others' recent writes must not be missing from.
func (c *Client) ListOwnedLive(ctx context.Context, owner, kind client.Object) ([]client.Object, error) {
	return c.listOwned(ctx, c.Live, owner, kind, client.MatchingLabels{v1.LabelManagedBy: c.Operator, v1.LabelInstance: owner.GetName()})
}

func (c *Client) listOwned(ctx context.Context, reader client.Reader, owner, kind client.Object, filter client.ListOption) ([]client.Object, error) {
	objects, err := kube.List(ctx, reader, kind, client.InNamespace(owner.GetNamespace()), filter)
	return slices.DeleteFunc(objects, func(object client.Object) bool { return !c.Owns(owner, object) }), err
}

// ListTriggers returns the cached objects of a Trigger's kind that name a resource, oldest first.
func ListTriggers[T client.Object](ctx context.Context, c *Client, resource client.Object) ([]T, error) {
	kind := newObject[T]()
	if c.hasPendingWatch(kind) {
		return nil, nil
	}
	objects, err := kube.List(ctx, c, kind, client.InNamespace(resource.GetNamespace()), client.MatchingFields{triggerIndex: resource.GetName()})
	triggers := make([]T, len(objects))
	for i, object := range objects {
		triggers[i] = object.(T)
	}
	slices.SortFunc(triggers, func(a, b T) int {
		return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), cmp.Compare(a.GetName(), b.GetName()))
	})
	return triggers, err
}

// Sync applies the objects, and deletes the owner's children that are not among them.
func (c *Client) Sync(ctx context.Context, owner client.Object, objects ...client.Object) error {
	if err := c.Apply(ctx, owner, objects...); err != nil {
		return err
	}
	return c.Prune(ctx, owner, objects...)
}

// Prune deletes the owner's children that are not among the desired objects. Retained objects are not children.
func (c *Client) Prune(ctx context.Context, owner client.Object, desired ...client.Object) error {
	for _, kind := range c.config.Owns {
		owned, err := c.ListOwned(ctx, owner, kind)
		if err != nil {
			return err
		}
		for _, child := range owned {
			isDesired := slices.ContainsFunc(desired, func(object client.Object) bool {
				return object.GetName() == child.GetName() && kube.GetKind(object) == kube.GetKind(child)
			})
			if isDesired || !metav1.IsControlledBy(child, owner) {
				continue
			}
			if err := c.Remove(ctx, child); err != nil {
				return err
			}
		}
	}
	return nil
}

package apply

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"brolly.dev/brolly/internal/kube"
)

// CreateOwned creates a child that no apply ever changes, such as a Job.
func (c *Client) CreateOwned(ctx context.Context, owner, object client.Object, options ...client.CreateOption) error {
	setController(owner, object)
	c.SetMetadata(owner, object)
	return c.Create(ctx, object, options...)
}

// PatchWithLock sends the change that mutate makes, unless the object has changed since it was read.
// Of the response it keeps only the resource version, so a status that has not been written yet is not lost.
func (c *Client) PatchWithLock(ctx context.Context, object client.Object, mutate func()) error {
	before := object.DeepCopyObject().(client.Object)
	mutate()
	after := object.DeepCopyObject().(client.Object)
	if err := c.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	object.SetResourceVersion(after.GetResourceVersion())
	return nil
}

// Remove deletes an object, unless it has a resource version and has changed since.
func (c *Client) Remove(ctx context.Context, object client.Object, options ...client.DeleteOption) error {
	if object.GetDeletionTimestamp() != nil {
		return nil
	}
	log.FromContext(ctx).Info("Deleting", "kind", kube.KindName(object), "object", object.GetName())
	unchanged := client.Preconditions{UID: new(object.GetUID())}
	if version := object.GetResourceVersion(); version != "" {
		unchanged.ResourceVersion = &version
	}
	defaults := []client.DeleteOption{unchanged, client.PropagationPolicy(metav1.DeletePropagationBackground)}
	return client.IgnoreNotFound(c.Delete(ctx, object, append(defaults, options...)...))
}

package apply

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/status"
)

// ArgoCDAnnotations go on objects that have no owner reference. Argo CD can take the instance label for its own, and
// would then prune them.
var ArgoCDAnnotations = labels.Set{
	"argocd.argoproj.io/sync-options":    "Prune=false,Delete=false",
	"argocd.argoproj.io/compare-options": "IgnoreExtraneous",
}

// Owns reports whether an object belongs to the owner, or to an earlier owner of its name.
func (c *Client) Owns(owner, object client.Object) bool {
	controller := metav1.GetControllerOfNoCopy(object)
	if controller != nil && controller.APIVersion == v1.GroupVersion.String() {
		return controller.Kind == kube.KindName(owner) && controller.Name == owner.GetName()
	}
	labels := object.GetLabels()
	return labels[v1.LabelManagedBy] == c.Operator && labels[v1.LabelInstance] == owner.GetName()
}

// NewConflict returns the outcome for an object that has a desired name and belongs to someone else.
func NewConflict(owner, other client.Object) status.Outcome {
	conflict := status.Stalled(v1.ReasonConflict, "%s %s exists and does not belong to this %s: delete it, or choose another name",
		kube.KindName(other), other.GetName(), kube.KindName(owner))
	return conflict.WithRequeueAfter(status.RecheckInterval)
}

// Adopt makes a live object the owner's child, after an earlier owner of the same name has orphaned it.
func (c *Client) Adopt(ctx context.Context, owner, live client.Object) error {
	if metav1.IsControlledBy(live, owner) {
		return nil
	}
	if err := c.checkWritable(ctx, owner, live, true); err != nil {
		return err
	}
	return c.PatchWithLock(ctx, live, func() { setController(owner, live) })
}

// SetMetadata gives an object its owner's namespace, and the labels that every object has.
func (c *Client) SetMetadata(owner, object client.Object) {
	object.SetNamespace(owner.GetNamespace())
	object.SetLabels(labels.Merge(objectmeta.BuildLabels(c.Operator, owner), object.GetLabels()))
	if len(object.GetOwnerReferences()) == 0 {
		object.SetAnnotations(labels.Merge(object.GetAnnotations(), ArgoCDAnnotations))
	}
}

func setController(owner, object client.Object) {
	object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, kube.GetKind(owner))})
}

// checkWritable returns an error for an object that belongs to someone else, or that is being deleted.
func (c *Client) checkWritable(ctx context.Context, owner, live client.Object, asChild bool) error {
	switch {
	case !c.Owns(owner, live):
		return NewConflict(owner, live).Err()
	case live.GetDeletionTimestamp() != nil:
		waiting := status.Reconciling(v1.ReasonDeleting, "waiting for the old %s %s to be deleted", kube.KindName(live), live.GetName())
		return waiting.WithRequeueAfter(status.RecheckInterval).Err()
	case !asChild || metav1.IsControlledBy(live, owner):
		return nil
	}
	// Deleting an owner with --cascade=orphan removes the references. If one were restored because the owner is
	// still in the cache, the garbage collector would delete the child.
	liveOwner := kube.NewEmpty(owner)
	if err := c.Live.Get(ctx, client.ObjectKeyFromObject(owner), liveOwner); err != nil {
		return err
	}
	if liveOwner.GetUID() != owner.GetUID() || liveOwner.GetDeletionTimestamp() != nil {
		return status.Reconciling(v1.ReasonDeleting, "being deleted").Err()
	}
	return nil
}

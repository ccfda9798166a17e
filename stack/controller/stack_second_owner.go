package controller

import (
	"context"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/stack/observe"
)

// isRetainingHistory reports whether the revisions outlive the Stack, as its data does.
func isRetainingHistory(stack *v1.Stack) bool { return stack.Spec.DeletionPolicy != v1.Delete }

// reconcileSecondOwner makes the namespace a second owner of the children that must outlive the Stack. Under
// --cascade=foreground, the garbage collector deletes every child that has no other owner, and waits for no finalizer.
func (r *stackReconciler) reconcileSecondOwner(ctx context.Context, s observe.Snapshot) error {
	needsOwner, isOrphaning := map[client.Object]bool{}, s.Stack.Spec.DeletionPolicy == v1.Orphan
	for _, component := range s.ListComponents() {
		needsOwner[component] = isOrphaning
	}
	for _, job := range s.Jobs {
		needsOwner[job] = isOrphaning
	}
	for _, cronJob := range s.CronJobs {
		needsOwner[cronJob] = isOrphaning
	}
	for _, stored := range s.Revisions {
		needsOwner[stored.Object] = isRetainingHistory(s.Stack)
	}
	getOwner := sync.OnceValues(func() (metav1.OwnerReference, error) { return r.buildNamespaceOwner(ctx, s.Stack.Namespace) })
	for child, isNeeded := range needsOwner {
		if child.GetDeletionTimestamp() != nil || isNeeded == slices.ContainsFunc(child.GetOwnerReferences(), isNamespaceOwner) {
			continue
		}
		owners := slices.DeleteFunc(slices.Clone(child.GetOwnerReferences()), isNamespaceOwner)
		if isNeeded {
			owner, err := getOwner()
			if err != nil {
				return err
			}
			owners = append(owners, owner)
		}
		if err := client.IgnoreNotFound(r.PatchWithLock(ctx, child, func() { child.SetOwnerReferences(owners) })); err != nil {
			return err
		}
	}
	return nil
}

func (r *stackReconciler) buildNamespaceOwner(ctx context.Context, name string) (metav1.OwnerReference, error) {
	namespace := kube.NewMetadata("Namespace")
	err := r.Live.Get(ctx, client.ObjectKey{Name: name}, namespace)
	return metav1.OwnerReference{APIVersion: "v1", Kind: "Namespace", Name: name, UID: namespace.UID}, err
}

func isNamespaceOwner(owner metav1.OwnerReference) bool {
	return owner.APIVersion == "v1" && owner.Kind == "Namespace"
}

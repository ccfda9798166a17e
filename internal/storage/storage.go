// Package storage creates and grows PersistentVolumeClaims. They outlive their owner, and only ever grow.
//
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=storage.k8s.io,resources=storageclasses,verbs=get
package storage

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/claims"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
)

// ReasonCannotGrow is the reason of a claim that keeps a smaller size than is asked for.
const ReasonCannotGrow = "CannotGrow"

// requestAnnotation holds the digest of the spec that a claim was created with. Admission may have changed that spec.
const requestAnnotation = "brolly.dev/request"

// existingClasses holds the StorageClasses that were just seen to exist.
var existingClasses = cache.NewLRUExpireCache(64)

// EnsureClaim creates the desired claim, or grows the one that exists. The outcome says what is wrong
// with it, and is zero if nothing is. Such an outcome is no reason to stop other work.
func EnsureClaim(ctx context.Context, c *reconciler.Client, owner client.Object, desired *corev1.PersistentVolumeClaim) (status.Outcome, error) {
	c.SetMetadata(owner, desired)
	request := digest.Compute(desired.Spec)
	metav1.SetMetaDataAnnotation(&desired.ObjectMeta, requestAnnotation, request)
	live := &corev1.PersistentVolumeClaim{}
	found, err := c.Lookup(ctx, desired.Namespace, desired.Name, live)
	switch {
	case err != nil:
		return status.Outcome{}, err
	case !found:
		// Nearly all of a claim's spec is immutable, so there is nothing for an apply to maintain.
		return status.SplitError(c.Create(ctx, desired))
	case !c.Owns(owner, live):
		return status.Outcome{}, apply.NewConflict(owner, live).Err()
	case live.DeletionTimestamp != nil:
		return status.Reconciling(v1.ReasonDeleting, "claim %s is being deleted, and waits for the pod that uses it", live.Name), nil
	case live.Spec.VolumeName != "":
		return growClaim(ctx, c, live, claims.GetRequestedSize(desired))
	}
	otherClass := desired.Spec.StorageClassName != nil && !ptr.Equal(desired.Spec.StorageClassName, live.Spec.StorageClassName)
	differs := otherClass || !slices.Equal(desired.Spec.AccessModes, live.Spec.AccessModes) || live.Spec.Resources.Requests.Storage().Cmp(claims.GetRequestedSize(desired)) > 0
	if differs && live.Annotations[requestAnnotation] != request {
		// It never had a volume, so it holds nothing, and the user has corrected the spec.
		return status.Reconciling(v1.ReasonProgressing, "replacing claim %s", live.Name), c.Remove(ctx, live)
	}
	return checkStorageClass(ctx, c, live)
}

func growClaim(ctx context.Context, c *reconciler.Client, live *corev1.PersistentVolumeClaim, size resource.Quantity) (status.Outcome, error) {
	if size.Cmp(claims.GetRequestedSize(live)) <= 0 || live.Status.Phase != corev1.ClaimBound {
		return status.Outcome{}, nil
	}
	err := c.PatchWithLock(ctx, live, func() { live.Spec.Resources.Requests[corev1.ResourceStorage] = size })
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
		return status.Stalled(ReasonCannotGrow, "cannot grow claim %s to %s: %v", live.Name, &size, err).WithRequeueAfter(status.RecheckInterval), nil
	}
	return status.Outcome{}, err
}

func checkStorageClass(ctx context.Context, c *reconciler.Client, live *corev1.PersistentVolumeClaim) (status.Outcome, error) {
	class := live.Spec.StorageClassName
	if class == nil {
		return status.Stalled("StorageClassMissing", "the cluster has no default StorageClass for claim %s: set storageClassName", live.Name), nil
	}
	if _, exists := existingClasses.Get(*class); exists || *class == "" { // With none, the user binds it manually.
		return status.Outcome{}, nil
	}
	found, err := kube.Find(ctx, c.Live, "", *class, &storagev1.StorageClass{})
	if found {
		existingClasses.Add(*class, true, status.RecheckInterval)
	}
	if err != nil || found {
		return status.Outcome{}, err
	}
	return status.Stalled("StorageClassMissing", "StorageClass %s does not exist", *class).WithRequeueAfter(status.RecheckInterval), nil
}

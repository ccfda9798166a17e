package controller

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"brolly.dev/brolly/internal/claims"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/storage"
	"brolly.dev/brolly/operators/database/rollout"
	"brolly.dev/brolly/operators/database/specs"
)

// autoGrowInterval is how often the volumes' usage is checked with storage.autoGrow.
const autoGrowInterval = 15 * time.Second

// getReplicaCount returns how many instances should run. Those beyond the desired count stay until the others have all
// the data: one may be the primary, or have the newest commits.
func (c cluster) getReplicaCount() int {
	switch {
	case rollout.CanRemoveSurplus(c.listRolloutInstances(), c.desiredCount()):
		return c.desiredCount()
	case c.statefulSet != nil:
		return max(c.desiredCount(), int(*c.statefulSet.Spec.Replicas))
	}
	return len(c.instances)
}

// reconcileClaims creates and grows a claim for each instance, whatever the database's health.
func (r *databaseReconciler) reconcileClaims(ctx context.Context, c cluster) (status.Outcome, error) {
	size, outcome := r.chooseClaimSize(c)
	replicaCount := c.getReplicaCount()
	for ordinal := range replicaCount {
		claim := specs.BuildInstanceClaim(c.Database, c.currentSet(), ordinal, size)
		// A new claim is as large as the others. An older one grows only to the spec's size, as it may be unable to grow.
		if live := c.claims[ordinal]; live != nil && live.Spec.VolumeName != "" && c.Spec.Storage.AutoGrow == nil {
			claim.Spec.Resources.Requests[corev1.ResourceStorage] = *c.Spec.Storage.Size
		}
		claimOutcome, err := storage.EnsureClaim(ctx, r.Client, c.Database, claim)
		if err != nil {
			return outcome, err
		}
		outcome = status.Worst(outcome, claimOutcome)
	}
	scaledDown := c.statefulSet != nil && int(*c.statefulSet.Spec.Replicas) == replicaCount
	if !scaledDown || !rollout.CanRemoveSurplus(c.listRolloutInstances(), c.desiredCount()) {
		return outcome, nil
	}
	// A removed replica's claim holds a stale copy, which could later be mistaken for the newest.
	for ordinal, claim := range c.claims {
		if ordinal >= replicaCount && c.pods[ordinal] == nil && claim.Annotations[protectedAnnotation] == "" {
			if err := r.Remove(ctx, claim); err != nil {
				return outcome, err
			}
		}
	}
	return outcome, nil
}

// chooseClaimSize returns the size to request, which storage.autoGrow raises when a volume is nearly full.
func (r *databaseReconciler) chooseClaimSize(c cluster) (resource.Quantity, status.Outcome) {
	size, autoGrow := c.getLargestSize(), c.Spec.Storage.AutoGrow
	if autoGrow == nil {
		return size, status.Outcome{}
	}
	for ordinal, one := range c.instances {
		// The usage of a volume that is still growing does not show whether it will be large enough.
		claim := c.claims[ordinal]
		if !rollout.IsFull(one.usage) || claim == nil || claim.Status.Capacity.Storage().Cmp(size) < 0 {
			continue
		}
		next := rollout.GetNextSize(size, autoGrow.Limit)
		if next.Cmp(size) == 0 {
			full := status.Stalled("VolumeFull", "the volume of %s is over 80%% full at %s: raise storage.autoGrow.limit", one.Name, &size)
			return next, full.WithRequeueAfter(autoGrowInterval)
		}
		r.RecordEvent(c.Database, "VolumeGrowing", "the volume of %s is over 80%% full; asking for %s", one.Name, &next)
		return next, status.RequeueAfter(autoGrowInterval)
	}
	return size, status.RequeueAfter(autoGrowInterval)
}

// getLargestSize returns the spec's size, or the size that a bound claim has grown to.
func (c cluster) getLargestSize() resource.Quantity {
	largest := *c.Spec.Storage.Size
	for _, claim := range c.claims {
		if size := claims.GetRequestedSize(claim); size.Cmp(largest) > 0 && claim.Spec.VolumeName != "" {
			largest = size
		}
	}
	return largest
}

// getSmallestCapacity returns the actual size of the smallest volume, or without a volume the spec's size.
func (c cluster) getSmallestCapacity() resource.Quantity {
	var smallest *resource.Quantity
	for _, claim := range c.claims {
		if size := claim.Status.Capacity.Storage(); !size.IsZero() && (smallest == nil || size.Cmp(*smallest) < 0) {
			smallest = size
		}
	}
	return *cmp.Or(smallest, c.Spec.Storage.Size)
}

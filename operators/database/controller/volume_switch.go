package controller

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/storage"
	"brolly.dev/brolly/operators/database/patroni"
	"brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/operators/database/volumeset"
)

// checkSwitch returns why the instances could not start on the volumes that an operation moves to. It creates all
// their claims, as dry runs would each fit a quota that has room for only one.
func (r *databaseReconciler) checkSwitch(ctx context.Context, c cluster) (status.Outcome, error) {
	operation := c.state.Operation
	if operation == nil || operation.Step != volumeset.Checking {
		return status.Outcome{}, nil
	}
	set := c.state.Find(operation.To)
	if leader := set.Quorum[patroni.LeaderKey]; operation.Kind == volumeset.Undo && leader != "" {
		name := specs.GetClaimName(set.Number, leader)
		if !slices.ContainsFunc(c.claimsBySet[set.Number], func(claim *corev1.PersistentVolumeClaim) bool { return claim.Name == name }) {
			return status.Stalled(v1.ReasonDataMissing, "undo: claim %s, which has every commit of the old volumes, has been deleted", name), nil
		}
	}
	var result status.Outcome
	for ordinal := range c.desiredCount() {
		claim := specs.BuildInstanceClaim(c.Database, set, ordinal, c.getLargestSize())
		if operation.Kind != volumeset.Undo {
			claim.Annotations[createdAnnotation] = c.state.Lineage
		}
		outcome, err := storage.EnsureClaim(ctx, r.Client, c.Database, claim)
		if err != nil {
			return status.SplitError(err)
		}
		if outcome.IsStalled() && outcome.Reason != storage.ReasonCannotGrow { // An old claim is usable at its current size.
			result = status.Worst(result, outcome)
		}
	}
	if result.IsRejection() && c.hasDeletedClaims {
		return status.Reconciling(v1.ReasonProgressing, "waiting for deleted claims to free their quota").WithRequeueAfter(time.Second), nil
	}
	if result.IsSet() || c.statefulSet == nil { // Without instances nothing stops, and their ServiceAccount may not exist yet.
		return result, nil
	}
	return r.checkReplacementPod(ctx, c, c.podSettings(), set.Number)
}

// stopInstances stops the primary last, once the operation is switching. No replica can then be promoted, so the
// primary's volume has every commit.
func (r *databaseReconciler) stopInstances(ctx context.Context, c cluster) error {
	if c.state.Operation.Switching.IsZero() {
		return nil
	}
	if c.statefulSet != nil {
		return r.Remove(ctx, c.statefulSet, client.PropagationPolicy(metav1.DeletePropagationOrphan))
	}
	var replicas, primary []client.Object
	for _, pod := range c.pods {
		if pod.Name == c.endpoints.Leader() {
			primary = append(primary, pod)
		} else {
			replicas = append(replicas, pod)
		}
	}
	if len(replicas) > 0 {
		return r.removeAll(ctx, replicas)
	}
	return r.removeAll(ctx, primary)
}

// describeStopping returns the progress of stopInstances, or "" if no instance is left.
func (c cluster) describeStopping(now time.Time) (progress string) {
	for _, ordinal := range slices.Sorted(maps.Keys(c.pods)) {
		pod := c.pods[ordinal]
		if pod.DeletionTimestamp != nil && now.After(pod.DeletionTimestamp.Time) {
			return fmt.Sprintf("pod %s does not stop: if node %s is gone for good, delete that Node", pod.Name, pod.Spec.NodeName)
		}
		progress = stepDescriptions[volumeset.Stopping]
	}
	return progress
}

// removeStale deletes what belongs to other volume sets. It returns an error until that is gone, as Patroni must not
// be given its state before.
func (r *databaseReconciler) removeStale(ctx context.Context, c cluster) error {
	stale := slices.Clone(c.stale)
	if c.statefulSet != nil && specs.GetSetNumber(&c.statefulSet.Spec.VolumeClaimTemplates[0]) != c.state.Current {
		stale = append(stale, c.statefulSet)
	}
	if len(stale) == 0 {
		return nil
	}
	starting := status.Reconciling(v1.ReasonProgressing, "starting on the new volumes").WithRequeueAfter(time.Second / 10)
	return cmp.Or(r.removeAll(ctx, stale), starting.Err())
}

// listDiscarded returns the bootstrap pods that are no longer needed, and the claims of operations that failed.
func (c cluster) listDiscarded() (discarded []client.Object) {
	for _, pod := range c.bootstrapPods {
		if !c.state.NeedsBootstrapPod() {
			discarded = append(discarded, pod)
		}
	}
	for number, setClaims := range c.claimsBySet {
		for _, claim := range setClaims {
			if c.state.Find(number) == nil && number <= c.state.CreatedCount && claim.Annotations[createdAnnotation] == c.state.Lineage {
				discarded = append(discarded, claim)
			}
		}
	}
	return discarded
}

// labelReplacedClaims keeps v1.LabelReplaced on the claims that are out of use, and on no others.
func (r *databaseReconciler) labelReplacedClaims(ctx context.Context, c cluster) error {
	for number, setClaims := range c.claimsBySet {
		replaced := c.state.IsReplaced(number)
		for _, claim := range setClaims {
			if replaced == metav1.HasLabel(claim.ObjectMeta, v1.LabelReplaced) {
				continue
			}
			if err := r.PatchWithLock(ctx, claim, func() { claim.Labels = withFlag(claim.Labels, v1.LabelReplaced, replaced) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// withFlag returns labels or annotations in which key is "true" if isSet, and else absent.
func withFlag(values map[string]string, key string, isSet bool) map[string]string {
	result := labels.Merge(values, labels.Set{key: "true"})
	if !isSet {
		delete(result, key)
	}
	return result
}

package controller

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/specs"
)

// startPulls creates the pods that pull the latest revision's images. It returns why admission rejects one, unless
// another is still running, and so may free the quota that it needs.
func (r *stackReconciler) startPulls(ctx context.Context, s observe.Snapshot) (status.Outcome, error) {
	groups, err := s.ListPullGroups()
	if err != nil {
		return status.Outcome{}, err
	}
	var rejection status.Outcome
	isRunning := false
	for _, group := range groups {
		if pod := s.FindPullPod(group); pod != nil {
			isRunning = isRunning || !pods.IsFinished(pod)
			continue
		}
		outcome, err := r.createPullPod(ctx, s.Stack, group)
		if err != nil {
			return status.Outcome{}, err
		}
		rejection, isRunning = status.Worst(rejection, outcome), isRunning || !outcome.IsSet()
	}
	if isRunning {
		return status.Outcome{}, nil
	}
	return rejection, nil
}

func (r *stackReconciler) createPullPod(ctx context.Context, stack *v1.Stack, group specs.PullGroup) (status.Outcome, error) {
	restricted, err := r.observer.Resolver.IsRestricted(ctx, stack.Namespace)
	if err != nil {
		return status.Outcome{}, err
	}
	var rejection status.Outcome
	for _, withResources := range []bool{false, true} {
		pod, err := specs.BuildPullPod(stack, group, specs.PullOptions{Restricted: restricted, WithResources: withResources})
		if err != nil {
			return status.Outcome{}, err
		}
		rejection, err = status.SplitError(r.CreateOwned(ctx, stack, pod))
		if !rejection.IsSet() {
			return status.Outcome{}, err
		}
	}
	rejection.Message = group.Pulls[0].Reader.Name + ": the pod that pulls its image is rejected: " + rejection.Message
	return rejection.WithRequeueAfter(2 * time.Second), nil // A new namespace lacks its ServiceAccount only briefly.
}

// prunePullPods deletes the pods that the latest revision does not need, and those that it must create again.
func (r *stackReconciler) prunePullPods(ctx context.Context, s observe.Snapshot) (status.Outcome, error) {
	record, err := s.Revisions.Latest().ReadRecord()
	var groups []specs.PullGroup
	if err == nil && record.Pending {
		groups, err = s.ListPullGroups()
	}
	if err != nil {
		return status.Outcome{}, err
	}
	var outcome status.Outcome
	for _, pod := range s.Pods {
		if pod.Labels[v1.LabelComponent] != v1.PullComponent || !metav1.IsControlledBy(&pod, s.Stack) {
			continue
		}
		i := slices.IndexFunc(groups, func(group specs.PullGroup) bool { return group.PodName == pod.Name })
		if i >= 0 && (!pods.IsFinished(&pod) || observe.HasPulledAll(&pod, groups[i])) {
			continue
		}
		// A kubelet has rejected or evicted it, and may do so again.
		if backoff := status.RecheckInterval - r.Clock.Since(pod.CreationTimestamp.Time); i >= 0 && backoff > 0 {
			outcome = outcome.WithRequeueAfter(backoff)
			continue
		}
		if err := r.removePod(ctx, &pod); err != nil {
			return outcome, err
		}
	}
	return outcome, nil
}

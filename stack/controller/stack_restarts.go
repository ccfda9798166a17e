package controller

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/specs"
)

// reconcileRestarts allows, in order, the restarts that the workloads' operators report as pending. It annotates the
// Snapshot's workloads in place.
func (r *stackReconciler) reconcileRestarts(ctx context.Context, s observe.Snapshot) (status.Outcome, error) {
	states, err := r.observeRestarts(ctx, s)
	if err != nil {
		return status.Outcome{}, err
	}
	allowed, outcome := release.OrderRestarts(states)
	for _, state := range states {
		if allowed[state.Name] == state.Allowed {
			continue
		}
		resource, annotation := s.Workloads[state.Name], labels.Set{v1.AnnotationAllowedContents: allowed[state.Name]}
		err := r.PatchWithLock(ctx, resource, func() { resource.SetAnnotations(labels.Merge(resource.GetAnnotations(), annotation)) })
		if err != nil {
			return outcome, err
		}
	}
	return outcome, nil
}

func (r *stackReconciler) observeRestarts(ctx context.Context, s observe.Snapshot) ([]release.RestartState, error) {
	var states []release.RestartState
	var running *compose.Application
	var err error
	if stored := cmp.Or(s.Revisions.FindLastSuccessful(), s.Revisions.Latest()); stored != nil {
		if running, err = stored.Compose(); err != nil {
			return nil, err
		}
		for _, component := range running.Components {
			if s.Workloads[component.Name] != nil {
				states = append(states, release.RestartState{Name: component.Name, Needs: component.Needs})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Workloads)) {
		if running.Component(name) == nil {
			states = append(states, release.RestartState{Name: name})
		}
	}
	isWaiting := false
	for i, state := range states {
		resource := s.Workloads[state.Name]
		_, reported := specs.GetWorkload(resource)
		state.Pending, state.Allowed = reported.PendingContents, resource.GetAnnotations()[v1.AnnotationAllowedContents]
		state.Outcome = status.FromConditions(resource)
		states[i], isWaiting = state, isWaiting || (state.Pending != "" && state.Pending != state.Allowed)
	}
	for i := range states {
		if !isWaiting || states[i].Pending != "" {
			continue
		}
		states[i].IsBehind, err = r.isBehind(ctx, s.Workloads[states[i].Name])
		if err != nil {
			return nil, err
		}
	}
	return states, nil
}

// isBehind reports whether a workload's operator has yet to report a change to a Secret that the workload reads.
func (r *stackReconciler) isBehind(ctx context.Context, resource v1.Resource) (bool, error) {
	spec, reported := specs.GetWorkload(resource)
	if reported.Contents == "" || spec.Stopped || status.FromConditions(resource).IsStalled() {
		return false, nil
	}
	w := workload.Workload{Spec: spec, Label: v1.LabelServer, RestartRequest: resource.GetAnnotations()[v1.RequestRestart]}
	missing, err := status.SplitError(r.observer.Resolver.Resolve(ctx, resource.GetNamespace(), &w))
	return !missing.IsSet() && cmp.Or(w.ContentDigest, workload.NoContents) != reported.Contents, err
}

package dryrun

import (
	"context"
	"maps"
	"slices"

	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/specs"
)

// listMissingReferences describes, for each component and Job, a Secret, a ConfigMap or a claim that does not exist.
func listMissingReferences(ctx context.Context, observer *observe.Observer, s observe.Snapshot,
	desired *compose.Application,
) ([]string, error) {
	readers := map[string]compose.Pods{}
	for _, component := range desired.Components {
		readers[component.Name] = component.Pods
	}
	for name, task := range desired.Tasks() {
		readers[name+" Job"] = task.Pods
	}
	var missing []string
	for _, name := range slices.Sorted(maps.Keys(readers)) {
		_, err := observer.ResolveContentDigest(ctx, s, desired, readers[name])
		outcome, err := status.SplitError(err)
		if err != nil {
			return nil, err
		}
		if outcome.IsSet() {
			missing = append(missing, name+": "+outcome.Message)
		}
	}
	return missing, nil
}

// listRestarts names the workloads whose Secrets or ConfigMaps differ between the two observers, and those of them
// that stop before they restart.
func listRestarts(ctx context.Context, before, after *observe.Observer, s observe.Snapshot,
	desired *compose.Application,
) (restarted, recreated []string, err error) {
	namespace := s.Stack.Namespace
	for _, name := range slices.Sorted(maps.Keys(s.Workloads)) {
		livePods := specs.GetPods(s.Workloads[name])
		if desired.Component(name) == nil || livePods.Timing.Schedule != "" {
			continue
		}
		oldDigest, oldErr := before.ResolveContentDigest(ctx, s, desired, livePods)
		newDigest, newErr := after.ResolveContentDigest(ctx, s, desired, livePods)
		if oldErr != nil || newErr != nil || oldDigest == newDigest {
			continue
		}
		restarted = append(restarted, name)
		spec, _ := specs.GetWorkload(s.Workloads[name])
		recreates, err := before.UsesRecreate(ctx, namespace, spec)
		if err != nil {
			return nil, nil, err
		}
		if recreates {
			recreated = append(recreated, name)
		}
	}
	return restarted, recreated, nil
}

package controller

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/specs"
)

// reconcileDatabase applies the spec's Database, if it has one. It returns the live Database, and an outcome that is
// set if that could not be given the spec's settings.
func (r *stackReconciler) reconcileDatabase(ctx context.Context, s observe.Snapshot,
	desired *compose.Application,
) (*v1.Database, status.Outcome, error) {
	if desired.Immediate.Database == nil {
		return s.Database, status.Outcome{}, nil
	}
	database := specs.BuildDatabase(desired, s.Revisions, findRunningMigration(s, desired), len(listGeneratedSecrets(s, desired)) > 0)
	rejection, err := status.SplitError(r.Apply(ctx, s.Stack, database))
	switch {
	case err != nil:
		return s.Database, status.Reconciling(v1.ReasonRetrying, "%v", err), err
	case rejection.IsSet():
		return s.Database, rejection, nil
	}
	return database, status.Outcome{}, nil
}

// reconcileWorkloads applies the workloads that have a placement, deletes the others, and returns all that exist. One
// that is rejected is reported in the outcome, and does not block the others.
func (r *stackReconciler) reconcileWorkloads(ctx context.Context, s observe.Snapshot, desired *compose.Application,
	placements map[string]release.Placement,
) (specs.Workloads, status.Outcome, error) {
	// A placement whose source has no entry keeps its live pods.
	sources := map[release.RevisionSource]specs.WorkloadInput{}
	for source, stored := range map[release.RevisionSource]*revision.Revision{
		release.SourceTarget:         s.Revisions.Latest(),
		release.SourceLastSuccessful: s.Revisions.FindLastSuccessful(),
	} {
		if stored == nil {
			continue
		}
		app, err := stored.Compose()
		if err != nil {
			return s.Workloads, status.Outcome{}, err
		}
		sources[source] = specs.WorkloadInput{Source: app, SourceIsBootstrapped: s.Revisions.IsBootstrapped(stored)}
	}

	live := maps.Clone(s.Workloads)
	var worst status.Outcome
	for _, name := range slices.Sorted(maps.Keys(placements)) {
		input := sources[placements[name].Source]
		input.Name, input.Desired, input.Now = name, desired, r.Clock.Now()
		input.Live, input.Placements, input.Substitutes = live, placements, s.Volumes.Substitutes
		resource := specs.BuildWorkload(input)
		rejection, err := status.SplitError(r.Apply(ctx, s.Stack, resource))
		switch {
		case err != nil:
			return live, worst, err
		case rejection.IsSet():
			rejection.Message = name + ": " + rejection.Message
			worst = status.Worst(worst, rejection)
		default:
			live[name] = resource
		}
	}
	for name, resource := range live {
		if _, isPlaced := placements[name]; isPlaced {
			continue
		}
		if err := r.removeWithPods(ctx, resource); err != nil {
			return live, worst, err
		}
	}
	return live, worst, nil
}

// removeUnusedDatabase deletes a Database that a successful release has dropped, once the dropped workloads are gone.
func (r *stackReconciler) removeUnusedDatabase(ctx context.Context, s observe.Snapshot,
	decision release.Decision,
) error {
	target := s.Revisions.Latest()
	if s.Database == nil || s.Stack.Spec.Database != nil || !target.HasSucceeded() || decision.Step == release.StepObserving {
		return nil
	}
	app, err := target.Compose()
	if err != nil || app.Spec.Database != nil {
		return err
	}
	for name := range s.Workloads {
		if _, isPlaced := decision.Placements[name]; !isPlaced {
			return nil
		}
	}
	// Only the deletion of a Stack deletes data. An edit never does.
	return r.removeDatabase(ctx, s.Database, v1.Retain)
}

// removeWithPods deletes a resource, which remains until its pods are gone.
func (r *stackReconciler) removeWithPods(ctx context.Context, resource client.Object) error {
	return r.Remove(ctx, resource, client.PropagationPolicy(metav1.DeletePropagationForeground))
}

func (r *stackReconciler) removeDatabase(ctx context.Context, database *v1.Database, policy v1.DeletionPolicy) error {
	if database.DeletionTimestamp != nil {
		return nil
	}
	if database.Spec.DeletionPolicy != policy {
		if err := r.PatchWithLock(ctx, database, func() { database.Spec.DeletionPolicy = policy }); err != nil {
			return err
		}
	}
	return r.Remove(ctx, database) // Its finalizer keeps it until the instances have shut down.
}

// Package dryrun is what the plugin previews and reads of a Stack. It observes and decides as the operator does, and
// writes nothing.
package dryrun

import (
	"cmp"
	"context"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
)

// Preview is what the operator would do with a Stack.
type Preview struct {
	release.Simulation `json:",inline"`

	// Images holds what each component would run, and Changes how that revision differs from the one that runs.
	Images  map[string]string     `json:"images,omitempty"`
	Changes []revision.Difference `json:"changes,omitempty"`
	// Floating holds the tags that the release would resolve again. The preview assumes that they have moved.
	Floating []string `json:"floating,omitempty"`
	// Restarts names the workloads that would restart with no release, as a Secret that they read changes.
	// Recreated names those of them that stop first.
	Restarts  []string `json:"restarts,omitempty"`
	Recreated []string `json:"recreated,omitempty"`
	// Missing describes the Secrets, ConfigMaps and claims whose absence would keep pods from starting.
	Missing []string `json:"missing,omitempty"`
}

func newObserver(c client.Client) *observe.Observer {
	return observe.NewObserver(reconciler.NewUncachedClient(v1.StackOperator, c))
}

// Order returns the steps of an application's first install.
func Order(app *compose.Application) [][]release.Action {
	plan := observe.BuildPlan(app, app)
	state := release.ObservedState{
		Requested: release.Request{Spec: plan.Digest}, Components: map[string]release.ComponentState{},
	}
	steps := release.Simulate(state, func(release.Record) (release.Plan, []string) { return plan, nil }).Steps
	if plan.HasDatabase {
		return prependDatabaseStart(steps)
	}
	return steps
}

// prependDatabaseStart adds the step that the state machine lacks, as the database is not part of a revision.
func prependDatabaseStart(steps [][]release.Action) [][]release.Action {
	return slices.Insert(steps, 0, []release.Action{{Verb: release.Start, Names: []string{v1.DatabaseComponent}}})
}

// DryRun returns what applying a Stack would do. related holds the objects that would be applied with it.
func DryRun(ctx context.Context, c client.Client, stack *v1.Stack, related []client.Object) (*Preview, error) {
	desired, err := compose.Checked(stack)
	if err != nil {
		return nil, err
	}
	overlay := newOverlayClient(c)
	for _, claim := range desired.Claims() {
		found, err := kube.Find(ctx, c, stack.Namespace, claim.Name, &corev1.PersistentVolumeClaim{})
		if err != nil {
			return nil, err
		}
		if !found {
			overlay.add(claim)
		}
	}
	for _, object := range related {
		overlay.add(object)
	}
	before, after := newObserver(newOverlayClient(c)), newObserver(overlay)
	snapshot, err := after.ReadLive(ctx, stack, &v1.Server{}, &v1.AppService{}, &v1.Database{}, &batchv1.Job{})
	if err != nil {
		return nil, err
	}
	if snapshot.Volumes, err = after.ReadVolumeState(ctx, snapshot); err != nil {
		return nil, err
	}
	preview := &Preview{}
	if stack.Spec.Paused {
		preview.End = status.Outcome{State: v1.Paused, Message: "nothing changes while spec.paused is set"}
		return preview, nil
	}
	var revisions revision.List
	preview.Simulation, revisions, err = simulateRelease(ctx, after, snapshot, desired)
	if err == nil && preview.Revision != 0 {
		err = preview.describeRevision(revisions)
	}
	if err != nil {
		return nil, err
	}
	preview.Missing, err = listMissingReferences(ctx, after, snapshot, desired)
	if err != nil {
		return nil, err
	}
	preview.Restarts, preview.Recreated, err = listRestarts(ctx, before, after, snapshot, desired)
	return preview, err
}

// describeRevision sets what the preview shows of the latest revision, which is the simulated one.
func (p *Preview) describeRevision(revisions revision.List) error {
	app, err := revisions.Latest().Compose()
	if err != nil {
		return err
	}
	p.Images = listImages(app)
	floating := sets.New[string]()
	for _, reader := range app.ListReaders() {
		for _, image := range reader.ListImages() {
			if image.IsFloating() {
				floating.Insert(image.Reference)
			}
		}
	}
	p.Floating = sets.List(floating)
	p.Changes, err = revision.Compare(revisions.FindPrevious(), revisions.Latest())
	return err
}

// simulateRelease also returns the revisions, with the one that would begin.
func simulateRelease(ctx context.Context, observer *observe.Observer, s observe.Snapshot,
	desired *compose.Application,
) (release.Simulation, revision.List, error) {
	state, err := observer.BuildState(ctx, s, desired)
	if err != nil {
		return release.Simulation{}, nil, err
	}
	if s.Database == nil {
		state.Backups.Error = "" // The Database is yet to be created.
	}
	if state.Target != nil {
		state.EarlierRuns = s.Revisions.FindEarlierRuns(state.Target.Ran)
	}
	revisions := s.Revisions
	begin := func(record release.Record) (plan release.Plan, images []string, err error) {
		revisions, err = observer.AppendRevision(ctx, s, state, record, false)
		if err != nil {
			return plan, nil, err
		}
		pulls, err := revisions.ListPulls()
		if err != nil {
			return plan, nil, err
		}
		for _, pull := range pulls {
			images = append(images, pull.Reference)
		}
		plan, err = observer.ResolvePlan(ctx, s, desired, revisions.Latest())
		return plan, images, err
	}
	simulation := release.Simulate(state.ObservedState, func(record release.Record) (release.Plan, []string) {
		plan, images, beginErr := begin(record)
		err = cmp.Or(err, beginErr)
		return plan, images
	})
	if s.Database == nil && desired.Spec.Database != nil {
		simulation.Steps = prependDatabaseStart(simulation.Steps)
	}
	return simulation, revisions, err
}

package controller

import (
	"cmp"
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
)

// releaseResult is the result of reconcileRelease.
type releaseResult struct {
	decision release.Decision
	// revisions includes those that were created or updated, and is not empty.
	revisions revision.List
	// restoredRevision is the one that a restore in progress restores, or nil.
	restoredRevision *revision.Revision
	// restorePoint is zero unless the release waits for the volumes' snapshots of that timestamp.
	restorePoint time.Time
}

// reconcileRelease runs the state machine until it has nothing more to store. databaseRejection is the outcome of
// reconcileDatabase.
func (r *stackReconciler) reconcileRelease(ctx context.Context, s observe.Snapshot, desired *compose.Application,
	databaseRejection status.Outcome, data dataResult,
) (releaseResult, error) {
	var pullRejection status.Outcome
	for {
		copyRejection, err := r.reconcileConfigCopies(ctx, s, s.Revisions.Latest())
		if err != nil {
			return releaseResult{}, err
		}
		state, err := r.observeRelease(ctx, s, desired, databaseRejection)
		if err != nil {
			return releaseResult{}, err
		}
		state.VolumeWait, state.DataWait = data.volumeWait, status.Worst(data.volumeWait, data.secretsWait)
		data.describeRestorePoint(s.Volumes, &state.Backups)
		state.Rejection, state.Pull.Error = cmp.Or(copyRejection, state.Rejection), status.Worst(state.Pull.Error, pullRejection)
		decision := release.Decide(state.ObservedState)
		isFinal := true
		switch {
		case decision.Begin != nil:
			s.Revisions, err = r.createRevision(ctx, s, state, decision)
			isFinal, pullRejection = false, status.Outcome{}
		case decision.Write != nil:
			s.Revisions, err = r.writeRecord(ctx, s, *decision.Write, decision.Event)
			isFinal = false
		case decision.PullImages && !pullRejection.IsSet():
			pullRejection, err = r.startPulls(ctx, s)
			isFinal = !pullRejection.IsSet()
		}
		if isFinal || err != nil {
			decision.Outcome = status.Worst(decision.Outcome, describeConfigError(state))
			result := releaseResult{decision: decision, revisions: s.Revisions, restoredRevision: state.RestoredRevision}
			if decision.SnapshotVolumes {
				result.restorePoint = state.Backups.RestorePoint
			}
			return result, err
		}
	}
}

// describeConfigError reports a ConfigMap that has been deleted under a revision that has a copy of it.
func describeConfigError(state observe.State) status.Outcome {
	target := state.Target
	if state.ConfigError == "" || target == nil || target.Pending || target.Config == "" || target.From != 0 {
		return status.Outcome{}
	}
	return status.Stalled(v1.ReasonReferenceMissing, "%s; the pods keep their copy, and no release can start", state.ConfigError)
}

// observeRelease adds to the observed state what only the operator can find out.
func (r *stackReconciler) observeRelease(ctx context.Context, s observe.Snapshot, desired *compose.Application,
	databaseRejection status.Outcome,
) (observe.State, error) {
	state, err := r.observer.BuildState(ctx, s, desired)
	if err != nil || state.Target == nil {
		return state, err
	}
	if databaseRejection.IsSet() { // A release may need a setting that the Database could not be given.
		state.Database = release.Database{Outcome: databaseRejection}
	}
	state.Blocked, err = r.findBlockedTasks(ctx, s, desired, state.ObservedState)
	if err != nil {
		return state, err
	}
	state.Rejection, err = r.checkReplacements(ctx, s, state.ListRecreated())
	return state, err
}

// findBlockedTasks returns, for each pending task, why its Job cannot be created.
func (r *stackReconciler) findBlockedTasks(ctx context.Context, s observe.Snapshot, desired *compose.Application,
	state release.ObservedState,
) (map[release.Task]status.Outcome, error) {
	blocked := map[release.Task]status.Outcome{}
	for _, task := range state.ListPendingTasks() {
		outcome, err := r.checkJob(ctx, s, desired, task, slices.Concat(state.ListRecreated(), state.Target.Stopped))
		if err != nil {
			return nil, err
		}
		blocked[task] = outcome
	}
	return blocked, nil
}

// checkJob makes a dry run of a task's Job and of its pod, which starts after the replaced components have stopped.
func (r *stackReconciler) checkJob(ctx context.Context, s observe.Snapshot, desired *compose.Application,
	task release.Task, replaced []string,
) (status.Outcome, error) {
	job, err := r.buildJob(ctx, s, desired, task)
	if err != nil {
		return status.SplitError(err)
	}
	template := *job.Spec.Template.DeepCopy() // The response overwrites the Job's.
	err = r.CreateOwned(ctx, s.Stack, job, client.DryRunAll)
	if apierrors.IsAlreadyExists(err) {
		return apply.NewConflict(s.Stack, job), nil
	}
	if err != nil {
		return status.SplitError(err)
	}
	return checkPodAdmission(ctx, r.Client, s.Stack, job.Name, template, replaced)
}

// checkReplacements returns why one of the recreated components, whose old pods stop first, could not have new pods.
func (r *stackReconciler) checkReplacements(ctx context.Context, s observe.Snapshot,
	recreated []string,
) (status.Outcome, error) {
	app, err := s.Revisions.Latest().Compose()
	if err != nil {
		return status.Outcome{}, err
	}
	for _, name := range recreated {
		rejection, err := r.checkComponentAdmission(ctx, s, app, app.Component(name), []string{name})
		if rejection.IsSet() || err != nil {
			rejection.Message = name + ": " + rejection.Message
			return rejection, err
		}
	}
	return status.Outcome{}, nil
}

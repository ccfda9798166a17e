package observe

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/specs"
)

// State is the input of release.Decide.
type State struct {
	release.ObservedState
	// RestoredRevision is the revision that Restore restores, or nil.
	RestoredRevision *revision.Revision
	// Config is the spec's, without its values.
	Config *revision.Config
}

// GetSource returns the earlier revision whose content a new revision has, or nil if it has the spec.
func (s State) GetSource(snapshot Snapshot, record release.Record) *revision.Revision {
	switch {
	case record.Restore != "":
		return s.RestoredRevision
	case record.From != 0:
		return snapshot.Revisions.FindRollbackSource(snapshot.Stack)
	}
	return nil
}

// BuildState converts a Snapshot. It leaves Blocked and Rejection unset, as those need dry-run writes.
func (o *Observer) BuildState(ctx context.Context, s Snapshot, desired *compose.Application) (State, error) {
	stack, now := s.Stack, o.client.Clock.Now()
	config, err := o.ReadConfig(ctx, stack.Namespace, desired)
	if err != nil {
		return State{}, err
	}
	state := State{Config: config, ObservedState: release.ObservedState{
		Now:   now.Truncate(time.Second), // The API's timestamps are whole seconds.
		Stack: stack.Name,
		Requested: release.Request{
			Spec:     desired.Digest(),
			Config:   config.Digest(),
			Pull:     stack.Annotations[v1.RequestPull],
			Retry:    stack.Annotations[v1.RequestRetry],
			Rollback: stack.Annotations[v1.RequestRollback],
		},
		ConfigError:       config.Error,
		ObservationPeriod: desired.GetObservationPeriod(),
		Recreated:         s.IsRecreated(),
		OnFailure:         desired.Immediate.Release.OnFailure,
		Stopped:           desired.Immediate.Stopped,
		Components:        map[string]release.ComponentState{},
		Database:          describeDatabase(s.Database, now),
		Recovered:         compose.IsRecovered(&stack.Spec),
	}}
	for name, resource := range s.Workloads {
		state.Components[name] = describeComponent(resource)
	}
	for _, job := range s.Jobs {
		state.Jobs = append(state.Jobs, s.DescribeJob(job))
	}
	if source := s.Revisions.FindRollbackSource(stack); source != nil {
		state.RollbackRevision = source.Number()
	}
	target := s.Revisions.Latest()
	if target == nil {
		return state, nil
	}

	state.Target, err = o.describeRevision(ctx, s, desired, target)
	if err != nil {
		return State{}, err
	}
	if lastSuccessful := s.Revisions.FindLastSuccessful(); lastSuccessful == target {
		state.LastSuccessful = state.Target
	} else if lastSuccessful != nil {
		state.LastSuccessful, err = o.describeRevision(ctx, s, desired, lastSuccessful)
		if err != nil {
			return State{}, err
		}
	}
	switch record, previous := state.Target.Record, s.Revisions.FindPrevious(); {
	case record.IsObserving(state.Now) && previous != nil:
		state.Previous, err = o.describeRevision(ctx, s, desired, previous)
	case record.Pending:
		state.Pull, err = s.describePull()
	case record.Phase == release.Releasing && state.Target.Config != "":
		state.EarlierRuns = s.Revisions.FindEarlierRuns(record.Ran)
	}
	if err != nil {
		return State{}, err
	}
	state.Backups = s.describeBackups()
	state.Restore, state.RestoredRevision, err = o.findRestore(ctx, s, state.Target.Record, state.Database.Available)
	if err == nil && state.Target.AutoRestoreRequested {
		state.AutoRestore, err = o.describeAutoRestore(ctx, s)
	}
	return state, err
}

func (o *Observer) describeRevision(ctx context.Context, s Snapshot, desired *compose.Application,
	stored *revision.Revision,
) (*release.Revision, error) {
	record, err := stored.ReadRecord()
	if err != nil {
		return nil, err
	}
	plan, err := o.ResolvePlan(ctx, s, desired, stored)
	return &release.Revision{Number: stored.Number(), Created: stored.Object.CreationTimestamp.Time, Record: record,
		Plan: plan}, err
}

func describeComponent(resource v1.Resource) release.ComponentState {
	spec, reported := specs.GetWorkload(resource)
	annotations := resource.GetAnnotations()
	isCurrent := reported.ObservedGeneration == resource.GetGeneration()
	component := release.ComponentState{
		Digest:   annotations[specs.PodsDigestAnnotation],
		Stopped:  spec.Stopped,
		Started:  isCurrent && reported.Started,
		Draining: !isCurrent || reported.Draining,
		Outcome:  status.FromConditions(resource),
	}
	if isCurrent && reported.LastRepeatedCrash != nil {
		component.LastRepeatedCrash = reported.LastRepeatedCrash.Time
	}
	// Without the annotation, the zero time counts as long ago.
	component.Updated, _ = time.Parse(time.RFC3339, annotations[specs.UpdatedAnnotation])
	if stalled := meta.FindStatusCondition(reported.Conditions, v1.Stalled); stalled != nil {
		component.StalledSince = stalled.LastTransitionTime.Time
	}
	return component
}

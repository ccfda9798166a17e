package release

import (
	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// Decision is what to do next. If Begin or Write is set, the caller stores it and calls Decide again.
type Decision struct {
	// Begin is the record of a new revision, whose content is the spec or that of revision From.
	Begin *Record
	// Replace says that the new revision takes the place and the number of the target, which is pending.
	Replace bool
	// Write is the target's new record. Event, if set, is recorded once that is stored.
	Write *Record
	Event status.Outcome

	// Placements holds every component that should exist. Others are removed.
	Placements map[string]Placement
	// Run is the task whose Job should be running, if any. Other Jobs are stopped.
	Run Task
	// PullImages requests the pods that pull the target's images.
	PullImages bool
	// TakeRestorePoint requests the target's restore point.
	TakeRestorePoint bool
	// SnapshotVolumes requests the volumes' snapshots for it.
	SnapshotVolumes bool
	// SwitchVolumes allows the restore to stop the database, and to replace claims.
	SwitchVolumes bool
	// RestoreBeforeRevision is the revision before which the Stack should be restored, or 0.
	RestoreBeforeRevision int64
	// Step is the release's current step. It is empty once the release has succeeded and matches the spec.
	Step string
	status.Outcome
}

// machine holds the input of Decide, the decision so far, and a copy of the target's record that steps may change.
type machine struct {
	ObservedState
	Decision
	record Record
	// lastRun is the last successful revision, also where a reinstall treats LastSuccessful as nil.
	lastRun *Revision
}

func newMachine(state ObservedState) *machine {
	m := &machine{ObservedState: state, record: state.Target.clone(), lastRun: state.LastSuccessful}
	if m.record.Reinstall && m.record.Phase != Succeeded {
		m.LastSuccessful = nil // As in a first install, components start in order, and there is nothing to roll back to.
	}
	return m
}

// commonSteps precede those of the target's phase.
var commonSteps = []step{
	(*machine).recordProgress, (*machine).failOnRepeatedCrash, (*machine).handleRequest, (*machine).handleSuspension,
}

// Decide returns what to do next.
func Decide(state ObservedState) Decision {
	if state.Target == nil {
		first := Record{Phase: Releasing, Request: state.Requested, Pending: true, NotBefore: state.Now.Add(specSettleTime)}
		return Decision{Begin: &first}
	}
	m := newMachine(state)
	m.initPlacements()
	if !m.runSteps(commonSteps) {
		m.runPhase()
	}
	verify, hasVerifyJob := m.findJob(Verify)
	if hasVerifyJob && verify.Ended.IsZero() && m.record.Phase == Releasing {
		m.Run = Verify // A release that waits at an earlier step again must not fail by stopping this Job.
	}
	if state.Stopped {
		m.stopAll()
	}
	return m.Decision
}

func (m *machine) runPhase() {
	switch m.record.Phase {
	case Releasing:
		m.advanceRelease()
	case Succeeded:
		m.completeRelease()
	case RollingBack:
		if !m.prepare() {
			m.rollBack()
		}
	case RolledBack:
		m.stayRolledBack()
	case Held:
		m.stayHeld()
	case Restoring:
		m.advanceRestore()
	}
}

func (m *machine) reportStep(step string, outcome status.Outcome) { m.Step, m.Outcome = step, outcome }

// writeRecord ends the decision with a write of the record. It returns true, which a step can return in turn.
func (m *machine) writeRecord(event status.Outcome) bool {
	m.Write, m.Event = &m.record, event
	return true
}

func (m *machine) markSucceeded(reason, message string) {
	m.record.Phase, m.record.Stopped, m.record.Pending = Succeeded, nil, false
	if m.record.ObservedUntil.IsZero() { // A failure in the observation period needs these two.
		m.record.SchemaChanged, m.record.ChangedBy = false, 0
	}
	m.record.FailedJob, m.record.Log = "", "" // A verify Job may have passed at a later attempt.
	m.writeRecord(newEvent(reason, message))
}

// newEvent returns an event of type Normal.
func newEvent(reason, message string) status.Outcome {
	return status.Outcome{State: v1.Ready, Reason: reason, Message: message}
}

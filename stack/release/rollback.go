package release

import (
	"fmt"
	"maps"
	"slices"

	"brolly.dev/brolly/internal/status"
)

// rollBack returns the components to an earlier revision, each before those that it needs. That revision is the last
// successful one after a failure, and the target's own content if the user has requested the rollback.
func (m *machine) rollBack() {
	isRequested := m.record.From != 0
	from, to, source := m.Target, m.LastSuccessful, SourceLastSuccessful
	if isRequested {
		from, to, source = m.LastSuccessful, m.Target, SourceTarget
	}
	if from == nil || to == nil {
		m.record.Phase = Held // The last successful revision has been deleted.
		m.writeRecord(status.Outcome{})
		return
	}
	switch outcome := m.rollBackComponents(from, to, source); {
	case outcome.IsSet():
		if !outcome.IsStalled() {
			outcome.Reason = "RollingBack"
		}
		if m.record.Failure != "" {
			outcome.Message = fmt.Sprintf("%s; rolling back: %s", m.record.Failure, outcome.Message)
		}
		m.reportStep(string(RollingBack), outcome)
	case isRequested:
		m.markSucceeded("WentBack", fmt.Sprintf("revision %d has rolled back to revision %d", m.Target.Number, m.record.From))
	default:
		m.record.Phase, m.record.Stopped = RolledBack, nil
		m.writeRecord(newEvent("RollbackComplete", fmt.Sprintf("every component is back at revision %d", to.Number)))
	}
}

// rollBackComponents returns what the rollback waits for, which is not set once it is complete.
func (m *machine) rollBackComponents(from, to *Revision, source RevisionSource) status.Outcome {
	// A component is rolled back after all that need it, directly or transitively.
	isNeeded := map[string]bool{}
	for _, component := range slices.Backward(from.Components) {
		for _, need := range component.Needs {
			isNeeded[need] = isNeeded[need] || isNeeded[component.Name] || !m.isRolledBack(component.Name, from, to)
		}
	}
	isYetToReturn := func(need string) bool {
		_, isInFrom := from.findComponent(need)
		return !isInFrom && !m.isRolledBack(need, from, to)
	}

	var inProgress, waiting status.Outcome
	for _, component := range to.Components {
		name := component.Name
		live, exists := m.Components[name]
		isDown := !exists || live.Stopped || live.IsStalled()
		switch {
		case m.isRolledBack(name, from, to):
			m.Placements[name] = Placement{Source: source}
		case m.hasPods(component) && !live.Stopped:
			m.Placements[name] = Placement{Source: source}
			outcome, failed := m.evaluateRollout(component)
			if failed {
				outcome = status.Stalled("RollbackFailed", "the rollback failed: %s", outcome.Message)
			}
			inProgress = status.Worst(inProgress, outcome)
		case (isDown || !isNeeded[name]) && !slices.ContainsFunc(component.Needs, isYetToReturn):
			// One that is down does not wait, as those that need it may not become ready without it.
			m.Placements[name] = Placement{Source: source}
			inProgress = status.Worst(inProgress, status.Reconciling("RollingBack", "%s: rolling back", name))
		default:
			waiting = status.Worst(waiting, status.Reconciling("RollingBack", "%s: waiting to roll back", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Components)) {
		_, stays := to.findComponent(name)
		// The last successful revision's components stay until a requested rollback has succeeded.
		if stays || m.record.From != 0 {
			continue
		}
		if !isNeeded[name] {
			delete(m.Placements, name)
		}
		waiting = status.Worst(waiting, status.Reconciling("RollingBack", "%s: being removed", name))
	}
	return status.Worst(inProgress, waiting)
}

// isRolledBack reports whether the rollback has nothing more to do for a component.
func (m *machine) isRolledBack(name string, from, to *Revision) bool {
	isRequested := m.record.From != 0
	live, exists := m.Components[name]
	component, stays := to.findComponent(name)
	if !stays {
		return !exists || isRequested
	}
	// A component that is the same in both revisions needs no rollback, whatever its health.
	other, _ := from.findComponent(name)
	isUnchanged := m.hasPods(component) && other.Digest == component.Digest && !live.Stopped
	// But the last successful revision does not show what a failed release has stopped or replaced since.
	isRestarted := isRequested && (slices.Contains(m.record.Stopped, name) || !live.Updated.Before(m.Target.Created))
	return m.isRolledOut(component) || (isUnchanged && !isRestarted)
}

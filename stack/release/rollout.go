package release

import (
	"slices"
	"strings"
	"time"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// rollOutComponents moves to the target each selected component whose needs are rolled out. It returns what it waits
// for, which is not set once all are rolled out, and fails the release if a rollout has failed.
func (m *machine) rollOutComponents(isSelected func(Component) bool) status.Outcome {
	var rolling, waiting status.Outcome
	// A component that the release does not change counts as rolled out: a service that was already broken must not
	// block the fix for another. But no new component starts before its needs are ready.
	rolledOut, serving := map[string]bool{}, map[string]bool{}
	for _, component := range m.Target.Components {
		name := component.Name
		live, exists := m.Components[name]
		serving[name] = m.isRolledOut(component)
		pendingIndex := slices.IndexFunc(component.Needs, func(need string) bool {
			return !rolledOut[need] || (!exists && !serving[need])
		})
		switch {
		case serving[name] || (m.hasPods(component) && !m.isChanged(component)):
			rolledOut[name] = pendingIndex < 0
		case !isSelected(component):
		case m.hasPods(component):
			outcome, failed := m.evaluateRollout(component)
			if failed && m.LastSuccessful != nil {
				if outcome.Reason == v1.ReasonCrashLoop {
					m.record.CrashedComponent = name
				}
				m.failRelease(outcome.Message)
				return outcome
			}
			rolling = status.Worst(rolling, outcome)
		case pendingIndex < 0 && !m.Stopped:
			m.Placements[name] = Placement{Source: SourceTarget}
			rolling = status.Worst(rolling, status.Reconciling(v1.ReasonProgressing, "%s: rolling out", name))
		case pendingIndex < 0:
			waiting = status.Worst(waiting, status.Reconciling(v1.ReasonProgressing, "%s: stopped", name))
		default:
			need := component.Needs[pendingIndex]
			outcome := status.Reconciling(v1.ReasonProgressing, "%s: waiting for %s", name, need)
			cause := m.Components[need].Outcome
			if rolledOut[need] && cause.IsStalled() && !live.IsReady() {
				outcome = prefixMessage(need, cause)
			}
			waiting = status.Worst(waiting, outcome)
		}
	}
	return status.Worst(rolling, waiting)
}

// evaluateRollout returns the progress of a component that has been given new pods, and whether it has failed.
func (m *machine) evaluateRollout(component Component) (outcome status.Outcome, failed bool) {
	if m.isDatabaseUnavailable() && !component.Standalone {
		return m.describeDatabaseOutage(), false
	}
	live := m.Components[component.Name]
	if live.IsReady() { // It is ready only as a stopped component.
		live.Outcome = status.Reconciling(v1.ReasonProgressing, "rolling out")
	}
	outcome = prefixMessage(component.Name, live.Outcome)
	remaining := m.getRemainingTime(live.Updated, component.Timeout)
	if remaining <= 0 {
		if !outcome.IsStalled() {
			outcome = status.Stalled("Timeout", "%s: not ready within %s: %s",
				component.Name, formatDuration(component.Timeout), live.Message)
		}
		return outcome, true
	}
	if !live.IsStalled() || m.LastSuccessful == nil {
		return outcome.WithRequeueAfter(remaining), false
	}
	// Pods that crashed during a database outage stay in back-off for minutes after it ends.
	crashedInOutage := live.Reason == v1.ReasonCrashLoop && m.Target.HasDatabase && m.Database.Since.After(live.Updated)
	// These two reasons mean only that the Deployment's deadline has passed. The release has its own timeout.
	isDeploymentTimeout := live.Reason == v1.ReasonNotReady || live.Reason == v1.ReasonUnschedulable
	if !crashedInOutage && !isDeploymentTimeout {
		since := latestTime(live.Updated, live.StalledSince)
		// A crash loop is reported at a container's third start. Once that has ended too, the back-off outlasts the grace.
		if live.Reason == v1.ReasonCrashLoop && live.LastRepeatedCrash.After(since.Add(-5*time.Second)) {
			since = live.Updated
		}
		remaining = min(remaining, m.getRemainingTime(since, gracePeriod))
	}
	if remaining > 0 {
		outcome.State = v1.Reconciling
	}
	return outcome.WithRequeueAfter(remaining), remaining <= 0
}

// stopExclusive stops, before a restore point or a migration, the components that the release changes and that cannot
// run concurrently with their new code. It reports whether the release must wait.
func (m *machine) stopExclusive() bool {
	var added []string
	for _, component := range m.Target.Components {
		if m.mustStop(component) && !slices.Contains(m.record.Stopped, component.Name) {
			added = append(added, component.Name)
		}
	}
	if added != nil {
		m.record.Stopped, m.record.Resumed = append(m.record.Stopped, added...), m.Now
		return m.writeRecord(status.Reconciling("Stopping", "stopping %s for the release", strings.Join(added, ", ")))
	}
	for _, component := range m.Target.Components {
		live, exists := m.Components[component.Name]
		if !exists || !m.Placements[component.Name].Stopped || (live.Stopped && live.IsReady()) {
			continue
		}
		remaining := m.getRemainingTime(m.Target.Created, component.Timeout)
		if remaining <= 0 && m.LastSuccessful != nil {
			m.failRelease(component.Name + ": did not stop within " + formatDuration(component.Timeout))
		}
		waiting := status.Reconciling("Stopping", "%s: stopping for the release", component.Name)
		m.reportStep(StepStopping, waiting.WithRequeueAfter(remaining))
		return true
	}
	return false
}

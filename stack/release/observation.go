package release

import (
	"slices"

	v1 "brolly.dev/brolly/api/v1"
)

// A release is Succeeded from the start of its observation period, so that status and backups name the code that runs.
// The period ends by the clock: an operator that was down for a day does not then roll back a day-old release.

func (m *machine) startObservation() {
	if m.LastSuccessful != nil && m.ObservationPeriod > 0 && slices.ContainsFunc(m.Target.Components, m.isChanged) {
		m.record.ObservedUntil = m.Now.Add(m.ObservationPeriod)
	}
}

func (m *machine) isObserving() bool { return m.Previous != nil && m.record.IsObserving(m.Now) }

// failOnRepeatedCrash precedes handleRequest, so that a revision which crashes is never the one to roll back to.
func (m *machine) failOnRepeatedCrash() bool {
	if !m.isObserving() {
		return false
	}
	for _, component := range m.Target.Components {
		previous, _ := m.Previous.findComponent(component.Name)
		if previous.Digest == component.Digest || !m.hasCrashedRepeatedly(component) {
			continue
		}
		m.LastSuccessful, m.lastRun = m.Previous, m.Previous
		m.record.ObservedUntil, m.record.CrashedComponent = m.Now, component.Name
		cause := component.Name + ": crashed repeatedly in the observation period"
		if live := m.Components[component.Name]; live.Reason == v1.ReasonCrashLoop {
			cause += ": " + live.Message
		}
		m.failRelease(cause)
		return true
	}
	return false
}

// hasCrashedRepeatedly ignores the crashes during and just after an outage or an update of the database.
func (m *machine) hasCrashedRepeatedly(component Component) bool {
	crash := m.Components[component.Name].LastRepeatedCrash
	if !m.hasPods(component) || !crash.After(m.record.Since) {
		return false
	}
	if !m.Target.HasDatabase || component.Standalone {
		return true
	}
	recovered := latestTime(m.Database.Since, m.Database.IdleSince)
	isAfterOutage := !recovered.After(m.record.Since) || crash.After(recovered.Add(gracePeriod))
	return m.Database.Available && m.Database.Busy == "" && isAfterOutage
}

// waitForObservation keeps the dropped components, which a rollback would need, and delays the postMigration.
func (m *machine) waitForObservation() bool {
	if !m.isObserving() {
		return false
	}
	for _, component := range m.Previous.Components {
		_, isPlaced := m.Placements[component.Name]
		if _, exists := m.Components[component.Name]; exists && !isPlaced {
			m.Placements[component.Name] = Placement{Source: SourceCurrent}
		}
	}
	m.reportStep(StepObserving, m.aggregateHealth(m.Target).WithRequeueAfter(m.record.ObservedUntil.Sub(m.Now)))
	return true
}

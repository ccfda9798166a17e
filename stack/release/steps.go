package release

import "fmt"

// The values of status.release.step for a release in progress. One that has failed has its phase as its step.
const (
	StepWaiting       = "Waiting"
	StepPulling       = "Pulling"
	StepStopping      = "Stopping"
	StepRestorePoint  = "RestorePoint"
	StepMigration     = "Migration"
	StepComponents    = "Components"
	StepVerify        = "Verify"
	StepObserving     = "Observing"
	StepRemoving      = "Removing"
	StepPostMigration = "PostMigration"
)

// The values of status.release.step for a revision that differs from the spec, and has not failed.
const (
	StepRolledBackOnRequest = "RolledBackOnRequest"
	StepRestored            = "Restored"
)

// A step reports whether it has made the decision: it waits, acts or writes the record. One that is complete, or that
// does not apply, returns false. Every decision walks its list from the start, so a step may run any number of times.
type step func(*machine) (decided bool)

// releaseSteps lead from a new revision to its success.
var releaseSteps = []step{
	(*machine).prepare,
	(*machine).followRunningMigration,
	(*machine).waitForData,
	(*machine).checkAdmission,
	(*machine).rollOutStandalone,
	(*machine).checkMigrationCanStart,
	(*machine).takeRestorePoint,
	(*machine).stopForMigration,
	(*machine).runMigration,
	(*machine).rollOutAll,
	(*machine).runVerify,
}

// completionSteps follow a revision's success.
var completionSteps = []step{
	(*machine).reportPostMigrationFailure,
	(*machine).reportSpecDivergence,
	(*machine).waitForObservation,
	(*machine).followRunningPostMigration,
	(*machine).waitForRemoval,
	(*machine).runPostMigration,
}

// runSteps reports whether one of the steps has made the decision.
func (m *machine) runSteps(steps []step) bool {
	for _, run := range steps {
		if run(m) {
			return true
		}
	}
	return false
}

// advanceRelease decides for a revision in the phase Releasing.
func (m *machine) advanceRelease() {
	// A release that does not wait for its restore point takes it concurrently.
	m.TakeRestorePoint = m.lacksRestorePoint() && !m.needsRestorePoint() && m.Backups.Error == ""
	if m.runSteps(releaseSteps) {
		return
	}
	m.recordVersions()
	m.startObservation()
	m.markSucceeded("Released", fmt.Sprintf("revision %d is released", m.Target.Number))
}

// recordVersions keeps the version of each component that the release has not changed.
func (m *machine) recordVersions() {
	if m.lastRun == nil {
		return
	}
	m.record.Versions = map[string]string{}
	for _, component := range m.Target.Components {
		previous, _ := m.lastRun.findComponent(component.Name)
		if previous.Digest == component.Digest && previous.Version != component.Version {
			m.record.Versions[component.Name] = previous.Version
		}
	}
}

// completeRelease decides for a revision in the phase Succeeded. After its steps, it only reports health.
func (m *machine) completeRelease() {
	m.placeAll(m.Target, SourceTarget)
	if !m.runSteps(completionSteps) {
		m.reportStep("", m.aggregateHealth(m.Target))
	}
}

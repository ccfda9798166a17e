package release

import (
	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

func (m *machine) reportPostMigrationFailure() bool {
	if m.record.Failure == "" {
		return false
	}
	m.reportStep(StepPostMigration, status.Stalled("PostMigrationFailed", "%s; the release stays: change the spec, or %s",
		m.record.Failure, retryAdvice))
	return true
}

// reportSpecDivergence stalls a Stack that runs a restored or a requested revision in place of its spec.
func (m *machine) reportSpecDivergence() bool {
	const format = "running revision %d again, %s; the spec or its ConfigMaps differ from it: change them, or %s"
	switch from := m.record.From; {
	case m.lacksSpec():
		m.reportStep(StepRestored, status.Stalled(v1.ReasonRestored,
			"running revision %d again, restored from the backups, and %s", from, m.getExportAdvice()))
	case from == 0 || m.isRequested(m.Target):
		return false
	case m.record.Restore != "":
		m.reportStep(StepRestored,
			status.Stalled(v1.ReasonRestored, format, from, "after restore "+m.record.RestoreName, retryAdvice))
	default:
		m.reportStep(StepRolledBackOnRequest,
			status.Stalled(v1.ReasonRollbackRequested, format, from, "as a rollback requested", retryAdvice))
	}
	return true
}

// isRequested reports whether a revision has the Stack's current spec and configuration.
func (m *machine) isRequested(revision *Revision) bool {
	hasSameConfig := revision.Config == "" || revision.Config == m.Requested.Config || m.ConfigError != ""
	return revision.Digest == m.Requested.Spec && hasSameConfig
}

func (m *machine) followRunningPostMigration() bool {
	_, running := m.findRunningMigration()
	if running {
		m.runTask(PostMigration, StepPostMigration)
	}
	return running
}

// waitForRemoval waits until the components that the release has dropped are gone.
func (m *machine) waitForRemoval() bool {
	dropped := ""
	for name := range m.Components {
		if _, isPlaced := m.Placements[name]; !isPlaced {
			dropped = max(dropped, name) // The same one at every decision, so that status is stable.
		}
	}
	if dropped == "" {
		return false
	}
	removing := status.Reconciling(v1.ReasonProgressing, "%s: being removed", dropped)
	m.reportStep(StepRemoving, status.Worst(m.aggregateHealth(m.Target), removing))
	return true
}

// runPostMigration starts the Job once all old pods have ended.
func (m *machine) runPostMigration() bool {
	if !m.isDue(PostMigration) || m.Stopped {
		return false
	}
	if m.isDatabaseUnavailable() {
		m.reportStep(StepWaiting, m.describeDatabaseOutage())
		return true
	}
	for _, component := range m.Target.Components {
		if m.Components[component.Name].Draining {
			draining := status.Reconciling(v1.ReasonProgressing, "%s: waiting for old pods to end", component.Name)
			m.reportStep(StepPostMigration, draining)
			return true
		}
	}
	m.runTask(PostMigration, StepPostMigration)
	return true
}

package release

import (
	"slices"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// followRunningMigration precedes the checks, as a step that failed the release now would interrupt the migration.
func (m *machine) followRunningMigration() bool {
	_, running := m.findRunningMigration()
	if running {
		m.runTask(Migration, StepMigration)
	}
	return running
}

// waitForData starts no pod, not even a standalone one, that would miss a generated secret or its volume's files.
func (m *machine) waitForData() bool {
	if !m.DataWait.IsSet() {
		return false
	}
	outcome := m.DataWait
	if m.isDatabaseUnavailable() {
		outcome = status.Worst(m.describeDatabaseOutage(), outcome)
	}
	m.reportStep(StepWaiting, outcome)
	return true
}

// checkAdmission stops nothing while admission would reject a replacement, and fails the release if that lasts.
func (m *machine) checkAdmission() bool {
	if !m.Rejection.IsSet() {
		return false
	}
	remaining := m.getRemainingTime(m.Target.Created, gracePeriod)
	waiting := m.Rejection.WithRequeueAfter(recheckInterval).WithRequeueAfter(remaining)
	if m.LastSuccessful != nil {
		waiting.State = v1.Reconciling
		if remaining <= 0 {
			m.failRelease(m.Rejection.Message)
		}
	}
	m.reportStep(StepWaiting, waiting)
	return true
}

// rollOutStandalone starts the standalone components early, as they need no database and a migration may need them.
// It then waits for the database.
func (m *machine) rollOutStandalone() bool {
	if !m.isDatabaseUnavailable() && !m.isDue(Migration) && !m.needsRestorePoint() {
		return false // rollOutAll starts them with the others.
	}
	isEarly := map[string]bool{}
	for _, component := range m.Target.Components {
		needsLateComponent := slices.ContainsFunc(component.Needs, func(need string) bool { return !isEarly[need] })
		isEarly[component.Name] = component.Standalone && !needsLateComponent
	}
	waiting := m.rollOutComponents(func(component Component) bool { return isEarly[component.Name] })
	if m.isDatabaseUnavailable() && m.Write == nil {
		m.reportStep(StepWaiting, status.Worst(m.describeDatabaseOutage(), waiting))
		return true
	}
	return m.waitAtStep(StepComponents, waiting)
}

// checkMigrationCanStart waits, before anything is stopped, until the migration's Job could be created.
func (m *machine) checkMigrationCanStart() bool {
	if !m.isDue(Migration) && !m.needsRestorePoint() {
		return false
	}
	if m.handleBlockedTask(Migration, StepMigration) {
		return true
	}
	_, hasJob := m.findJob(Migration)
	if m.Database.Busy == "" || !m.isDue(Migration) || hasJob {
		return false
	}
	m.reportStep(StepWaiting, m.describeBusyDatabase())
	return true
}

// takeRestorePoint stops the exclusive components first, so that the restore point has their last writes.
func (m *machine) takeRestorePoint() bool {
	if !m.needsRestorePoint() {
		return false
	}
	m.waitForRestorePoint()
	return true
}

func (m *machine) stopForMigration() bool { return m.isDue(Migration) && m.stopExclusive() }

func (m *machine) runMigration() bool {
	if !m.isDue(Migration) {
		return false
	}
	m.runTask(Migration, StepMigration)
	return true
}

func (m *machine) rollOutAll() bool {
	return m.waitAtStep(StepComponents, m.rollOutComponents(func(Component) bool { return true }))
}

func (m *machine) runVerify() bool {
	if !m.isDue(Verify) {
		return false
	}
	m.runTask(Verify, StepVerify)
	if m.record.FailedJob != "" && !m.IsStalled() {
		m.Outcome = status.Stalled("JobFailed", "verify: failed, and is running again").WithRequeueAfter(m.RequeueAfter)
	}
	return true
}

// waitAtStep reports a step's outcome, which is not set if the step is complete, and whether the decision is made.
func (m *machine) waitAtStep(step string, outcome status.Outcome) bool {
	m.reportStep(step, outcome)
	return m.Write != nil || outcome.IsSet()
}

package release

import (
	"cmp"
	"fmt"
	"slices"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// failRelease ends a release with a rollback or a hold, as onFailure selects. A first install always holds.
func (m *machine) failRelease(cause string) {
	m.record.Failure, m.record.Resumed, m.record.Pending = cause, m.Now, false
	m.record.From = 0 // A rollback or a restore that fails has not happened.
	m.record.AutoRestoreRequested = m.OnFailure == v1.OnFailureRestore && m.LastSuccessful != nil &&
		m.Backups.Enabled && m.record.Restore == "" && m.hasNewCodeRun()
	isUnsafe := m.OnFailure != v1.OnFailureRollback && m.findUnsafeRollback() != ""
	m.record.Phase = RollingBack
	if m.LastSuccessful == nil || m.record.AutoRestoreRequested || m.OnFailure == v1.OnFailureHold || isUnsafe {
		m.record.Phase = Held
	}
	m.writeRecord(status.Stalled("ReleaseFailed", "revision %d failed: %s", m.Target.Number, cause))
}

// hasNewCodeRun reports whether the release can have changed any data. If not, a restore would only discard valid
// writes.
func (m *machine) hasNewCodeRun() bool {
	verify, _ := m.findJob(Verify)
	isNewVerify := !m.Target.Tasks[Verify].Code.isSame(m.LastSuccessful.Tasks[Verify].Code)
	return m.record.SchemaChanged || (verify.Started && isNewVerify) ||
		slices.ContainsFunc(m.Target.Components, func(component Component) bool {
			return !component.Standalone && m.hasStartedNewCode(component)
		})
}

// findUnsafeRollback names a component whose old code a rollback would restart on a changed schema, if there is one.
func (m *machine) findUnsafeRollback() string {
	if !m.record.SchemaChanged || m.LastSuccessful == nil {
		return ""
	}
	for _, component := range m.LastSuccessful.Components {
		if m.isExclusive(component) && (!m.hasPods(component) || m.Placements[component.Name].Stopped) {
			return component.Name
		}
	}
	return ""
}

// getSchemaChangeRevision returns the first revision since the last successful one that can have changed the schema.
func (m *machine) getSchemaChangeRevision() int64 { return cmp.Or(m.record.ChangedBy, m.Target.Number) }

func (m *machine) isAutoRestoring() bool {
	return m.record.AutoRestoreRequested && !m.AutoRestore.IsStalled()
}

// stayHeld decides for a revision in the phase Held.
func (m *machine) stayHeld() {
	if m.LastSuccessful != nil && m.record.AutoRestoreRequested {
		m.RestoreBeforeRevision = m.getSchemaChangeRevision()
	}
	m.reportStep(string(Held), m.describeHold())
}

func (m *machine) describeHold() status.Outcome {
	if m.LastSuccessful == nil {
		return status.Stalled("Held", "%s; change the spec, or %s", m.record.Failure, retryAdvice)
	}
	if m.isAutoRestoring() {
		return status.Reconciling("Restoring", "%s; restoring to before revision %d: %s",
			m.record.Failure, m.getSchemaChangeRevision(), cmp.Or(m.AutoRestore.Message, "starting"))
	}
	explanation := ""
	if m.record.AutoRestoreRequested {
		explanation = ", as the restore failed (" + m.AutoRestore.Message + ")"
	} else if name := m.findUnsafeRollback(); name != "" {
		explanation = fmt.Sprintf(", as the old code of %s may not know the changed schema", name)
	}
	return status.Stalled("Held", "%s; held%s: change the spec, %s, or roll back with %s=%d%s",
		m.record.Failure, explanation, retryAdvice, v1.RequestRollback, m.LastSuccessful.Number, m.getRestoreAdvice())
}

func (m *machine) getRestoreAdvice() string {
	if !m.Backups.Enabled || !m.record.SchemaChanged {
		return ""
	}
	return fmt.Sprintf("; to restore the database too, run: kubectl brolly restore %s --before-revision %d",
		m.Stack, m.getSchemaChangeRevision())
}

// stayRolledBack decides for a revision in the phase RolledBack.
func (m *machine) stayRolledBack() {
	running := m.LastSuccessful
	m.placeAll(running, SourceLastSuccessful)
	if m.record.Restore != "" && running != nil && m.isRequested(running) {
		m.reportStep("", m.aggregateHealth(running)) // The StackRestore reports the failure.
		return
	}
	var number int64
	if running != nil {
		number = running.Number
	}
	m.reportStep(string(RolledBack), status.Stalled("RolledBack", "%s; rolled back to revision %d: change the spec, or %s",
		m.record.Failure, number, retryAdvice))
}

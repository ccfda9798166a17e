package release

import (
	"cmp"
	"slices"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

const retryAdvice = "annotate the Stack with a new value of " + v1.RequestRetry

// handleRequest begins a revision for a new spec or configuration, a retry, a pull, a rollback or a restore. A running
// migration ends first.
func (m *machine) handleRequest() bool {
	migration, running := m.findRunningMigration()
	if (running && migration.Started) || m.record.Phase == Restoring {
		return false
	}
	previous, requested := m.record.Request, m.getEffectiveRequest()
	if restore := m.Restore; restore != nil && restore.ID != m.record.Restore {
		m.beginEarlierRevision(Restoring, restore.From)
		m.Begin.Restore, m.Begin.RestoreName = restore.ID, restore.Name
		m.Begin.Pending = len(m.Components) > 0 && !m.Stopped // Otherwise it stops nothing.
		if m.record.AutoRestoreRequested {
			m.Begin.Request = previous // A fix that was applied in the meantime is released next.
		}
		return true
	}
	if m.Recreated {
		m.beginRelease(false)
		return true
	}
	if previous == requested || m.isAutoRestoring() {
		return false
	}
	isRollback := requested.Rollback != previous.Rollback && requested.Rollback != ""
	isRetry := requested.Retry != previous.Retry && requested.Retry != "" && m.record.CanRetry()
	isPull := requested.Pull != previous.Pull && requested.Pull != ""
	isRelease := requested.Spec != previous.Spec || requested.Config != previous.Config || isRetry || isPull
	switch {
	case isRollback && m.RollbackRevision != 0:
		m.beginEarlierRevision(RollingBack, m.RollbackRevision)
	case isRollback:
		m.record.Request.Rollback = requested.Rollback
		m.writeRecord(status.Stalled("RequestRefused", "%s: %q names no revision that is kept and has succeeded",
			v1.RequestRollback, requested.Rollback))
	case isRelease && m.lacksSpec():
		m.record.Request = requested
		m.writeRecord(status.Stalled("RequestRefused", "a release would remove every workload, as %s",
			m.getExportAdvice()))
	case isRelease:
		// A pull that has not succeeded is repeated, as its migration may have run. After a rollback, only a retry does so.
		isUnfinished := m.record.Phase != Succeeded && (m.record.Phase != RolledBack || isRetry)
		m.beginRelease(isPull || (m.record.ForcePull && isUnfinished))
	default:
		m.record.Request = requested // An annotation was removed, or there is nothing to retry.
		m.writeRecord(status.Outcome{})
	}
	return true
}

// getEffectiveRequest ignores two changes to ConfigMaps. A revision of 0.1.0 or 0.2.0 reads the originals, and needs no
// release. And a ConfigMap that is only missing may be about to be created again, with the same values.
func (m *machine) getEffectiveRequest() Request {
	previous, requested := m.record.Request, m.Requested
	if requested.Spec == previous.Spec && (previous.Config == "" || (m.ConfigError != "" && !m.isReplaceable())) {
		requested.Config = previous.Config
	}
	return requested
}

func (m *machine) isReplaceable() bool { return m.record.Pending && m.record.Phase == Releasing }

// beginRelease begins a revision of the spec. It replaces a pending one, so that edits in quick succession make one.
func (m *machine) beginRelease(forcePull bool) {
	next := m.buildNextRecord()
	m.Replace = m.isReplaceable() && !m.Recreated
	next.ForcePull = forcePull
	next.Reinstall = m.Recreated || (m.record.Reinstall && m.record.Phase != Succeeded)
	next.NotBefore = m.Now.Add(specSettleTime)
	if next.Request.Spec == m.record.Request.Spec && next.Request.Config != m.record.Request.Config {
		next.NotBefore = m.Now.Add(configSettleTime)
	}
	m.Begin = &next
}

// beginEarlierRevision begins a revision that has the content of the revision from.
func (m *machine) beginEarlierRevision(phase Phase, from int64) {
	next := m.buildNextRecord()
	next.Phase, next.From = phase, from
	next.Request.Config = cmp.Or(m.getEffectiveRequest().Config, m.Requested.Config)
	m.Begin = &next
}

// buildNextRecord returns the record of a new release, with what it inherits from the target.
func (m *machine) buildNextRecord() Record {
	next := Record{Phase: Releasing, Request: m.Requested, Pending: true, TaskLog: TaskLog{Ran: m.record.Ran}}
	if m.record.Phase == RolledBack || m.record.Phase == Succeeded {
		return next
	}
	for _, name := range m.record.Stopped {
		// One that the target has started again keeps running until the new release must stop it.
		if component, isPlanned := m.Target.findComponent(name); !isPlanned || !m.hasPods(component) {
			next.Stopped = append(next.Stopped, name)
		}
	}
	// New code that is about to start keeps its pods while the next revision pulls its images.
	isStarting := func(component Component) bool {
		return m.isExclusive(component) && m.hasPods(component) && m.hasNewCode(component) && !m.Components[component.Name].IsStalled()
	}
	isRollingOut := m.record.Phase == Releasing && !m.record.Pending && m.LastSuccessful != nil
	if m.record.SchemaChanged || (isRollingOut && slices.ContainsFunc(m.Target.Components, isStarting)) {
		next.SchemaChanged, next.ChangedBy = true, m.getSchemaChangeRevision()
	}
	return next
}

// handleSuspension suspends a release while the Stack is stopped, as no pod could show that it works.
func (m *machine) handleSuspension() bool {
	if !m.record.IsInProgress() {
		return false
	}
	if m.record.Suspended != m.Stopped {
		m.record.Suspended, m.record.Resumed = m.Stopped, m.Now
		return m.writeRecord(status.Outcome{})
	}
	_, isMigrating := m.findRunningMigration()
	if isMigrating || !m.Stopped {
		return false
	}
	m.reportStep(StepWaiting, m.aggregateHealth(nil))
	return true
}

// lacksSpec reports whether the Stack runs workloads that only its backups had.
func (m *machine) lacksSpec() bool {
	running := m.LastSuccessful
	return m.Recovered && running != nil && running.From != 0 && len(running.Components) > 0
}

func (m *machine) getExportAdvice() string {
	return "the spec has none of its workloads: apply the Stack that kubectl brolly export " + m.Stack + " prints"
}

package release

import (
	"cmp"
	"slices"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// lacksRestorePoint reports whether the target should have a restore point and has none. A first install has nothing
// to return to, and so does not wait for the first backup.
func (m *machine) lacksRestorePoint() bool {
	hasData := m.lastRun != nil && m.lastRun.HasDatabase
	return m.Backups.Enabled && hasData && m.record.Phase == Releasing && !m.record.Pending &&
		m.record.RestorePoint.IsZero()
}

// needsRestorePoint reports whether the release waits for its restore point, as its next step cannot be rolled back.
func (m *machine) needsRestorePoint() bool {
	_, hasMigrationJob := m.findJob(Migration)
	if hasMigrationJob || !m.lacksRestorePoint() || m.Backups.SkipRevision == m.Target.Number {
		return false
	}
	return m.isDue(Migration) || slices.ContainsFunc(m.Target.Components, func(component Component) bool {
		return m.mustStop(component) && m.hasNewCode(component)
	})
}

func (m *machine) recordRestorePoint() bool {
	if !m.lacksRestorePoint() || m.Backups.RestorePoint.IsZero() {
		return false
	}
	// If the release has not waited, new code may have run by now. Every earlier timestamp is archived too.
	timestamp := cmp.Or(m.record.Began, m.Target.Created)
	if m.needsRestorePoint() {
		if m.Backups.VolumeWait != "" {
			return false
		}
		timestamp = m.Backups.RestorePoint
	}
	m.record.RestorePoint = timestamp
	return m.writeRecord(status.Outcome{})
}

// waitForRestorePoint stops nothing while backups are unhealthy, as the workloads would be down for as long as that
// lasts.
func (m *machine) waitForRestorePoint() {
	problem := cmp.Or(m.Backups.Error, m.Backups.VolumeError)
	isHealthy := problem == ""
	if isHealthy && m.stopExclusive() {
		return
	}
	m.TakeRestorePoint = isHealthy
	waitMessage, timeout := m.Backups.WaitMessage, restorePointTimeout
	// The snapshots come second, so that they have every file that the point's rows refer to.
	if m.SnapshotVolumes = isHealthy && !m.Backups.RestorePoint.IsZero(); m.SnapshotVolumes {
		waitMessage, timeout = m.Backups.VolumeWait, max(timeout, m.Target.PullTimeout)
	}
	cause := "no restore point yet: " + cmp.Or(problem, waitMessage, "taking one")
	remaining := m.getRemainingTime(latestTime(m.Target.Created, m.Database.IdleSince), timeout)
	if remaining > 0 && isHealthy {
		m.reportStep(StepRestorePoint, status.Reconciling("RestorePoint", "%s", cause).WithRequeueAfter(remaining))
		return
	}
	if remaining <= 0 && len(m.record.Stopped) > 0 && !m.record.SchemaChanged {
		m.failRelease(cause)
		return
	}
	outcome := status.Stalled("NoRestorePoint", "%s; to continue without one, annotate the Stack with %s=%d",
		cause, v1.RequestSkipRestorePoint, m.Target.Number)
	if remaining > 0 {
		outcome.State = v1.Reconciling
	}
	m.reportStep(StepRestorePoint, outcome.WithRequeueAfter(remaining))
}

package release

import (
	"cmp"
	"maps"
	"time"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// prepare decides for a pending revision. It changes no workload until the revision's content is complete.
func (m *machine) prepare() bool {
	if !m.record.Pending {
		return false
	}
	if m.waitForConfigMaps() || m.checkAdmission() || m.waitForImages() || m.waitForEdits() {
		return true
	}
	if m.record.From == 0 { // An earlier revision keeps its digests.
		images := map[string]string{}
		maps.Copy(images, m.record.Images)
		maps.Copy(images, m.Pull.Digests)
		m.record.Images = images
	}
	m.record.Pending, m.record.Resumed = false, m.Now
	m.record.NotBefore, m.record.Blocked = time.Time{}, time.Time{}
	return m.writeRecord(status.Outcome{})
}

// waitForConfigMaps never fails the release: the revision is replaced once its ConfigMaps change.
func (m *machine) waitForConfigMaps() bool {
	if m.Target.ConfigError == "" {
		return false
	}
	if len(m.record.Stopped) > 0 && !m.record.SchemaChanged {
		m.record.Stopped = nil // A superseded revision has stopped them, and this wait has no timeout.
		return m.writeRecord(status.Outcome{})
	}
	outcome := status.Stalled(v1.ReasonReferenceMissing, "%s", m.Target.ConfigError)
	if remaining := m.record.NotBefore.Sub(m.Now); remaining > 0 {
		outcome.State, outcome.RequeueAfter = v1.Reconciling, remaining
	}
	m.reportStep(StepWaiting, outcome)
	return true
}

func (m *machine) waitForImages() bool {
	if len(m.Pull.Remaining) == 0 || m.Stopped {
		return false
	}
	m.PullImages = true
	outcome := cmp.Or(m.Pull.Error, status.Reconciling(v1.ReasonProgressing, "pulling image %s", m.Pull.Remaining[0]))
	if m.LastSuccessful == nil { // With nothing to roll back to, it converges once the cause is fixed.
		m.reportStep(StepPulling, outcome)
		return true
	}
	remaining := m.getRemainingTime(m.Target.Created, m.Target.PullTimeout)
	cause := "not done within " + formatDuration(m.Target.PullTimeout) + ": " + outcome.Message
	if outcome.IsStalled() {
		if m.record.Blocked.IsZero() {
			m.record.Blocked = m.Now
			return m.writeRecord(status.Outcome{})
		}
		remaining = min(remaining, m.getRemainingTime(m.record.Blocked, pullGracePeriod))
		outcome.State, cause = v1.Reconciling, outcome.Message
	}
	if remaining <= 0 {
		m.failRelease(cause)
	}
	m.reportStep(StepPulling, outcome.WithRequeueAfter(remaining))
	return true
}

// waitForEdits lets a ConfigMap and a Stack that are applied together make one release.
func (m *machine) waitForEdits() bool {
	remaining := m.record.NotBefore.Sub(m.Now)
	if !m.Target.ReadsConfig || remaining <= 0 {
		return false
	}
	waiting := status.Reconciling(v1.ReasonProgressing, "waiting for further changes to the spec and its ConfigMaps")
	m.reportStep(StepWaiting, waiting.WithRequeueAfter(remaining))
	return true
}

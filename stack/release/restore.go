package release

import (
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// advanceRestore allows the database and the claims to switch once nothing uses them. After the switch, the restored revision is
// the last successful one, as it alone matches the data.
func (m *machine) advanceRestore() {
	title := "restore " + m.record.RestoreName
	running := ""
	if !m.record.Pending {
		running = m.stopClients()
	}
	switch restore := m.Restore; {
	case restore == nil || restore.ID != m.record.Restore:
		m.failRelease(title + " was withdrawn")
	case restore.IsStalled():
		m.failRelease(title + ": " + restore.Message)
	case restore.IsReady() && m.VolumeWait.IsSet():
		m.reportStep(string(Restoring), m.VolumeWait)
	case restore.IsReady():
		m.record.appendChange(Change{Start: m.Now, End: m.Now}, restore.Ran)
		m.markSucceeded(v1.ReasonRestored, fmt.Sprintf("%s has restored revision %d", title, m.record.From))
	case m.record.Pending:
		m.prepare()
	case running != "":
		m.reportStep(string(Restoring), status.Reconciling("Restoring", "%s: waiting for %s to stop", title, running))
	default:
		m.SwitchVolumes = true
		m.reportStep(string(Restoring), status.Reconciling("Restoring", "%s: %s", title, restore.Message))
	}
}

// stopClients stops every component that uses what the restore replaces, and names a component or a Job that still runs.
func (m *machine) stopClients() (running string) {
	restore := ptr.Deref(m.Restore, Restore{KeepsDatabase: true})
	for name, placement := range m.Placements {
		planned, isInTarget := m.Target.findComponent(name)
		isStandalone := planned.Standalone
		if m.LastSuccessful != nil {
			current, _ := m.LastSuccessful.findComponent(name)
			isStandalone = current.Standalone && (isStandalone || !isInTarget)
		}
		if (isStandalone || restore.KeepsDatabase) && !slices.Contains(restore.Mounters, name) {
			continue
		}
		m.Placements[name] = Placement{placement.Source, true}
		if live := m.Components[name]; !live.Stopped || !live.IsReady() {
			running = max(running, name)
		}
	}
	for _, job := range m.Jobs {
		if job.Ended.IsZero() {
			running = max(running, "Job "+job.Name)
		}
	}
	return running
}

package release

import "brolly.dev/brolly/internal/status"

// RevisionSource selects the revision whose pods a component runs.
type RevisionSource int

// The sources.
const (
	// SourceCurrent leaves a component with the pods that it has, which are those of a superseded revision.
	SourceCurrent RevisionSource = iota
	SourceLastSuccessful
	SourceTarget
)

// Placement is the desired state of one component.
type Placement struct {
	Source  RevisionSource
	Stopped bool
}

// initPlacements starts the decision from the components' current state.
func (m *machine) initPlacements() {
	m.Placements = map[string]Placement{}
	for name := range m.Components {
		m.Placements[name] = Placement{Source: SourceCurrent}
	}
	if m.LastSuccessful != nil {
		for _, component := range m.LastSuccessful.Components {
			_, exists := m.Components[component.Name]
			if !exists || m.hasPods(component) {
				// A deleted component is recreated, but must not start on a schema that it may not support.
				staysStopped := !exists && m.record.SchemaChanged && m.isExclusive(component)
				m.Placements[component.Name] = Placement{SourceLastSuccessful, staysStopped}
			}
		}
	}
	for _, name := range m.record.Stopped {
		if placement, isPlaced := m.Placements[name]; isPlaced {
			m.Placements[name] = Placement{placement.Source, true}
		}
	}
	for _, component := range m.Target.Components {
		if m.hasPods(component) {
			m.Placements[component.Name] = Placement{Source: SourceTarget}
		}
	}
}

// placeAll places all of a revision's components at once, and no others.
func (m *machine) placeAll(revision *Revision, source RevisionSource) {
	if revision == nil {
		return // The revision has been deleted, so the components stay as they are.
	}
	m.Placements = map[string]Placement{}
	for _, component := range revision.Components {
		m.Placements[component.Name] = Placement{Source: source}
	}
}

// stopAll implements spec.stopped.
func (m *machine) stopAll() {
	for name, placement := range m.Placements {
		m.Placements[name] = Placement{placement.Source, true}
		if m.IsReady() && !m.Components[name].Stopped {
			m.Outcome = status.Reconciling("Stopping", "%s: stopping", name)
		}
	}
	if m.IsReady() {
		m.Outcome = status.Ready("stopped")
	}
}

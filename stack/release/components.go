package release

import (
	"maps"
	"slices"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// hasPods reports whether a component has been given the pods of a plan.
func (m *machine) hasPods(component Component) bool {
	live, exists := m.Components[component.Name]
	return exists && live.Digest == component.Digest
}

// isRolledOut reports whether a component runs the pods of a plan, and is ready.
func (m *machine) isRolledOut(component Component) bool {
	live := m.Components[component.Name]
	return m.hasPods(component) && !live.Stopped && live.IsReady()
}

// isChanged reports whether the target has restarted a component since the last successful revision.
func (m *machine) isChanged(component Component) bool {
	if m.LastSuccessful == nil {
		return true
	}
	previous, _ := m.LastSuccessful.findComponent(component.Name)
	live := m.Components[component.Name]
	return previous.Digest != component.Digest || live.Stopped || !live.Updated.Before(m.Target.Created)
}

// isExclusive reports whether a component's code has exclusive use of the database, as its old pods stop first.
func (m *machine) isExclusive(component Component) bool {
	if newer, ok := m.Target.findComponent(component.Name); ok {
		component = newer
	}
	return component.Recreates && !component.Standalone && m.Target.HasDatabase
}

// mustStop reports whether an exclusive component of the target still has other pods than the target's.
func (m *machine) mustStop(component Component) bool {
	_, exists := m.Components[component.Name]
	return exists && m.isExclusive(component) && !m.hasPods(component)
}

// hasNewCode reports whether a component of the target has an image that the last successful revision did not give it.
func (m *machine) hasNewCode(component Component) bool {
	previous, _ := m.lastRun.findComponent(component.Name)
	return previous.Digest != component.Digest && !previous.Code.isSame(component.Code)
}

func (m *machine) hasStartedNewCode(component Component) bool {
	return m.hasPods(component) && m.hasNewCode(component) && m.Components[component.Name].Started
}

// hasStartedExclusive reports whether new code of an exclusive component has run, and so may have migrated the schema.
func (m *machine) hasStartedExclusive(component Component) bool {
	return m.isExclusive(component) && m.hasStartedNewCode(component)
}

// isDatabaseUnavailable reports whether the target waits for its database.
func (m *machine) isDatabaseUnavailable() bool { return m.Target.HasDatabase && !m.Database.Available }

func (m *machine) describeDatabaseOutage() status.Outcome {
	unavailable := status.Reconciling(v1.ReasonDatabaseUnavailable, "unavailable")
	return prefixMessage(v1.DatabaseComponent, status.Worst(m.Database.Outcome, unavailable))
}

func (m *machine) describeBusyDatabase() status.Outcome {
	busy := status.Reconciling("DatabaseBusy", "%s", m.Database.Busy)
	return prefixMessage(v1.DatabaseComponent, busy).WithRequeueAfter(gracePeriod)
}

// aggregateHealth returns the worst outcome of a revision's components, or if revision is nil, of all that exist.
func (m *machine) aggregateHealth(revision *Revision) status.Outcome {
	names := slices.Sorted(maps.Keys(m.Components))
	if revision != nil {
		names = nil
		for _, component := range revision.Components {
			names = append(names, component.Name)
		}
	}
	componentCount := len(names)
	var worst status.Outcome
	if m.Database.IsSet() {
		if m.isDatabaseUnavailable() {
			return m.describeDatabaseOutage()
		}
		componentCount++
		worst = prefixMessage(v1.DatabaseComponent, m.Database.Outcome)
	}
	for _, name := range names {
		live, exists := m.Components[name]
		if !exists || (live.Stopped && !m.Stopped) {
			live.Outcome = status.Reconciling(v1.ReasonProgressing, "starting")
		}
		worst = status.Worst(worst, prefixMessage(name, live.Outcome))
	}
	if !worst.IsSet() || worst.IsReady() {
		return status.Ready("%s ready", status.FormatCount(componentCount, "component"))
	}
	return worst
}

// prefixMessage puts the name of a component or a task before an outcome's message.
func prefixMessage(name string, outcome status.Outcome) status.Outcome {
	outcome.Message = name + ": " + outcome.Message
	return outcome
}

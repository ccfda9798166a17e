package release

import "slices"

// ListPendingTasks returns the task whose Job is the next to be created, if that could happen now.
func (s ObservedState) ListPendingTasks() []Task {
	m := newMachine(s)
	if m.record.Failure != "" || m.record.Pending || m.record.IsObserving(s.Now) || m.isDatabaseUnavailable() || s.Stopped {
		return nil
	}
	tasksByPhase := map[Phase][]Task{Releasing: {Migration, Verify}, Succeeded: {PostMigration}}
	for _, task := range tasksByPhase[m.record.Phase] {
		if !m.isDue(task) {
			continue
		}
		_, hasJob := m.findJob(task)
		lacksPods := func(component Component) bool { return !m.hasPods(component) }
		if hasJob || (task == Verify && slices.ContainsFunc(s.Target.Components, lacksPods)) {
			return nil
		}
		return []Task{task}
	}
	return nil
}

// ListRecreated names the components that the release has yet to stop, as their old and new pods cannot run
// concurrently.
func (s ObservedState) ListRecreated() []string {
	if s.Target.Phase != Releasing || s.Target.Pending || newMachine(s).LastSuccessful == nil || s.Stopped {
		return nil
	}
	var names []string
	for _, component := range s.Target.Components {
		live, exists := s.Components[component.Name]
		if exists && component.Recreates && !live.Stopped && live.Digest != component.Digest {
			names = append(names, component.Name)
		}
	}
	return names
}

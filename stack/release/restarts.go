package release

import (
	"slices"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// RestartState is where one component stands with a restart for a changed Secret, which is no release.
type RestartState struct {
	Name  string
	Needs []string
	// Pending is the digest that it waits to restart with, and Allowed the one that it may.
	Pending, Allowed string
	// IsBehind is true if its operator has yet to report a change.
	IsBehind bool
	status.Outcome
}

// isRestarting reports whether a restart was allowed, and has not ended with the component ready.
func (s RestartState) isRestarting() bool {
	return s.Allowed != "" && (s.Pending == s.Allowed || !s.IsReady())
}

// OrderRestarts returns the digest that each component may restart with. A component restarts after those that it
// needs, and none begins to while another's restart has failed. components has each after those that it needs.
func OrderRestarts(components []RestartState) (allowed map[string]string, outcome status.Outcome) {
	failed := ""
	if i := slices.IndexFunc(components, func(s RestartState) bool { return s.isRestarting() && s.IsStalled() }); i >= 0 {
		failed = components[i].Name
	}
	allowed = map[string]string{}
	// blockers maps a component to one whose restart those that need it must wait for.
	blockers := map[string]string{}
	for _, component := range components {
		name, blocker := component.Name, failed
		for _, need := range component.Needs {
			blocker = max(blocker, blockers[need]) // The same one at every decision, so that status is stable.
		}
		blockers[name] = blocker
		if component.Pending != "" || component.IsBehind || component.isRestarting() {
			blockers[name] = name
		}
		switch {
		case component.Pending == "" && component.isRestarting():
			allowed[name] = component.Allowed
		case component.Pending == "":
		case blocker == "" || component.isRestarting() || component.IsStalled(): // The change may be the fix.
			allowed[name] = component.Pending
			outcome = status.Worst(outcome, status.Reconciling(v1.ReasonProgressing, "%s: restarting", name))
		default:
			outcome = status.Worst(outcome,
				status.Reconciling(v1.ReasonProgressing, "%s: waiting for %s to restart", name, blocker))
		}
	}
	return allowed, outcome
}

package release

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// The workloads' operators see a changed Secret, and their pods restart, in any order.
func TestRestartsFollowNeedsAndStopAtAFailure(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		components := make([]RestartState, rapid.IntRange(1, 6).Draw(t, "count"))
		isReader, crashes, restarted := map[string]bool{}, map[string]bool{}, map[string]bool{}
		ancestors := map[string][]string{}
		for i := range components {
			name := fmt.Sprint("component-", i)
			isReader[name], crashes[name] = rapid.Bool().Draw(t, "reads"), rapid.IntRange(0, 4).Draw(t, "crashes") == 0
			components[i] = RestartState{Name: name, IsBehind: isReader[name], Outcome: status.Ready("")}
			for _, earlier := range components[:i] {
				if rapid.Bool().Draw(t, "needs") {
					components[i].Needs = append(components[i].Needs, earlier.Name)
					ancestors[name] = slices.Concat(ancestors[name], ancestors[earlier.Name], []string{earlier.Name})
				}
			}
		}
		advance := func(component *RestartState) {
			switch {
			case component.IsBehind:
				component.IsBehind, component.Pending = false, "new"
			case component.Pending != "" && component.Pending == component.Allowed:
				component.Pending, component.Outcome = "", status.Reconciling(v1.ReasonProgressing, "")
			case component.State == v1.Reconciling && crashes[component.Name]:
				component.Outcome = status.Stalled(v1.ReasonCrashLoop, "")
			case component.State == v1.Reconciling:
				component.Outcome, restarted[component.Name] = status.Ready(""), true
			}
		}
		decide := func() {
			allowed, _ := OrderRestarts(components)
			hasFailure := slices.ContainsFunc(components, RestartState.IsStalled)
			for i, component := range components {
				isEarly := slices.ContainsFunc(ancestors[component.Name], func(need string) bool { return isReader[need] && !restarted[need] })
				if allowed[component.Name] != "" && component.Allowed == "" && (isEarly || hasFailure) {
					t.Fatalf("%s restarts, in %+v", component.Name, components)
				}
				components[i].Allowed = allowed[component.Name]
			}
		}
		for range rapid.IntRange(0, 30).Draw(t, "steps") {
			advance(&components[rapid.IntRange(0, len(components)-1).Draw(t, "index")])
			decide()
		}
		for range 4 * len(components) {
			for i := range components {
				advance(&components[i])
			}
			decide()
		}
		if slices.ContainsFunc(components, RestartState.IsStalled) {
			return
		}
		for _, component := range components {
			if restarted[component.Name] != isReader[component.Name] || component.Allowed != "" {
				t.Fatalf("%s ends as %+v", component.Name, component)
			}
		}
	})
}

package release

import (
	"testing"
	"time"

	"brolly.dev/brolly/internal/status"
)

func TestABlockedJobFailsTheReleaseOnlyIfThatLasts(t *testing.T) {
	began := time.Unix(1e9, 0)
	state := ObservedState{
		LastSuccessful: &Revision{Number: 1, Phase: Succeeded},
		Target: &Revision{
			Number: 2, Created: began, Phase: Releasing, Tasks: map[Task]TaskPlan{Migration: {Identity: "new"}},
		},
	}
	missing := map[Task]status.Outcome{Migration: status.Stalled("ReferenceMissing", "Secret keys does not exist")}
	for _, step := range []struct {
		second  time.Duration
		blocked map[Task]status.Outcome
		fails   bool
	}{
		{100, missing, false}, {110, missing, false}, {111, nil, false}, {120, missing, false}, {134, missing, false},
		{135, missing, true},
	} {
		state.Now, state.Blocked = began.Add(step.second*time.Second), step.blocked
		for decision := Decide(state); decision.Write != nil; decision = Decide(state) {
			state.Target.Record = *decision.Write
		}
		if failed := state.Target.Failure != ""; failed != step.fails {
			t.Errorf("at %d s, the release has failed: %v", step.second, failed)
		}
	}
}

package rollout

import (
	"testing"

	"pgregory.net/rapid"

	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/specs"
)

// An image's name says how its pods behave: admission rejects them, they never start, or they run.
func TestAPodUpdateEndsOnSettingsThatRun(t *testing.T) {
	rollbacks := 0
	rapid.Check(t, func(t *rapid.T) {
		update, running := &PodUpdate{Current: specs.PodSettings{Image: "a"}}, "a"
		desired := update.Current
		var outcome status.Outcome
		reconcile := func(podsFollow bool) {
			if podsFollow {
				running = update.Current.Image
			}
			observed := PodObservation{Exists: true, Serving: running != "stuck", Updated: running == update.Current.Image && running != "stuck"}
			if running == "stuck" && update.Current.Image == "stuck" {
				observed.Failure = "no node fits"
				rollbacks++
			}
			outcome, _ = update.Advance(desired, observed, func() (status.Outcome, error) {
				return map[string]status.Outcome{"rejected": status.Stalled("Refused", "quota")}[desired.Image], nil
			})
			if update.Current.Image == "rejected" {
				t.Fatalf("a pod that runs is stopped for one that admission rejects: %+v", update)
			}
		}
		for range rapid.IntRange(1, 12).Draw(t, "edits") {
			reconcile(update.Previous == nil) // Without a way back, the user edits only while the pods run.
			desired.Image = rapid.SampledFrom([]string{"a", "b", "stuck", "rejected"}).Draw(t, "image")
			for range rapid.IntRange(1, 3).Draw(t, "reconciles") {
				reconcile(rapid.Bool().Draw(t, "pods follow"))
			}
		}
		for range 4 {
			reconcile(true)
		}
		if running == "stuck" || (running == desired.Image) == outcome.IsStalled() {
			t.Fatalf("the spec has %s, the pods have %s, and the outcome is %+v", desired.Image, running, outcome)
		}
	})
	if rollbacks == 0 {
		t.Error("no update was rolled back")
	}
}

package controller

import (
	"testing"
	"time"

	clocktesting "k8s.io/utils/clock/testing"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/rollout"
	"brolly.dev/brolly/operators/database/specs"
)

func TestNewPodSettingsFailOnlyAfterTheStartTimeout(t *testing.T) {
	clock := clocktesting.NewFakeClock(time.Unix(1e9, 0))
	r := &databaseReconciler{timers: newTimers(clock)}
	update := &rollout.PodUpdate{Current: specs.PodSettings{Image: "new"}, Previous: &specs.PodSettings{Image: "old"}}
	failure := status.Stalled(v1.ReasonImagePull, "cannot pull")
	for i, step := range []struct {
		elapsed  time.Duration
		image    string
		failure  status.Outcome
		expected string
	}{
		{0, "new", failure, ""},
		{startTimeout - time.Second, "new", failure, ""},
		{time.Second, "new", failure, "cannot pull"},
		{0, "newer", failure, ""}, // Other settings get the whole timeout.
		{startTimeout, "newer", status.Outcome{}, ""},
		{0, "newer", failure, ""}, // So does a failure that has been interrupted.
		{startTimeout, "newer", failure, "cannot pull"},
	} {
		clock.Step(step.elapsed)
		update.Current.Image = step.image
		if actual, _ := r.checkStartTimeout(timerKey{"uid", "start"}, update, step.failure, startTimeout); actual != step.expected {
			t.Errorf("step %d: expected %q, actual %q", i, step.expected, actual)
		}
	}
}

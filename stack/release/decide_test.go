package release

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, 2000) }

// The simulation checks, at every write: that one Job runs at a time, that no migration runs twice,
// that order holds, that nothing runs during a restore, and that nothing which the last successful revision needs is
// removed.
func TestEveryRunEndsReadyOrStalled(t *testing.T) {
	ends := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		s := &fakeCluster{
			t: t, createdJobs: map[string]bool{}, succeeded: map[Task]string{}, declared: map[int64]Plan{}, latest: "a", counts: ends,
		}
		s.state = ObservedState{
			Now: time.Unix(1e9, 0), Components: map[string]ComponentState{}, Requested: Request{Config: configs[0]},
			ObservationPeriod: time.Minute,
		}
		policies := []string{"", "", v1.OnFailureRollback, v1.OnFailureHold, v1.OnFailureRestore}
		s.state.OnFailure = rapid.SampledFrom(policies).Draw(t, "onFailure")
		s.state.Backups.Enabled = rapid.Bool().Draw(t, "backups")
		s.setDatabase(true)
		runRounds := func(roundCount int) {
			for range roundCount {
				s.reconcile(math.MaxInt)
				s.advanceWorkloads(func() bool { return true })
				delay := min(s.last.RequeueAfter, 5*time.Minute)
				if s.last.Step == StepObserving {
					delay = min(delay, 15*time.Second)
				}
				s.state.Now = s.state.Now.Add(max(delay, time.Second))
			}
		}
		if rapid.IntRange(0, 4).Draw(t, "first install") > 0 {
			s.editSpec(Plan{HasDatabase: true, Components: []Component{
				{Name: "mailer", Digest: "a", Recreates: true, Timeout: time.Minute},
				{Name: "server", Digest: "a", Needs: []string{"mailer"}, Timeout: time.Minute},
			}})
			runRounds(6)
		}
		s.editSpec(drawPlan(t))

		for range rapid.IntRange(0, 40).Draw(t, "events") {
			switch rapid.IntRange(0, 20).Draw(t, "event") {
			case 20:
				s.state.Requested.Config = rapid.SampledFrom(configs).Draw(t, "config")
			case 19:
				s.latest = rapid.SampledFrom([]string{"a", "b", "crash", "late", "missing"}).Draw(t, "moved tag")
			case 18:
				s.state.Requested.Pull += "x"
			case 17:
				s.requestRestore(rapid.Int64Range(1, 3).Draw(t, "restore"))
			case 16:
				s.state.Backups.Error = map[string]string{"": "the repository is full"}[s.state.Backups.Error]
			case 15:
				s.editSpec(drawPlan(t))
			case 14:
				s.state.Requested.Retry += "x"
			case 13:
				s.state.Requested.Rollback = fmt.Sprint(rapid.IntRange(1, 3).Draw(t, "back"))
			case 12:
				s.setDatabase(!s.state.Database.Available)
			case 11:
				s.state.Stopped = !s.state.Stopped
			case 10:
				if names := slices.Sorted(maps.Keys(s.state.Components)); len(names) > 0 {
					delete(s.state.Components, rapid.SampledFrom(names).Draw(t, "deleted"))
				}
			case 9:
				s.reconcile(rapid.IntRange(0, 3).Draw(t, "writes before the operator is killed"))
			case 8:
				s.advanceWorkloads(func() bool { return rapid.Bool().Draw(t, "moves") })
			default:
				runRounds(1)
			}
			s.state.Now = s.state.Now.Add(time.Second)
		}

		s.setDatabase(true)
		s.state.Stopped, s.state.Backups.Error = false, ""
		runRounds(60)
		state := s.observeState()
		ends[s.last.Reason]++
		s.spec.Config = s.state.Requested.Config
		switch {
		case s.last.IsReady() && s.formatRunning() != formatPlanned(resolvePlan(s.spec, state.LastSuccessful.Record)):
			t.Fatalf("Ready with %s, and the spec has %s", s.formatRunning(), formatPlanned(s.spec))
		case s.repeated != "":
			t.Fatalf("the event %q is recorded twice", s.repeated)
		case (s.last.Reason == "RolledBack" || s.last.Reason == v1.ReasonRollbackRequested) &&
			s.formatRunning() != formatPlanned(state.LastSuccessful.Plan):
			t.Fatalf("rolled back to %s, and the last successful revision has %s", s.formatRunning(),
				formatPlanned(state.LastSuccessful.Plan))
		case !s.last.IsReady() && !s.last.IsStalled():
			t.Fatalf("it ends as %+v, at step %s of %+v", s.last.Outcome, s.last.Step, state.Target.Record)
		}
	})
	for _, end := range []string{
		"Ready", "RolledBack", "Held", "PostMigrationFailed", v1.ReasonRestored, v1.ReasonRollbackRequested,
		"replaced revisions", "failures in the observation period",
	} {
		if ends[end] == 0 {
			t.Errorf("no run ended as %s: %v", end, ends)
		}
	}
}

func TestRollbackGoesInReverseOrderAndNeverFurther(t *testing.T) {
	plan := func(digest string) Plan {
		return Plan{Components: []Component{
			{Name: "cart", Digest: digest, Timeout: time.Minute},
			{Name: "server", Digest: digest, Needs: []string{"cart"}, Timeout: time.Minute},
		}}
	}
	now := time.Unix(1e9, 0)
	live := func(digest string, outcome status.Outcome) ComponentState {
		return ComponentState{
			Digest: digest, Updated: now.Add(-30 * time.Second), StalledSince: now.Add(-20 * time.Second), Outcome: outcome,
		}
	}
	up := status.Ready("")
	starting := status.Reconciling("Progressing", "rolling out")
	broken := status.Stalled("ImagePull", "cannot pull image")
	for _, c := range []struct {
		server ComponentState
		cart   RevisionSource
		reason string
	}{
		{live("new", up), SourceTarget, "RollingBack"},
		{live("old", starting), SourceTarget, "RollingBack"},
		{live("old", up), SourceLastSuccessful, "RollingBack"},
		{live("old", broken), SourceTarget, "RollbackFailed"},
	} {
		decision := Decide(ObservedState{
			Now:            now,
			LastSuccessful: &Revision{Number: 2, Phase: Succeeded, Plan: plan("old")},
			Target:         &Revision{Number: 3, Phase: RollingBack, Failure: "verify: failed", Plan: plan("new")},
			Components:     map[string]ComponentState{"cart": live("new", up), "server": c.server},
		})
		expected := map[string]Placement{"cart": {Source: c.cart}, "server": {Source: SourceLastSuccessful}}
		if !maps.Equal(decision.Placements, expected) || decision.Reason != c.reason || decision.Write != nil ||
			decision.Begin != nil {
			t.Errorf("with the server %+v: got %+v", c.server, decision)
		}
	}
}

package volumeset

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/testkit"
	"brolly.dev/brolly/operators/database/agentapi"
)

func TestMain(m *testing.M) { testkit.Main(m, 1000) }

// simulation is a simulated cluster and its volume set state.
type simulation struct {
	t        *rapid.T
	state    State
	observed ObservedState
	// running is the set that instances run on. hadPrimary holds the sets that have had a primary, and neverStarts
	// those on which no instance starts.
	running                 int
	hadPrimary, neverStarts map[int]bool
	failing                 bool
	reasonCounts            map[string]int
}

// reconcile goes through storage, as the operator may be killed between any two.
func (s *simulation) reconcile() {
	stored := digest.Marshal(&s.state)
	s.state = State{}
	if err := json.Unmarshal(stored, &s.state); err != nil {
		s.t.Fatal(err)
	}
	state, observed := &s.state, &s.observed
	previous := state.Current
	held := state.Operation != nil && slices.Contains(observed.Requests, Request{
		ID: state.Operation.ID, Name: state.Operation.Name, Hold: true,
	})
	observed.HasInstances, observed.HasStarted = s.running != 0, s.hadPrimary[state.Current] && s.running == state.Current
	observed.Serving, observed.AllHealthy = observed.HasStarted, observed.HasStarted
	s.reasonCounts[state.Advance(*observed).Reason]++
	switch {
	case state.Current != previous && s.running != 0:
		s.t.Fatalf("the volumes change while instances run: %s", stored)
	case held && state.IsHalted() && previous != 0:
		s.t.Fatalf("it stops while it is held: %s", stored)
	case state.Current != 0 && state.Current != 1 && !state.Find(state.Current).HasData:
		s.t.Fatalf("it would run initdb: %s", stored)
	}
	for number := range observed.ClaimCounts {
		if state.Find(number) == nil && s.hadPrimary[number] {
			s.t.Fatalf("set %d has had a primary, and would be deleted: %s", number, stored)
		} else if state.Find(number) == nil {
			delete(observed.ClaimCounts, number)
		}
	}
}

// advanceCluster updates the cluster to match the volume set state.
func (s *simulation) advanceCluster() {
	state, observed := &s.state, &s.observed
	observed.BootstrapProgress = agentapi.Progress{}
	if observed.HasBootstrapPod && state.NeedsBootstrapPod() {
		observed.BootstrapProgress.Done = !s.failing
		if s.failing {
			observed.BootstrapProgress.Failure = "failed"
		}
	}
	observed.HasBootstrapPod = state.NeedsBootstrapPod()
	if observed.HasBootstrapPod {
		observed.ClaimCounts[state.Operation.To] = 1
		if state.Operation.Kind == Upgrade && s.running != 0 {
			s.t.Fatal("an upgrade reads a volume that is in use")
		}
	}
	s.running = 0
	if !state.IsHalted() {
		s.running, observed.ClaimCounts[state.Current] = state.Current, 1
		s.hadPrimary[state.Current] = s.hadPrimary[state.Current] || !s.neverStarts[state.Current]
	}
	if state.Restore != nil {
		observed.Requests = slices.DeleteFunc(observed.Requests, func(request Request) bool {
			return request.ID == state.Restore.ID
		})
	}
	observed.Now = observed.Now.Add(StartTimeout / 3)
}

func TestEveryRunEndsOnVolumesThatServe(t *testing.T) {
	reasonCounts := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		s := &simulation{t: t, hadPrimary: map[int]bool{}, neverStarts: map[int]bool{}, reasonCounts: reasonCounts}
		s.observed = ObservedState{
			Now: time.Unix(1e9, 0), Version: 16, MayInitialize: true, ClaimCounts: map[int]int{},
			Quorum: map[string]string{"leader": "db-0"},
		}
		runCycles := func(cycleCount int) {
			for range cycleCount {
				s.reconcile()
				s.advanceCluster()
			}
		}
		runCycles(2)
		releaseHolds := func() {
			for i := range s.observed.Requests {
				s.observed.Requests[i].Hold = false
			}
		}
		for i := range rapid.IntRange(0, 60).Draw(t, "events") {
			switch name := fmt.Sprint(i); rapid.IntRange(0, 14).Draw(t, "event") {
			case 14:
				s.observed.Requests = append(s.observed.Requests, Request{
					ID: name, Name: name, Hold: rapid.Bool().Draw(t, "hold"),
				})
			case 13:
				s.observed.Requests = append(s.observed.Requests, Request{
					ID: name, Name: name, Undo: rapid.SampledFrom(s.state.Sets).Draw(t, "undo").ReplacedBy,
				})
			case 12:
				s.observed.Requests = s.observed.Requests[min(1, len(s.observed.Requests)):]
			case 11:
				s.observed.Version, s.observed.UpgradeID = 17, name
			case 10:
				s.failing = !s.failing
			case 9:
				s.neverStarts[s.state.CreatedCount+1] = true
			case 8:
				releaseHolds()
			case 7:
				s.reconcile()
			case 6:
				s.advanceCluster()
			default:
				runCycles(1)
			}
		}
		releaseHolds()
		runCycles(20 * (len(s.observed.Requests) + 2))
		if state := s.state; state.Operation != nil || len(s.observed.Requests) > 0 || !s.hadPrimary[state.Current] ||
			s.running != state.Current || state.Find(state.Current).ReplacedBy != "" {
			t.Fatalf("it ends as %s", digest.Marshal(state))
		}
	})
	for _, reason := range []string{"RestoreSucceeded", "RestoreFailed", "UndoSucceeded", "UpgradeSucceeded",
		"UpgradeFailed"} {
		if reasonCounts[reason] == 0 {
			t.Errorf("no operation ended as %s: %v", reason, reasonCounts)
		}
	}
}

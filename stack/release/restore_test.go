package release

import (
	"maps"
	"testing"
	"time"

	"brolly.dev/brolly/internal/status"
)

// newStateWithTarget has a server, a worker and a standalone Redis that run a successful revision, and a target in a phase.
func newStateWithTarget(target Record) ObservedState {
	now := time.Unix(1e9, 0)
	plan := Plan{HasDatabase: true, PullTimeout: 10 * time.Minute, Components: []Component{
		{Name: "redis", Digest: "a", Standalone: true}, {Name: "server", Digest: "a"}, {Name: "worker", Digest: "a"},
	}}
	state := ObservedState{
		Now: now, Components: map[string]ComponentState{}, Database: Database{Available: true, Outcome: status.Ready("")},
		LastSuccessful: &Revision{Number: 1, Phase: Succeeded, Plan: plan}, Target: &Revision{Number: 2, Created: now, Record: target, Plan: plan},
	}
	for _, component := range plan.Components {
		state.Components[component.Name] = ComponentState{Digest: "a", Outcome: status.Ready("")}
	}
	return state
}

func TestARestoreStopsOnlyWhatUsesItsData(t *testing.T) {
	for name, test := range map[string]struct {
		restore  Restore
		expected map[string]bool
	}{
		"the database":                {Restore{}, map[string]bool{"redis": false, "server": true, "worker": true}},
		"the database and a volume":   {Restore{Mounters: []string{"redis"}}, map[string]bool{"redis": true, "server": true, "worker": true}},
		"only the volume of a worker": {Restore{KeepsDatabase: true, Mounters: []string{"worker"}}, map[string]bool{"redis": false, "server": false, "worker": true}},
	} {
		state := newStateWithTarget(Record{Phase: Restoring, Restore: "1"})
		state.Restore, test.restore.ID = &test.restore, "1"
		decision, stopped := Decide(state), map[string]bool{}
		for component, placement := range decision.Placements {
			stopped[component] = placement.Stopped
		}
		if !maps.Equal(stopped, test.expected) || decision.SwitchVolumes {
			t.Errorf("%s: expected %v to stop first, actual %+v", name, test.expected, decision)
		}
	}
}

func TestAMigrationWaitsForTheSnapshotsOfItsRestorePoint(t *testing.T) {
	state := newStateWithTarget(Record{Phase: Releasing})
	state.Target.Tasks = map[Task]TaskPlan{Migration: {Identity: "new", Timeout: time.Minute}}
	state.Backups = Backups{Enabled: true, VolumeWait: "taking a snapshot"}
	if decision := Decide(state); !decision.TakeRestorePoint || decision.SnapshotVolumes {
		t.Errorf("the database's point must come first: %+v", decision)
	}
	state.Backups.RestorePoint, state.Now = state.Now, state.Now.Add(2*restorePointTimeout)
	if decision := Decide(state); !decision.SnapshotVolumes || decision.Write != nil || decision.Run != "" || decision.IsStalled() {
		t.Errorf("it must wait for a slow snapshot: %+v", decision)
	}
	state.Backups.VolumeError = "the repository is full"
	if decision := Decide(state); decision.Reason != "NoRestorePoint" || decision.Run != "" {
		t.Errorf("it must report a snapshot that fails: %+v", decision)
	}
	state.Backups.VolumeError, state.Backups.VolumeWait = "", ""
	if decision := Decide(state); decision.Write == nil || !decision.Write.RestorePoint.Equal(state.Backups.RestorePoint) {
		t.Errorf("it must record the point: %+v", decision)
	}
}

func TestNoPodStartsWithoutItsData(t *testing.T) {
	state := newStateWithTarget(Record{Phase: Releasing})
	state.LastSuccessful, state.Components, state.DataWait = nil, nil, status.Reconciling("Bootstrap", "restoring")
	if decision := Decide(state); len(decision.Placements) > 0 || decision.Reason != "Bootstrap" {
		t.Errorf("a first install: %+v", decision)
	}
	state.Target.Record, state.VolumeWait = Record{Phase: Restoring, Restore: "1"}, state.DataWait
	state.Restore = &Restore{ID: "1", Outcome: status.Ready("")}
	if decision := Decide(state); len(decision.Placements) > 0 || decision.Write != nil {
		t.Errorf("a bootstrap's revision: %+v", decision)
	}
}

package release

import (
	"testing"
	"time"

	"brolly.dev/brolly/internal/status"
)

// newRunningState returns a Stack whose exclusive server runs revision 1.
func newRunningState() ObservedState {
	request := Request{Spec: "1", Config: "a"}
	first := &Revision{Number: 1, Phase: Succeeded, Request: request, Plan: buildServerPlan("1")}
	return ObservedState{
		Now: time.Unix(1e9, 0), Requested: request, Target: first, LastSuccessful: first, Database: Database{Available: true},
		Components: map[string]ComponentState{"server": {Digest: "1", Outcome: status.Ready("")}},
	}
}

func buildServerPlan(image string) Plan {
	return Plan{Digest: image, Config: "a", HasDatabase: true, Components: []Component{{Name: "server", Digest: image, Recreates: true}}}
}

func TestAMissingConfigMapDoesNotSupersedeARollback(t *testing.T) {
	state := newRunningState()
	state.ConfigError, state.Requested.Config, state.Requested.Rollback, state.RollbackRevision = "missing", "error", "1", 1
	state.Target = &Revision{Number: 2, Record: *Decide(state).Begin, Plan: buildServerPlan("1")}
	if decision := Decide(state); decision.Begin != nil {
		t.Errorf("it begins %+v", decision.Begin)
	}
}

func TestAMissingConfigMapKeepsNothingStopped(t *testing.T) {
	state := newRunningState()
	state.Target = &Revision{Number: 3, Phase: Releasing, Request: state.Requested, Pending: true, Stopped: []string{"server"}, ConfigError: "missing"}
	if decision := Decide(state); decision.Write == nil || decision.Write.Stopped != nil {
		t.Errorf("it decides %+v", decision)
	}
}

func TestAPullIsRepeatedUntilItSucceedsOrIsRolledBack(t *testing.T) {
	for phase, expected := range map[Phase]bool{Releasing: true, Held: true, RolledBack: false, Succeeded: false} {
		state := newRunningState()
		state.Target = &Revision{Number: 2, Phase: phase, Request: state.Requested, ForcePull: true}
		state.Requested.Config = "edited"
		if actual := Decide(state).Begin.ForcePull; actual != expected {
			t.Errorf("after %s: expected %v", phase, expected)
		}
	}
}

func TestSupersededCodeThatIsAboutToStartCountsAsASchemaChange(t *testing.T) {
	state := newRunningState()
	state.Target = &Revision{Number: 2, Phase: Releasing, Request: Request{Spec: "2"}, Plan: buildServerPlan("2")}
	state.Components["server"], state.Requested.Spec = ComponentState{Digest: "2"}, "3"
	if next := Decide(state).Begin; !next.SchemaChanged || next.ChangedBy != 2 {
		t.Errorf("it begins %+v", next)
	}
}

func TestAReinstallTakesARestorePointBeforeItsMigration(t *testing.T) {
	state := newRunningState()
	state.Components, state.Backups.Enabled = nil, true
	state.Target = &Revision{Number: 2, Phase: Releasing, Request: state.Requested, Reinstall: true, Created: state.Now, Plan: buildServerPlan("2")}
	state.Target.Tasks = map[Task]TaskPlan{Migration: {Identity: "new"}}
	if decision := Decide(state); !decision.TakeRestorePoint || decision.Run != "" {
		t.Errorf("it decides %+v", decision)
	}
}

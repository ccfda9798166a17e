package release

import (
	"fmt"
	"testing"
	"time"
)

func TestSimulate(t *testing.T) {
	plan := func(version string, recreates bool, names ...string) Plan {
		p := Plan{
			Digest: version, HasDatabase: true, PullTimeout: time.Minute, Tasks: map[Task]TaskPlan{
				Migration: {Identity: version, Timeout: time.Minute}, Verify: {Identity: version, Timeout: time.Minute},
			},
		}
		for _, name := range names {
			p.Components = append(p.Components, Component{Name: name, Digest: version, Timeout: time.Minute})
		}
		p.Components = append(p.Components, Component{
			Name: "server", Digest: version, Needs: names, Recreates: recreates, Timeout: time.Minute,
		})
		return p
	}
	for expected, test := range map[string]struct {
		next        Plan
		backupError string
		images      []string
	}{
		"0 [] Ready": {next: plan("1", false, "old")},
		"2 [[{RestorePoint []}] [{Run [migration]}] [{Start [new]}] [{Roll [server]}] [{Run [verify]}] [{Remove [old]}]] Ready": {next: plan("2", false, "new")},
		"2 [[{Pull [new]}] [{Stop [server]}] [{RestorePoint []}] [{Run [migration]}] [{Roll [old]}] [{Start [server]}] [{Run [verify]}]] Ready": {
			next: plan("2", true, "old"), images: []string{"new"},
		},
		"2 [] Reconciling": {next: plan("2", true, "old"), backupError: "the repository is full"},
	} {
		lastSuccessful := &Revision{
			Number: 1, Phase: Succeeded, Request: Request{Spec: "1"}, Ran: map[Task]string{Migration: "1"},
			Verified: true, Plan: plan("1", false, "old"),
		}
		state := ObservedState{
			Now: time.Unix(1e9, 0), Requested: Request{Spec: test.next.Digest}, Target: lastSuccessful,
			LastSuccessful: lastSuccessful, Backups: Backups{Enabled: true, Error: test.backupError},
			Components: map[string]ComponentState{"old": {Digest: "1"}, "server": {Digest: "1"}},
		}
		simulation := Simulate(state, func(Record) (Plan, []string) { return test.next, test.images })
		if actual := fmt.Sprint(simulation.Revision, " ", simulation.Steps, " ", simulation.End.State); actual != expected {
			t.Errorf("got  %s\nexpected %s", actual, expected)
		}
	}
}

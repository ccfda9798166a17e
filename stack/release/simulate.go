package release

import (
	"maps"
	"slices"
	"time"

	"brolly.dev/brolly/internal/status"
)

// Verb is a kind of action. Its values are in the plugin's JSON output.
type Verb string

// The verbs, in the order in which one step lists them.
const (
	PullImages       Verb = "Pull"
	Stop             Verb = "Stop"
	TakeRestorePoint Verb = "RestorePoint"
	RunJob           Verb = "Run"
	Start            Verb = "Start"
	// Roll replaces pods while the old ones serve, and Recreate after they have stopped.
	Roll     Verb = "Roll"
	Recreate Verb = "Recreate"
	Remove   Verb = "Remove"
)

// Action is a verb, and the components, the task or the images that it applies to.
type Action struct {
	Verb  Verb     `json:"verb"`
	Names []string `json:"names,omitempty"`
}

// Simulation is what Decide would do if every action succeeded.
type Simulation struct {
	// Revision is the one that would begin, or 0.
	Revision int64 `json:"revision,omitempty"`
	// Steps are sequential. The actions of one step are concurrent.
	Steps [][]Action `json:"steps,omitempty"`
	// End is the Stack's final outcome.
	End status.Outcome `json:"end"`
}

// Simulate runs the state machine until it has nothing to do. It skips every wait. getPlan returns the plan of a
// revision that begins, and the images that it pulls.
func Simulate(state ObservedState, getPlan func(Record) (Plan, []string)) Simulation {
	var simulation Simulation
	state.Components, state.Jobs = maps.Clone(state.Components), slices.Clone(state.Jobs)
	state.Database, state.ObservationPeriod, state.Previous = Database{Available: true}, 0, nil
	for name, live := range state.Components {
		live.Outcome, live.Draining = status.Ready(""), false
		state.Components[name] = live
	}
	for {
		state.Now = state.Now.Add(configSettleTime)
		switch decision := Decide(state); {
		case decision.Begin != nil:
			simulation.Revision = 1
			if state.Target != nil {
				simulation.Revision += state.Target.Number
			}
			if decision.Replace {
				simulation.Revision--
			}
			plan, images := getPlan(*decision.Begin)
			state.Target = &Revision{simulation.Revision, state.Now, *decision.Begin, plan}
			state.Backups.RestorePoint, state.Pull = time.Time{}, Pull{Remaining: images}
			state.Recreated = false
		case decision.Write != nil:
			state.Target = &Revision{state.Target.Number, state.Target.Created, *decision.Write, state.Target.Plan}
			if state.Target.Phase == Succeeded {
				state.LastSuccessful = state.Target
			}
		default:
			actions := state.applyDecision(decision)
			if actions == nil {
				simulation.End = decision.Outcome
				return simulation
			}
			simulation.Steps = append(simulation.Steps, actions)
		}
	}
}

// applyDecision changes the state as if a decision had been carried out, and returns the actions that this takes.
func (s *ObservedState) applyDecision(decision Decision) []Action {
	namesByVerb := map[Verb][]string{}
	if decision.PullImages {
		namesByVerb[PullImages], s.Pull = s.Pull.Remaining, Pull{}
	}
	if decision.TakeRestorePoint && s.Backups.RestorePoint.IsZero() {
		s.Backups.RestorePoint = s.Now
		namesByVerb[TakeRestorePoint] = nil
	}
	for i, job := range s.Jobs {
		if job.Ended.IsZero() {
			s.Jobs[i].Ended, s.Jobs[i].Succeeded = s.Now, true
			namesByVerb[RunJob] = []string{string(job.Task)}
		}
	}
	if decision.Run != "" && namesByVerb[RunJob] == nil {
		s.Jobs = append(s.Jobs, Job{
			Revision: s.Target.Number, Task: decision.Run, Attempt: s.Target.Attempt,
			Created: s.Now, Ended: s.Now, Started: true, Succeeded: true,
		})
		namesByVerb[RunJob] = []string{string(decision.Run)}
	}
	for name, placement := range decision.Placements {
		if verb := s.applyPlacement(name, placement); verb != "" {
			namesByVerb[verb] = append(namesByVerb[verb], name)
		}
	}
	for name := range s.Components {
		if _, isPlaced := decision.Placements[name]; !isPlaced {
			delete(s.Components, name)
			namesByVerb[Remove] = append(namesByVerb[Remove], name)
		}
	}
	var actions []Action
	for _, verb := range []Verb{PullImages, Stop, TakeRestorePoint, RunJob, Start, Roll, Recreate, Remove} {
		if names, ok := namesByVerb[verb]; ok {
			actions = append(actions, Action{verb, slices.Sorted(slices.Values(names))})
		}
	}
	return actions
}

// applyPlacement returns the verb of the change that it makes, or an empty one.
func (s *ObservedState) applyPlacement(name string, placement Placement) Verb {
	previous, existed := s.Components[name]
	planned := Component{Digest: previous.Digest}
	sources := map[RevisionSource]*Revision{SourceLastSuccessful: s.LastSuccessful, SourceTarget: s.Target}
	if source := sources[placement.Source]; source != nil {
		planned, _ = source.findComponent(name)
	}
	if existed && previous.Digest == planned.Digest && previous.Stopped == placement.Stopped {
		return ""
	}
	s.Components[name] = ComponentState{
		Digest: planned.Digest, Updated: s.Now, Stopped: placement.Stopped, Started: !placement.Stopped,
		Outcome: status.Ready(""),
	}
	switch {
	case placement.Stopped:
		return Stop
	case !existed || previous.Stopped:
		return Start
	case planned.Recreates:
		return Recreate
	}
	return Roll
}

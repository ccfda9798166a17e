package volumeset

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/agentapi"
)

// StartTimeout is how long a database may be down with no observed progress. Attaching a volume that another node has
// used can take six minutes.
const StartTimeout = 10 * time.Minute

// ObservedState is all that a step depends on.
type ObservedState struct {
	Now time.Time
	// Version is the spec's, and UpgradeID names all that an upgrade to it depends on.
	Version   int
	UpgradeID string
	// Requests holds the DatabaseRestores that have not ended, oldest first.
	Requests []Request
	// HasBootstrap reports whether the spec has a bootstrap, and MayInitialize whether no data or backup prevents
	// initializing a new database.
	HasBootstrap, MayInitialize bool
	// ClaimCounts counts the claims of each set that are not being deleted.
	ClaimCounts map[int]int

	// BootstrapProgress is what the bootstrap pod reports. BootstrapBlocker is set while that pod cannot run.
	BootstrapProgress agentapi.Progress
	BootstrapBlocker  status.Outcome
	// Rejection is Stalled if the instances could not start on the operation's volumes, and Reconciling while that is
	// unknown.
	Rejection status.Outcome
	// HasBootstrapPod reports whether a bootstrap pod exists, and HasInstances whether an instance's pod does or could.
	HasBootstrapPod, HasInstances bool
	// Quorum is Patroni's, and InitialQuorum is the one for a set that has only a bootstrap pod's volume.
	Quorum, InitialQuorum map[string]string
	// HasStarted reports whether the current set has had a primary, Serving whether the application can use it, and
	// AllHealthy whether every instance is healthy.
	HasStarted, Serving, AllHealthy bool
}

// Request is a DatabaseRestore.
type Request struct {
	ID, Name, Undo string
	Hold           bool
	// FallbackCount is the number of earlier repositories that may hold its target.
	FallbackCount int
}

// Advance takes at most one step. It returns an outcome if there is an event to report to the user.
func (s *State) Advance(observed ObservedState) status.Outcome {
	s.refresh(observed)
	op := s.Operation
	if op == nil {
		return s.beginOperation(observed)
	}
	i := slices.IndexFunc(observed.Requests, func(request Request) bool { return request.ID == op.ID })
	switch requested := op.Kind == Restore || op.Kind == Undo; {
	case op.Switching.IsZero() && requested && i < 0:
		return s.endOperation(observed, "it was withdrawn")
	case op.Switching.IsZero() && op.Kind == Bootstrap && (!observed.HasBootstrap || len(observed.Requests) > 0):
		return s.endOperation(observed, "it was withdrawn")
	}
	switch op.Step {
	case Checking:
		return s.advanceChecking(observed)
	case Building:
		return s.advanceBuilding(observed, i >= 0 && op.Fallback < observed.Requests[i].FallbackCount)
	case Prepared:
		if op.Kind == Undo && observed.ClaimCounts[op.To] == 0 {
			return s.endOperation(observed, "undo: the old volumes have been deleted")
		}
		if !observed.HasBootstrapPod && (i < 0 || !observed.Requests[i].Hold) {
			op.Step, op.Since, op.Switching = Stopping, observed.Now, cmp.Or(op.Switching, observed.Now)
		}
	case Stopping:
		if !observed.HasInstances {
			s.switchVolumes(observed)
		}
	case Starting:
		timedOut := observed.Now.Sub(op.Since) > StartTimeout
		if observed.Serving || (timedOut && observed.HasStarted) { // Once it has had a primary, it may hold commits.
			return s.endOperation(observed, "")
		}
		if timedOut {
			op.Step, op.Since, op.Failure = Returning, observed.Now, "the database did not start on its new volumes"
		}
	case Returning:
		if observed.HasStarted && s.Current == op.To {
			op.Step, op.Since, op.Failure = Starting, observed.Now, ""
		} else if !observed.HasInstances && !observed.HasBootstrapPod {
			s.Current = op.From
			return s.endOperation(observed, op.Failure)
		}
	}
	return status.Outcome{}
}

// Interrupt ends the restore of a database that is being deleted, whose instances have stopped. It must not take effect
// later, under a Database of the same name. hasStarted reports whether an instance has started on the current set.
func (s *State) Interrupt(now time.Time, hasStarted bool) status.Outcome {
	op := s.Operation
	switch {
	case op == nil || (op.Kind != Restore && op.Kind != Undo):
		return status.Outcome{}
	case s.Current == op.To && hasStarted: // It may hold commits.
		return s.endOperation(ObservedState{Now: now}, "")
	}
	s.Current = op.From
	return s.endOperation(ObservedState{Now: now}, "the database was deleted")
}

// IsReplaced reports whether a restore or an upgrade has put a set out of use, and no undo is bringing it back.
func (s *State) IsReplaced(number int) bool {
	set := s.Find(number)
	return set != nil && set.ReplacedBy != "" && number != s.Current && (s.Operation == nil || s.Operation.To != number)
}

// refresh records what has been observed, and removes the sets and results that are no longer needed.
func (s *State) refresh(observed ObservedState) {
	if current := s.Find(s.Current); current != nil && s.Operation == nil {
		if observed.HasStarted {
			current.HasData, current.Quorum = true, nil
		}
		if current.HasData && observed.ClaimCounts[s.Current] == 0 && !observed.HasInstances {
			s.Current = 0
		}
	}
	s.Sets = slices.DeleteFunc(s.Sets, func(set Set) bool {
		used := set.Number == s.Current ||
			(s.Operation != nil && (set.Number == s.Operation.From || set.Number == s.Operation.To))
		return !used && observed.ClaimCounts[set.Number] == 0
	})
	if s.Restore != nil && !slices.ContainsFunc(observed.Requests,
		func(request Request) bool { return request.ID == s.Restore.ID }) {
		s.Restore = nil
	}
	if s.Upgrade != nil && s.Upgrade.ID != observed.UpgradeID {
		s.Upgrade = nil
	}
}

func (s *State) beginOperation(observed ObservedState) status.Outcome {
	op, current := &Operation{From: s.Current, Step: Checking, Since: observed.Now}, s.Find(s.Current)
	switch {
	case s.Restore != nil || observed.HasBootstrapPod:
		return status.Outcome{}
	case len(observed.Requests) > 0 && observed.Requests[0].Undo != "":
		return s.beginUndo(observed, op)
	case len(observed.Requests) > 0:
		version := observed.Version
		if current != nil {
			version = current.Version // An upgrade is a step of its own, which may be what has failed.
		}
		op.Kind, op.ID, op.Name = Restore, observed.Requests[0].ID, observed.Requests[0].Name
		op.To = s.Add(version, observed.Now)
	case current == nil && observed.MayInitialize && observed.HasBootstrap:
		op.Kind, op.Name, op.To, op.Step = Bootstrap, "bootstrap", s.Add(observed.Version, observed.Now), Building
	case current == nil && observed.MayInitialize:
		s.Current = s.Add(observed.Version, observed.Now)
		return status.Outcome{}
	case current != nil && current.Version < observed.Version && observed.AllHealthy && s.Upgrade == nil:
		op.Kind, op.ID, op.Name = Upgrade, observed.UpgradeID, fmt.Sprint("upgrade to ", observed.Version)
		op.To = s.Add(observed.Version, observed.Now)
	default:
		return status.Outcome{}
	}
	s.Operation = op
	return status.Reconciling(string(op.Kind)+"Started", "%s has started", op.Title())
}

func (s *State) beginUndo(observed ObservedState, op *Operation) status.Outcome {
	request := observed.Requests[0]
	op.Kind, op.ID, op.Name, s.Operation = Undo, request.ID, request.Name, op
	var previous Set
	for _, set := range s.Sets {
		if set.ReplacedBy == request.Undo && set.Replaced.After(previous.Replaced) {
			previous = set
		}
	}
	switch current := s.Find(s.Current); {
	case previous.Number == 0:
		return s.endOperation(observed, fmt.Sprintf("undo: no volumes that %q replaced are kept", request.Undo))
	case current != nil && previous.Version < current.Version:
		return s.endOperation(observed,
			fmt.Sprintf("undo: those volumes are of PostgreSQL %d, so restore to a time instead", previous.Version))
	}
	op.To, op.Result.Time = previous.Number, previous.Replaced
	return status.Reconciling("RestoreStarted", "%s has started", op.Title())
}

func (s *State) advanceChecking(observed ObservedState) status.Outcome {
	switch op := s.Operation; {
	case observed.Rejection.IsStalled():
		return s.endOperation(observed, op.joinFailure(observed.Rejection.Message))
	case op.Kind == Upgrade && observed.Version != s.Find(op.To).Version:
		return s.endOperation(observed, "it was withdrawn")
	case observed.Rejection.State != "" || observed.HasBootstrapPod:
	case op.Kind == Restore:
		op.Step, op.Since = Building, observed.Now
	case op.Kind == Undo:
		op.Step, op.Since = Prepared, observed.Now
	case observed.AllHealthy:
		op.Step, op.Since, op.Switching = Stopping, observed.Now, observed.Now
	default:
		// The upgrade begins again when the instances are healthy, and must not block a restore until then.
		s.dropSet(op.To)
		s.Operation = nil
	}
	return status.Outcome{}
}

func (s *State) dropSet(number int) {
	s.Sets = slices.DeleteFunc(s.Sets, func(set Set) bool { return set.Number == number })
}

// joinFailure adds to a failure those of the repositories that were tried before.
func (o *Operation) joinFailure(failure string) string {
	if o.Failure == "" {
		return failure
	}
	return o.Failure + "; in an earlier repository: " + failure
}

func (s *State) advanceBuilding(observed ObservedState, hasFallback bool) status.Outcome {
	op, failure := s.Operation, observed.BootstrapProgress.Failure
	if op.Kind == Restore && (observed.BootstrapBlocker.IsRejection() ||
		(op.Fallback > 0 && observed.BootstrapBlocker.IsStalled())) {
		failure = observed.BootstrapBlocker.Message
	}
	if op.Kind == Upgrade && (observed.BootstrapBlocker.IsStalled() ||
		(observed.BootstrapBlocker.State != "" && observed.Now.Sub(op.Since) > StartTimeout)) {
		failure = observed.BootstrapBlocker.Message
	}
	switch {
	case observed.BootstrapProgress.Done:
		op.Step, op.Since, op.Result, op.Failure = Prepared, observed.Now, observed.BootstrapProgress, ""
		s.Find(op.To).HasData, s.Find(op.To).Quorum = true, observed.InitialQuorum
	case failure != "" && op.Kind == Upgrade:
		op.Step, op.Since, op.Failure = Returning, observed.Now, failure
	case observed.BootstrapProgress.Failure != "" && hasFallback:
		// The fresh volume may be bound to another node than the earlier repository's.
		failed := op.To
		op.Step, op.Since, op.To = Checking, observed.Now, s.Add(s.Find(failed).Version, observed.Now)
		op.Fallback, op.Failure = op.Fallback+1, op.joinFailure(failure)
		s.dropSet(failed)
	case failure != "" && op.Kind == Restore: // A bootstrap retries, as there are no volumes to return to.
		return s.endOperation(observed, op.joinFailure(failure))
	}
	return status.Outcome{}
}

func (s *State) switchVolumes(observed ObservedState) {
	op := s.Operation
	if from := s.Find(op.From); from != nil && len(observed.Quorum) > 0 {
		from.Quorum = observed.Quorum
	}
	if op.Kind == Undo {
		s.NameStanza(op.To, observed.Now) // The old one would span the time for which these volumes were not in use.
	}
	op.Since = observed.Now
	if s.Find(op.To).HasData {
		op.Step, s.Current = Starting, op.To
	} else {
		op.Step = Building
	}
}

func (s *State) endOperation(observed ObservedState, failure string) status.Outcome {
	op := s.Operation
	op.Step, op.Since, op.Failure, s.Operation = Ended, observed.Now, failure, nil
	switch {
	case op.Kind == Restore || op.Kind == Undo:
		s.Restore = op
	case op.Kind == Upgrade && failure != "":
		s.Upgrade = op
	case op.Kind == Bootstrap && failure == "":
		s.Bootstrap = op
	}
	if failure != "" {
		if op.Kind != Undo { // It never had a primary, so it holds nothing that its source lacks.
			s.dropSet(op.To)
		}
		return status.Stalled(string(op.Kind)+"Failed", "%s failed: %s", op.Title(), failure)
	}
	s.Find(op.To).ReplacedBy, s.Find(op.To).Replaced = "", time.Time{}
	if from := s.Find(op.From); from != nil {
		from.ReplacedBy, from.Replaced = op.Name, op.Switching
	}
	return status.Outcome{State: v1.Ready, Reason: string(op.Kind) + "Succeeded", Message: op.Title() + " has succeeded"}
}

// Title names an operation in a sentence.
func (o *Operation) Title() string {
	if o.Kind == Restore || o.Kind == Undo {
		return "restore " + o.Name
	}
	return "the " + o.Name
}

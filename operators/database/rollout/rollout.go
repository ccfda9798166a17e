// Package rollout decides the next step for a database's instances. It is pure. Patroni elects the primary; this
// package orders restarts, scaling and repairs around it.
package rollout

import (
	"slices"
	"time"

	"brolly.dev/brolly/internal/status"
)

// Instance is what is known of one instance.
type Instance struct {
	Name string
	// Up reports whether its container runs, and Terminating whether its pod is being deleted.
	Up, Terminating bool
	// State is its state as Patroni reports it.
	State string
	// Primary reports whether it holds the lock and responds as a primary.
	Primary bool
	// Streaming reports whether it responds, and has caught up with the primary.
	Streaming bool
	// Synchronous reports whether commits wait for it, and it is known to have them all.
	Synchronous bool
	// Promotable reports whether Patroni could promote it, and Empty whether its volume has lost the data.
	Promotable, Empty bool
	// PodError is why its pod does not run.
	PodError status.Outcome

	// Outdated reports whether its pod is not of the current template.
	Outdated bool
	// TokenRevoked reports whether it is outdated by a token that the API server no longer accepts.
	TokenRevoked bool
	// Loaded reports whether it has read the current configuration, and Pending whether this needs a restart.
	Loaded, Pending bool
	// UnloadedFor is how long it has not been Loaded.
	UnloadedFor time.Duration
	// LowersLimit reports whether a pending setting is one that a replica cannot have less of than its primary.
	LowersLimit bool

	// StuckFor is how long it has not streamed and has made no progress, beside a working primary.
	StuckFor time.Duration
	// Cloning reports whether it is copying the primary, and Recovering whether it is starting, with no position to
	// show its progress.
	Cloning, Recovering bool
	// SlotLost reports whether the primary has discarded WAL that it needs.
	SlotLost bool
	// Protected reports whether it may hold commits that no other instance has.
	Protected bool
}

func (i Instance) isHealthy() bool { return !i.Terminating && (i.Primary || i.Streaming) }

// Action is something to do to one instance.
type Action int

// The actions.
const (
	Wait Action = iota
	// Switchover makes the instance the primary.
	Switchover
	// StepDown has the primary hand over to any synchronous standby.
	StepDown
	// Reload has Patroni write PostgreSQL's configuration again.
	Reload
	// Restart restarts PostgreSQL in its pod.
	Restart
	// Replace deletes the pod, for one of the current template.
	Replace
	// Rebuild discards the instance's data, and copies the primary's.
	Rebuild
)

// Step is the next thing to do, and what to report meanwhile.
type Step struct {
	Action
	// Index is the instance to act on.
	Index int
	status.Outcome
}

// How long a replica may be stuck before it is rebuilt: by default, while it is Recovering, and with SlotLost.
const (
	stuckTimeout    = 45 * time.Second
	recoveryTimeout = 30 * time.Minute
	lostSlotTimeout = stuckTimeout / 9
)

// stuckThreshold is how long a replica may make no progress before it counts as stuck.
const stuckThreshold = stuckTimeout / 3

func findPrimary(instances []Instance) int {
	return slices.IndexFunc(instances, func(instance Instance) bool { return instance.Primary })
}

// CanRemoveSurplus reports whether the instances beyond desiredCount can be removed: the primary is not among them, and
// every remaining instance has all the data.
func CanRemoveSurplus(instances []Instance, desiredCount int) bool {
	primary := findPrimary(instances)
	return primary >= 0 && primary < desiredCount &&
		!slices.ContainsFunc(instances[:desiredCount], func(instance Instance) bool { return !instance.isHealthy() })
}

// ChooseStep returns the next step. instances is in ordinal order, and has at least desiredCount elements.
func ChooseStep(instances []Instance, desiredCount int) Step {
	primary := findPrimary(instances)
	for i, instance := range instances {
		// A pod that serves no client can be replaced at any time, and the new template may fix it.
		idle := !instance.Up || (primary < 0 && instance.TokenRevoked) ||
			(primary >= 0 && instance.StuckFor > stuckThreshold && !instance.Cloning && !instance.Recovering)
		if instance.Outdated && !instance.Terminating && idle {
			return Step{Replace, i, status.Reconciling("Updating", "replacing %s", instance.Name)}
		}
	}
	if primary < 0 {
		return Step{Outcome: describeNoPrimary(instances)}
	}
	if step, needsRepair := chooseRepairStep(instances); needsRepair {
		return step
	}
	if primary >= desiredCount {
		if successor := ChooseSuccessor(instances[:desiredCount]); successor >= 0 && instances[successor].Synchronous {
			return Step{
				Switchover, successor, status.Reconciling("Scaling", "moving the primary to %s before scaling down",
					instances[successor].Name),
			}
		}
	}
	var unhealthy status.Outcome
	for _, instance := range instances[:desiredCount] {
		if !instance.isHealthy() {
			unhealthy = status.Worst(unhealthy, describeUnhealthy(instance))
		}
	}
	if unhealthy.State != "" {
		return Step{Outcome: unhealthy}
	}
	if len(instances) > desiredCount {
		last := instances[len(instances)-1]
		if last.Protected {
			return Step{Outcome: describeDiverged(last)}
		}
		return Step{Outcome: status.Reconciling("Scaling", "removing %s", last.Name)}
	}
	return chooseUpdateStep(instances, primary)
}

// ChooseSuccessor returns the replica that is best made the primary, or -1 if none can be.
func ChooseSuccessor(instances []Instance) int {
	best := -1
	for i, instance := range instances {
		if instance.Streaming && !instance.Terminating &&
			(best < 0 || (instance.Synchronous && !instances[best].Synchronous)) {
			best = i
		}
	}
	return best
}

// chooseUpdateStep restarts healthy instances one at a time: the replicas, and then the primary by a switchover.
func chooseUpdateStep(instances []Instance, primary int) Step {
	for i, instance := range instances {
		if !instance.Loaded {
			step := Step{Wait, i, status.Reconciling("Updating", "%s is loading its settings", instance.Name)}
			// Patroni ignores a change that arrives while PostgreSQL is starting.
			if instance.UnloadedFor > 5*time.Second {
				step.Action = Reload
			}
			return step
		}
	}
	replaceOrRestart := func(i int) Step {
		if instances[i].Outdated {
			return Step{Replace, i, status.Reconciling("Updating", "replacing %s", instances[i].Name)}
		}
		return Step{Restart, i, status.Reconciling("Updating", "restarting %s", instances[i].Name)}
	}
	if instances[primary].LowersLimit && len(instances) > 1 {
		return Step{
			Restart, primary, status.Reconciling("Updating",
				"restarting the primary first, as a replica cannot lower a limit before it"),
		}
	}
	for i, instance := range instances {
		if i != primary && (instance.Outdated || instance.Pending) {
			return replaceOrRestart(i)
		}
	}
	if !instances[primary].Outdated && !instances[primary].Pending {
		return Step{Outcome: status.Ready("%s ready", status.FormatCount(len(instances), "instance"))}
	}
	if len(instances) > 1 && !instances[ChooseSuccessor(instances)].Synchronous {
		return Step{Outcome: status.Reconciling("Updating", "waiting for a synchronous standby to move the primary to")}
	}
	if len(instances) > 1 {
		return Step{StepDown, primary, status.Reconciling("Updating", "moving the primary off %s", instances[primary].Name)}
	}
	return replaceOrRestart(primary)
}

// chooseRepairStep rebuilds a replica that cannot catch up. It takes one at a time: if the fault is not in the
// replicas, the first copy fails too, and the others keep their data.
func chooseRepairStep(instances []Instance) (Step, bool) {
	if slices.ContainsFunc(instances, func(instance Instance) bool { return instance.Cloning }) {
		return Step{}, false
	}
	for i, instance := range instances {
		if !instance.Up || instance.Terminating || instance.isHealthy() || instance.Protected || instance.State == "" {
			continue
		}
		switch {
		case instance.SlotLost && instance.StuckFor > lostSlotTimeout:
			return Step{Rebuild, i, status.Reconciling("Repairing",
				"rebuilding %s: the primary no longer has the WAL that it needs", instance.Name)}, true
		case instance.StuckFor > recoveryTimeout || (instance.StuckFor > stuckTimeout && !instance.Recovering):
			return Step{Rebuild, i, status.Reconciling("Repairing", "rebuilding %s: it cannot follow the primary (%s)",
				instance.Name, instance.State)}, true
		}
	}
	return Step{}, false
}

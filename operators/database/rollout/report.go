package rollout

import (
	"cmp"
	"strings"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// describeUnhealthy returns why an instance is not healthy.
func describeUnhealthy(instance Instance) status.Outcome {
	switch {
	case instance.PodError.State != "":
		instance.PodError.Message = instance.Name + ": " + instance.PodError.Message
		return instance.PodError
	case instance.Terminating:
		return status.Reconciling("InstanceDown", "%s is shutting down", instance.Name)
	case !instance.Up:
		return status.Reconciling("InstanceDown", "%s is not running", instance.Name)
	case instance.Protected && instance.StuckFor > stuckThreshold:
		return describeDiverged(instance)
	case instance.Cloning:
		return status.Reconciling("Cloning", "%s is copying the primary", instance.Name)
	}
	return status.Reconciling("InstanceDown", "%s is not following the primary yet", instance.Name)
}

func describeNoPrimary(instances []Instance) status.Outcome {
	var worst status.Outcome
	var lost, stale []string
	candidateExists, candidateRuns := false, false
	for _, instance := range instances {
		running := instance.Up && instance.State == "running"
		switch {
		case instance.Empty && instance.Promotable:
			lost = append(lost, instance.Name)
		case instance.Promotable:
			candidateExists, candidateRuns = true, candidateRuns || running
		case running:
			stale = append(stale, instance.Name)
		}
		if !instance.Up {
			worst = status.Worst(worst, describeUnhealthy(instance))
		}
	}
	switch {
	case lost != nil && !candidateExists:
		worst = status.Stalled(v1.ReasonDataMissing,
			"no primary: the volume of %s is empty, and no other is known to have every commit",
			strings.Join(lost, " and "))
	case worst.State == "":
		worst = status.Reconciling(v1.ReasonNoPrimary, "no primary yet: %s is %s", instances[0].Name,
			cmp.Or(instances[0].State, "starting"))
	case worst.IsStalled():
		worst.Message = "no primary: " + worst.Message
	default:
		worst.Reason, worst.Message = v1.ReasonNoPrimary, "no primary: "+worst.Message
	}
	if stale != nil && !candidateRuns {
		worst.Message += "; to promote a replica that may lack acknowledged commits, annotate the Database with " +
			v1.RequestPromote + "=" + strings.Join(stale, " or ")
	}
	return worst
}

func describeDiverged(instance Instance) status.Outcome {
	return status.Stalled("Diverged",
		"%s may hold commits that the promoted instance lacks, so it is kept as it is: copy out what you need, then delete its claim and its pod", instance.Name)
}

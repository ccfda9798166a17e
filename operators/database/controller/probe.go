package controller

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/patroni"
	"brolly.dev/brolly/operators/database/postgres"
	"brolly.dev/brolly/operators/database/rollout"
	"brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/operators/database/volumeset"
)

const (
	// usageInterval is how often a volume's usage is read for the metrics. With autoGrow, each reconcile reads it.
	usageInterval = 25 * time.Second
	// emptyVolumeTimeout is how long Patroni must report no data. A new instance does that for a few seconds.
	emptyVolumeTimeout = 5 * time.Second
)

// probeResult is the state of the instances, as their pods and PostgreSQL report it.
type probeResult struct {
	identity  *identity
	instances []*instance
	// primary is nil unless the instance that holds the lock answers as a primary.
	primary *instance
	// provisioned says that the application's database exists, and that its role has a password.
	provisioned bool
}

// instance is one ordinal. Its pod and its report may be nil.
type instance struct {
	rollout.Instance
	pod    *corev1.Pod
	report *postgres.Report
	// probeErr is why an instance that Patroni reports as running did not answer.
	probeErr error
	// usage is zero unless this reconcile has read it.
	usage agentapi.Usage
	// pendingSettings names the settings that a restart would apply.
	pendingSettings []string
}

func (p probeResult) hasInstance(matches func(*instance) bool) bool {
	return slices.ContainsFunc(p.instances, matches)
}

func (p probeResult) listRolloutInstances() []rollout.Instance {
	all := make([]rollout.Instance, len(p.instances))
	for i, one := range p.instances {
		all[i] = one.Instance
	}
	return all
}

// probeInstances returns c with the state of each instance. It asks PostgreSQL itself, because a crashed instance's
// annotations and labels do not change.
func (r *databaseReconciler) probeInstances(ctx context.Context, c cluster, identity *identity) cluster {
	c.probeResult = probeResult{identity: identity}
	instanceCount := c.desiredCount()
	for ordinal := range specs.MaxInstanceCount {
		if claim := c.claims[ordinal]; c.pods[ordinal] != nil || (claim != nil && claim.DeletionTimestamp == nil) {
			instanceCount = max(instanceCount, ordinal+1)
		}
	}
	usageTimer := timerKey{c.UID, "usage not read"}
	readUsage := c.Spec.Storage.AutoGrow != nil || r.timers.measure(usageTimer, true, "") > usageInterval
	if readUsage {
		r.timers.restart(usageTimer)
	}
	instances := make([]*instance, instanceCount)
	var probes sync.WaitGroup
	for ordinal := range instances {
		one := r.observeInstance(c, ordinal)
		instances[ordinal] = one
		if one.Up && readUsage {
			probes.Go(func() { one.usage, _ = c.newAgentClient(one.pod).GetUsage(ctx) }) // probeErr reports one that does not answer.
		}
		if one.State == patroni.Running {
			probes.Go(func() { one.report, one.probeErr = c.newServer(one).Probe(ctx) })
		}
	}
	probes.Wait()
	c.instances = instances
	for _, one := range instances {
		if one.report != nil && !one.report.Replica && one.Name == c.endpoints.Leader() {
			one.Primary, c.primary = true, one
			c.provisioned = one.report.HasDatabase && ptr.Deref(one.report.Verifier, "") != ""
		}
	}
	for _, one := range instances {
		r.probeReplication(ctx, c, one)
	}
	return c
}

// observeInstance returns what an instance's pod and claim show.
func (r *databaseReconciler) observeInstance(c cluster, ordinal int) *instance {
	one := &instance{Name: c.getInstanceName(ordinal), pod: c.pods[ordinal]}
	one.Promotable = c.endpoints.MayPromote(one.Name)
	one.Protected = c.claims[ordinal] != nil && c.claims[ordinal].Annotations[protectedAnnotation] != ""
	if one.pod == nil {
		return one
	}
	one.Up, one.Terminating, one.PodError = isRunning(one.pod), one.pod.DeletionTimestamp != nil, pods.Diagnose(one.pod)
	if !one.Up {
		return one
	}
	member := patroni.ReadMember(one.pod)
	uninitialized := member.Role == "uninitialized"
	one.State, one.Recovering = member.State, member.State == patroni.Starting
	one.Cloning = member.State == patroni.Cloning || uninitialized
	empty := uninitialized && member.State == patroni.Stopped && c.endpoints.Leader() == "" && ptr.Deref(c.currentSet(), volumeset.Set{}).HasData
	one.Empty = r.timers.measure(timerKey{one.pod.UID, "no data"}, empty, "") > emptyVolumeTimeout
	return one
}

// probeReplication sets the fields of an instance that depend on the primary's report.
func (r *databaseReconciler) probeReplication(ctx context.Context, c cluster, one *instance) {
	if c.primary != nil && one != c.primary {
		report := c.primary.report
		one.Streaming = one.report != nil && slices.Contains(report.Streaming, one.Name)
		one.Synchronous = one.Streaming && one.Promotable && slices.Contains(report.Synchronous, one.Name)
		one.SlotLost = slices.Contains(report.LostSlots, postgres.SlotName(one.Name))
	}
	if one.pod == nil {
		return
	}
	stuck, position := c.isStuck(ctx, one)
	one.StuckFor = r.timers.measure(timerKey{one.pod.UID, timerNotStreaming}, stuck, position)
	// A replica that has diverged can stay in recovery, where Patroni 4.0 never rewinds it. Its position shows that.
	one.Recovering = one.Recovering && position == ""
}

// isStuck reports whether a replica is known not to follow a primary that works. One that the operator cannot reach
// may be healthy, and must not be rebuilt as soon as its node returns. position is how far it has replayed, if known.
func (c cluster) isStuck(ctx context.Context, one *instance) (stuck bool, position string) {
	if c.primary == nil || !one.Up || one.Primary || slices.Contains(c.primary.report.Streaming, one.Name) {
		return false, ""
	}
	if one.report != nil {
		return true, one.report.Replayed
	}
	usage, err := c.newAgentClient(one.pod).GetUsage(ctx)
	return err == nil, usage.ReplaySegment
}

// isRunning reports whether a pod's container runs. On a lost node, the pod is not ready while its container's state
// does not change.
func isRunning(pod *corev1.Pod) bool {
	container := pods.FindContainerStatus(pod, specs.ContainerName)
	return pod.Status.PodIP != "" && container.State.Running != nil && (!container.Ready || pods.IsReady(pod) || pod.DeletionTimestamp != nil)
}

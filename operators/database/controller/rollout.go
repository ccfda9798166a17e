package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/patroni"
	"brolly.dev/brolly/operators/database/postgres"
	"brolly.dev/brolly/operators/database/rollout"
)

// anyInstance, as the value of v1.RequestSwitchover, leaves the choice to Patroni.
const anyInstance = "any"

var (
	restartBackoff = rollout.Backoff{InitialDelay: 5 * time.Second, Limit: 3}
	rebuildBackoff = rollout.Backoff{InitialDelay: time.Minute, Limit: 3}
)

type rolloutResult struct {
	outcome      status.Outcome
	switchedOver bool
}

// reconcileRollout takes at most one step that disrupts an instance.
func (r *databaseReconciler) reconcileRollout(ctx context.Context, in rolloutInput) (rolloutResult, error) {
	if in.switchoverTarget != nil {
		return r.reconcileSwitchoverRequest(ctx, in.cluster, *in.switchoverTarget)
	}
	step := in.chooseStep()
	target := in.instances[step.Index]
	if step.Action != rollout.Wait && step.Action != rollout.Reload && (target.Primary || target.Streaming) {
		if waiting, err := r.checkNoMigration(ctx, in.cluster, step.Message); waiting.IsSet() || err != nil {
			return rolloutResult{outcome: waiting}, err
		}
	}
	if !step.IsReady() {
		return r.runStepWithBackoff(ctx, in, step)
	}
	if in.state.Attempts.Expire(r.Clock.Now()) {
		return rolloutResult{outcome: step.Outcome}, r.saveState(ctx, in.cluster)
	}
	return rolloutResult{outcome: step.Outcome}, nil
}

// chooseStep is rollout.ChooseStep, with what the pods and the StatefulSet add to its outcome.
func (in rolloutInput) chooseStep() rollout.Step {
	step := rollout.ChooseStep(in.listRolloutInstances(), in.desiredCount())
	for _, one := range in.instances {
		if step.IsReady() && !pods.IsReady(one.pod) {
			step.Outcome = status.Reconciling("InstanceDown", "%s is not ready yet", one.Name)
		}
		if one.probeErr != nil && one.Name == in.endpoints.Leader() {
			step.Outcome = status.Reconciling(v1.ReasonNoPrimary, "the primary %s does not answer: %s", one.Name, postgres.DescribeError(one.probeErr))
		}
	}
	if step.IsReady() && !in.isTemplateObserved() {
		step.Outcome = status.Reconciling("Updating", "updating the instances")
	}
	if step.Reason == v1.ReasonDataMissing {
		step.Message += "; " + getRestoreAdvice(in.Database, false)
	}
	return step
}

// runStepWithBackoff runs a step, unless the same step has not helped before: it then waits, or gives up.
func (r *databaseReconciler) runStepWithBackoff(ctx context.Context, in rolloutInput, step rollout.Step) (rolloutResult, error) {
	target, now := in.instances[step.Index], r.Clock.Now()
	key, cause, backoff := "restart "+target.Name, in.getRestartCause(target), restartBackoff
	// The primary steps down so that it can be restarted, and it has been restarted for this cause already.
	futile := step.Action == rollout.StepDown && in.state.Attempts.Count(key, cause) > 0
	switch step.Action {
	case rollout.Wait, rollout.Reload:
		return r.runStep(ctx, in.cluster, step)
	case rollout.Rebuild:
		key, cause, backoff = "rebuild "+target.Name, fmt.Sprint("slot lost: ", target.SlotLost), rebuildBackoff
	case rollout.Switchover, rollout.StepDown:
		key = "switchover"
	}
	delay, exhausted := in.state.Attempts.GetDelay(key, cause, backoff, now)
	if futile || (exhausted && delay == 0) {
		remedy := step.Message
		if len(target.pendingSettings) > 0 {
			remedy += " for " + strings.Join(target.pendingSettings, ", ")
		}
		return rolloutResult{outcome: status.Stalled("RemedyFailed", "%s has not helped, and is not repeated: see the log of pod %s, and then %s",
			remedy, target.Name, rollout.RetryAdvice)}, nil
	}
	if delay > 0 {
		return rolloutResult{outcome: step.WithRequeueAfter(delay)}, nil
	}
	result, err := r.runStep(ctx, in.cluster, step)
	// A conflict changes nothing, nor does a rebuild that Patroni refuses while it is busy. Any other failed step may disrupt.
	if status.IsStale(err) || (err != nil && step.Action == rollout.Rebuild) {
		return result, err
	}
	in.state.Attempts.Record(key, cause, r.Clock.Now())
	return result, cmp.Or(err, r.saveState(ctx, in.cluster))
}

// getRestartCause returns a digest of all that a restart of an instance is to apply.
func (in rolloutInput) getRestartCause(target *instance) string {
	cause := []string{
		in.configurationDigest, in.statefulSet.Status.UpdateRevision, string(in.serviceAccountUID), fmt.Sprint(in.Generation),
		strings.Join(target.pendingSettings, ","),
	}
	for _, name := range target.pendingSettings {
		cause = append(cause, target.report.Altered[name])
	}
	return digest.Compute(cause)
}

func (r *databaseReconciler) runStep(ctx context.Context, c cluster, step rollout.Step) (rolloutResult, error) {
	target, api := c.instances[step.Index], patroni.API{TLS: c.identity.tls}
	result, reason := rolloutResult{outcome: step.Outcome}, "Restarting"
	var err error
	switch step.Action {
	case rollout.Wait:
		return result, nil
	case rollout.Replace:
		err = r.removeInstancePod(ctx, target.pod)
	case rollout.Reload:
		reason, err = "Reloading", api.Reload(ctx, target.pod.Status.PodIP)
		r.timers.reset(timerKey{target.pod.UID, timerNotLoaded})
	case rollout.Restart:
		err = api.Restart(ctx, target.pod.Status.PodIP)
	case rollout.Switchover:
		reason, err = "Switchover", api.Switchover(ctx, c.primary.pod.Status.PodIP, c.primary.Name, target.Name)
	case rollout.StepDown:
		reason, err = "Switchover", api.Switchover(ctx, target.pod.Status.PodIP, target.Name, "")
	case rollout.Rebuild:
		reason, err = "Rebuilding", r.rebuildReplica(ctx, c, api, target)
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w", step.Message, err)
	}
	r.RecordEvent(c.Database, reason, "%s", step.Message)
	result.switchedOver = step.Action == rollout.Switchover || step.Action == rollout.StepDown
	return result, nil
}

// removeInstancePod deletes a pod unless its state has changed since it was observed. Patroni's heartbeat changes its
// resource version every two seconds, which is less than a reconcile can take.
func (r *databaseReconciler) removeInstancePod(ctx context.Context, observed *corev1.Pod) error {
	latest := &corev1.Pod{}
	if found, err := kube.Find(ctx, r.Client, observed.Namespace, observed.Name, latest); err != nil {
		return err
	} else if found && latest.UID == observed.UID && patroni.IsHeartbeat(observed, latest) {
		return r.Remove(ctx, latest)
	}
	return r.Remove(ctx, observed)
}

func (r *databaseReconciler) rebuildReplica(ctx context.Context, c cluster, api patroni.API, replica *instance) error {
	if err := c.newServer(c.primary).DropSlot(ctx, postgres.SlotName(replica.Name)); err != nil {
		return err
	}
	// A long rewind looks like a stuck replica, and only Patroni can tell them apart.
	force := replica.SlotLost || replica.State == patroni.Starting
	if err := api.Reinitialize(ctx, replica.pod.Status.PodIP, force); err != nil {
		return err
	}
	r.timers.reset(timerKey{replica.pod.UID, timerNotStreaming})
	r.IncrementCounter(c.Database, repairsMetric)
	return nil
}

// reconcileSwitchoverRequest moves the primary to the named instance, at the user's request.
func (r *databaseReconciler) reconcileSwitchoverRequest(ctx context.Context, c cluster, name string) (rolloutResult, error) {
	candidates := c.listRolloutInstances()[:c.desiredCount()]
	index := slices.IndexFunc(candidates, func(one rollout.Instance) bool { return one.Name == name })
	if name == anyInstance {
		index = rollout.ChooseSuccessor(candidates)
	}
	if waiting, err := r.checkNoMigration(ctx, c, "moving the primary"); waiting.IsSet() || err != nil {
		return rolloutResult{outcome: waiting}, err
	}
	pending := rolloutResult{outcome: status.Reconciling("Switchover", "moving the primary")}
	switch {
	case index < 0 && name != anyInstance:
		return pending, r.refuseRequest(ctx, c.Database, v1.RequestSwitchover, "there is no instance "+name+`; name one, or say "any"`)
	case index >= 0 && candidates[index].Primary:
		return pending, r.consumeRequest(ctx, c.Database, v1.RequestSwitchover)
	case index < 0 || !candidates[index].Streaming:
		return pending, r.refuseRequest(ctx, c.Database, v1.RequestSwitchover, "no such replica is following a primary")
	case !candidates[index].Synchronous:
		return pending, nil // Commits are about to wait for it, and then Patroni can promote it.
	}
	// First, as a request for "any" that ran twice would move the primary twice.
	if err := r.consumeRequest(ctx, c.Database, v1.RequestSwitchover); err != nil {
		return pending, err
	}
	step := rollout.Step{Action: rollout.Switchover, Index: index}
	step.Outcome = status.Reconciling("Switchover", "moving the primary off %s, as was asked", c.primary.Name)
	if name == anyInstance && len(candidates) == len(c.instances) {
		step.Action, step.Index = rollout.StepDown, slices.Index(c.instances, c.primary)
	}
	result, err := r.runStep(ctx, c, step)
	result.outcome = pending.outcome
	return result, err
}

// resetAttempts clears, at the user's request, the record of all that the operator has given up.
func (r *databaseReconciler) resetAttempts(ctx context.Context, c cluster) error {
	if !metav1.HasAnnotation(c.ObjectMeta, v1.RequestRetryUpdate) {
		return nil
	}
	c.state.Attempts = nil
	for _, update := range []*rollout.PodUpdate{c.state.Instances, c.state.RepositoryHost} {
		if update != nil {
			update.Failed, update.Cause = "", ""
		}
	}
	if err := r.saveState(ctx, c); err != nil {
		return err
	}
	return r.consumeRequest(ctx, c.Database, v1.RequestRetryUpdate)
}

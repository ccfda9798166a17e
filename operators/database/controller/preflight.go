package controller

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/rollout"
	"brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/operators/database/stored"
	"brolly.dev/brolly/operators/database/tuning"
)

type preflightResult struct {
	outcome status.Outcome
	// running says that a check is under way, after which the instances will be updated.
	running bool
}

// reconcilePreflight accepts a new image or new parameters only after a temporary server has started with them.
// With one instance there is no replica to try them on. It sets c.state.Accepted.
func (r *databaseReconciler) reconcilePreflight(ctx context.Context, c cluster) (preflightResult, error) {
	current := ptr.Deref(c.state.Accepted, stored.Accepted{})
	if c.state.Accepted == nil && c.statefulSet != nil {
		current.Image = c.statefulSet.Spec.Template.Spec.Containers[0].Image
	}
	// After an update that failed, the image that the instances have is not the accepted one.
	instanceImage := ptr.Deref(c.state.Instances, rollout.PodUpdate{}).Current.Image
	desired := stored.Accepted{Image: cmp.Or(c.Spec.Image, instanceImage, current.Image, r.image)}
	if c.Spec.Image == "" && c.Spec.UpdatePolicy == v1.UpdateAutomatic {
		desired.Image = r.image
	}
	current.Image = cmp.Or(current.Image, desired.Image)

	var verdict status.Outcome
	var pod *corev1.Pod
	var err error
	desired.Parameters, err = tuning.Parse(c.Spec.Parameters)
	if err != nil {
		verdict = status.Stalled("InvalidParameter", "%v", err)
	} else if desired.Image != current.Image || (len(desired.Parameters) > 0 && !maps.Equal(desired.Parameters, current.Parameters)) {
		pod = r.newBuilder(c).BuildPreflightPod(desired.Image, desired.Parameters, c.version())
		if verdict, err = r.runPreflightPod(ctx, c, pod); err != nil {
			return preflightResult{}, err
		}
	}
	result := preflightResult{running: verdict.State == v1.Reconciling}
	for _, existing := range c.preflightPods {
		if pod == nil || existing.Name != pod.Name {
			if err := r.Remove(ctx, existing); err != nil {
				return result, err
			}
		}
	}
	switch {
	case !verdict.IsSet():
		current = desired
	case c.state.Accepted == nil && (c.primary == nil || !verdict.IsStalled()):
		// There is no fallback: a new database must not start with other settings than its own, and one that has
		// lost its state must not be restarted with them.
		return result, verdict.Err()
	}
	c.state.Accepted, result.outcome = &current, verdict
	return result, nil
}

// runPreflightPod returns the zero Outcome once the check has passed.
func (r *databaseReconciler) runPreflightPod(ctx context.Context, c cluster, desired *corev1.Pod) (status.Outcome, error) {
	running := status.Reconciling("Trying", "checking the image and the parameters on a temporary server")
	index := slices.IndexFunc(c.preflightPods, func(pod *corev1.Pod) bool { return pod.Name == desired.Name })
	if index < 0 {
		// After a rejection, as by a quota, the instances are still managed.
		rejection, err := status.SplitError(r.createOneShotPod(ctx, c, desired, c.Spec.Resources))
		return cmp.Or(rejection, running), err
	}
	pod := c.preflightPods[index]
	exit := pods.FindContainerStatus(pod, specs.ContainerName).State.Terminated // A sidecar that admission has added may still run.
	switch {
	case exit == nil && !pods.IsFinished(pod):
		return status.Worst(pods.Diagnose(pod), running), nil
	case exit != nil && exit.ExitCode == 0:
		return status.Outcome{}, nil
	case exit == nil || pod.Status.Reason != "":
		return running, r.Remove(ctx, pod) // It was evicted, which proves nothing.
	case exit.ExitCode == agentapi.ExitCodeRejected:
		return status.Stalled("InvalidParameter", "%s", exit.Message), nil
	}
	names := strings.Join(slices.Sorted(maps.Keys(c.Spec.Parameters)), ", ")
	return status.Stalled("TrialFailed", "a temporary server did not start with the image and the parameters [%s]: %s; delete pod %s to try again",
		names, pods.DescribeFailure(pod), pod.Name), nil
}

// createOneShotPod creates a preflight pod or a bootstrap pod. Where admission rejects its small requests, as a
// LimitRange can, it gets instanceResources. If that is rejected too, the first rejection is returned.
func (r *databaseReconciler) createOneShotPod(ctx context.Context, c cluster, pod *corev1.Pod, instanceResources *corev1.ResourceRequirements) error {
	large := pod.DeepCopy()
	large.Spec.Containers[0].Resources = tuning.WithDefaultRequests(instanceResources)
	err := client.IgnoreAlreadyExists(r.CreateOwned(ctx, c.Database, pod))
	if outcome, _ := status.ClassifyError(err); outcome.IsRejection() && client.IgnoreAlreadyExists(r.CreateOwned(ctx, c.Database, large)) == nil {
		return nil
	}
	return err
}

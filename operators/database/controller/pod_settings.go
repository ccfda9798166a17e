package controller

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/admission"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/rollout"
	"brolly.dev/brolly/operators/database/specs"
)

// podSettingsAnnotation, on the StatefulSet and the Deployment, holds the digest of the settings that its template has.
const podSettingsAnnotation = "brolly.dev/pod-settings"

const (
	// How long a pod with new settings may fail to start. While the database serves, a cluster autoscaler gets time to add a node.
	outageStartTimeout         = 30 * time.Second
	repositoryHostStartTimeout = time.Minute
	startTimeout               = 5 * time.Minute
	// podCreationTimeout is how long an instance's pod may be missing before a dry run asks admission why.
	podCreationTimeout = 3 * time.Second
)

type podSettingsResult struct {
	outcome status.Outcome
	// rejections says, by instance name, why admission rejects a missing pod. Only the StatefulSet's events would show that.
	rejections map[string]status.Outcome
}

// reconcilePodSettings decides which settings the instances' template gets. It sets c.state.Instances.
func (r *databaseReconciler) reconcilePodSettings(ctx context.Context, c cluster) (podSettingsResult, error) {
	if err := specs.CheckResources(&c.Spec.Postgres); err != nil {
		invalid := status.Stalled(v1.ReasonInvalidSpec, "%v", err)
		if c.state.Instances == nil {
			return podSettingsResult{}, invalid.Err()
		}
		return podSettingsResult{outcome: invalid}, nil
	}
	observed, result, err := r.observeInstanceUpdate(ctx, c)
	if err != nil {
		return result, err
	}
	desired := specs.GetPodSettings(&c.Spec, c.state.Accepted.Image)
	outcome, err := r.advanceUpdate(ctx, c, &c.state.Instances, desired, observed, func() (status.Outcome, error) {
		return r.checkReplacementPod(ctx, c, desired, c.state.Current)
	})
	result.outcome = status.Worst(result.outcome, outcome)
	return result, err
}

// advanceUpdate stores a change before it is acted on. A first update has nothing to roll back to, and is stored later.
func (r *databaseReconciler) advanceUpdate(ctx context.Context, c cluster, update **rollout.PodUpdate, desired specs.PodSettings,
	observed rollout.PodObservation, check func() (status.Outcome, error),
) (status.Outcome, error) {
	if *update == nil {
		*update = &rollout.PodUpdate{Current: desired}
		return status.Outcome{}, nil
	}
	before := digest.Compute(*update)
	outcome, err := (*update).Advance(desired, observed, check)
	if err == nil && digest.Compute(*update) != before {
		err = r.saveState(ctx, c)
	}
	return outcome, err
}

func (r *databaseReconciler) observeInstanceUpdate(ctx context.Context, c cluster) (rollout.PodObservation, podSettingsResult, error) {
	statefulSet := c.statefulSet
	observed := rollout.PodObservation{Exists: statefulSet != nil, Serving: c.findRunningInstance() != nil}
	result := podSettingsResult{rejections: map[string]status.Outcome{}}
	if statefulSet == nil || c.state.Instances == nil || c.state.IsHalted() || statefulSet.Status.ObservedGeneration != statefulSet.Generation ||
		statefulSet.Annotations[podSettingsAnnotation] != c.podSettings().Digest() {
		return observed, result, nil
	}
	observed.Updated = true
	var failure status.Outcome
	for ordinal, one := range c.instances[:min(len(c.instances), int(*statefulSet.Spec.Replicas))] {
		isCurrent := one.pod != nil && one.pod.Labels[appsv1.StatefulSetRevisionLabel] == statefulSet.Status.UpdateRevision
		observed.Updated = observed.Updated && isCurrent && (one.Primary || one.Streaming)
		missingFor := r.timers.measure(timerKey{c.UID, "no pod " + one.Name}, one.pod == nil, "")
		switch {
		case isCurrent:
			failure = status.Worst(failure, one.PodError)
		case one.pod == nil && missingFor < podCreationTimeout:
			result.outcome = result.outcome.WithRequeueAfter(podCreationTimeout)
		case one.pod == nil:
			pod := r.newBuilder(c).BuildInstancePod(c.podSettings(), c.state.Current, c.version(), ordinal)
			rejection, err := admission.CheckPod(ctx, r.Client, pod, nil)
			if err != nil {
				return observed, result, err
			}
			result.rejections[one.Name], failure = rejection, status.Worst(failure, rejection)
		}
	}
	timeout := startTimeout
	if c.primary == nil {
		timeout = outageStartTimeout
	}
	var requeueAfter time.Duration
	observed.Failure, requeueAfter = r.checkStartTimeout(timerKey{c.UID, "instances not started"}, c.state.Instances, failure, timeout)
	result.outcome = result.outcome.WithRequeueAfter(requeueAfter)
	return observed, result, nil
}

// checkStartTimeout returns the message of a failure that has lasted for the timeout since an update began, and when
// to check again.
func (r *databaseReconciler) checkStartTimeout(key timerKey, update *rollout.PodUpdate, failure status.Outcome, timeout time.Duration,
) (message string, requeueAfter time.Duration) {
	failing := failure.IsSet() && update.Previous != nil
	if failing {
		requeueAfter = 2 * time.Second
	}
	if r.timers.measure(key, failing, update.Current.Digest()) >= timeout {
		message = failure.Message
	}
	return message, requeueAfter
}

func (c cluster) findRunningInstance() *instance {
	for _, one := range c.instances {
		if one.Up && !one.Terminating {
			return one
		}
	}
	return nil
}

// checkReplacementPod asks admission about an instance's pod on a volume set, which starts when one instance has stopped.
func (r *databaseReconciler) checkReplacementPod(ctx context.Context, c cluster, settings specs.PodSettings, set int) (status.Outcome, error) {
	replaced := c.getInstanceName(0)
	if running := c.findRunningInstance(); running != nil {
		replaced = running.Name
	}
	pod := r.newBuilder(c).BuildInstancePod(settings, set, c.version(), 0)
	return admission.CheckPod(ctx, r.Client, pod, labels.SelectorFromSet(labels.Set{appsv1.StatefulSetPodNameLabel: replaced}))
}

// reconcileRepositoryHostSettings decides which settings the repository host's template gets. It sets
// c.state.RepositoryHost. live is nil if there is no Deployment.
func (r *databaseReconciler) reconcileRepositoryHostSettings(ctx context.Context, c cluster, live *appsv1.Deployment) (status.Outcome, error) {
	desired := c.podSettings()
	desired.Resources = c.Spec.Backup.Resources
	if c.Spec.Backup.S3 != nil {
		desired.ServiceAccountName = c.Spec.Backup.S3.ServiceAccountName
	}
	observed := rollout.PodObservation{Exists: live != nil, Serving: live != nil && findReadyPod(c.repositoryHostPods) != nil}
	var requeueAfter time.Duration
	if update := c.state.RepositoryHost; update != nil && live != nil && live.Annotations[podSettingsAnnotation] == update.Current.Digest() {
		observed.Updated = observed.Serving && isRolledOut(live)
		failure := getPodRejection(live)
		for _, pod := range c.repositoryHostPods {
			failure = status.Worst(failure, pods.Diagnose(pod))
		}
		key := timerKey{c.UID, "repository host not started"}
		observed.Failure, requeueAfter = r.checkStartTimeout(key, update, failure, repositoryHostStartTimeout)
	}
	outcome, err := r.advanceUpdate(ctx, c, &c.state.RepositoryHost, desired, observed, func() (status.Outcome, error) {
		deployment := r.newBuilder(c).BuildRepositoryHost(desired, c.state.Lineage)
		pod := &corev1.Pod{Namespace: c.Namespace, Name: deployment.Name, Labels: deployment.Spec.Template.Labels, Spec: deployment.Spec.Template.Spec}
		return admission.CheckPod(ctx, r.Client, pod, labels.SelectorFromSet(specs.GetRepositoryHostSelector(c.Name)))
	})
	outcome.Message = "backup: " + outcome.Message
	return outcome.WithRequeueAfter(requeueAfter), err
}

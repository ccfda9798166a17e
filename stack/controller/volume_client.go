package controller

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/volumebackup"
)

// podPollInterval is how often a backup or a restore looks at its pods in the cache. No watch maps those to it.
const podPollInterval = 200 * time.Millisecond

// stackClient is the access to a Stack's objects that the three reconcilers share.
type stackClient struct {
	*reconciler.Client
	observer *observe.Observer
	// volumesImage has the agent and restic.
	volumesImage string
	openShift    bool
}

// newVolumeBuilder returns the builder of a spec's backup pods.
func (c stackClient) newVolumeBuilder(ctx context.Context, stack *v1.Stack, desired *compose.Application) (volumebackup.Builder, error) {
	restricted, err := c.observer.Resolver.IsRestricted(ctx, stack.Namespace)
	return volumebackup.Builder{
		Stack: stack, Image: c.volumesImage, Settings: desired.GetVolumeBackup(), Restricted: restricted, OpenShift: c.openShift,
	}, err
}

// checkBucketSecrets is Stalled if a Secret of a bucket does not exist. Its pod would wait for that with no cause in its status.
func (c stackClient) checkBucketSecrets(ctx context.Context, namespace string, s3 *v1.S3) (status.Outcome, error) {
	for _, name := range s3.ListSecrets() {
		if found, err := c.Lookup(ctx, namespace, name, kube.NewMetadata(workload.SecretKind)); !found {
			return status.Stalled(v1.ReasonReferenceMissing, "s3: Secret %s does not exist", name).WithRequeueAfter(status.RecheckInterval), err
		}
	}
	return status.Outcome{}, nil
}

// createVolumePod returns why a pod that reaches a repository cannot be created, which is zero if it was.
func (c stackClient) createVolumePod(ctx context.Context, owner client.Object, pod *corev1.Pod, repository volumebackup.Repository) (status.Outcome, error) {
	if missing, err := c.checkBucketSecrets(ctx, owner.GetNamespace(), repository.S3); missing.IsSet() {
		return missing, err
	}
	return status.SplitError(c.CreateOwned(ctx, owner, pod))
}

// diagnoseVolumePod returns why a pod has not started within a minute, if that shows.
func (c stackClient) diagnoseVolumePod(pod *corev1.Pod) status.Outcome {
	const gracePeriod = time.Minute
	if pod.Status.Phase != corev1.PodPending {
		return status.Outcome{}
	}
	if remaining := gracePeriod - c.Clock.Since(pod.CreationTimestamp.Time); remaining > 0 {
		return status.RequeueAfter(remaining)
	}
	return pods.Diagnose(pod)
}

// removePod deletes a pod even if its status has changed since it was read.
func (c stackClient) removePod(ctx context.Context, pod *corev1.Pod) error {
	return c.Remove(ctx, &corev1.Pod{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, DeletionTimestamp: pod.DeletionTimestamp})
}

// removeRequestPods deletes the pods of a backup or a restore. Even a finished pod keeps its claims from being deleted.
func (c stackClient) removeRequestPods(ctx context.Context, request client.Object, stackName string) error {
	all, err := c.ListPods(ctx, &v1.Stack{Namespace: request.GetNamespace(), Name: stackName})
	for i := range all {
		if err == nil && metav1.IsControlledBy(&all[i], request) {
			err = c.removePod(ctx, &all[i])
		}
	}
	return err
}

func prefixVolume(name string, outcome status.Outcome) status.Outcome {
	if outcome.IsSet() {
		outcome.Message = "volume " + name + ": " + outcome.Message
	}
	return outcome
}

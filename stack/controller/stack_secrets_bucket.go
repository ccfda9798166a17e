package controller

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/generated"
	"brolly.dev/brolly/internal/generated/secretstore"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/volumebackup"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
)

// reconcileSecretsInBucket is findStoredSecrets for a Stack whose only backups are its volumes'. Whenever the Secret or the
// repository changes, a pod merges the two, as the operator connects to no bucket.
func (r *stackReconciler) reconcileSecretsInBucket(ctx context.Context, s observe.Snapshot, builder volumebackup.Builder,
	secret *corev1.Secret,
) (*v1.StoredSecrets, status.Outcome, error) {
	repository := builder.GetRepository()
	task := agentapi.Secrets{
		Lineage: s.Volumes.Lineage, IncludesValues: v1.AllowsSecrets(builder.Settings.IncludeSecrets, repository.S3),
		PublicKey: r.sealingKey.PublicKey().Bytes(),
	}
	input := digest.Compute([]any{secret.UID, secret.ResourceVersion, repository.GetLocation(""), task.IncludesValues})
	desired, err := builder.BuildSecretsPod(task, input)
	if err != nil {
		return nil, status.Outcome{}, err
	}
	s.Volumes.Secrets = cmp.Or(s.Volumes.Secrets, &volumebackup.SecretsRecord{})
	record, pod, settings := s.Volumes.Secrets, s.FindPodByName(desired.Name), volumebackup.ReadInfo(desired).Settings+input
	var blocker status.Outcome
	switch {
	case pod != nil && pods.IsFinished(pod) && pod.DeletionTimestamp == nil:
		if volumebackup.ReadInfo(pod).Input == input {
			err = r.recordSecretsResult(ctx, s, pod, secret, settings)
		}
		if err == nil {
			err = r.removePod(ctx, pod)
		}
	case pod != nil:
		blocker = r.diagnoseVolumePod(pod)
		if blocker.RequeueAfter == 0 && pod.Status.Phase == corev1.PodPending && volumebackup.ReadInfo(pod).Settings+input != settings {
			err = r.removePod(ctx, pod)
		}
	case record.Digest != input:
		if blocker.RequeueAfter = record.Failure.GetRetryDelay(settings, r.Clock.Now()); blocker.RequeueAfter == 0 {
			blocker, err = r.createVolumePod(ctx, s.Stack, desired, repository)
		}
	}
	if record.Digest == input {
		return &record.Status, status.Outcome{}, err
	}
	if record.Failure.Count > 0 {
		blocker = status.Worst(blocker, status.Stalled(record.Failure.Reason, "%s", record.Failure.Message))
	}
	wait := status.Worst(blocker, status.Reconciling(v1.ReasonWaiting, "comparing them with the bucket"))
	wait.Message = "generated secrets: " + wait.Message
	return nil, wait, err
}

// recordSecretsResult adds to the Secret what only the bucket has, and stores the result in s.Volumes.
func (r *stackReconciler) recordSecretsResult(ctx context.Context, s observe.Snapshot, pod *corev1.Pod, secret *corev1.Secret, settings string) error {
	record := s.Volumes.Secrets
	if result := volumebackup.ReadResult(pod); result.Reason != "" {
		record.Failure = record.Failure.Next(result.Reason, result.Message, settings, r.Clock.Now().UTC())
		return r.saveVolumeState(ctx, s)
	}
	merge, err := r.readSealedMerge(ctx, pod)
	if err != nil { // An earlier process of the operator had the key, or the node is unreachable. The next pod may do better.
		record.Failure = record.Failure.Next(v1.ReasonBackupFailed, "cannot read the log of pod "+pod.Name+": "+err.Error(), settings, r.Clock.Now().UTC())
		return r.saveVolumeState(ctx, s)
	}
	if len(merge.Recovered) > 0 { // This changes the Secret, so another pod follows.
		r.RecordEvent(s.Stack, "SecretsRecovered", "Secret %s has the values that are in the bucket", secret.Name)
		return secretstore.AddValues(ctx, r.Client.Client, s.Stack.Name, secret, merge.Recovered)
	}
	*record = volumebackup.SecretsRecord{Digest: volumebackup.ReadInfo(pod).Input, Status: merge.Status}
	return r.saveVolumeState(ctx, s)
}

func (r *stackReconciler) readSealedMerge(ctx context.Context, pod *corev1.Pod) (generated.Merge, error) {
	options := &corev1.PodLogOptions{Container: volumebackup.ContainerName, LimitBytes: new(int64(4 << 20))}
	log, err := r.podLogs.Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx)
	if err != nil {
		return generated.Merge{}, err
	}
	// The two streams' lines are in no order, and no other line is as long.
	longest := slices.MaxFunc(strings.Split(string(log), "\n"), func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	return agentapi.OpenMerge(r.sealingKey, longest)
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/operators/database/retained"
)

// runPrunePod returns the size of a bucket's backups in bytes.
func (s *session) runPrunePod(ctx context.Context, bucket retained.UnusedBucket, deleteBackups bool) (int64, error) {
	pod, err := bucket.BuildPod(deleteBackups)
	if err != nil {
		return 0, err
	}
	for _, volume := range pod.Spec.Volumes {
		if volume.Secret == nil {
			continue
		}
		if found, err := kube.Find(ctx, s, pod.Namespace, volume.Secret.SecretName, kube.NewMetadata("Secret")); !found {
			return 0, cmp.Or(err, fmt.Errorf("the Secret %s does not exist", volume.Secret.SecretName))
		}
	}
	if err := s.Create(ctx, pod); err != nil {
		return 0, err
	}
	// If this fails, the pod has ended and uses no resources.
	defer func() { _ = s.Delete(context.WithoutCancel(ctx), pod) }()
	const startTimeout = 5 * time.Minute
	err = wait.PollUntilContextCancel(ctx, 200*time.Millisecond, false, func(ctx context.Context) (bool, error) {
		if err := s.refreshObject(ctx, pod); err != nil {
			return false, err
		}
		switch cause := pods.Diagnose(pod); {
		case pods.IsFinished(pod):
			return true, nil
		case cause.IsStalled() || (!pods.HasStarted(pod) && time.Since(pod.CreationTimestamp.Time) > startTimeout):
			return false, errors.New(cmp.Or(cause.Message, "pod "+pod.Name+" does not start"))
		}
		return false, nil
	})
	if err != nil {
		return 0, err
	}
	return bucket.ReadSize(pod)
}

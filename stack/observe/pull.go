package observe

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/specs"
)

// ListPullGroups returns the pods that the latest revision, which is pending, needs to pull its images.
func (s Snapshot) ListPullGroups() ([]specs.PullGroup, error) {
	pulls, err := s.Revisions.ListPulls()
	if err != nil {
		return nil, err
	}
	return specs.GroupPulls(s.Stack, s.Revisions.Latest().Number(), pulls)
}

// FindPullPod returns a group's pod, or nil.
func (s Snapshot) FindPullPod(group specs.PullGroup) *corev1.Pod {
	if pod := s.FindPodByName(group.PodName); pod != nil && metav1.IsControlledBy(pod, s.Stack) {
		return pod
	}
	return nil
}

func (s Snapshot) describePull() (release.Pull, error) {
	groups, err := s.ListPullGroups()
	result := release.Pull{Digests: map[string]string{}}
	for _, group := range groups {
		pod := cmp.Or(s.FindPullPod(group), &corev1.Pod{})
		for i, pull := range group.Pulls {
			container := pods.FindContainerStatus(pod, specs.FormatPullContainerName(i))
			if isPulled(container) {
				result.Digests[pull.Reference] = findDigest(pod, container)
				continue
			}
			result.Remaining = append(result.Remaining, pull.Reference)
			if cause := diagnosePull(pod, container, pull.Container); cause.IsSet() {
				cause.Message = pull.Reader.Name + ": " + cause.Message
				result.Error = status.Worst(result.Error, cause)
			}
		}
	}
	return result, err
}

// HasPulledAll reports whether a group's pod has reported all its images.
func HasPulledAll(pod *corev1.Pod, group specs.PullGroup) bool {
	for i := range group.Pulls {
		if !isPulled(pods.FindContainerStatus(pod, specs.FormatPullContainerName(i))) {
			return false
		}
	}
	return true
}

func isPulled(container corev1.ContainerStatus) bool {
	exit := container.State.Terminated
	return container.ImageID != "" || container.State.Running != nil || (exit != nil && !exit.StartedAt.IsZero())
}

// findDigest compares with the pod's own image, as admission may have rewritten that to a mirror.
func findDigest(pod *corev1.Pod, reported corev1.ContainerStatus) string {
	for _, container := range pod.Spec.Containers {
		if container.Name == reported.Name && container.ImagePullPolicy != corev1.PullNever {
			return compose.FindPullableDigest(container.Image, reported.ImageID)
		}
	}
	return ""
}

// diagnosePull returns why one container's image is not pulled, in terms of the reader's container.
func diagnosePull(pod *corev1.Pod, container corev1.ContainerStatus, readerContainer string) status.Outcome {
	if pods.IsFinished(pod) {
		return status.Stalled(v1.ReasonImagePull, "pod %s has ended before its image was pulled: %s", pod.Name,
			pods.DescribeFailure(pod))
	}
	alone := *pod
	container.Name = readerContainer
	alone.Status.ContainerStatuses = []corev1.ContainerStatus{container}
	return pods.Diagnose(&alone)
}

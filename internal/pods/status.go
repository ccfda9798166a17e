// Package pods reads from a pod's status why it does not run.
package pods

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// IsReady reports whether a pod passes its checks and is not being deleted.
func IsReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	})
}

// HasStarted reports whether any of a pod's programs has run.
func HasStarted(pod *corev1.Pod) bool {
	ran := func(state corev1.ContainerState) bool {
		return state.Running != nil || (state.Terminated != nil && state.Terminated.Reason != "StartError" && !state.Terminated.StartedAt.IsZero())
	}
	return slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), func(container corev1.ContainerStatus) bool {
		return ran(container.State) || ran(container.LastTerminationState)
	})
}

// IsFinished reports whether all of a pod's containers have terminated and will not restart.
func IsFinished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
}

// WasInterrupted reports whether a pod that runs to its end was deleted before that.
func WasInterrupted(pod *corev1.Pod) bool {
	if pod.DeletionTimestamp == nil {
		return false
	}
	deleted := pod.DeletionTimestamp.Add(-time.Duration(ptr.Deref(pod.DeletionGracePeriodSeconds, 0)) * time.Second)
	// Once the containers have exited, the kubelet deletes the pod again, and the API server moves the timestamp to then.
	// The stack operator removes its finalizer as soon as it sees a pod end.
	if slices.Contains(pod.Finalizers, v1.Finalizer) {
		const maxKubeletDelay = 30 * time.Second
		deleted = deleted.Add(-maxKubeletDelay)
	}
	return !IsFinished(pod) || slices.ContainsFunc(pod.Status.ContainerStatuses, func(container corev1.ContainerStatus) bool {
		return container.State.Terminated != nil && !container.State.Terminated.FinishedAt.Time.Before(deleted)
	})
}

// Diagnose returns the root cause that keeps a pod from running, or the zero Outcome if none shows.
// Messages stay the same while the kubelet tries again, so that status does not flap.
func Diagnose(pod *corev1.Pod) status.Outcome {
	if pod.DeletionTimestamp != nil {
		return status.Outcome{}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if outcome := diagnoseContainer(container); outcome.State != "" {
			return outcome
		}
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			// Not Stalled: a cluster autoscaler may be adding a node.
			cause, _, _ := strings.Cut(condition.Message, " preemption:")
			return status.Reconciling(v1.ReasonUnschedulable, "no node fits pod %s: %s", pod.Name, cause)
		}
	}
	return status.Outcome{}
}

func diagnoseContainer(container corev1.ContainerStatus) status.Outcome {
	if waiting := container.State.Waiting; waiting != nil {
		switch waiting.Reason {
		case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull":
			return status.Stalled(v1.ReasonImagePull, "cannot pull image %s", container.Image)
		case "InvalidImageName":
			return status.Stalled(v1.ReasonImagePull, "%s is not a valid image name", container.Image)
		case "CreateContainerConfigError", "CreateContainerError":
			cause, _, _ := strings.Cut(waiting.Message, " (pod:")
			if strings.Contains(cause, "runAsNonRoot") {
				cause += "; set securityContext.runAsUser"
			}
			return status.Stalled(v1.ReasonCannotStart, "container %s cannot start: %s", container.Name, cause)
		}
	}
	// An exit or two are common while what a program needs comes up. Unknown is a node's restart.
	const crashes = 2
	last := container.LastTerminationState.Terminated
	if container.Ready || last == nil || last.Reason == "Unknown" || container.RestartCount < crashes {
		return status.Outcome{}
	}
	// A program that stopped long ago and starts slowly now is in no loop.
	if container.State.Running != nil && last.FinishedAt.Sub(last.StartedAt.Time) > 10*time.Minute {
		return status.Outcome{}
	}
	return status.Stalled(v1.ReasonCrashLoop, "container %s is in CrashLoopBackOff (%s)", container.Name, describeExit(last))
}

// FindLastCrash returns the container that exited last, among those that have done so at least twice, and that exit.
func FindLastCrash(pod *corev1.Pod) (container corev1.ContainerStatus, exit *corev1.ContainerStateTerminated) {
	if pod.DeletionTimestamp != nil {
		return container, nil
	}
	for i, candidate := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		ended := candidate.State.Terminated
		if i < len(pod.Status.InitContainerStatuses) && ended != nil && ended.ExitCode == 0 {
			continue // It has completed.
		}
		last, exitCount := cmp.Or(ended, candidate.LastTerminationState.Terminated), candidate.RestartCount
		if candidate.State.Running == nil {
			exitCount++ // The restart after its last exit is yet to come.
		}
		isRepeated := last != nil && last.Reason != "Unknown" && exitCount >= 2
		if isRepeated && (exit == nil || last.FinishedAt.After(exit.FinishedAt.Time)) {
			container, exit = candidate, last
		}
	}
	return container, exit
}

// GetLastRepeatedCrash returns the time of the exit that FindLastCrash finds, or the zero time.
func GetLastRepeatedCrash(pod *corev1.Pod) time.Time {
	_, exit := FindLastCrash(pod)
	return ptr.Deref(exit, corev1.ContainerStateTerminated{}).FinishedAt.Time
}

// StoppedMessage describes a pod that was deleted or evicted before it finished.
const StoppedMessage = "its pod was stopped"

// DescribeFailure returns why a pod that runs to its end has failed.
func DescribeFailure(pod *corev1.Pod) string {
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if ended := container.State.Terminated; ended != nil && ended.ExitCode != 0 {
			return describeExit(ended)
		}
	}
	return cmp.Or(pod.Status.Message, StoppedMessage)
}

func describeExit(state *corev1.ContainerStateTerminated) string {
	switch state.Reason {
	case "OOMKilled":
		return "out of memory; raise resources.limits.memory"
	case "StartError":
		return state.Message[max(0, strings.LastIndex(state.Message, "exec:")):]
	}
	return fmt.Sprintf("exit code %d", state.ExitCode)
}

// FindContainerStatus returns the status of the named container, which is zero until the kubelet reports it.
// Admission may have added other containers, in any position.
func FindContainerStatus(pod *corev1.Pod, name string) corev1.ContainerStatus {
	for _, container := range pod.Status.ContainerStatuses {
		if container.Name == name {
			return container
		}
	}
	return corev1.ContainerStatus{}
}

// GetEndTime returns when the last container of a finished pod exited, or if none has run, when the pod was created.
func GetEndTime(pod *corev1.Pod) time.Time {
	end := pod.CreationTimestamp.Time
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if ended := container.State.Terminated; ended != nil && ended.FinishedAt.After(end) {
			end = ended.FinishedAt.Time
		}
	}
	return end
}

// GetTerminationMessage returns what the named container wrote as it exited.
func GetTerminationMessage(pod *corev1.Pod, container string) string {
	return ptr.Deref(FindContainerStatus(pod, container).State.Terminated, corev1.ContainerStateTerminated{}).Message
}

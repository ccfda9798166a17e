package observe

import (
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/specs"
)

// FindPod returns a Job's pod, or nil.
func (s Snapshot) FindPod(job *batchv1.Job) *corev1.Pod {
	for i := range s.Pods {
		if metav1.IsControlledBy(&s.Pods[i], job) {
			return &s.Pods[i]
		}
	}
	return nil
}

// DescribeJob returns the state of a Job and its pod.
func (s Snapshot) DescribeJob(job *batchv1.Job) release.Job {
	state := release.Job{
		Name: job.Name, Task: release.Task(job.Labels[v1.LabelComponent]), Created: job.CreationTimestamp.Time,
	}
	// A Job without these labels belongs to no revision.
	state.Revision, _ = strconv.ParseInt(job.Labels[specs.RevisionLabel], 10, 64)
	state.Attempt, _ = strconv.Atoi(job.Labels[specs.AttemptLabel])
	pod := s.FindPod(job)
	if pod != nil {
		state.Started, state.Error = pods.HasStarted(pod), pods.Diagnose(pod)
		state.Scheduled = ptr.Deref(pod.Status.StartTime, metav1.Time{}).Time
	}
	state.HasNoPod = pod == nil && job.Status.Active+job.Status.Succeeded+job.Status.Failed == 0
	failure := pods.StoppedMessage
	for _, condition := range job.Status.Conditions {
		isTerminal := condition.Type == batchv1.JobComplete || condition.Type == batchv1.JobFailed
		if isTerminal && condition.Status == corev1.ConditionTrue {
			state.Ended, state.Succeeded = condition.LastTransitionTime.Time, condition.Type == batchv1.JobComplete
		}
	}
	// The Job controller neither completes a deleted Job nor creates a pod for it. It only updates the counts.
	isIdle := (pod == nil || pods.IsFinished(pod)) && job.Status.Active+ptr.Deref(job.Status.Terminating, 0) == 0
	if state.Ended.IsZero() && job.DeletionTimestamp != nil && isIdle {
		state.Ended, failure = job.DeletionTimestamp.Time, "its Job was deleted"
		state.Succeeded = job.Status.Succeeded > 0 || (pod != nil && pod.Status.Phase == corev1.PodSucceeded)
	}
	if metav1.HasAnnotation(job.ObjectMeta, specs.InterruptedAnnotation) || (pod != nil && pods.WasInterrupted(pod)) {
		state.Succeeded = false
	}
	if state.Ended.IsZero() || state.Succeeded {
		state.Started = state.Started || state.Succeeded
		return state
	}
	if pod == nil {
		state.Started = !state.HasNoPod // The deleted pod may have started.
	} else {
		failure = pods.DescribeFailure(pod)
	}
	state.Error = status.Stalled("JobFailed", "failed: %s", failure)
	return state
}

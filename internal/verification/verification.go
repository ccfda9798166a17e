// Package verification has what the verifications of a database and of a volume share: a CronJob whose pod restores a
// backup onto a scratch claim, and the result of its last run. It is pure.
package verification

import (
	"cmp"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
)

// Deadline ends a run that cannot start, as for lack of a node, so that it blocks no later one.
const Deadline = 24 * time.Hour

// NewScratchSource returns a volume like claim, which is deleted with its pod.
func NewScratchSource(claim *corev1.PersistentVolumeClaim) corev1.VolumeSource {
	return corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{
		VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{Spec: claim.Spec},
	}}
}

// Describe returns the result of a pod that has finished. failure is its own account of why it failed, if it has one.
func Describe(pod *corev1.Pod, failure string) *v1.VerificationStatus {
	result := &v1.VerificationStatus{Time: metav1.NewTime(pods.GetEndTime(pod))}
	if pod.Status.StartTime != nil {
		result.Duration.Duration = max(result.Time.Sub(pod.Status.StartTime.Time), 0)
	}
	if pod.Status.Phase != corev1.PodSucceeded {
		result.Failure = status.Truncate(cmp.Or(failure, pods.DescribeFailure(pod)), 1000)
	}
	return result
}

// Update returns the latest of the last result, which may be nil, and those of the finished pods. A run that has ended
// with no pod counts as a failure.
func Update(last *v1.VerificationStatus, cronJob *batchv1.CronJob, all []*corev1.Pod, getFailure func(*corev1.Pod) string) *v1.VerificationStatus {
	for _, pod := range all {
		if pods.IsFinished(pod) && (last == nil || !pods.GetEndTime(pod).Before(last.Time.Time)) {
			last = Describe(pod, getFailure(pod))
		}
	}
	scheduled := cronJob.Status.LastScheduleTime
	isUnreported := scheduled != nil && (last == nil || last.Time.Before(scheduled))
	if !isUnreported || len(cronJob.Status.Active) > 0 || len(all) > 0 {
		return last
	}
	if succeeded := cronJob.Status.LastSuccessfulTime; succeeded != nil && !succeeded.Before(scheduled) {
		return &v1.VerificationStatus{Time: *succeeded, Duration: metav1.Duration{Duration: succeeded.Sub(scheduled.Time)}}
	}
	return &v1.VerificationStatus{
		Time:    *scheduled,
		Failure: fmt.Sprintf("its pod did not finish: see the events of the Jobs of CronJob %s, such as for an exceeded quota", cronJob.Name),
	}
}

// DescribeFailure returns what a result, which may be nil, adds to BackupsHealthy.
func DescribeFailure(last *v1.VerificationStatus, cronJobName string) status.Outcome {
	if last == nil || last.Failure == "" {
		return status.Outcome{}
	}
	return status.Stalled(v1.ReasonVerificationFailed, "the last verification failed: %s; to repeat it, run: kubectl create job verify --from=cronjob/%s",
		last.Failure, cronJobName)
}

package services

import (
	"context"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/timing"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/operators/services/specs"
)

// reconcileCronJob applies the CronJob of a scheduled service.
func (r appServiceReconciler) reconcileCronJob(ctx context.Context, service *v1.AppService) (status.Outcome, error) {
	if err := timing.Check(service.Spec.Timing); err != nil {
		return status.Stalled(v1.ReasonInvalidSpec, "%v", err), nil
	}
	w, err := r.Prepare(ctx, service, &service.Spec.Workload)
	if err != nil {
		return status.Outcome{}, err
	}
	w.ContentDigest = "" // Each run reads them when it starts.
	template, err := w.BuildTemplate()
	if err != nil {
		return status.Outcome{}, err
	}
	job := specs.BuildCronJob(service, w.Labels, template)
	if err := r.Sync(ctx, service, job); err != nil {
		return status.Outcome{}, err
	}
	reported := &service.Status
	reported.Replicas, reported.ReadyReplicas = 0, 0
	reported.LastScheduleTime, reported.LastSuccessfulTime = job.Status.LastScheduleTime, job.Status.LastSuccessfulTime

	runs, err := r.ListPods(ctx, service)
	if err != nil {
		return status.Outcome{}, err
	}
	reported.Draining = workload.IsDraining(&template, runs)
	for i := range runs {
		// A run that could never start would hold up all later ones, even after its spec is corrected.
		outdated := runs[i].Status.Phase == corev1.PodPending && !workload.MatchesTemplate(&runs[i], &template)
		if outdated || (service.Spec.Stopped && !pods.IsFinished(&runs[i])) {
			if err := r.deleteJobOfPod(ctx, &runs[i]); err != nil {
				return status.Outcome{}, err
			}
		}
	}
	return r.AttributeToDatabase(ctx, service, w, evaluateSchedule(service, &template, runs))
}

// evaluateSchedule reports a run that cannot start. One that starts and fails is not the operator's concern.
func evaluateSchedule(service *v1.AppService, template *corev1.PodTemplateSpec, runs []corev1.Pod) status.Outcome {
	switch {
	case service.Spec.Stopped:
		return workload.EvaluateStop(runs)
	case service.Spec.Suspend:
		return status.Ready("suspended")
	}
	return status.Worst(status.Ready("runs at %s", service.Spec.Schedule), workload.DiagnosePods(template, runs))
}

func (r appServiceReconciler) deleteJobOfPod(ctx context.Context, pod *corev1.Pod) error {
	owner := metav1.GetControllerOf(pod)
	if owner == nil || owner.Kind != "Job" || pod.DeletionTimestamp != nil {
		return nil
	}
	job := &batchv1.Job{Namespace: pod.Namespace, Name: owner.Name}
	return client.IgnoreNotFound(r.Delete(ctx, job, client.Preconditions{UID: &owner.UID}, client.PropagationPolicy(metav1.DeletePropagationBackground)))
}

package pods

import (
	"cmp"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
)

// BuildCronJob returns a CronJob for one of Brolly's own tasks. Its runs never overlap, and one that fails is not repeated.
func BuildCronJob(name string, timing v1.Timing, deadline time.Duration, template corev1.PodTemplateSpec) *batchv1.CronJob {
	jobLabels := map[string]string{v1.LabelStack: template.Labels[v1.LabelStack], v1.LabelComponent: template.Labels[v1.LabelComponent]}
	return &batchv1.CronJob{Name: name, Spec: batchv1.CronJobSpec{
		Schedule: timing.Schedule, TimeZone: new(cmp.Or(timing.TimeZone, "Etc/UTC")),
		ConcurrencyPolicy: batchv1.ForbidConcurrent, Suspend: new(false),
		SuccessfulJobsHistoryLimit: new(int32(1)), FailedJobsHistoryLimit: new(int32(1)),
		// Without labels of its own, a Job gets its pod's, and would count as one that the operator has created.
		JobTemplate: batchv1.JobTemplateSpec{Labels: jobLabels, Spec: batchv1.JobSpec{
			BackoffLimit: new(int32(0)), ActiveDeadlineSeconds: new(int64(deadline.Seconds())), Template: template,
		}},
	}}
}

// DisableSidecars keeps a service mesh from adding a container that would never exit.
func DisableSidecars(pod *metav1.ObjectMeta) {
	metav1.SetMetaDataLabel(pod, "sidecar.istio.io/inject", "false")
	metav1.SetMetaDataAnnotation(pod, "linkerd.io/inject", "disabled")
}

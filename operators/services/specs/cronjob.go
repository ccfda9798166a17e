// Package specs builds the CronJob of a scheduled AppService. It is pure.
package specs

import (
	"cmp"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
)

// BuildCronJob returns the CronJob. A golden file pins it.
func BuildCronJob(service *v1.AppService, labels map[string]string, template corev1.PodTemplateSpec) *batchv1.CronJob {
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return &batchv1.CronJob{Name: service.Name, Spec: batchv1.CronJobSpec{
		Schedule:          service.Spec.Schedule,
		TimeZone:          new(cmp.Or(service.Spec.TimeZone, "Etc/UTC")),
		ConcurrencyPolicy: batchv1.ForbidConcurrent,
		Suspend:           new(service.Spec.Stopped || service.Spec.Suspend),
		JobTemplate: batchv1.JobTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels},
			Spec:       batchv1.JobSpec{BackoffLimit: new(int32(2)), Template: template},
		},
	}}
}

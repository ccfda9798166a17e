package specs

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
)

// A helper pod has a workload's image, and runs none of its code. It pulls that image, or backs up or restores a volume.

// SelectPlacement returns the fields that decide which node runs a pod, as which user, and with which pull credentials.
func SelectPlacement(pod corev1.PodSpec) corev1.PodSpec {
	return corev1.PodSpec{
		ImagePullSecrets:   pod.ImagePullSecrets,
		ServiceAccountName: pod.ServiceAccountName,
		SecurityContext:    pod.SecurityContext,
		NodeName:           pod.NodeName,
		NodeSelector:       pod.NodeSelector,
		Affinity:           &corev1.Affinity{NodeAffinity: ptr.Deref(pod.Affinity, corev1.Affinity{}).NodeAffinity},
		Tolerations:        pod.Tolerations,
		SchedulerName:      pod.SchedulerName,
		PriorityClassName:  pod.PriorityClassName,
		RuntimeClassName:   pod.RuntimeClassName,
		HostUsers:          pod.HostUsers,
	}
}

// SetHelperFields sets what every helper pod has. podLabels are the workload's, which a policy may require.
func SetHelperFields(metadata *metav1.ObjectMeta, spec *corev1.PodSpec, stack *v1.Stack, component string, podLabels map[string]string) {
	metadata.Labels = labels.Merge(podLabels, buildTaskLabels(stack, component))
	metadata.Labels[v1.LabelStackJob] = stack.Name
	pods.DisableSidecars(metadata)
	spec.RestartPolicy = corev1.RestartPolicyNever
	spec.AutomountServiceAccountToken, spec.EnableServiceLinks = new(false), new(false)
	spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: "brolly.dev/never"}} // A Service may select podLabels.
}

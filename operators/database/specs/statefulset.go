package specs

import (
	"math"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/patroni"
	"brolly.dev/brolly/operators/database/volumeset"
)

// buildInstanceTemplate returns the instances' pods on a volume set. A change to its result for the same input restarts
// every user's database when the operator is upgraded, so a golden file pins it.
func (b Builder) buildInstanceTemplate(settings PodSettings, set, version int) corev1.PodTemplateSpec {
	name := b.Database.Name
	spec := b.buildServerSpec(settings, agentapi.CommandInstance, version, nil)
	spec.ServiceAccountName = name
	spec.Affinity = pods.BuildAntiAffinity(GetInstanceSelector(name))
	spec.TerminationGracePeriodSeconds = new(int64(180))
	addVolume(&spec, "tls", agentapi.TLSDir, newCertificateSource(name))
	container := &spec.Containers[0]
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: getClaimTemplateName(set), MountPath: agentapi.VolumeDir})
	container.Env = append(container.Env,
		corev1.EnvVar{Name: agentapi.EnvDatabase, Value: name},
		newFieldVariable(agentapi.EnvPod, "metadata.name"),
		newFieldVariable(agentapi.EnvNamespace, "metadata.namespace"),
		newFieldVariable(agentapi.EnvIP, "status.podIP"))
	container.Ports = []corev1.ContainerPort{
		{Name: agentapi.PortName, ContainerPort: agentapi.PostgresPort, Protocol: corev1.ProtocolTCP},
		{Name: "patroni", ContainerPort: agentapi.PatroniPort, Protocol: corev1.ProtocolTCP},
		{Name: agentapi.BackrestPortName, ContainerPort: agentapi.BackrestPort, Protocol: corev1.ProtocolTCP},
		{Name: "metrics", ContainerPort: agentapi.ExporterPort, Protocol: corev1.ProtocolTCP},
	}
	container.StartupProbe = newPatroniProbe("/readiness", 1, math.MaxInt32) // A copy or a recovery has no time limit.
	container.ReadinessProbe = newPatroniProbe("/readiness", 3, 3)
	container.LivenessProbe = newPatroniProbe("/liveness", 10, 6)
	podLabels := labels.Merge(objectmeta.BuildLabels(v1.DatabaseOperator, b.Database), GetMemberLabels(name, set))
	return corev1.PodTemplateSpec{Labels: podLabels, Spec: spec}
}

func newPatroniProbe(path string, periodSeconds, failureThreshold int32) *corev1.Probe {
	get := &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(agentapi.PatroniPort), Scheme: corev1.URISchemeHTTPS}
	return &corev1.Probe{HTTPGet: get, PeriodSeconds: periodSeconds, TimeoutSeconds: 5, FailureThreshold: failureThreshold}
}

// BuildStatefulSet returns the instances on a volume set. size is that of a new claim.
func (b Builder) BuildStatefulSet(settings PodSettings, set *volumeset.Set, size resource.Quantity, instanceCount int) *appsv1.StatefulSet {
	name := b.Database.Name
	claim := buildDataClaim(b.Database, set, getClaimTemplateName(set.Number), size)
	claim.Labels = labels.Merge(objectmeta.BuildLabels(v1.DatabaseOperator, b.Database), claim.Labels)
	return &appsv1.StatefulSet{Name: name, Spec: appsv1.StatefulSetSpec{
		Replicas:            new(int32(instanceCount)), //nolint:gosec // It is at most MaxInstanceCount.
		Selector:            &metav1.LabelSelector{MatchLabels: GetInstanceSelector(name)},
		ServiceName:         name + patroni.Config,
		PodManagementPolicy: appsv1.ParallelPodManagement,
		// The order of restarts depends on which instance is the primary, which only the operator knows.
		UpdateStrategy:       appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
		Template:             b.buildInstanceTemplate(settings, set.Number, set.Version),
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{*claim},
	}}
}

// BuildInstancePod returns the pod that the StatefulSet would create on a volume set, for a dry run.
func (b Builder) BuildInstancePod(settings PodSettings, set, version, ordinal int) *corev1.Pod {
	template, name := b.buildInstanceTemplate(settings, set, version), GetInstanceName(b.Database.Name, ordinal)
	data := corev1.Volume{Name: getClaimTemplateName(set), VolumeSource: newClaimSource(GetClaimName(set, name))}
	template.Spec.Volumes = append(template.Spec.Volumes, data)
	return &corev1.Pod{Namespace: b.Database.Namespace, Name: name, Labels: template.Labels, Spec: template.Spec}
}

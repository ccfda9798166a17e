package operator

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/apply"
)

// trimObject drops what no operator reads from the cache, and shares what many objects have in common.
func (d Definition) trimObject(item any) (any, error) {
	object, ok := item.(client.Object)
	if !ok {
		return item, nil
	}
	d.trimManagedFields(object)
	maps.DeleteFunc(object.GetAnnotations(), func(key, _ string) bool {
		return key == corev1.LastAppliedConfigAnnotation || apply.ArgoCDAnnotations.Has(key)
	})
	switch object := object.(type) {
	case *metav1.PartialObjectMetadata:
		digest, hasDigest := object.Annotations[apply.DigestAnnotation]
		object.Annotations = nil
		if hasDigest && object.Labels[v1.LabelManagedBy] == d.Name {
			object.Annotations = map[string]string{apply.DigestAnnotation: digest}
		} else if object.Namespace != "" && object.Labels[v1.LabelManagedBy] != d.Name {
			object.Labels, object.OwnerReferences = nil, nil
		}
	case *corev1.Pod:
		trimPod(object)
	case *corev1.PersistentVolumeClaim:
		internClaim(object)
	case *appsv1.Deployment:
		trimTemplate(&object.Spec.Template)
	case *appsv1.StatefulSet:
		trimTemplate(&object.Spec.Template)
		for i := range object.Spec.VolumeClaimTemplates {
			internClaim(&object.Spec.VolumeClaimTemplates[i])
		}
	case *rbacv1.Role:
		object.Rules = nil
	case *networkingv1.NetworkPolicy:
		object.Spec = networkingv1.NetworkPolicySpec{}
	}
	if d.Trim != nil {
		d.Trim(object)
	}
	object.SetLabels(internLabels(object.GetLabels()))
	return item, nil
}

// trimManagedFields keeps the operator's own managed fields, and of Brolly's kinds, what anyone has applied.
func (d Definition) trimManagedFields(object client.Object) {
	_, isResource := object.(v1.Resource)
	var kept []metav1.ManagedFieldsEntry
	var key strings.Builder
	for _, entry := range object.GetManagedFields() {
		if !apply.IsApplyEntry(entry, d.Name) && (!isResource || !apply.IsApplyEntry(entry, entry.Manager)) {
			continue
		}
		text := entry.FieldsV1.GetRawString()
		if owners := object.GetOwnerReferences(); len(owners) > 0 {
			text = strings.Replace(text, string(owners[0].UID), apply.OwnerUIDPlaceholder, 1)
		}
		key.WriteString(entry.Manager + text)
		kept = append(kept, metav1.ManagedFieldsEntry{Manager: entry.Manager, Operation: metav1.ManagedFieldsOperationApply, FieldsV1: metav1.NewFieldsV1(text)})
	}
	object.SetManagedFields(intern(managedFieldsPool, key.String(), kept))
}

// trimPod keeps a pod's node, and the status that shows whether it runs and why not.
func trimPod(pod *corev1.Pod) {
	full := &pod.Status
	if pod.Labels[v1.LabelComponent] == v1.PullComponent {
		return // It exists for seconds, and its images and their IDs are read.
	}
	pod.Spec = corev1.PodSpec{NodeName: pod.Spec.NodeName}
	pod.Status = corev1.PodStatus{
		Phase: full.Phase, Reason: full.Reason, Message: full.Message, PodIP: full.PodIP, StartTime: full.StartTime,
		InitContainerStatuses: trimContainerStatuses(full.InitContainerStatuses), ContainerStatuses: trimContainerStatuses(full.ContainerStatuses),
		Conditions: slices.Clone(slices.DeleteFunc(full.Conditions, func(condition corev1.PodCondition) bool {
			return condition.Type != corev1.PodReady && condition.Type != corev1.PodScheduled
		})),
	}
}

func trimContainerStatuses(containers []corev1.ContainerStatus) []corev1.ContainerStatus {
	for i, full := range containers {
		containers[i] = corev1.ContainerStatus{
			Name: full.Name, Image: full.Image, Ready: full.Ready, RestartCount: full.RestartCount, State: full.State, LastTerminationState: full.LastTerminationState,
		}
	}
	return containers
}

// trimTemplate keeps a template's annotations, and its containers' images and ports.
func trimTemplate(template *corev1.PodTemplateSpec) {
	containers := make([]corev1.Container, len(template.Spec.Containers))
	for i, container := range template.Spec.Containers {
		containers[i] = corev1.Container{Image: container.Image, Ports: container.Ports}
	}
	template.Labels, template.Spec = internLabels(template.Labels), corev1.PodSpec{Containers: containers}
}

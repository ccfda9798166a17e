package workload

import (
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	strict "sigs.k8s.io/json"
)

// applyTemplatePatch applies the user's podTemplate. The CRDs do not embed the pod schema, so typos show here.
func applyTemplatePatch(template *corev1.PodTemplateSpec, user *runtime.RawExtension) error {
	if user == nil {
		return nil
	}
	// A merge trusts the types in a patch.
	if err := json.Unmarshal(user.Raw, &corev1.PodTemplateSpec{}); err != nil {
		return fmt.Errorf("podTemplate: %w", err)
	}
	original, err := json.Marshal(template)
	if err != nil {
		return err
	}
	merged, err := strategicpatch.StrategicMergePatch(original, user.Raw, corev1.PodTemplateSpec{})
	if err != nil {
		return fmt.Errorf("podTemplate: %w", err)
	}
	*template = corev1.PodTemplateSpec{}
	unknown, err := strict.UnmarshalStrict(merged, template)
	if err != nil {
		return fmt.Errorf("podTemplate: %w", err)
	}
	if len(unknown) > 0 {
		return fmt.Errorf("podTemplate: %w", unknown[0])
	}
	for _, container := range slices.Concat(template.Spec.InitContainers, template.Spec.Containers) {
		if container.Image == "" {
			return fmt.Errorf("podTemplate: container %q has no image; the program's own container is named %q", container.Name, ContainerName)
		}
	}
	// A merge puts sidecars first, where kubectl would take one for the main container.
	if len(template.Spec.Containers) > 1 {
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, "kubectl.kubernetes.io/default-container", ContainerName)
	}
	return nil
}

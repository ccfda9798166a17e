package workload

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
)

// NoContents stands in a status for an empty ContentDigest.
const NoContents = "none"

// GetContents returns a template's ContentDigest, as a status has it.
func GetContents(template *corev1.PodTemplateSpec) string {
	return cmp.Or(template.Annotations[contentsAnnotation], NoContents)
}

// BuildOrderedTemplate is BuildTemplate, except that it delays a restart for a new ContentDigest alone until the
// owner's Stack allows it. It then returns the live template, and that digest. live may be nil.
func (w Workload) BuildOrderedTemplate(owner metav1.Object, live *appsv1.Deployment) (corev1.PodTemplateSpec, string, error) {
	template, err := w.BuildTemplate()
	annotations := owner.GetAnnotations()
	// A workload that a deleted Stack has orphaned has no one to wait for.
	isOrdered := annotations[v1.AnnotationOrderedRestarts] != "" && metav1.GetControllerOfNoCopy(owner) != nil
	if err != nil || !isOrdered || live == nil || w.Spec.Stopped || *live.Spec.Replicas == 0 {
		return template, "", err
	}
	contents := GetContents(&template)
	if contents == annotations[v1.AnnotationAllowedContents] || contents == GetContents(&live.Spec.Template) {
		return template, "", nil
	}
	w.ContentDigest = live.Spec.Template.Annotations[contentsAnnotation]
	unchanged, err := w.BuildTemplate()
	if unchanged.Annotations[templateAnnotation] != live.Spec.Template.Annotations[templateAnnotation] {
		return template, "", err
	}
	return unchanged, contents, err
}

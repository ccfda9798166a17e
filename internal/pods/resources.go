package pods

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"brolly.dev/brolly/internal/digest"

	corev1 "k8s.io/api/core/v1"
)

// CheckResources returns an error for a request that is above its limit.
func CheckResources(resources *corev1.ResourceRequirements) error {
	if resources == nil {
		return nil
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		request := resources.Requests[name]
		if limit, limited := resources.Limits[name]; limited && request.Cmp(limit) > 0 {
			return fmt.Errorf("resources.requests.%s: %s is above the limit of %s", name, &request, &limit)
		}
	}
	return nil
}

// NewSmallRequests returns the default requests of a pod that mostly waits, or that runs briefly.
func NewSmallRequests() corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("64Mi")}
}

// NewJSONVariable escapes the value, so that the kubelet does not expand $(NAME) in it.
func NewJSONVariable(name string, value any) corev1.EnvVar {
	return corev1.EnvVar{Name: name, Value: strings.ReplaceAll(string(digest.Marshal(value)), "$", "$$")}
}

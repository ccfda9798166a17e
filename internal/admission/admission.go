// Package admission asks the API server whether it would accept a pod, before the pods that it replaces are stopped.
//
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;create
package admission

import (
	"context"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	podresource "k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
)

// CheckPod makes a dry run of a pod, and returns the rejection, which is zero if there is none. What the pods that
// match replaced use of a quota counts as free. With a nil selector, no pod is replaced.
func CheckPod(ctx context.Context, c *reconciler.Client, pod *corev1.Pod, replaced labels.Selector) (status.Outcome, error) {
	// The name is checked only after admission has accepted the pod.
	rejection, err := status.SplitError(client.IgnoreAlreadyExists(c.Create(ctx, pod.DeepCopy(), client.DryRunAll)))
	shortfall := parseShortfall(rejection.Message)
	if shortfall == nil || replaced == nil {
		return rejection, err
	}
	var live corev1.PodList
	if err := c.Live.List(ctx, &live, client.InNamespace(pod.Namespace), client.MatchingLabelsSelector{Selector: replaced}); err != nil {
		return status.Outcome{}, err
	}
	for name, missing := range shortfall {
		for i := range live.Items {
			missing.Sub(getQuotaUsage(&live.Items[i], name))
		}
		if missing.Sign() > 0 {
			return rejection, nil
		}
	}
	return status.Outcome{}, nil
}

// quotaRejection is the only source of what a pod requests after admission has given it its defaults.
var quotaRejection = regexp.MustCompile(`exceeded quota: \S+, requested: (\S+), used: (\S+), limited: (\S+)$`)

// IsQuotaRejection reports whether an outcome says that a quota is exceeded.
func IsQuotaRejection(outcome status.Outcome) bool {
	return quotaRejection.MatchString(outcome.Message)
}

// parseShortfall returns by how much a quota's rejection says that each resource is exceeded, or nil for any other message.
func parseShortfall(message string) map[string]resource.Quantity {
	match := quotaRejection.FindStringSubmatch(message)
	if match == nil {
		return nil
	}
	shortfall := map[string]resource.Quantity{}
	for i, list := range match[1:] {
		for item := range strings.SplitSeq(list, ",") {
			name, text, _ := strings.Cut(item, "=")
			amount, err := resource.ParseQuantity(text)
			if err != nil {
				return nil
			}
			if isLimit := i == 2; isLimit {
				amount.Neg()
			}
			amount.Add(shortfall[name])
			shortfall[name] = amount
		}
	}
	return shortfall
}

// getQuotaUsage returns what a pod uses of the resource that a quota calls name.
func getQuotaUsage(pod *corev1.Pod, name string) resource.Quantity {
	switch limited, isLimit := strings.CutPrefix(name, "limits."); {
	case name == "count/pods":
		return resource.MustParse("1")
	case pods.IsFinished(pod):
		return resource.Quantity{}
	case name == "pods":
		return resource.MustParse("1")
	case isLimit:
		return podresource.PodLimits(pod, podresource.PodResourcesOptions{})[corev1.ResourceName(limited)]
	}
	return podresource.PodRequests(pod, podresource.PodResourcesOptions{})[corev1.ResourceName(strings.TrimPrefix(name, "requests."))]
}

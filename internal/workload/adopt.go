package workload

import (
	"encoding/json"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const (
	// AdoptedAnnotation holds a Deployment's Adopted, as JSON.
	AdoptedAnnotation = "brolly.dev/adopted"
	// AdoptedPortName is given to an adopted Service's unnamed port when another is added.
	AdoptedPortName = "adopted"
)

// Adopted is what must stay of a Deployment and a Service that were taken over, for old and new
// pods to serve side by side and for callers to notice nothing. The Deployment keeps it.
type Adopted struct {
	// Selector is the Deployment's, which is immutable.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	// PodLabels satisfy both selectors.
	PodLabels map[string]string `json:"podLabels,omitempty"`

	ServiceSelector map[string]string    `json:"serviceSelector,omitempty"`
	ServiceType     corev1.ServiceType   `json:"serviceType,omitempty"`
	Ports           []corev1.ServicePort `json:"ports,omitempty"`
}

// IsSet reports whether a Deployment or a Service was adopted.
func (a Adopted) IsSet() bool { return a.Selector != nil || a.ServiceType != "" }

// ReadAdopted reads what a Deployment keeps.
func ReadAdopted(deployment *appsv1.Deployment) (Adopted, error) {
	var adopted Adopted
	if encoded, ok := deployment.Annotations[AdoptedAnnotation]; ok {
		if err := json.Unmarshal([]byte(encoded), &adopted); err != nil {
			return adopted, fmt.Errorf("annotation %s of Deployment %s: %w", AdoptedAnnotation, deployment.Name, err)
		}
	}
	return adopted, nil
}

// Adopt works out what must stay. Either object may be nil. A port that is named but not found in
// the old pods is taken to be the main one.
func Adopt(deployment *appsv1.Deployment, service *corev1.Service, mainPort int32) Adopted {
	adopted := Adopted{PodLabels: map[string]string{}}
	named := map[string]int32{}
	if deployment != nil {
		adopted.Selector = deployment.Spec.Selector
		adopted.PodLabels = labels.Merge(nil, adopted.Selector.MatchLabels)
		for _, expression := range adopted.Selector.MatchExpressions {
			if value, ok := deployment.Spec.Template.Labels[expression.Key]; ok {
				adopted.PodLabels[expression.Key] = value
			}
		}
		for _, container := range deployment.Spec.Template.Spec.Containers {
			for _, port := range container.Ports {
				named[port.Name] = port.ContainerPort
			}
		}
	}
	if service == nil {
		return adopted
	}
	adopted.ServiceType = service.Spec.Type
	// A selector that contradicts the Deployment's never chose its pods, so there is none to keep.
	if !labels.Conflicts(service.Spec.Selector, adopted.PodLabels) {
		adopted.ServiceSelector = service.Spec.Selector
		adopted.PodLabels = labels.Merge(adopted.PodLabels, service.Spec.Selector)
	}
	for _, port := range service.Spec.Ports {
		if port.TargetPort.Type == intstr.String {
			number, known := named[port.TargetPort.StrVal]
			if !known {
				number = mainPort
			}
			port.TargetPort = intstr.FromInt32(number)
		}
		port.NodePort = 0 // The API server keeps it for as long as the port's name stays.
		adopted.Ports = append(adopted.Ports, port)
	}
	return adopted
}

// applyToService keeps a Service's selector, type and ports, and adds the workload's ports to those.
func (a Adopted) applyToService(service *corev1.Service) {
	if a.ServiceType == "" {
		return
	}
	service.Spec.Type = a.ServiceType
	if len(a.ServiceSelector) > 0 {
		service.Spec.Selector = a.ServiceSelector
	}
	ports := slices.Clone(a.Ports)
	for _, port := range service.Spec.Ports {
		if slices.ContainsFunc(a.Ports, func(old corev1.ServicePort) bool { return old.Port == port.Port && old.Protocol == port.Protocol }) {
			continue
		}
		if slices.ContainsFunc(a.Ports, func(old corev1.ServicePort) bool { return old.Name == port.Name }) {
			port.Name = fmt.Sprintf("%s-%d", port.Name, port.Port)
		}
		port.TargetPort = intstr.FromInt32(port.Port) // The old pods do not have its name.
		ports = append(ports, port)
	}
	if len(ports) > 1 && ports[0].Name == "" {
		ports[0].Name = AdoptedPortName // Only a Service's sole port may have no name.
	}
	service.Spec.Ports = ports
}

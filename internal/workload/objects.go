package workload

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/pods"
)

// Recreates reports whether old pods stop before new ones start.
func (w Workload) Recreates() bool {
	if w.Spec.Strategy != "" {
		return w.Spec.Strategy == string(appsv1.RecreateDeploymentStrategyType)
	}
	return len(w.NodeBoundClaims) > 0 && w.getMaxReplicas() <= 1
}

func (w Workload) getMaxReplicas() int32 {
	if w.Spec.Autoscale != nil {
		return w.Spec.Autoscale.Max
	}
	return ptr.Deref(w.Spec.Replicas, 1)
}

// BuildDeployment returns the Deployment.
func (w Workload) BuildDeployment(template corev1.PodTemplateSpec, scale Scale) *appsv1.Deployment {
	strategy := appsv1.DeploymentStrategy{
		Type:          appsv1.RollingUpdateDeploymentStrategyType,
		RollingUpdate: &appsv1.RollingUpdateDeployment{MaxUnavailable: new(intstr.FromInt32(0)), MaxSurge: new(intstr.FromString("25%"))},
	}
	if w.Recreates() {
		strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	}
	deployment := &appsv1.Deployment{ObjectMeta: w.buildObjectMeta(), Spec: appsv1.DeploymentSpec{
		Replicas:                scale.Replicas,
		Selector:                cmp.Or(w.Adopted.Selector, &metav1.LabelSelector{MatchLabels: w.Selector()}),
		Template:                template,
		Strategy:                strategy,
		RevisionHistoryLimit:    new(int32(3)),
		ProgressDeadlineSeconds: new(GetStartupSeconds(&w.Spec.Program) + 300),
	}}
	if template.Spec.Containers[0].ReadinessProbe == nil && w.Spec.Port == 0 {
		// A worker is ready as soon as it starts. Without this, one that then exits would replace those that work.
		deployment.Spec.MinReadySeconds = 5
	}
	if scale.Annotation != "" {
		metav1.SetMetaDataAnnotation(&deployment.ObjectMeta, ScaleAnnotation, scale.Annotation)
	}
	if w.Adopted.IsSet() {
		metav1.SetMetaDataAnnotation(&deployment.ObjectMeta, AdoptedAnnotation, string(digest.Marshal(w.Adopted)))
	}
	return deployment
}

// BuildService returns the Service, or nil for a workload that has no port.
func (w Workload) BuildService() *corev1.Service {
	if w.Spec.Port == 0 {
		return nil
	}
	service := &corev1.Service{ObjectMeta: w.buildObjectMeta(), Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeClusterIP, Selector: w.Selector()}}
	// By name, so that old pods keep serving while a release moves a port.
	for _, port := range listPorts(&w.Spec.Program) {
		service.Spec.Ports = append(service.Spec.Ports,
			corev1.ServicePort{Name: port.Name, Port: port.Port, Protocol: port.Protocol, TargetPort: intstr.FromString(port.Name)})
	}
	w.Adopted.applyToService(service)
	return service
}

// Object is a Kubernetes object of any kind.
type Object interface {
	metav1.Object
	runtime.Object
}

// BuildScalingObjects returns the autoscaler and the disruption budget, where they are called for.
func (w Workload) BuildScalingObjects() []Object {
	var objects []Object
	if w.Spec.Stopped {
		return nil
	}
	if w.getMaxReplicas() > 1 {
		objects = append(objects, pods.BuildDisruptionBudget(w.Name, w.Selector()))
	}
	if w.Spec.Autoscale != nil {
		objects = append(objects, w.buildAutoscaler())
	}
	return objects
}

func (w Workload) buildAutoscaler() *autoscalingv2.HorizontalPodAutoscaler {
	desired := w.Spec.Autoscale
	target := autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: &desired.CPUPercent}
	if resources := ptr.Deref(w.Spec.Resources, corev1.ResourceRequirements{}); resources.Requests.Cpu().IsZero() && resources.Limits.Cpu().IsZero() {
		// A percentage needs a request, and to add one would restart the pods. This is that share of 100m.
		target = autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: resource.NewMilliQuantity(int64(desired.CPUPercent), resource.DecimalSI)}
	}
	return &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: w.buildObjectMeta(), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: w.Name},
		MinReplicas:    &desired.Min,
		MaxReplicas:    desired.Max,
		Metrics: []autoscalingv2.MetricSpec{{
			Type:              autoscalingv2.ContainerResourceMetricSourceType,
			ContainerResource: &autoscalingv2.ContainerResourceMetricSource{Name: corev1.ResourceCPU, Container: ContainerName, Target: target},
		}},
	}}
}

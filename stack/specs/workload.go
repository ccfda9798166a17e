// Package specs builds the objects that a Stack owns: its Server, AppServices, Database and Jobs. It has no client.
package specs

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
)

const (
	// PodsDigestAnnotation holds the digest of a component's pods.
	PodsDigestAnnotation = "brolly.dev/pods"
	// UpdatedAnnotation holds the timestamp at which that digest last changed.
	UpdatedAnnotation = "brolly.dev/placed"
)

// Workloads holds a Stack's Server and AppServices, by their names in the spec.
type Workloads map[string]v1.Resource

// WorkloadInput is what one Server or AppService is built from.
type WorkloadInput struct {
	Name string
	// Desired is the current spec, which has the fields that apply at once.
	Desired *compose.Application
	// Source is the revision that has the pods. If it is nil, the live object keeps its pods.
	Source *compose.Application
	// SourceIsBootstrapped is true if Source came with the database's bootstrap.
	SourceIsBootstrapped bool
	// Substitutes maps the claims that restores have replaced to those that are in use.
	Substitutes map[string]string
	Live        Workloads
	Placements  map[string]release.Placement
	Now         time.Time
}

// BuildWorkload returns a Server or an AppService: its pods from a revision, and the rest from the spec.
func BuildWorkload(input WorkloadInput) v1.Resource {
	live := input.Live[input.Name]
	var componentPods compose.Pods
	var storedScaling v1.Scaling
	var podsDigest string
	isDisabled := false
	if component := input.Source.Component(input.Name); component != nil {
		componentPods, storedScaling = component.Pods, component.Scaling
		podsDigest = revision.ComputePodsDigest(componentPods)
		isDisabled = input.SourceIsBootstrapped && actsForCloneSource(input.Desired, input.Source, component)
	} else {
		componentPods, podsDigest = GetPods(live), live.GetAnnotations()[PodsDigestAnnotation]
	}

	spec := componentPods.SubstituteClaims(input.Substitutes).Workload(SelectScaling(input.Name, input.Desired, input.Live, storedScaling))
	spec.Stopped, spec.Adopt = input.Placements[input.Name].Stopped, input.Desired.Immediate.Adopt
	isScheduled := componentPods.Timing.Schedule != ""
	if isScheduled {
		spec.Replicas, spec.Autoscale = nil, nil // The spec's scaling is for a revision in which this has no schedule.
	} else if isDisabled {
		spec.Replicas, spec.Autoscale = new(int32(0)), nil
	}

	metadata := buildWorkloadMeta(input, podsDigest)
	if input.Name == v1.ServerComponent {
		server := &v1.Server{ObjectMeta: metadata, Spec: v1.ServerSpec{Workload: spec, Expose: buildExpose(input)}}
		return server.DeepCopy()
	}
	service := &v1.AppService{ObjectMeta: metadata, Spec: v1.AppServiceSpec{Workload: spec, Timing: componentPods.Timing}}
	service.Spec.Suspend = isScheduled && (isDisabled || isSuspended(input))
	return service.DeepCopy()
}

func buildComponentMeta(stackName, component string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:   v1.ComponentName(stackName, component),
		Labels: map[string]string{v1.LabelComponent: component, v1.LabelName: component},
	}
}

func buildWorkloadMeta(input WorkloadInput, podsDigest string) metav1.ObjectMeta {
	metadata := buildComponentMeta(input.Desired.Stack, input.Name)
	updated := input.Now.UTC().Format(time.RFC3339)
	if live := input.Live[input.Name]; live != nil {
		metadata.ResourceVersion = live.GetResourceVersion() // The release's decision depends on this version.
		if annotations := live.GetAnnotations(); annotations[PodsDigestAnnotation] == podsDigest {
			updated = annotations[UpdatedAnnotation]
		}
	}
	metadata.Annotations = map[string]string{
		PodsDigestAnnotation: podsDigest, UpdatedAnnotation: updated, v1.AnnotationOrderedRestarts: "true",
	}
	return metadata
}

// isSuspended returns the spec's value of suspend. A service that the spec has dropped keeps its own.
func isSuspended(input WorkloadInput) bool {
	if component := input.Desired.Component(input.Name); component != nil {
		return component.Suspend
	}
	live, exists := input.Live[input.Name].(*v1.AppService)
	return exists && live.Spec.Suspend
}

// SelectScaling returns the spec's scaling for a component. One that the spec has dropped keeps its live scaling, or
// if it does not exist, gets the stored one.
func SelectScaling(name string, desired *compose.Application, live Workloads, stored v1.Scaling) v1.Scaling {
	if component := desired.Component(name); component != nil {
		return component.Scaling
	}
	if resource, exists := live[name]; exists {
		spec, _ := GetWorkload(resource)
		return v1.Scaling{Replicas: spec.Replicas, Autoscale: spec.Autoscale}
	}
	return stored
}

// GetWorkload returns the parts that a Server and an AppService share.
func GetWorkload(resource v1.Resource) (*v1.Workload, *v1.WorkloadStatus) {
	if server, isServer := resource.(*v1.Server); isServer {
		return &server.Spec.Workload, &server.Status.WorkloadStatus
	}
	service := resource.(*v1.AppService)
	return &service.Spec.Workload, &service.Status.WorkloadStatus
}

// GetPods returns the pods that a Server or an AppService has.
func GetPods(resource v1.Resource) compose.Pods {
	spec, _ := GetWorkload(resource)
	componentPods := compose.Pods{Program: spec.Program, Wiring: spec.Wiring, Volumes: spec.Volumes}
	if service, isService := resource.(*v1.AppService); isService {
		componentPods.Timing = service.Spec.Timing
	}
	return componentPods
}

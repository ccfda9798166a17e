package workload

import (
	"strconv"

	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
)

const (
	// ScaleAnnotation holds Scale.Annotation on a Deployment.
	ScaleAnnotation = "brolly.dev/replicas"
	autoscaled      = "autoscaled"
)

// Scale is a Deployment's count of pods.
type Scale struct {
	// Replicas is nil where the count is left to the autoscaler.
	Replicas *int32
	// Annotation is kept on the Deployment: that it is autoscaled, or the count at which that ended.
	Annotation string
}

// LiveScale is what a Deployment that exists says about its count.
type LiveScale struct {
	Replicas   int32
	Annotation string
	// OwnedByOperator says that no one else has set the count since the operator did.
	OwnedByOperator bool
}

// ChooseScale hands the count to an autoscaler and back with no reset and no dip. Live is nil
// before the Deployment exists. Declared says that the user wrote replicas, if only as 1.
func ChooseScale(spec *v1.Workload, declared bool, live *LiveScale) Scale {
	desired := ptr.Deref(spec.Replicas, 1)
	switch {
	case spec.Stopped:
		return Scale{Replicas: new(int32(0))}
	case spec.Autoscale != nil && (live == nil || live.Replicas == 0): // No autoscaler starts from 0.
		return Scale{&spec.Autoscale.Min, autoscaled}
	case spec.Autoscale != nil && live.OwnedByOperator:
		// To drop a field that no one else owns would reset it to 1.
		return Scale{&live.Replicas, autoscaled}
	case spec.Autoscale != nil:
		return Scale{nil, autoscaled}
	case declared || desired != 1 || live == nil:
		return Scale{Replicas: &desired}
	case live.Annotation == autoscaled:
		return Scale{&live.Replicas, strconv.Itoa(int(live.Replicas))}
	}
	if kept, err := strconv.ParseInt(live.Annotation, 10, 32); err == nil {
		return Scale{new(int32(kept)), live.Annotation}
	}
	return Scale{Replicas: &desired}
}

package specs

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/tuning"
)

// Disruption is what a change of spec does to a database that runs.
type Disruption int

// The disruptions, least severe first.
const (
	NoDisruption Disruption = iota
	// Reloads has PostgreSQL load new parameters. It restarts if one of them requires that.
	Reloads
	// Restarts replaces each instance's pod, the primary's last.
	Restarts
	// Upgrades stops all instances while the data is copied.
	Upgrades
)

// GetDisruption compares a database with a new spec for it.
func GetDisruption(live *v1.Database, next v1.DatabaseSpec) Disruption {
	if next.External != nil {
		return NoDisruption
	}
	build := func(spec v1.DatabaseSpec) (corev1.PodSpec, tuning.Settings) {
		parameters, _ := tuning.Parse(spec.Parameters) // Invalid ones never reach an instance.
		return Builder{}.buildServerSpec(GetPodSettings(&spec, cmp.Or(spec.Image, live.Status.Image)), agentapi.CommandInstance, 0, nil), parameters
	}
	podBefore, parametersBefore := build(live.Spec)
	podAfter, parametersAfter := build(next)
	updatesImage := next.UpdatePolicy == v1.UpdateAutomatic && next.Image == "" &&
		meta.IsStatusConditionTrue(live.Status.Conditions, v1.UpdateAvailable)
	switch {
	case next.Version.IntValue() > live.Spec.Version.IntValue():
		return Upgrades
	case updatesImage || !equality.Semantic.DeepEqual(podBefore, podAfter):
		return Restarts
	case !maps.Equal(parametersBefore, parametersAfter):
		return Reloads
	}
	return NoDisruption
}

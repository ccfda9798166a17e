package specs

import (
	"slices"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/stack/compose"
)

// actsForCloneSource reports whether a component of a clone could act on behalf of the source Stack although the
// clone's spec does not declare it. The bootstrapped revision can have workers, schedules and claims that the spec has
// not disabled.
func actsForCloneSource(desired, bootstrapped *compose.Application, component *compose.Component) bool {
	database := desired.Spec.Database
	if database == nil || database.Bootstrap == nil || database.Bootstrap.S3 != nil {
		return false
	}
	for _, volume := range bootstrapped.Spec.Volumes {
		isMounted := slices.ContainsFunc(component.Volumes, func(other v1.Volume) bool { return other.Name == volume.Name })
		isDeclared := slices.ContainsFunc(desired.Spec.Volumes, func(other v1.StackVolume) bool {
			return other.ClaimName == volume.ClaimName
		})
		if isMounted && volume.ClaimName != "" && !isDeclared {
			return true
		}
	}
	declared := desired.Component(component.Name)
	isSameKind := declared != nil && declared.Program.Port == 0 &&
		(declared.Timing.Schedule == "") == (component.Timing.Schedule == "")
	return component.Program.Port == 0 && !isSameKind
}

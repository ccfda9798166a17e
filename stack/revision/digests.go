package revision

import (
	"slices"
	"strings"

	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/release"
)

// Digests holds the digests of an application that are stored in a cluster. If one changed with the operator's
// version, an upgrade would start a release, restart pods or repeat a migration.
type Digests struct {
	// Spec is stored in the record, as Request.Spec.
	Spec string
	// Pods holds each component's digest, which is stored in an annotation of its Server or AppService.
	Pods map[string]string
	// Tasks holds each task's identity, which is stored in the record, in Ran.
	Tasks map[release.Task]string
}

// ComputeDigests returns the stored digests of an application.
func ComputeDigests(app *compose.Application) Digests {
	digests := Digests{Spec: app.Digest(), Pods: map[string]string{}, Tasks: map[release.Task]string{}}
	for _, component := range app.Components {
		digests.Pods[component.Name] = ComputePodsDigest(component.Pods)
	}
	for name, task := range app.Tasks() {
		program := task.Program
		identity := digest.Compute([]any{program.Image, program.Command, program.Args, app.Spec.Database != nil})
		if app.IsResolved() {
			identity = resolvedIdentityPrefix + digest.Compute(app.GetTaskInputs(name))
		}
		digests.Tasks[release.Task(name)] = identity
	}
	return digests
}

// resolvedIdentityPrefix distinguishes a task's identity from one of 0.1.0 or 0.2.0, which covers less.
const resolvedIdentityPrefix = "2:"

// IsEarlierIdentity reports whether a task's identity was recorded by 0.1.0 or 0.2.0.
func IsEarlierIdentity(identity string) bool {
	return identity != "" && !strings.HasPrefix(identity, resolvedIdentityPrefix)
}

// ComputeDeclaredIdentity returns a task's release.TaskPlan.Declared. It is not stored.
func ComputeDeclaredIdentity(app *compose.Application, task string) string {
	inputs := app.Declared().GetTaskInputs(task)
	if slices.ContainsFunc(inputs.Images, compose.Image.IsFloating) {
		return ""
	}
	return digest.Compute(inputs)
}

// FindEarlierRuns returns release.ObservedState.EarlierRuns, given the identities that the data has seen.
func (l List) FindEarlierRuns(ran map[release.Task]string) map[release.Task]string {
	runs := map[release.Task]string{}
	for task, identity := range ran {
		if !IsEarlierIdentity(identity) {
			continue
		}
		for _, stored := range l {
			if app, err := stored.Compose(); err == nil && ComputeDigests(app).Tasks[task] == identity {
				runs[task] = ComputeDeclaredIdentity(app, string(task))
			}
		}
	}
	return runs
}

// HasPods reports whether the revision is readable, and gives a component the pods of a digest.
func (r *Revision) HasPods(name, podsDigest string) bool {
	app, _ := r.Compose() // An unreadable revision has no component.
	component := app.Component(name)
	return component != nil && ComputePodsDigest(component.Pods) == podsDigest
}

// ComputePodsDigest returns one component's entry in Digests.Pods.
func ComputePodsDigest(componentPods compose.Pods) string { return digest.Compute(componentPods) }

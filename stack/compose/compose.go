// Package compose turns a Stack's spec into its components, in order and wired. It has no client.
package compose

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/wiring"
)

// Application is what one revision of a Stack runs.
type Application struct {
	Stack string
	Spec  *v1.StackSpec
	// Immediate has only the fields of Spec that apply at once, outside a release.
	Immediate *v1.StackSpec
	// Components holds the workloads, each after those that it needs.
	Components []*Component

	byName map[string]*Component
	groups map[string]string
	// declared is set in a result of Resolve, and is the application that was resolved.
	declared   *Application
	resolution Resolution
}

// Component is a Stack's server, or one of its services.
type Component struct {
	Name  string
	Needs []string
	// Standalone components get neither the database nor the Stack's env.
	Standalone bool
	Scaling    v1.Scaling
	// Suspend, like Scaling, is not part of a release.
	Suspend bool
	Pods

	// database is the spec's field of that name.
	database string
	// path is where the component is in the spec, for messages.
	path string
}

// Pods is the part of a component's spec that only a release changes.
type Pods struct {
	Program v1.Program  `json:"program"`
	Wiring  *v1.Wiring  `json:"wiring,omitempty"`
	Volumes []v1.Volume `json:"volumes,omitempty"`
	Timing  v1.Timing   `json:"timing,omitzero"`
}

// Workload returns the spec of a workload that runs these pods.
func (p Pods) Workload(scaling v1.Scaling) v1.Workload {
	return v1.Workload{
		Program: p.Program, Wiring: p.Wiring, Volumes: p.Volumes, Replicas: scaling.Replicas, Autoscale: scaling.Autoscale,
	}
}

// Compose builds the application. It returns an error for an unknown need, or a cycle of needs.
func Compose(stack string, spec *v1.StackSpec) (*Application, error) {
	app := &Application{
		Stack: stack, Spec: spec, Immediate: SelectImmediate(spec, ForOperator), byName: map[string]*Component{},
	}
	if err := app.sortComponents(); err != nil {
		return nil, err
	}
	app.groups = assignNodeGroups(spec)
	for _, component := range app.Components {
		component.Pods = app.addWiring(component.Pods, component.Needs, component.Standalone, component.database)
	}
	return app, nil
}

// Component returns the named component, or nil. A nil Application has none.
func (a *Application) Component(name string) *Component {
	if a == nil {
		return nil
	}
	return a.byName[name]
}

// addWiring adds the Stack's environment, links and volumes to a program.
func (a *Application) addWiring(pods Pods, needs []string, standalone bool, database string) Pods {
	program, podWiring := &pods.Program, v1.Wiring{}
	if !standalone {
		program.Environment = mergeEnvironments(a.Spec.Environment, program.Environment)
		if a.Spec.Database != nil {
			podWiring.Database = v1.ComponentName(a.Stack, v1.DatabaseComponent)
			if database != v1.DefaultDatabase {
				podWiring.DatabaseName = database
			}
		}
	} else {
		program.Environment = mergeEnvironments(v1.Environment{ImagePullSecrets: a.Spec.ImagePullSecrets},
			program.Environment)
	}
	if generated := a.buildSecretVariables(program, standalone); generated != nil {
		program.Env = wiring.Merge(generated, program.Env)
	}
	// Sorted, so that reordering a list restarts nothing.
	for _, name := range slices.Sorted(slices.Values(needs)) {
		if needed := a.byName[name].Program; needed.Port != 0 {
			link := v1.Link{Name: name, Host: v1.ComponentName(a.Stack, name), Port: needed.Port, Scheme: needed.Scheme}
			podWiring.Links = append(podWiring.Links, link)
		}
	}
	pods.Volumes, podWiring.NodeGroup = a.listMountedVolumes(program.Mounts)
	if podWiring.Database != "" || podWiring.Links != nil || podWiring.NodeGroup != "" {
		pods.Wiring = &podWiring
	}
	return pods
}

func mergeEnvironments(base, own v1.Environment) v1.Environment {
	secrets := slices.DeleteFunc(slices.Clone(base.ImagePullSecrets), func(secret corev1.LocalObjectReference) bool {
		return slices.Contains(own.ImagePullSecrets, secret)
	})
	return v1.Environment{
		Env:              wiring.Merge(base.Env, own.Env),
		EnvFrom:          slices.Concat(base.EnvFrom, own.EnvFrom),
		ImagePullSecrets: append(secrets, own.ImagePullSecrets...),
	}
}

// Digest identifies the release part of the spec: what pods and Jobs run, and no field that only applies at once.
func (a *Application) Digest() string {
	a = a.Declared()
	parts := map[string]any{"version": a.Spec.Version, "database": a.Spec.Database != nil}
	for _, component := range a.Components {
		parts["component/"+component.Name] = component.Pods
	}
	for name, task := range a.Tasks() {
		parts["task/"+name] = task.Pods
	}
	// This applies at once, but a recovery from the bucket alone finds the snapshots only through a revision.
	if settings := a.Spec.VolumeBackup; settings != nil && settings.S3 != nil {
		parts["volumeBackup"] = settings.S3
	}
	return digest.Compute(parts)
}

// IsRecovered reports whether a Stack takes its workloads from its backups, and has none in its spec.
func IsRecovered(spec *v1.StackSpec) bool {
	hasWorkloads := spec.Server != nil || len(spec.Services) > 0
	return !hasWorkloads && spec.Database != nil && spec.Database.Bootstrap != nil && spec.Database.Bootstrap.WithRevision
}

// GetObservationPeriod returns release.observationPeriod, or its default.
func (a *Application) GetObservationPeriod() time.Duration {
	return ParseDuration(v1.Duration(cmp.Or(a.Immediate.Release.ObservationPeriod, "60s")))
}

// ParseDuration returns 0 for a duration that is not set. The CRD has validated any other.
func ParseDuration(text v1.Duration) time.Duration {
	parsed, _ := time.ParseDuration(string(text))
	return parsed
}

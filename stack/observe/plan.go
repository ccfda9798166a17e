package observe

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/specs"
)

// BuildPlan returns the part of app's plan that needs no cluster. Timeouts come from desired, the current spec.
func BuildPlan(desired, app *compose.Application) release.Plan {
	timeout := compose.ParseDuration(desired.Immediate.Release.Timeout)
	digests := revision.ComputeDigests(app)
	plan := release.Plan{
		Digest: digests.Spec, HasDatabase: app.Spec.Database != nil, Tasks: map[release.Task]release.TaskPlan{},
		PullTimeout: max(timeout, time.Minute),
	}
	for _, component := range app.Components {
		planned := release.Component{
			Name:       component.Name,
			Digest:     digests.Pods[component.Name],
			Version:    app.Spec.Version,
			Code:       identifyCode(app.Declared().Component(component.Name).Pods, component.Pods),
			Needs:      component.Needs,
			Standalone: component.Standalone,
			Timeout:    timeout,
		}
		if health := component.Program.Health; health != nil && health.StartupSeconds > 0 {
			planned.Timeout = max(timeout, time.Duration(health.StartupSeconds)*time.Second+time.Minute)
		}
		plan.Components = append(plan.Components, planned)
	}
	declaredTasks, tasks := app.Declared().Tasks(), app.Tasks()
	for task, identity := range digests.Tasks {
		plan.Tasks[task] = release.TaskPlan{
			Identity: identity,
			Declared: revision.ComputeDeclaredIdentity(app, string(task)),
			Code:     identifyCode(declaredTasks[string(task)].Pods, tasks[string(task)].Pods),
			Timeout:  cmp.Or(desired.GetTaskTimeout(string(task)), app.GetTaskTimeout(string(task)), timeout),
		}
	}
	return plan
}

func identifyCode(declared, resolved compose.Pods) release.Code {
	var code release.Code
	if tags := declared.ListImages(); !slices.ContainsFunc(tags, compose.Image.IsFloating) {
		code.Tags = digest.Compute(tags)
	}
	var digests []string
	for _, image := range resolved.ListImages() {
		digests = append(digests, compose.GetDigest(image.Reference))
	}
	if !slices.Contains(digests, "") {
		code.Digests = strings.Join(digests, " ")
	}
	return code
}

// ResolvePlan is BuildPlan with what a stored revision adds, and with each component's Recreates, which depends on its
// claims.
func (o *Observer) ResolvePlan(ctx context.Context, s Snapshot, desired *compose.Application,
	stored *revision.Revision,
) (release.Plan, error) {
	record, app, err := stored.Read()
	if err != nil {
		return release.Plan{}, err
	}
	plan := BuildPlan(desired, app)
	if config, _ := stored.ReadConfig(); config != nil { // Read has decoded it.
		plan.Config, plan.ConfigError, plan.ReadsConfig = config.Digest(), config.Error, len(config.CopyIDs) > 0
	}
	for task, planned := range plan.Tasks {
		mayDiffer, err := o.mayDifferFromEarlierRun(ctx, s, stored, task)
		if err != nil {
			return release.Plan{}, err
		}
		if mayDiffer {
			planned.Declared = ""
			plan.Tasks[task] = planned
		}
	}
	for i, component := range app.Components {
		if record.ForcePull && stored.IsPulledAgain(app.Declared().Component(component.Name).ListImages()) {
			plan.Components[i].Code.Tags = ""
		}
		if version, isUnchanged := record.Versions[component.Name]; isUnchanged {
			plan.Components[i].Version = version
		}
		if component.Timing.Schedule != "" {
			continue
		}
		spec := component.SubstituteClaims(s.Volumes.Substitutes).Workload(specs.SelectScaling(component.Name, desired, s.Workloads, component.Scaling))
		recreates, err := o.UsesRecreate(ctx, s.Stack.Namespace, &spec)
		if err != nil {
			return release.Plan{}, err
		}
		plan.Components[i].Recreates = recreates
	}
	return plan, nil
}

package compose

import (
	"cmp"
	"maps"
	"slices"
	"time"

	v1 "brolly.dev/brolly/api/v1"
)

// The tasks of a release, by their fields' names.
const (
	Migration     = "migration"
	Verify        = "verify"
	PostMigration = "postMigration"
)

// Task is a release's Job, with all that it inherits.
type Task struct{ Pods }

func listTasks(spec *v1.StackSpec) map[string]*v1.Task {
	tasks := map[string]*v1.Task{Migration: spec.Migration, Verify: spec.Verify, PostMigration: spec.PostMigration}
	maps.DeleteFunc(tasks, func(_ string, task *v1.Task) bool { return task == nil })
	return tasks
}

// Tasks returns the application's tasks.
func (a *Application) Tasks() map[string]Task {
	tasks := map[string]Task{}
	for name, task := range listTasks(a.Spec) {
		tasks[name] = Task{a.resolvePods(a.inherit(task), taskKeyPrefix+name, a.Stack)}
	}
	return tasks
}

// inherit returns a task's pods, with what they inherit from the server and the Stack.
func (a *Application) inherit(task *v1.Task) Pods {
	var server v1.Program
	if a.Spec.Server != nil {
		server = a.Spec.Server.Program
	}
	program := v1.Program{Image: task.Image, Container: task.Container}
	program.Environment = mergeEnvironments(server.Environment, task.Environment)
	for _, mount := range server.Mounts {
		if !slices.ContainsFunc(task.Mounts, func(own v1.Mount) bool { return own.Path == mount.Path }) {
			program.Mounts = append(slices.Clip(program.Mounts), mount)
		}
	}
	if task.Image == "" {
		program.Image = server.Image
		program.Resources = cmp.Or(task.Resources, server.Resources)
		program.SecurityContext = cmp.Or(task.SecurityContext, server.SecurityContext)
		program.ServiceAccountName = cmp.Or(task.ServiceAccountName, server.ServiceAccountName)
		if task.Command == nil {
			program.Command = server.Command
		}
	}
	return a.addWiring(Pods{Program: program}, slices.Collect(maps.Keys(a.byName)), false, a.getTaskDatabase(task))
}

// getTaskDatabase returns the name of a task's database, which is empty for the default one.
func (a *Application) getTaskDatabase(task *v1.Task) string {
	name := task.Database
	if a.Spec.Server != nil {
		name = cmp.Or(name, a.Spec.Server.Database)
	}
	if name == v1.DefaultDatabase {
		return ""
	}
	return name
}

// selectOwnInputs returns the part of a task's pods whose change makes it run again. That excludes the env and the
// mounts that it inherits, so that a change of the server's log level repeats no migration.
func (a *Application) selectOwnInputs(task *v1.Task) Pods {
	inherited := a.inherit(task).Program
	own := Pods{Program: v1.Program{
		Image: inherited.Image, Command: inherited.Command, Args: task.Args, Env: task.Env, EnvFrom: task.EnvFrom,
		PodTemplate: task.PodTemplate,
	}}
	mounted, _ := a.listMountedVolumes(task.Mounts)
	own.Volumes = slices.DeleteFunc(mounted, func(volume v1.Volume) bool { return volume.ConfigMap == "" })
	for _, mount := range task.Mounts {
		if slices.ContainsFunc(own.Volumes, func(volume v1.Volume) bool { return volume.Name == mount.Name }) {
			own.Program.Mounts = append(own.Program.Mounts, mount)
		}
	}
	return own
}

// TaskInputs is all whose change makes a migration run again. It does not depend on the Stack's name, so that a clone
// repeats no migration. Its digest is stored.
type TaskInputs struct {
	Program v1.Program  `json:"program"`
	Volumes []v1.Volume `json:"volumes,omitempty"`
	// Images holds those of the task's containers, and then the server's own.
	Images      []Image `json:"images"`
	HasDatabase bool    `json:"hasDatabase"`
	Database    string  `json:"database,omitempty"`
	// CopyIDs also covers the ConfigMaps that the task's podTemplate names.
	CopyIDs []string `json:"copyIDs,omitempty"`
}

// GetTaskInputs returns the inputs of a task that the application has.
func (a *Application) GetTaskInputs(name string) TaskInputs {
	own := a.resolvePods(a.selectOwnInputs(listTasks(a.Spec)[name]), ownKeyPrefix+name, "")
	inputs := TaskInputs{
		Program: own.Program, Volumes: own.Volumes, Images: own.ListImages(), HasDatabase: a.Spec.Database != nil,
	}
	inputs.Database = a.GetTaskDatabase(name)
	inputs.Program.PodTemplate = nil // A change of placement is no reason to run again.
	if server := a.Declared().Component(v1.ServerComponent); server != nil {
		image := server.ListImages()[0]
		image.Reference = PinImage(image.Reference, a.resolution.ImageDigests[image.Reference])
		inputs.Images = append(inputs.Images, image)
	}
	inputs.CopyIDs = slices.Sorted(maps.Values(a.resolution.CopyIDs[ownKeyPrefix+name]))
	return inputs
}

// GetLockTimeout returns the lockTimeout of the named task, which is empty if the task or that field is not set.
func (a *Application) GetLockTimeout(name string) v1.Duration {
	task, exists := listTasks(a.Immediate)[name]
	if !exists {
		return ""
	}
	return task.LockTimeout
}

// GetTaskDatabase returns the name of the named task's database, which is empty for the default one.
func (a *Application) GetTaskDatabase(name string) string {
	task, exists := listTasks(a.Spec)[name]
	if !exists {
		return ""
	}
	return a.getTaskDatabase(task)
}

// GetTaskTimeout returns the timeout of the named task, or 0 if the task or its timeout is not set.
func (a *Application) GetTaskTimeout(name string) time.Duration {
	task, exists := listTasks(a.Immediate)[name]
	if !exists {
		return 0
	}
	return ParseDuration(task.Timeout)
}

package compose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/hint"
	"brolly.dev/brolly/internal/timing"
	"brolly.dev/brolly/internal/workload"
)

// Checked composes a Stack, and checks it.
func Checked(stack *v1.Stack) (*Application, error) {
	app, err := Compose(stack.Name, &stack.Spec)
	if err != nil {
		return nil, err
	}
	return app, app.Check()
}

// Check returns the first error in the spec that the CRD's rules cannot detect. The message
// starts with the field's path.
func (a *Application) Check() error {
	var volumes []string
	for _, volume := range a.Spec.Volumes {
		volumes = append(volumes, volume.Name)
	}
	check := func(path string, pods Pods) error {
		spec := pods.Workload(v1.Scaling{})
		err := cmp.Or(workload.CheckMounts(spec.Mounts, volumes), timing.Check(pods.Timing), workload.Check(&spec))
		if err != nil {
			return fmt.Errorf("%s.%w", path, err)
		}
		return nil
	}
	for _, component := range a.Components {
		if err := check(component.path, component.Pods); err != nil {
			return err
		}
	}
	tasks := a.Tasks()
	for _, name := range slices.Sorted(maps.Keys(tasks)) {
		if tasks[name].Program.Image == "" {
			return fmt.Errorf("%s.image: required, as there is no server to take it from", name)
		}
		if err := check(name, tasks[name].Pods); err != nil {
			return err
		}
	}
	return cmp.Or(a.checkRoutes(), a.checkDatabaseNames(), a.checkVolumeBackup(), a.checkGeneratedSecrets())
}

// checkDatabaseNames checks the field database of the components and the tasks.
func (a *Application) checkDatabaseNames() error {
	var known []string
	if a.Spec.Database != nil {
		known = append(known, v1.DefaultDatabase)
		for _, database := range a.Spec.Database.Databases {
			known = append(known, database.Name)
		}
	}
	used := map[string]string{}
	for _, component := range a.Components {
		if component.Standalone && component.database != "" {
			return fmt.Errorf("%s.database: a standalone service gets no database: remove one of the two fields", component.path)
		}
		used[component.path] = component.database
	}
	for name, task := range listTasks(a.Spec) {
		used[name] = task.Database
	}
	for _, path := range slices.Sorted(maps.Keys(used)) {
		if name := used[path]; name != "" && !slices.Contains(known, name) {
			return fmt.Errorf("%s.database: database.databases has no %q%s", path, name, hint.SuggestClosest(name, known))
		}
	}
	return nil
}

func (a *Application) checkRoutes() error {
	if a.Spec.Server == nil || a.Spec.Server.Expose == nil {
		return nil
	}
	for i, route := range a.Spec.Server.Expose.Routes {
		path := fmt.Sprintf("server.expose.routes[%d]", i)
		target := a.byName[route.Service]
		if target == nil {
			return fmt.Errorf("%s.service: no service %q%s", path, route.Service, a.suggestComponent(route.Service))
		}
		program := target.Program
		if program.Port == 0 {
			return fmt.Errorf("%s.service: %q has no port", path, route.Service)
		}
		extra := slices.ContainsFunc(program.ExtraPorts, func(port v1.Port) bool { return port.Port == route.Port })
		if route.Port != 0 && route.Port != program.Port && !extra {
			return fmt.Errorf("%s.port: %q has no port %d", path, route.Service, route.Port)
		}
	}
	return nil
}

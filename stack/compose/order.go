package compose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/hint"
)

// sortComponents fills in the components, each after those that it needs.
func (a *Application) sortComponents() error {
	var listed []*Component
	add := func(name, path string, part *v1.Part, scaling v1.Scaling) *Component {
		component := &Component{
			Name: name, Needs: slices.Clone(part.Needs), Scaling: scaling, Program: part.Program, database: part.Database, path: path,
		}
		listed, a.byName[name] = append(listed, component), component
		return component
	}
	var withPort []string
	for i := range a.Spec.Services {
		service, immediate := &a.Spec.Services[i], &a.Immediate.Services[i]
		component := add(service.Name, fmt.Sprintf("services[%d]", i), &service.Part, immediate.Scaling)
		component.Standalone, component.Timing, component.Suspend = service.Standalone, service.Timing, immediate.Suspend
		if service.Port != 0 {
			withPort = append(withPort, service.Name)
		}
	}
	hasDefaultNeeds := a.Spec.Server != nil && a.Spec.Server.Needs == nil
	if a.Spec.Server != nil {
		server := add(v1.ServerComponent, "server", &a.Spec.Server.Part, a.Immediate.Server.Scaling)
		if hasDefaultNeeds {
			server.Needs = withPort
		}
	}
	for _, component := range listed {
		if err := a.resolveNeeds(component); err != nil {
			return err
		}
	}

	visited := map[string]bool{}
	var visit func(component *Component, ancestors []string) error
	visit = func(component *Component, ancestors []string) error {
		if visited[component.Name] {
			return nil
		}
		if start := slices.Index(ancestors, component.Name); start >= 0 {
			cycle, suggestion := slices.Concat(ancestors[start:], []string{component.Name}), ""
			if hasDefaultNeeds && slices.Contains(cycle, v1.ServerComponent) {
				suggestion = "; without server.needs, the server needs every service that has a port"
			}
			return fmt.Errorf("%s.needs: a cycle: %s%s", component.path, strings.Join(cycle, " -> "), suggestion)
		}
		for _, name := range component.Needs {
			if err := visit(a.byName[name], append(ancestors, component.Name)); err != nil {
				return err
			}
		}
		visited[component.Name] = true
		a.Components = append(a.Components, component)
		return nil
	}
	for _, component := range listed {
		if err := visit(component, nil); err != nil {
			return err
		}
	}
	return nil
}

// resolveNeeds checks that each need names another component. Naming the database is allowed, and
// has no effect.
func (a *Application) resolveNeeds(component *Component) error {
	for _, name := range component.Needs {
		switch {
		case name == component.Name:
			return fmt.Errorf("%s.needs: %q needs itself", component.path, name)
		case name == v1.DatabaseComponent && a.Spec.Database == nil:
			return fmt.Errorf("%s.needs: the Stack has no database; add database: {}", component.path)
		case name == v1.DatabaseComponent && component.Standalone:
			return fmt.Errorf("%s.needs: a standalone service does not get the database", component.path)
		case name != v1.DatabaseComponent && a.byName[name] == nil:
			return fmt.Errorf("%s.needs: no service %q%s", component.path, name, a.suggestComponent(name))
		}
	}
	component.Needs = slices.DeleteFunc(component.Needs, func(name string) bool { return name == v1.DatabaseComponent })
	return nil
}

func (a *Application) suggestComponent(misspelled string) string {
	return hint.SuggestClosest(misspelled, slices.Sorted(maps.Keys(a.byName)))
}

package specs

import (
	"cmp"
	"slices"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// buildExpose returns the server's exposure. A route to a service starts when that service is ready, and until then
// the server gets the route's path.
func buildExpose(input WorkloadInput) *v1.Expose {
	var current *v1.Expose
	if live, exists := input.Live[v1.ServerComponent]; exists {
		current = live.(*v1.Server).Spec.Expose
	}
	server := input.Desired.Immediate.Server
	if server == nil {
		return current
	}
	if server.Expose == nil {
		return nil
	}
	expose := *server.Expose
	expose.Routes = nil
	for _, route := range server.Expose.Routes {
		service, exists := input.Live[route.Service]
		_, isPlaced := input.Placements[route.Service]
		if !exists || !isPlaced {
			continue
		}
		spec, _ := GetWorkload(service)
		route.Service, route.Port = service.GetName(), cmp.Or(route.Port, spec.Port)
		isRouted := current != nil &&
			slices.ContainsFunc(current.Routes, func(other v1.Route) bool { return other.Service == route.Service })
		if route.Port != 0 && (isRouted || status.FromConditions(service).IsReady()) {
			expose.Routes = append(expose.Routes, route)
		}
	}
	return &expose
}

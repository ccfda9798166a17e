package controller

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/olm"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/specs"
)

func setOperatorsStatus(stack *v1.Stack, operators *olm.Summary) {
	stack.Status.Operators = operators.Versions
	isCurrent := operators.Reason == ""
	status.SetCondition(stack, v1.OperatorsCurrent, isCurrent, cmp.Or(operators.Reason, "Current"), operators.Message)
}

// setStatus sets the status fields that are specific to a Stack. step is that of the release's decision.
func setStatus(stack *v1.Stack, s observe.Snapshot, step string) error {
	target := s.Revisions.Latest()
	record, targetApp, err := target.Read()
	if err != nil {
		return err
	}
	reported := &stack.Status
	reported.Version, reported.Revision, reported.Release, reported.URL = "", 0, nil, ""
	if lastSuccessful := s.Revisions.FindLastSuccessful(); lastSuccessful != nil {
		runningApp, err := lastSuccessful.Compose()
		if err != nil {
			return err
		}
		reported.Version, reported.Revision = runningApp.Spec.Version, lastSuccessful.Number()
	}
	if step != "" {
		reported.Release = &v1.ReleaseStatus{
			Revision:     target.Number(),
			Version:      targetApp.Spec.Version,
			Step:         step,
			StartTime:    target.Object.CreationTimestamp,
			RestorePoint: v1.NewTimestamp(record.RestorePoint),
			Failure:      record.Failure,
			Log:          record.Log,
		}
	}
	if step == release.StepObserving {
		reported.Release.ObservedUntil = &metav1.Time{Time: record.ObservedUntil}
	}
	if server, exists := s.Workloads[v1.ServerComponent]; exists {
		reported.URL = server.(*v1.Server).Status.URL
	}
	reported.Components = listComponentStatuses(s, targetApp, step == string(release.RolledBack))
	reported.DatabaseVersion = 0
	if s.Database != nil {
		reported.DatabaseVersion = s.Database.Status.Version
	}
	return nil
}

// listComponentStatuses returns the database, then the target's components in order, then the dropped ones.
func listComponentStatuses(s observe.Snapshot, target *compose.Application, isRolledBack bool) []v1.ComponentStatus {
	var names []string
	for _, component := range target.Components {
		if s.Workloads[component.Name] != nil || !isRolledBack {
			names = append(names, component.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Workloads)) {
		if target.Component(name) == nil {
			names = append(names, name)
		}
	}
	var statuses []v1.ComponentStatus
	if s.Database != nil {
		statuses = append(statuses, buildComponentStatus(v1.DatabaseComponent, s.Database))
	}
	for _, name := range names {
		resource, exists := s.Workloads[name]
		if !exists {
			statuses = append(statuses, v1.ComponentStatus{
				Name: name, Kind: getWorkloadKind(name), Message: "waiting to start",
			})
			continue
		}
		component := buildComponentStatus(name, resource)
		component.Version = findVersion(s.Revisions, name, resource.GetAnnotations()[specs.PodsDigestAnnotation])
		component.Image = specs.GetPods(resource).ListImages()[0].Reference
		component.Unpinned = compose.GetDigest(component.Image) == ""
		statuses = append(statuses, component)
	}
	return statuses
}

// findVersion returns the version of the release that gave a component its pods.
func findVersion(revisions revision.List, name, podsDigest string) string {
	// The last successful revision is first, as only a release that has succeeded records what it has not changed.
	stored := revisions.FindLastSuccessful()
	if stored == nil || !stored.HasPods(name, podsDigest) {
		stored = revisions.FindByPods(name, podsDigest)
	}
	if stored == nil {
		return ""
	}
	record, app, _ := stored.Read() // HasPods has composed it.
	if version, isUnchanged := record.Versions[name]; isUnchanged {
		return version
	}
	return app.Spec.Version
}

func getWorkloadKind(name string) string {
	if name == v1.ServerComponent {
		return "Server"
	}
	return "AppService"
}

func buildComponentStatus(name string, resource v1.Resource) v1.ComponentStatus {
	outcome := status.FromConditions(resource)
	component := v1.ComponentStatus{Name: name, Kind: kube.KindName(resource), Ready: outcome.IsReady()}
	if !component.Ready {
		component.Message = outcome.Message
	}
	return component
}

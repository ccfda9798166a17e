package dryrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/stack/compose"
)

// Export returns a spec that releases what a revision ran, and that can be applied to the Stack. If number is 0, the
// revision is the last successful one. It also returns the revision's ConfigMaps that the namespace does not have.
func Export(ctx context.Context, c client.Client, stack *v1.Stack, number int64) (*v1.StackSpec, []*corev1.ConfigMap, error) {
	s, err := newObserver(c).ReadLive(ctx, stack)
	if err != nil {
		return nil, nil, err
	}
	selected := s.Revisions.FindLastSuccessful()
	if number != 0 {
		selected = s.Revisions.FindByNumber(number)
	}
	switch {
	case selected == nil && number != 0:
		return nil, nil, fmt.Errorf("revision %d is not kept: see kubectl brolly history", number)
	case selected == nil:
		return nil, nil, errors.New("no revision has succeeded yet: see kubectl brolly status")
	}
	app, err := selected.Compose()
	if err != nil {
		return nil, nil, err
	}
	originals, err := selected.BuildOriginals()
	if err != nil {
		return nil, nil, err
	}
	var missing []*corev1.ConfigMap
	for _, configMap := range originals {
		found, err := kube.Find(ctx, c, stack.Namespace, configMap.Name, kube.NewMetadata(configMap.Kind))
		if err != nil {
			return nil, nil, err
		}
		if !found {
			missing = append(missing, configMap)
		}
	}
	return mergeSpecs(app.Spec, stack.Spec.DeepCopy()), missing, nil
}

// mergeSpecs keeps the live values of the fields that apply at once. A revision has the values from when it began, and
// applying those could scale the database down, move its backups, or make a deletion remove its data.
func mergeSpecs(stored, live *v1.StackSpec) *v1.StackSpec {
	merged := stored.DeepCopy()
	compose.CopyImmediate(merged, live, compose.ForExport)
	if compose.IsRecovered(live) && stored.Database != nil && stored.Database.External == nil {
		merged.VolumeBackup = cmp.Or(live.VolumeBackup, stored.VolumeBackup)
		merged.Release, merged.Database = stored.Release, mergeRecoveredDatabase(stored.Database, live.Database)
		return merged
	}
	if stored.Database == nil || live.Database == nil {
		merged.Database = stored.Database.DeepCopy() // Whether there is a database is part of the release.
	}

	if merged.Server != nil && live.Server != nil {
		compose.CopyImmediate(merged.Server, live.Server, compose.ForExport)
		if expose := merged.Server.Expose; expose != nil {
			expose.Routes = slices.DeleteFunc(expose.Routes, func(route v1.Route) bool {
				return !hasPort(merged, route.Service)
			})
		}
	}
	for i, volume := range merged.Volumes {
		for _, current := range live.Volumes {
			if current.Name == volume.Name && current.Volume == volume.Volume {
				compose.CopyImmediate(&merged.Volumes[i], &current, compose.ForExport)
			}
		}
	}
	for i, service := range merged.Services {
		for _, current := range live.Services {
			if current.Name == service.Name && (current.Schedule == "") == (service.Schedule == "") {
				compose.CopyImmediate(&merged.Services[i], &current, compose.ForExport)
			}
		}
	}
	return merged
}

// mergeRecoveredDatabase takes from live only what a recovered Stack's spec has: the location of the backups, and the
// fields that cannot change for existing data.
func mergeRecoveredDatabase(stored, live *v1.Postgres) *v1.Postgres {
	merged := stored.DeepCopy()
	merged.Bootstrap, merged.Version, merged.SecurityContext = live.Bootstrap, live.Version, live.SecurityContext
	merged.Instances = max(stored.Instances, live.Instances)
	if live.Backup.S3 != nil {
		merged.Backup = live.Backup
	}
	return merged
}

func hasPort(spec *v1.StackSpec, name string) bool {
	return slices.ContainsFunc(spec.Services, func(service v1.StackService) bool {
		return service.Name == name && service.Port != 0
	})
}

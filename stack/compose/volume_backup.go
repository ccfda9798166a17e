package compose

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/timing"
)

// ClaimVolume is one of a Stack's volumes that is a claim.
type ClaimVolume struct {
	Name string
	// DeclaredClaim is the claim that the spec names, and IsOwned says that the Stack creates it.
	DeclaredClaim string
	IsOwned       bool
	// NodeGroup is empty for a claim that is known to be usable from several nodes.
	NodeGroup  string
	IsBackedUp bool
}

// ListClaimVolumes returns the volumes that are claims.
func (a *Application) ListClaimVolumes() []ClaimVolume {
	var volumes []ClaimVolume
	for _, declared := range a.Spec.Volumes {
		volume := ClaimVolume{Name: declared.Name, DeclaredClaim: declared.ClaimName, IsOwned: declared.Size != nil}
		if volume.IsOwned {
			volume.DeclaredClaim = v1.ComponentName(a.Stack, declared.Name)
		}
		if first, isGrouped := a.groups[declared.Name]; isGrouped {
			volume.NodeGroup = v1.ComponentName(a.Stack, first)
		}
		if volume.DeclaredClaim != "" {
			volume.IsBackedUp = ptr.Deref(declared.Backup, volume.IsOwned)
			volumes = append(volumes, volume)
		}
	}
	return volumes
}

// GetVolumeBackup returns volumeBackup with what it inherits from database.backup. Enabled, Schedule and RetentionDays
// are set.
func (a *Application) GetVolumeBackup() v1.VolumeBackup {
	settings := ptr.Deref(a.Immediate.VolumeBackup, v1.VolumeBackup{})
	var inherited v1.Backups
	if a.HasManagedDatabase() {
		inherited = a.Immediate.Database.Backup
	}
	if settings.Storage == nil {
		settings.S3 = cmp.Or(settings.S3, inherited.S3)
	}
	storage := ptr.Deref(settings.Storage, v1.RepositoryStorage{})
	// The size is not inherited: what suits a database's repository says nothing about a volume's.
	storage.StorageClassName = cmp.Or(storage.StorageClassName, ptr.Deref(inherited.Storage, v1.RepositoryStorage{}).StorageClassName)
	settings.Storage = &storage
	settings.Enabled = cmp.Or(settings.Enabled, new(inherited.IsEnabled()))
	settings.Schedule = cmp.Or(settings.Schedule, fmt.Sprintf("%d * * * *", crc32.ChecksumIEEE([]byte(a.Stack))%60))
	settings.TimeZone = cmp.Or(settings.TimeZone, inherited.TimeZone)
	settings.RetentionDays = cmp.Or(settings.RetentionDays, inherited.RetentionDays, 7)
	settings.Verify = cmp.Or(settings.Verify, inherited.Verify)
	settings.Resources = cmp.Or(settings.Resources, inherited.Resources)
	return settings
}

// FindWriter returns the pods whose user most likely owns a volume's files: the first that mount it for writing, of the
// server, the services and the tasks. If none does, it returns the first that mount it.
func (a *Application) FindWriter(volume string) (Pods, bool) {
	var candidates []Pods
	for _, component := range a.Components {
		if component.Name == v1.ServerComponent {
			candidates = slices.Insert(candidates, 0, component.Pods)
		} else {
			candidates = append(candidates, component.Pods)
		}
	}
	tasks := a.Tasks()
	for _, name := range slices.Sorted(maps.Keys(tasks)) {
		candidates = append(candidates, tasks[name].Pods)
	}
	for _, acceptsReadOnly := range []bool{false, true} {
		isMatch := func(mount v1.Mount) bool { return mount.Name == volume && (acceptsReadOnly || !mount.ReadOnly) }
		for _, candidate := range candidates {
			if slices.ContainsFunc(candidate.Program.Mounts, isMatch) {
				return candidate, true
			}
		}
	}
	return Pods{}, false
}

func (a *Application) checkVolumeBackup() error {
	for i, volume := range a.Spec.Volumes {
		if ptr.Deref(volume.Backup, false) && volume.Size == nil && volume.ClaimName == "" {
			return fmt.Errorf("volumes[%d].backup: only a volume with size or claimName is backed up", i)
		}
	}
	own := a.Spec.VolumeBackup
	if own == nil {
		return nil
	}
	scheduleErr := timing.Check(v1.Timing{Schedule: cmp.Or(own.Schedule, "@hourly"), TimeZone: own.TimeZone})
	if err := cmp.Or(scheduleErr, timing.CheckVerification(own.Verify), pods.CheckResources(own.Resources)); err != nil {
		return fmt.Errorf("volumeBackup.%w", err)
	}
	return nil
}

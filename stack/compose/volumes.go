package compose

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/claims"
)

// Claims returns the claims that the Stack creates.
func (a *Application) Claims() []*corev1.PersistentVolumeClaim {
	var all []*corev1.PersistentVolumeClaim
	for _, volume := range a.Immediate.Volumes {
		if volume.Size != nil {
			name, accessMode := v1.ComponentName(a.Stack, volume.Name), cmp.Or(volume.AccessMode, corev1.ReadWriteOnce)
			all = append(all, claims.New(name, *volume.Size, volume.StorageClassName, accessMode))
		}
	}
	return all
}

// SubstituteClaims returns pods that mount, in place of each claim that is a key of substitutes, its value.
func (p Pods) SubstituteClaims(substitutes map[string]string) Pods {
	if len(substitutes) == 0 {
		return p
	}
	p.Volumes = slices.Clone(p.Volumes)
	for i, volume := range p.Volumes {
		p.Volumes[i].ClaimName = cmp.Or(substitutes[volume.ClaimName], volume.ClaimName)
	}
	return p
}

// listMountedVolumes returns the volumes that are mounted, by name, and their group.
func (a *Application) listMountedVolumes(mounts []v1.Mount) (mounted []v1.Volume, group string) {
	for _, volume := range a.Spec.Volumes {
		if !slices.ContainsFunc(mounts, func(mount v1.Mount) bool { return mount.Name == volume.Name }) {
			continue
		}
		if volume.Size != nil {
			volume.ClaimName = v1.ComponentName(a.Stack, volume.Name)
		}
		if first, grouped := a.groups[volume.Name]; grouped {
			group = v1.ComponentName(a.Stack, first)
		}
		mounted = append(mounted, volume.Volume)
	}
	slices.SortFunc(mounted, func(a, b v1.Volume) int { return cmp.Compare(a.Name, b.Name) })
	return mounted, group
}

// assignNodeGroups gives each claim that may be bound to a node the name of its group: the first of all
// the volumes that it is connected to through workloads that mount several.
func assignNodeGroups(spec *v1.StackSpec) map[string]string {
	groups := map[string]string{}
	for _, volume := range spec.Volumes {
		if volume.ClaimName != "" || (volume.Size != nil && volume.AccessMode != corev1.ReadWriteMany) {
			groups[volume.Name] = volume.Name
		}
	}
	mergeGroups := func(mounts []v1.Mount) {
		var joined []string
		for _, mount := range mounts {
			if group, ok := groups[mount.Name]; ok {
				joined = append(joined, group)
			}
		}
		for name, group := range groups {
			if slices.Contains(joined, group) {
				groups[name] = slices.Min(joined)
			}
		}
	}
	var server []v1.Mount
	if spec.Server != nil {
		server = spec.Server.Mounts
	}
	mergeGroups(server)
	for i := range spec.Services {
		mergeGroups(spec.Services[i].Mounts)
	}
	for _, task := range listTasks(spec) {
		mergeGroups(slices.Concat(server, task.Mounts))
	}
	return groups
}

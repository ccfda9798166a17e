package compose

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/workload"
)

// Reader is a component or a task.
type Reader struct {
	// Name is the component's or the task's, for messages. A service and a task can have the same.
	Name string
	// Key identifies it in a stored revision.
	Key string
	Pods
}

// The prefixes of a task's keys. A component's key is its name.
const (
	taskKeyPrefix = "task/"
	// ownKeyPrefix is for the part of a task that it does not inherit.
	ownKeyPrefix = "own/"
)

// ListReaders returns the components in order, and then the tasks.
func (a *Application) ListReaders() []Reader {
	var readers []Reader
	for _, component := range a.Components {
		readers = append(readers, Reader{component.Name, component.Name, component.Pods})
	}
	tasks := a.Tasks()
	for _, name := range slices.Sorted(maps.Keys(tasks)) {
		readers = append(readers, Reader{name, taskKeyPrefix + name, tasks[name].Pods})
	}
	return readers
}

// ListConfigReaders is ListReaders, and the part of each task that decides whether it runs again.
func (a *Application) ListConfigReaders() []Reader {
	readers, tasks := a.ListReaders(), listTasks(a.Spec)
	for _, name := range slices.Sorted(maps.Keys(tasks)) {
		readers = append(readers, Reader{name, ownKeyPrefix + name, a.selectOwnInputs(tasks[name])})
	}
	return readers
}

// HasPods reports whether a key is that of a reader which ListReaders returns.
func HasPods(readerKey string) bool { return !strings.HasPrefix(readerKey, ownKeyPrefix) }

// ListConfigMapUses returns the pods' references to ConfigMaps. Of a volume that is mounted only by subPath, the
// pods read only those keys.
func (p Pods) ListConfigMapUses() []workload.Use {
	if !p.mayReadConfigMaps() {
		return nil
	}
	// Check has reported a template that cannot be built.
	template, _ := workload.Workload{Spec: new(p.Workload(v1.Scaling{})), Label: v1.LabelServer}.BuildTemplate()
	for _, volume := range template.Spec.Volumes {
		if source := volume.ConfigMap; source != nil && source.Items == nil {
			source.Items = listSubPaths(&template.Spec, volume.Name)
		}
	}
	return slices.DeleteFunc(workload.ListUses(&template.Spec), func(use workload.Use) bool {
		return use.Kind != workload.ConfigMapKind || use.Name == ""
	})
}

// mayReadConfigMaps spares most reconciles the building of every pod template.
func (p Pods) mayReadConfigMaps() bool {
	program := p.Program
	return (program.PodTemplate != nil && bytes.Contains(program.PodTemplate.Raw, []byte("configMap"))) ||
		slices.ContainsFunc(p.Volumes, func(volume v1.Volume) bool { return volume.ConfigMap != "" }) ||
		slices.ContainsFunc(program.EnvFrom, func(from corev1.EnvFromSource) bool { return from.ConfigMapRef != nil }) ||
		slices.ContainsFunc(program.Env, func(variable corev1.EnvVar) bool {
			return variable.ValueFrom != nil && variable.ValueFrom.ConfigMapKeyRef != nil
		})
}

// listSubPaths returns the subPaths by which a volume is mounted, or nil if a mount has none.
func listSubPaths(pod *corev1.PodSpec, volumeName string) []corev1.KeyToPath {
	var items []corev1.KeyToPath
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, mount := range container.VolumeMounts {
			if mount.Name != volumeName {
				continue
			}
			if mount.SubPath == "" || strings.Contains(mount.SubPath, "/") || strings.HasPrefix(mount.SubPath, "..") ||
				mount.SubPath == "." {
				return nil
			}
			items = append(items, corev1.KeyToPath{Key: mount.SubPath})
		}
	}
	return items
}

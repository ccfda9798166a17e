package compose

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
)

// Resolution is what a revision adds to its spec.
type Resolution struct {
	// CopyIDs maps each Reader.Key to the ID of the copy of each ConfigMap that it reads.
	CopyIDs map[string]map[string]string
	// CopyKeys maps a copy's ID to the digest of each of its keys.
	CopyKeys map[string]map[string]string
	// ImageDigests maps an image reference to its digest, which is empty if it has none that can be pulled.
	ImageDigests map[string]string
	// Unresolved maps the name of a component to a digest of pods. If its declared pods have that digest, it keeps them.
	Unresolved map[string]string
}

// FormatCopyName returns the name of a Stack's copy of a ConfigMap.
func FormatCopyName(stackName, copyID string) string { return stackName + "-config-" + copyID }

// Resolve returns the application whose pods read the copies of their ConfigMaps, and run their images by digest.
func (a *Application) Resolve(resolution Resolution) *Application {
	resolved := *a
	resolved.declared, resolved.resolution = a, resolution
	resolved.Components, resolved.byName = nil, map[string]*Component{}
	for _, declared := range a.Components {
		component := *declared
		if kept, isListed := resolution.Unresolved[component.Name]; !isListed || kept != digest.Compute(component.Pods) {
			component.Pods = resolved.resolvePods(component.Pods, component.Name, a.Stack)
		}
		resolved.Components = append(resolved.Components, &component)
		resolved.byName[component.Name] = &component
	}
	return &resolved
}

// IsResolved is false for a spec, and for a revision of 0.1.0 or 0.2.0.
func (a *Application) IsResolved() bool { return a.declared != nil }

// Declared returns the application as the spec has it.
func (a *Application) Declared() *Application {
	if a.declared == nil {
		return a
	}
	return a.declared
}

// ListCopyKeys maps the name of each copy of a ConfigMap to the digest of each of its keys.
func (a *Application) ListCopyKeys() map[string]map[string]string {
	byName := map[string]map[string]string{}
	for id, keys := range a.resolution.CopyKeys {
		byName[FormatCopyName(a.Stack, id)] = keys
	}
	return byName
}

// resolvePods returns a copy of a reader's pods, in which the resolution has replaced ConfigMaps and images.
func (a *Application) resolvePods(pods Pods, readerKey, stackName string) Pods {
	if !a.IsResolved() {
		return pods
	}
	rename := func(configMap string) string {
		if id, isCopied := a.resolution.CopyIDs[readerKey][configMap]; isCopied {
			return FormatCopyName(stackName, id)
		}
		return configMap
	}
	pin := func(image string) string { return PinImage(image, a.resolution.ImageDigests[image]) }

	pods.Program, pods.Volumes = *pods.Program.DeepCopy(), slices.Clone(pods.Volumes)
	program := &pods.Program
	program.Image = pin(program.Image)
	for _, variable := range program.Env {
		if from := variable.ValueFrom; from != nil && from.ConfigMapKeyRef != nil {
			from.ConfigMapKeyRef.Name = rename(from.ConfigMapKeyRef.Name)
		}
	}
	for _, from := range program.EnvFrom {
		if from.ConfigMapRef != nil {
			from.ConfigMapRef.Name = rename(from.ConfigMapRef.Name)
		}
	}
	for i, volume := range pods.Volumes {
		pods.Volumes[i].ConfigMap = rename(volume.ConfigMap)
	}
	var patch any // A strategic merge patch has directives and nulls, which a PodTemplateSpec would lose.
	if program.PodTemplate != nil && json.Unmarshal(program.PodTemplate.Raw, &patch) == nil {
		resolvePatch("", patch, rename, pin)
		program.PodTemplate = &runtime.RawExtension{Raw: digest.Marshal(patch)}
	}
	return pods
}

// resolvePatch replaces the ConfigMaps and the images in value, which is that of a field of a podTemplate.
func resolvePatch(field string, value any, rename, pin func(string) string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			resolvePatch(field, item, rename, pin)
		}
	case map[string]any:
		name, hasName := value["name"].(string)
		if hasName && (field == "configMap" || field == "configMapRef" || field == "configMapKeyRef") {
			value["name"] = rename(name)
		}
		image, hasImage := value["image"].(string)
		if hasImage && (field == "containers" || field == "initContainers") {
			value["image"] = pin(image)
		}
		for key, child := range value {
			resolvePatch(key, child, rename, pin)
		}
	}
}

// OneOffTask returns a task that is not in the spec. It reads the server's copies of the ConfigMaps that it inherits.
func (a *Application) OneOffTask(task *v1.Task) Task {
	return Task{a.resolvePods(a.inherit(task), v1.ServerComponent, a.Stack)}
}

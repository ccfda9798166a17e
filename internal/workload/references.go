package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/status"
)

// The kinds that a pod refers to.
const (
	SecretKind    = "Secret"
	ConfigMapKind = "ConfigMap"
	ClaimKind     = "PersistentVolumeClaim"
)

// Use is one reference by which a pod reads another object.
type Use struct {
	objectmeta.Reference
	// Keys are the keys that it reads, or nil for all.
	Keys     []string
	Optional bool
	// Prefix is set where the keys become variables of the program's container.
	Prefix *string
}

// KeyDigests is what is known of a Secret or a ConfigMap without its values.
type KeyDigests struct {
	ByKey map[string]string
	// Reloaded is true for a ConfigMap that has v1.AnnotationReload.
	Reloaded bool
}

// Select returns the digests of the keys that the reference reads from source, which is nil if it does not exist. An
// optional key that is absent has an empty digest. The outcome is set if a pod could not start.
func (u Use) Select(source *KeyDigests) (map[string]string, status.Outcome) {
	if source == nil && !u.Optional {
		return nil, NewMissingOutcome(u.Reference)
	}
	digests := ptr.Deref(source, KeyDigests{}).ByKey
	if u.Keys == nil {
		return digests, status.Outcome{}
	}
	selected := map[string]string{}
	for _, key := range u.Keys {
		if digests[key] == "" && !u.Optional {
			return nil, status.Stalled(v1.ReasonReferenceMissing, "%s %s has no key %q", u.Kind, u.Name, key)
		}
		selected[key] = digests[key]
	}
	return selected, status.Outcome{}
}

// NewMissingOutcome returns the outcome for an object that a pod needs, and that does not exist.
func NewMissingOutcome(reference objectmeta.Reference) status.Outcome {
	return status.Stalled(v1.ReasonReferenceMissing, "%s %s does not exist", reference.Kind, reference.Name)
}

// ListUses returns a pod's references to Secrets, ConfigMaps and claims.
func ListUses(pod *corev1.PodSpec) []Use {
	var all []Use
	add := func(kind, name string, optional *bool, keys []string, prefix *string) {
		all = append(all, Use{objectmeta.Reference{Kind: kind, Name: name}, keys, ptr.Deref(optional, false), prefix})
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, variable := range container.Env {
			from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
			if key := from.SecretKeyRef; key != nil {
				add(SecretKind, key.Name, key.Optional, []string{key.Key}, nil)
			}
			if key := from.ConfigMapKeyRef; key != nil {
				add(ConfigMapKind, key.Name, key.Optional, []string{key.Key}, nil)
			}
		}
		for _, from := range container.EnvFrom {
			var prefix *string
			if container.Name == ContainerName {
				prefix = &from.Prefix
			}
			if source := from.SecretRef; source != nil {
				add(SecretKind, source.Name, source.Optional, nil, prefix)
			}
			if source := from.ConfigMapRef; source != nil {
				add(ConfigMapKind, source.Name, source.Optional, nil, prefix)
			}
		}
	}
	for _, volume := range pod.Volumes {
		if source := volume.Secret; source != nil {
			add(SecretKind, source.SecretName, source.Optional, listKeys(source.Items), nil)
		}
		if source := volume.ConfigMap; source != nil {
			add(ConfigMapKind, source.Name, source.Optional, listKeys(source.Items), nil)
		}
		if source := volume.PersistentVolumeClaim; source != nil {
			add(ClaimKind, source.ClaimName, nil, nil, nil)
		}
		for _, projection := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if source := projection.Secret; source != nil {
				add(SecretKind, source.Name, source.Optional, listKeys(source.Items), nil)
			}
			if source := projection.ConfigMap; source != nil {
				add(ConfigMapKind, source.Name, source.Optional, listKeys(source.Items), nil)
			}
		}
	}
	return all
}

func listKeys(items []corev1.KeyToPath) []string {
	var keys []string
	for _, item := range items {
		keys = append(keys, item.Key)
	}
	return keys
}

// ListReferences returns every object that the workload's pods and status depend on.
func (w Workload) ListReferences(namespace string) []objectmeta.Reference {
	references := []objectmeta.Reference{{Kind: "Namespace", Name: namespace}}
	if database := w.DatabaseName(); database != "" {
		references = append(references, objectmeta.Reference{Kind: "Database", Name: database})
	}
	template, _ := w.BuildTemplate() // A spec that is wrong is reported by its reconcile.
	for _, use := range ListUses(&template.Spec) {
		references = append(references, use.Reference)
	}
	return references
}

// IsNodeBound reports whether only one node can use a claim at a time.
func IsNodeBound(claim *corev1.PersistentVolumeClaim) bool {
	return !slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) && !slices.Contains(claim.Spec.AccessModes, corev1.ReadOnlyMany)
}

package specs

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/tuning"
)

// ContainerName is that of the container in every pod but the repository host's.
const ContainerName = "postgres"

// defaultGroup owns the volumes, where the cluster does not choose a group.
const defaultGroup int64 = 26

// Builder builds the pods of one Database, and the objects that have pod templates.
type Builder struct {
	Database *v1.Database
	// OpenShift says that the cluster chooses each pod's user and group.
	OpenShift bool
}

// PodSettings is the part of a spec that can keep a pod from starting. It is stored, so fields may be added but never changed.
type PodSettings struct {
	Image              string                        `json:"image"`
	Resources          *corev1.ResourceRequirements  `json:"resources,omitempty"`
	NodeSelector       map[string]string             `json:"nodeSelector,omitempty"`
	Tolerations        []corev1.Toleration           `json:"tolerations,omitempty"`
	Identity           *v1.Identity                  `json:"identity,omitempty"`
	ImagePullSecrets   []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
	ServiceAccountName string                        `json:"serviceAccountName,omitempty"`
}

// GetPodSettings returns the settings that a spec gives instances with an image.
func GetPodSettings(spec *v1.DatabaseSpec, image string) PodSettings {
	return PodSettings{
		Image: image, Resources: spec.Resources, NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations,
		Identity: spec.SecurityContext, ImagePullSecrets: spec.ImagePullSecrets,
	}
}

// Digest identifies the settings.
func (s PodSettings) Digest() string { return digest.Compute(s) }

// buildPodSpec returns what all pods of the PostgreSQL image have in common. It meets the restricted profile.
func (b Builder) buildPodSpec(settings PodSettings, command string) corev1.PodSpec {
	identity := ptr.Deref(settings.Identity, v1.Identity{})
	if !b.OpenShift {
		identity.FSGroup = cmp.Or(identity.FSGroup, new(defaultGroup))
	}
	spec := corev1.PodSpec{
		ImagePullSecrets:   settings.ImagePullSecrets,
		NodeSelector:       settings.NodeSelector,
		Tolerations:        settings.Tolerations,
		EnableServiceLinks: new(false), // A Service named patroni would configure Patroni.
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: identity.RunAsUser, RunAsGroup: identity.RunAsGroup,
			FSGroup: identity.FSGroup, FSGroupChangePolicy: new(corev1.FSGroupChangeOnRootMismatch),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		Containers: []corev1.Container{{
			Name: ContainerName, Image: settings.Image, Args: []string{command},
			SecurityContext: &corev1.SecurityContext{
				AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
				Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
		}},
	}
	addVolume(&spec, "run", agentapi.RunDir, newEmptyDirSource(""))
	addVolume(&spec, "tmp", "/tmp", newEmptyDirSource(""))
	return spec
}

// buildServerSpec is buildPodSpec for a pod that runs PostgreSQL.
func (b Builder) buildServerSpec(settings PodSettings, command string, version int, overrides tuning.Settings) corev1.PodSpec {
	spec := b.buildPodSpec(settings, command)
	// Parallel queries need more shared memory than the 64 MB that a container gets.
	addVolume(&spec, "shm", "/dev/shm", newEmptyDirSource(corev1.StorageMediumMemory))
	container := &spec.Containers[0]
	container.Resources = tuning.WithDefaultRequests(settings.Resources)
	container.Env = []corev1.EnvVar{
		{Name: agentapi.EnvVersion, Value: strconv.Itoa(version)},
		pods.NewJSONVariable(agentapi.EnvSettings, labels.Merge(tuning.ForPod(container.Resources), overrides)),
	}
	return spec
}

// buildOneShotSpec is buildServerSpec for a pod that runs once, outside Patroni. It has an instance's limits,
// but must fit on a node beside the instances.
func (b Builder) buildOneShotSpec(settings PodSettings, parameters tuning.Settings, command string, version int) corev1.PodSpec {
	spec := b.buildServerSpec(settings, command, version, tuning.Fixed(version))
	spec.RestartPolicy, spec.AutomountServiceAccountToken = corev1.RestartPolicyNever, new(false)
	container := &spec.Containers[0]
	container.Env = append(container.Env, pods.NewJSONVariable(agentapi.EnvParameters, parameters))
	container.Resources.Requests = pods.NewSmallRequests()
	return spec
}

// BuildPreflightPod returns the pod that checks whether PostgreSQL starts with an image and parameters.
func (b Builder) BuildPreflightPod(image string, parameters tuning.Settings, version int) *corev1.Pod {
	spec := b.buildOneShotSpec(GetPodSettings(&b.Database.Spec, image), parameters, agentapi.CommandPreflight, version)
	addVolume(&spec, "data", agentapi.VolumeDir, newEmptyDirSource(""))
	// Without a limit, this is the node's memory.
	memoryLimit := &corev1.EnvVarSource{ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: "limits.memory"}}
	spec.Containers[0].Env = append(spec.Containers[0].Env, corev1.EnvVar{Name: agentapi.EnvMemoryLimit, ValueFrom: memoryLimit})
	return &corev1.Pod{
		Name:   b.Database.Name + "-trial-" + digest.Compute(spec)[:6],
		Labels: map[string]string{v1.LabelDatabase: b.Database.Name, v1.LabelComponent: preflightComponent},
		Spec:   spec,
	}
}

func newFieldVariable(name, path string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: path}}}
}

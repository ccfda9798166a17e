package v1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Container says what a program runs with.
type Container struct {
	// Replaces the image's entrypoint.
	// +optional
	// +kubebuilder:validation:MaxItems=256
	Command []string `json:"command,omitempty"`

	// Replaces the image's arguments.
	// +optional
	// +kubebuilder:validation:MaxItems=256
	Args []string `json:"args,omitempty"`

	Environment `json:",inline"`

	// CPU and memory, as for any container.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// Volumes to mount, by their names in spec.volumes.
	// +optional
	// +listType=map
	// +listMapKey=path
	// +kubebuilder:validation:MaxItems=64
	Mounts []Mount `json:"mounts,omitempty"`

	// The pods' ServiceAccount. They get an API token only if this is set.
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	// The user that the program runs as, and what it may do.
	// +optional
	SecurityContext *SecurityContext `json:"securityContext,omitempty"`

	// Further labels for the pods.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	PodLabels map[string]string `json:"podLabels,omitempty"`

	// Further annotations for the pods.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	PodAnnotations map[string]string `json:"podAnnotations,omitempty"`

	// A strategic merge patch on the pod template, for sidecars, init containers and placement.
	// The program's own container is named "app".
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	PodTemplate *runtime.RawExtension `json:"podTemplate,omitempty"`
}

// Environment is what a Stack can set for all of its workloads, and each workload for itself.
type Environment struct {
	// Environment variables. A value can refer to a wired variable, as in $(PGHOST).
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=1024
	Env []corev1.EnvVar `json:"env,omitempty"`

	// Secrets and ConfigMaps whose keys become environment variables. They win over wired ones.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`

	// Secrets that hold credentials for pulling images.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
}

// Program is what a workload's pods run. A change to it replaces them.
//
// +kubebuilder:validation:XValidation:rule="!has(self.health) || has(self.health.port) || has(self.port)",message="health has nothing to check: set port, or health.port"
// +kubebuilder:validation:XValidation:rule="!has(self.extraPorts) || has(self.port)",message="extraPorts needs port: put the main port there"
// +kubebuilder:validation:XValidation:rule="!has(self.extraPorts) || !has(self.port) || self.extraPorts.all(p, p.port != self.port || p.protocol != 'TCP')",message="extraPorts repeats port: list only the other ports there"
type Program struct {
	// The container image.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule="!self.contains(' ')",message="an image's name has no spaces, as in example.com/shop/web:2.4.0"
	Image string `json:"image"`

	Container `json:",inline"`

	// The port that the program listens on, and the port of its Service. A worker has none.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`

	// The scheme of the URL by which others reach the port, such as redis. The default is http.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[a-z][a-z0-9+.-]*$`
	Scheme string `json:"scheme,omitempty"`

	// Further ports for the Service, such as SSH. One named metrics gets a PodMonitor.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=16
	ExtraPorts []Port `json:"extraPorts,omitempty"`

	// When a pod is ready for requests. By default, when its port accepts connections.
	// +optional
	Health *Health `json:"health,omitempty"`

	// RollingUpdate starts new pods before it stops old ones; Recreate stops the old ones first.
	// The default is Recreate for one replica with a ReadWriteOnce volume, and else RollingUpdate.
	// +optional
	// +kubebuilder:validation:Enum=RollingUpdate;Recreate
	Strategy string `json:"strategy,omitempty"`
}

// Scaling says how many pods run. A Stack has no default for it, so that a count which it does not
// give can be set on the component.
type Scaling struct {
	// The number of pods. The default is 1. It has no effect while autoscale is set.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	Replicas *int32 `json:"replicas,omitempty"`

	// Lets a HorizontalPodAutoscaler choose the number of pods.
	// +optional
	Autoscale *Autoscale `json:"autoscale,omitempty"`
}

// Autoscale scales a workload by its use of CPU.
//
// +kubebuilder:validation:XValidation:rule="self.min <= self.max",message="min must not be above max"
type Autoscale struct {
	// The fewest pods.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	Min int32 `json:"min,omitempty"`

	// The most pods.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	Max int32 `json:"max"`

	// The use of CPU to aim for, in percent of resources.requests.cpu, or of 100m if that is unset.
	// +optional
	// +kubebuilder:default=80
	// +kubebuilder:validation:Minimum=1
	CPUPercent int32 `json:"cpuPercent,omitempty"`
}

// Port is a further port of a workload.
type Port struct {
	// The port's name in the Service.
	// +kubebuilder:validation:MaxLength=15
	// +kubebuilder:validation:Pattern=`^[a-z]([a-z0-9-]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self != 'main'",message="main is the name of the main port: choose another"
	Name string `json:"name"`

	// The port's number, in the pod and in the Service.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port"`

	// TCP or UDP.
	// +optional
	// +kubebuilder:default=TCP
	// +kubebuilder:validation:Enum=TCP;UDP
	Protocol corev1.Protocol `json:"protocol,omitempty"`
}

// Health says when a pod is ready for requests.
type Health struct {
	// An HTTP path that must answer with success. Without it, the port must accept connections.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="self.startsWith('/')",message="a path starts with a slash, as in /healthz"
	Path string `json:"path,omitempty"`

	// The port to check, if it is not the main one.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`

	// The Host header to send, for a program that answers only to its own name.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Host string `json:"host,omitempty"`

	// How long the program may take to start before it is restarted. The default is 300.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=86400
	StartupSeconds int32 `json:"startupSeconds,omitempty"`
}

// Mount puts a volume in a container.
type Mount struct {
	// The volume's name in spec.volumes.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Where the volume appears.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^/`
	Path string `json:"path"`

	// Mounts only this file or directory of the volume.
	// +optional
	SubPath string `json:"subPath,omitempty"`

	// Refuses writes.
	// +optional
	ReadOnly bool `json:"readOnly,omitempty"`
}

// Identity is the user and the groups that a pod runs as.
type Identity struct {
	// The user's id. The default is the image's.
	// +optional
	// +kubebuilder:validation:Minimum=0
	RunAsUser *int64 `json:"runAsUser,omitempty"`

	// The group's id. The default is the image's.
	// +optional
	// +kubebuilder:validation:Minimum=0
	RunAsGroup *int64 `json:"runAsGroup,omitempty"`

	// A group that owns the pod's volumes, so that a user other than root can write to them.
	// +optional
	// +kubebuilder:validation:Minimum=0
	FSGroup *int64 `json:"fsGroup,omitempty"`
}

// SecurityContext is the user that a program runs as, and what it may do.
type SecurityContext struct {
	Identity `json:",inline"`

	// Refuses to run as root, and drops every capability. It is the default where runAsUser is
	// not 0, and in a namespace that enforces the restricted Pod Security profile.
	// +optional
	RunAsNonRoot *bool `json:"runAsNonRoot,omitempty"`

	// Makes the image's files read-only. /tmp stays writable.
	// +optional
	ReadOnlyRootFilesystem bool `json:"readOnlyRootFilesystem,omitempty"`

	// Capabilities to add or drop.
	// +optional
	Capabilities *corev1.Capabilities `json:"capabilities,omitempty"`
}

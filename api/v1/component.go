package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Workload is what a Server and an AppService have in common.
type Workload struct {
	Lifecycle `json:",inline"`
	Program   `json:",inline"`

	// The number of pods. It has no effect while autoscale is set.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	Replicas *int32 `json:"replicas,omitempty"`

	// Lets a HorizontalPodAutoscaler choose the number of pods.
	// +optional
	Autoscale *Autoscale `json:"autoscale,omitempty"`

	// What the program is told about its database and the services that it needs.
	// +optional
	Wiring *Wiring `json:"wiring,omitempty"`

	// The volumes that mounts can name.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:XValidation:rule="[has(self.claimName), has(self.configMap), has(self.secret)].exists_one(x, x)",message="set exactly one of claimName, configMap and secret"
	Volumes []Volume `json:"volumes,omitempty"`

	// Runs no pods.
	// +optional
	Stopped bool `json:"stopped,omitempty"`

	// Takes over an existing Deployment and Service of this name.
	// +optional
	Adopt bool `json:"adopt,omitempty"`
}

// Wiring connects a workload to the rest of its application. A Stack fills it in.
type Wiring struct {
	// A Database in this namespace. The program gets DATABASE_URL and the PG variables for it.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Database string `json:"database,omitempty"`

	// The one of that Database's databases that the variables lead to. The default is app.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	DatabaseName string `json:"databaseName,omitempty"`

	// Services for which the program gets NAME_URL, NAME_HOST and NAME_PORT.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	Links []Link `json:"links,omitempty"`

	// Pods of one group run on one node, if they mount a ReadWriteOnce volume. The default is the
	// first of their claims' names.
	// +optional
	NodeGroup string `json:"nodeGroup,omitempty"`
}

// Link is the address of a service that a workload needs.
type Link struct {
	// The start of the variables' names: cart-api gives CART_API_URL.
	Name string `json:"name"`

	// The service's host name.
	Host string `json:"host"`

	// The service's port.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port"`

	// The URL's scheme. The default is http.
	// +optional
	Scheme string `json:"scheme,omitempty"`
}

// Volume names something that exists, for workloads to mount.
type Volume struct {
	// The name that mounts use.
	// +kubebuilder:validation:MaxLength=56
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([a-z0-9-]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('brolly-')",message="names that start with brolly- are reserved"
	Name string `json:"name"`

	// A PersistentVolumeClaim of your own.
	// +optional
	// +kubebuilder:validation:MinLength=1
	ClaimName string `json:"claimName,omitempty"`

	// A ConfigMap's name. Each key becomes a file.
	// +optional
	// +kubebuilder:validation:MinLength=1
	ConfigMap string `json:"configMap,omitempty"`

	// A Secret's name. Each key becomes a file.
	// +optional
	// +kubebuilder:validation:MinLength=1
	Secret string `json:"secret,omitempty"`
}

// WorkloadStatus is what a Server and an AppService report.
type WorkloadStatus struct {
	Status `json:",inline"`

	// The number of pods.
	// +optional
	Replicas int32 `json:"replicas"`

	// The number of pods that are ready.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas"`

	// Whether the program has run under this spec, even if only to fail.
	// +optional
	Started bool `json:"started,omitempty"`

	// Whether pods of an earlier spec have yet to end.
	// +optional
	Draining bool `json:"draining,omitempty"`

	// When a container of this spec last exited, if it has done so at least twice.
	// +optional
	LastRepeatedCrash *metav1.Time `json:"lastRepeatedCrash,omitempty"`

	// A digest of the Secrets and ConfigMaps that the pods were started with, and of the last restart request.
	// +optional
	Contents string `json:"contents,omitempty"`

	// The current value of that digest, while the restart waits for the Stack to allow it.
	// +optional
	PendingContents string `json:"pendingContents,omitempty"`

	// Selects the pods, for the scale subresource.
	// +optional
	Selector string `json:"selector,omitempty"`
}

package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Conditions of every kind. They follow kstatus: the last two are present only while true.
const (
	Ready       = "Ready"
	Reconciling = "Reconciling"
	Stalled     = "Stalled"
)

// Paused is present while spec.paused stops the operator from reconciling a resource.
const Paused = "Paused"

// OperatorsCurrent is a Stack's, and reports whether the four operators are installed, and no upgrade of theirs waits or has failed.
const OperatorsCurrent = "OperatorsCurrent"

// Further conditions of a Database.
const (
	// Available reports whether the application can sign in and write, even if a replica is down.
	Available = "Available"
	// Synchronous reports whether a commit is on a standby before it is acknowledged.
	Synchronous = "Synchronous"
	// BackupsHealthy reports whether the current time could be restored. A Stack has it too.
	BackupsHealthy = "BackupsHealthy"
	// UpdateAvailable reports whether the operator knows another image than the one that runs.
	UpdateAvailable = "UpdateAvailable"
	// Updating reports whether a restart, a switchover or an upgrade is pending or under way. A Stack starts no Job meanwhile.
	Updating = "Updating"
)

// Status is what every kind reports.
type Status struct {
	// The generation of the spec that this status describes.
	// +optional
	// +kubebuilder:default=-1
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Ready, with Reconciling while work is in progress, or Stalled while something needs a person.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Lifecycle holds the switches that every kind has.
type Lifecycle struct {
	// Stops all management, repair included. What runs keeps running.
	// +optional
	Paused bool `json:"paused"`
}

// DeletionPolicy says what becomes of data when its resource is deleted.
type DeletionPolicy string

// The deletion policies.
const (
	Retain DeletionPolicy = "Retain"
	Delete DeletionPolicy = "Delete"
	Orphan DeletionPolicy = "Orphan"
)

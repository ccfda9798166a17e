package v1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// StackBackup backs up a Stack's database, its volumes and its revision. To delete it does not delete the backup.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=brolly
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Stack,type=string,JSONPath=`.spec.stack`
// +kubebuilder:printcolumn:name=Size,type=string,JSONPath=`.status.size`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name must have at most 63 characters"
type StackBackup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What to do, once.
	Spec StackBackupSpec `json:"spec"`

	// How it went.
	// +optional
	// +kubebuilder:default={}
	Status StackBackupStatus `json:"status,omitzero"`
}

// StackBackupList is a list of StackBackups.
//
// +kubebuilder:object:root=true
type StackBackupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []StackBackup `json:"items"`
}

// Common returns the parts that every kind has.
func (r *StackBackup) Common() (*Lifecycle, *Status) { return &Lifecycle{}, &r.Status.Status }

// StackBackupSpec says what to back up.
//
// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a backup is taken once: create another"
type StackBackupSpec struct {
	// The Stack's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=40
	Stack string `json:"stack"`

	// Incremental stores only what has changed in the database since the last backup. A volume's snapshot always does.
	// +optional
	// +kubebuilder:default=Full
	// +kubebuilder:validation:Enum=Full;Incremental
	Type string `json:"type,omitempty"`
}

// StackBackupStatus is what a StackBackup reports.
type StackBackupStatus struct {
	DatabaseBackupStatus `json:",inline"`

	// The snapshot of each volume.
	// +optional
	// +listType=map
	// +listMapKey=name
	Volumes []VolumeSnapshot `json:"volumes,omitempty"`

	// What the Stack uses and the backup does not hold.
	// +optional
	Excludes []string `json:"excludes,omitempty"`
}

// DatabaseBackup backs up a Database. To delete it does not delete the backup.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=brolly
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Database,type=string,JSONPath=`.spec.database`
// +kubebuilder:printcolumn:name=Size,type=string,JSONPath=`.status.size`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name must have at most 63 characters"
type DatabaseBackup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What to do, once.
	Spec DatabaseBackupSpec `json:"spec"`

	// How it went.
	// +optional
	// +kubebuilder:default={}
	Status DatabaseBackupStatus `json:"status,omitzero"`
}

// DatabaseBackupList is a list of DatabaseBackups.
//
// +kubebuilder:object:root=true
type DatabaseBackupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []DatabaseBackup `json:"items"`
}

// Common returns the parts that every kind has.
func (r *DatabaseBackup) Common() (*Lifecycle, *Status) { return &Lifecycle{}, &r.Status.Status }

// DatabaseBackupSpec says what to back up.
//
// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a backup is taken once: create another"
type DatabaseBackupSpec struct {
	// The Database's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=49
	Database string `json:"database"`

	// Incremental stores only what has changed since the last backup. RestorePoint copies nothing:
	// it waits until the current time can be restored, and gives that as its time.
	// +optional
	// +kubebuilder:default=Full
	// +kubebuilder:validation:Enum=Full;Incremental;RestorePoint
	Type string `json:"type,omitempty"`
}

// RestorePoint is the type of a DatabaseBackup that copies nothing.
const RestorePoint = "RestorePoint"

// DatabaseBackupStatus is what a DatabaseBackup reports.
type DatabaseBackupStatus struct {
	Status             `json:",inline"`
	BackupInfo         `json:",inline"`
	RepositoryLocation `json:",inline"`
}

// BackupInfo describes a backup.
type BackupInfo struct {
	// pgBackRest's name for it.
	// +optional
	Label string `json:"label,omitempty"`

	// The timestamp that it holds.
	// +optional
	Time Timestamp `json:"time,omitempty"`

	// How long it took.
	// +optional
	Duration *metav1.Duration `json:"duration,omitempty"`

	// What it added to the repository.
	// +optional
	Size *resource.Quantity `json:"size,omitempty"`

	// The size of what it restores.
	// +optional
	DatabaseSize *resource.Quantity `json:"databaseSize,omitempty"`
}

// RepositoryLocation is where backups are.
type RepositoryLocation struct {
	// A claim, or a path in a bucket.
	// +optional
	Repository string `json:"repository,omitempty"`

	// Whether the repository is a volume, and so would be lost with this cluster.
	// +optional
	OnlyOnThisCluster *bool `json:"onlyOnThisCluster,omitempty"`
}

// BackupsStatus is what can be restored.
type BackupsStatus struct {
	RepositoryLocation `json:",inline"`

	// When backups are taken.
	// +optional
	Schedule string `json:"schedule,omitempty"`

	// The latest backup.
	// +optional
	Last *BackupInfo `json:"last,omitempty"`

	// The intervals in which any timestamp can be restored. Between them are gaps.
	// +optional
	Windows []Window `json:"windows,omitempty"`

	// The last verification.
	// +optional
	Verification *VerificationStatus `json:"verification,omitempty"`

	// What a Stack uses and its backups do not hold.
	// +optional
	Excludes []string `json:"excludes,omitempty"`
}

// Window is an interval that can be restored.
type Window struct {
	// Its first timestamp.
	From Timestamp `json:"from"`

	// Its last timestamp. Without this, it reaches to the present.
	// +optional
	Until Timestamp `json:"until,omitempty"`
}

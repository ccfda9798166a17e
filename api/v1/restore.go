package v1

import (
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// StackRestore returns a Stack's database and volumes to an earlier timestamp, with the revision that ran then.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=brolly
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Stack,type=string,JSONPath=`.spec.stack`
// +kubebuilder:printcolumn:name=Time,type=string,JSONPath=`.status.time`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name must have at most 63 characters"
type StackRestore struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What to do, once.
	Spec StackRestoreSpec `json:"spec"`

	// How it went.
	// +optional
	// +kubebuilder:default={}
	Status StackRestoreStatus `json:"status,omitzero"`
}

// StackRestoreList is a list of StackRestores.
//
// +kubebuilder:object:root=true
type StackRestoreList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []StackRestore `json:"items"`
}

// Common returns the parts that every kind has.
func (r *StackRestore) Common() (*Lifecycle, *Status) { return &Lifecycle{}, &r.Status.Status }

// StackRestoreSpec says what to restore. With no target, it is the last timestamp in the repository.
//
// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a restore is done once: create another"
// +kubebuilder:validation:XValidation:rule="[has(self.backup), has(self.time), has(self.beforeRevision), has(self.undo)].filter(x, x).size() <= 1",message="set only one of backup, time, beforeRevision and undo"
type StackRestoreSpec struct {
	// The Stack's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=40
	Stack string `json:"stack"`

	RestoreTarget `json:",inline"`

	// Restores the timestamp just before this revision was rolled out.
	// +optional
	// +kubebuilder:validation:Minimum=1
	BeforeRevision int64 `json:"beforeRevision,omitempty"`

	// An earlier restore's name. Returns to the volumes that it replaced.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Undo string `json:"undo,omitempty"`

	// Restores only these: database, and the names of volumes. Without database, the code stays as it is.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=65
	// +kubebuilder:validation:items:MaxLength=63
	Components []string `json:"components,omitempty"`
}

// StackRestoreStatus is what a StackRestore reports.
type StackRestoreStatus struct {
	RestoreStatus `json:",inline"`

	// The number of the revision that it brought back.
	// +optional
	Revision int64 `json:"revision,omitempty"`

	// What became of each volume.
	// +optional
	// +listType=map
	// +listMapKey=name
	Volumes []RestoredVolume `json:"volumes,omitempty"`

	// What the Stack uses and the restore left as it was.
	// +optional
	Excludes []string `json:"excludes,omitempty"`
}

// DatabaseRestore returns a Database to an earlier timestamp. It builds on new volumes, and keeps the old ones.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=brolly
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Database,type=string,JSONPath=`.spec.database`
// +kubebuilder:printcolumn:name=Time,type=string,JSONPath=`.status.time`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name must have at most 63 characters"
type DatabaseRestore struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What to do, once.
	Spec DatabaseRestoreSpec `json:"spec"`

	// How it went.
	// +optional
	// +kubebuilder:default={}
	Status DatabaseRestoreStatus `json:"status,omitzero"`
}

// DatabaseRestoreList is a list of DatabaseRestores.
//
// +kubebuilder:object:root=true
type DatabaseRestoreList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []DatabaseRestore `json:"items"`
}

// Common returns the parts that every kind has.
func (r *DatabaseRestore) Common() (*Lifecycle, *Status) { return &Lifecycle{}, &r.Status.Status }

// DatabaseRestoreSpec says what to restore. With no target, it is the last timestamp in the repository.
//
// +kubebuilder:validation:XValidation:rule="self.database == oldSelf.database && (has(self.backup) ? has(oldSelf.backup) && self.backup == oldSelf.backup : !has(oldSelf.backup)) && (has(self.time) ? has(oldSelf.time) && self.time == oldSelf.time : !has(oldSelf.time)) && (has(self.undo) ? has(oldSelf.undo) && self.undo == oldSelf.undo : !has(oldSelf.undo))",message="a restore is done once, and only hold can change: create another"
// +kubebuilder:validation:XValidation:rule="!self.?hold.orValue(false) || oldSelf.?hold.orValue(false)",message="hold can be removed, but not added"
// +kubebuilder:validation:XValidation:rule="[has(self.backup), has(self.time), has(self.undo)].filter(x, x).size() <= 1",message="set only one of backup, time and undo"
type DatabaseRestoreSpec struct {
	// The Database's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=49
	Database string `json:"database"`

	RestoreTarget `json:",inline"`

	// An earlier restore's name. Returns to the volumes that it replaced.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Undo string `json:"undo,omitempty"`

	// Builds the new volume, and leaves the database as it is until this is removed.
	// +optional
	Hold bool `json:"hold,omitempty"`
}

// DatabaseRestoreStatus is what a DatabaseRestore reports.
type DatabaseRestoreStatus struct {
	RestoreStatus `json:",inline"`

	// The ControllerRevision that the repository has for that timestamp.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Revision *runtime.RawExtension `json:"revision,omitempty"`
}

// RestoreTarget is a timestamp to restore.
type RestoreTarget struct {
	// The name of a StackBackup or a DatabaseBackup, which need not exist any more, or a backup's label.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Backup string `json:"backup,omitempty"`

	// A timestamp, such as 2027-01-02T10:00:00Z. Commits up to it are restored.
	// +optional
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[+-][0-9]{2}:[0-9]{2})$')`,message="a time needs a date, seconds and a zone, as in 2027-01-02T10:00:00Z or 2027-01-02T11:00:00+01:00"
	Time Timestamp `json:"time,omitempty"`
}

// Timestamp is a time as RFC 3339 writes it. Unlike Kubernetes' own times, it keeps its fraction.
//
// +kubebuilder:validation:MaxLength=40
type Timestamp string

// NewTimestamp writes a time. The zero time is the empty Timestamp.
func NewTimestamp(at time.Time) Timestamp {
	if at.IsZero() {
		return ""
	}
	return Timestamp(at.UTC().Format(time.RFC3339Nano))
}

// Parse is the reverse of NewTimestamp.
func (m Timestamp) Parse() (time.Time, error) {
	if m == "" {
		return time.Time{}, nil
	}
	return time.Parse(time.RFC3339, string(m))
}

// RestoreStatus is what both kinds of restore report.
type RestoreStatus struct {
	Status `json:",inline"`

	// The timestamp that the data shows.
	// +optional
	Time Timestamp `json:"time,omitempty"`

	// The label of the backup that it started from.
	// +optional
	Backup string `json:"backup,omitempty"`

	// A label selector for the claims that it replaced. It matches none of them while an undo has them in use.
	// +optional
	OldVolumes string `json:"oldVolumes,omitempty"`
}

// NarrowOldVolumes adds ReplacedSuffix to a selector that 0.1.0 or 0.2.0 has stored without it.
func (s *RestoreStatus) NarrowOldVolumes() {
	if s.OldVolumes != "" && !strings.HasSuffix(s.OldVolumes, ReplacedSuffix) {
		s.OldVolumes += ReplacedSuffix
	}
}

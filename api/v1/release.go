package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Task is a Job in a release. It has the server's env, envFrom and mounts beneath its own. Without
// an image of its own it also has the server's image, command, resources, service account and
// security context. It is wired to the database and to every workload that has a port.
//
// +kubebuilder:validation:XValidation:rule="has(self.image) || has(self.command) || has(self.args)",message="set args, command or image: without them this would run the server, and never end"
type Task struct {
	// The container image. The default is the server's.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image,omitempty"`

	Container `json:",inline"`

	// The one of database.databases that the Job is wired to. The default is the server's.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Database string `json:"database,omitempty"`

	// How long the Job may run, such as 90s or 2h. The default is release.timeout.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`

	// How long one of the Job's statements may wait for a lock before it is cancelled, such as 10s. The default is no
	// limit, because a cancelled CREATE INDEX CONCURRENTLY leaves an invalid index.
	// +optional
	LockTimeout Duration `json:"lockTimeout,omitempty"`
}

// Duration is a time such as 90s, 10m or 1h30m.
//
// +kubebuilder:validation:MaxLength=20
// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,5}[hms])+$') && self.matches('[1-9]')",message="a time needs a unit and is above zero, as in 90s, 10m or 1h30m"
type Duration string

// What ReleasePolicy.OnFailure can say.
const (
	OnFailureRollback = "Rollback"
	OnFailureHold     = "Hold"
	OnFailureRestore  = "Restore"
)

// ReleasePolicy says how releases are rolled out.
type ReleasePolicy struct {
	// How long one component may take to become ready, or one Job to end. A component always gets
	// its health.startupSeconds, if that is set, and a minute more.
	// +optional
	// +kubebuilder:default="10m"
	Timeout Duration `json:"timeout,omitempty"`

	// How long after a release has succeeded a changed component can still fail it, by crashing repeatedly. The Stack
	// is Ready in that time. The default is 60s, and 0s disables it.
	// +optional
	// +kubebuilder:validation:MaxLength=20
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}[hms])+$`
	ObservationPeriod string `json:"observationPeriod,omitempty"`

	// What a failed release does. By default it rolls back, but holds where old code would start
	// afresh on a changed schema. Rollback and Hold do so always. Restore also returns the database
	// and the volumes to the restore point, if new code has run, and so discards the writes since.
	// +optional
	// +kubebuilder:validation:Enum=Rollback;Hold;Restore
	OnFailure string `json:"onFailure,omitempty"`

	// How many revisions to keep, with their Jobs. The last successful one is always kept.
	// +optional
	// +kubebuilder:default=10
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	HistoryLimit int32 `json:"historyLimit,omitempty"`
}

// ReleaseStatus is where a release stands.
type ReleaseStatus struct {
	// The revision's number.
	Revision int64 `json:"revision"`

	// The revision's version.
	// +optional
	Version string `json:"version,omitempty"`

	// The step that it is at, or how it ended.
	Step string `json:"step"`

	// When it began.
	StartTime metav1.Time `json:"startTime"`

	// The timestamp before it changed anything, once that is confirmed as archived.
	// +optional
	RestorePoint Timestamp `json:"restorePoint,omitempty"`

	// When its observation period ends.
	// +optional
	ObservedUntil *metav1.Time `json:"observedUntil,omitempty"`

	// Why it failed.
	// +optional
	Failure string `json:"failure,omitempty"`

	// The last lines of the log of the Job that failed or of the container that crashed, without the values of its Secrets.
	// +optional
	Log string `json:"log,omitempty"`
}

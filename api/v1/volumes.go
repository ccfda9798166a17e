package v1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// VolumeBackup says when a Stack's volumes are backed up, and where to.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.s3) && has(self.storage))",message="set s3 or storage, not both: a volume has one repository"
type VolumeBackup struct {
	// Whether any volume is backed up. The default is database.backup.enabled, or true.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// When to take a snapshot, in cron's form. The default is hourly, at a minute that follows from the Stack's name.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	Schedule string `json:"schedule,omitempty"`

	// The time zone of both schedules, such as Europe/Paris. The default is database.backup.timeZone, or UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`

	// For how many days snapshots are kept. The default is database.backup.retentionDays, or 7.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=3660
	RetentionDays int32 `json:"retentionDays,omitempty"`

	// The claim that holds each volume's snapshots, if they are in no bucket. By default it has twice the volume's size,
	// and the class of database.backup.storage or else of the volume.
	// +optional
	Storage *RepositoryStorage `json:"storage,omitempty"`

	// Puts the snapshots in a bucket, under <path>/<namespace>/<stack>-volumes. The default is database.backup.s3.
	// +optional
	// +kubebuilder:validation:XValidation:rule="has(self.encryptionSecretName) == has(oldSelf.encryptionSecretName) || self.bucket != oldSelf.bucket || (has(self.path) ? !has(oldSelf.path) || self.path != oldSelf.path : has(oldSelf.path))",message="a repository is encrypted from its start or not at all: choose another path as well"
	S3 *S3 `json:"s3,omitempty"`

	// For a Stack that has no managed database: whether its generatedSecrets go into the bucket. The default is true
	// for an encrypted bucket. With an unencrypted one, this must be set.
	// +optional
	IncludeSecrets *bool `json:"includeSecrets,omitempty"`

	// Regularly restores each volume's last snapshot onto a scratch claim, and checks it. The default is
	// database.backup.verify.
	// +optional
	Verify *Verification `json:"verify,omitempty"`

	// CPU and memory of the pods that back up and restore. The default is database.backup.resources, or requests of
	// 10m and 64Mi.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// The user that reads and restores the files. The default is that of the first workload that writes to the volume.
	// +optional
	SecurityContext *Identity `json:"securityContext,omitempty"`
}

// Verification proves regularly that a backup can be restored.
type Verification struct {
	// When to do so, in cron's form, such as @weekly.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Schedule string `json:"schedule"`
}

// VerificationStatus is the result of the last verification.
type VerificationStatus struct {
	// When it ended.
	Time metav1.Time `json:"time"`

	// How long the restore and its checks took.
	Duration metav1.Duration `json:"duration"`

	// Why it failed. It is absent after a success.
	// +optional
	Failure string `json:"failure,omitempty"`
}

// VolumeStatus is the state of one of a Stack's volumes, and of its backups.
type VolumeStatus struct {
	// The volume's name in the spec.
	Name string `json:"name"`

	// The claim that workloads mount. Each restore puts the files on a new one.
	Claim string `json:"claim"`

	// Claims that restores have replaced. They stay until kubectl brolly prune deletes them.
	// +optional
	OldClaims []string `json:"oldClaims,omitempty"`

	// Why a bootstrap has left it empty.
	// +optional
	Message string `json:"message,omitempty"`

	// Its backups. This is absent if it is not backed up.
	// +optional
	Backups *VolumeBackupsStatus `json:"backups,omitempty"`
}

// VolumeBackupsStatus is what can be restored of a volume.
type VolumeBackupsStatus struct {
	RepositoryLocation `json:",inline"`

	// When snapshots are taken.
	Schedule string `json:"schedule"`

	// The schedule's time zone, unless that is UTC.
	// +optional
	TimeZone string `json:"timeZone,omitempty"`

	// The latest snapshot.
	// +optional
	Last *SnapshotInfo `json:"last,omitempty"`

	// The first timestamp that can be restored.
	// +optional
	From Timestamp `json:"from,omitempty"`

	// The number of snapshots in the repository.
	// +optional
	SnapshotCount int32 `json:"snapshotCount,omitempty"`

	// The number of snapshots that have failed so far.
	// +optional
	FailureCount int32 `json:"failureCount,omitempty"`

	// The last verification.
	// +optional
	Verification *VerificationStatus `json:"verification,omitempty"`

	// Why the volume's current files could not be restored, as one of the reasons of BackupsHealthy.
	// +optional
	Reason string `json:"reason,omitempty"`

	// The cause and the next action.
	// +optional
	Message string `json:"message,omitempty"`
}

// SnapshotInfo describes a snapshot of a volume.
type SnapshotInfo struct {
	// restic's short ID for it.
	ID string `json:"id"`

	// When it ended.
	Time Timestamp `json:"time"`

	// How long it took.
	Duration metav1.Duration `json:"duration"`

	// What it added to the repository.
	Size resource.Quantity `json:"size"`

	// The size of the files that it restores.
	VolumeSize resource.Quantity `json:"volumeSize"`

	// The number of those files.
	FileCount int64 `json:"fileCount"`
}

// VolumeSnapshot is what a StackBackup holds of one volume.
type VolumeSnapshot struct {
	// The volume's name.
	Name string `json:"name"`

	RepositoryLocation `json:",inline"`
	SnapshotInfo       `json:",inline"`
}

// RestoredVolume is what a StackRestore has done with one volume.
type RestoredVolume struct {
	// The volume's name.
	Name string `json:"name"`

	// The claim that has the restored files. It is absent if the volume was left as it was.
	// +optional
	Claim string `json:"claim,omitempty"`

	// The time of the snapshot that was restored: the backup's own, or the last one before the timestamp.
	// +optional
	Snapshot Timestamp `json:"snapshot,omitempty"`

	// The time of the first snapshot after the timestamp, which gave the files that were last changed before that. A file
	// that was both created and removed between the two snapshots is in neither.
	// +optional
	NextSnapshot Timestamp `json:"nextSnapshot,omitempty"`

	// Why the volume was left as it was, or what the snapshot lacks.
	// +optional
	Message string `json:"message,omitempty"`
}

// Package agentapi is the protocol between the stack operator and the agent in the pods that back up and restore volumes.
// A pod gets a Task in an environment variable, and leaves a Result as its termination message.
package agentapi

import (
	"time"

	"brolly.dev/brolly/stack/volumebackup/snapshots"
)

// EnvTask holds a Task, as JSON.
const EnvTask = "BROLLY_TASK"

// CommandInstall is the argument that copies the image's programs to ProgramDir, from where any image can run them.
const CommandInstall = "install"

// The programs' names, in the image's root directory and in ProgramDir.
const (
	Program = "brolly-volumes"
	Restic  = "restic"
)

// Where the pod's volumes are mounted.
const (
	// VolumeDir is the claim that is backed up. Snapshots have this path, so it must not change.
	VolumeDir = "/data"
	// TargetDir is the claim that is restored onto.
	TargetDir     = "/brolly/target"
	RepositoryDir = "/brolly/repository"
	// ProgramDir also holds restic's cache and temporary files.
	ProgramDir = "/brolly/run"
	// These hold the user's Secrets for S3, where there are any.
	KeysDir       = "/brolly/s3-keys"
	CADir         = "/brolly/s3-ca"
	EncryptionDir = "/brolly/s3-encryption"
	// SecretsDir holds the Stack's generated secrets.
	SecretsDir = "/brolly/secrets"
)

// Bucket is the location of a repository in S3.
type Bucket struct {
	// Host may have a port.
	Host      string `json:"host"`
	Name      string `json:"name"`
	Path      string `json:"path"`
	Region    string `json:"region"`
	PathStyle bool   `json:"pathStyle,omitempty"`
}

// Task is one operation on one repository. One of the fields after Bucket is set.
type Task struct {
	// Bucket is nil for a repository in RepositoryDir.
	Bucket *Bucket `json:"bucket,omitempty"`

	Backup  *Backup  `json:"backup,omitempty"`
	Restore *Restore `json:"restore,omitempty"`
	// Verify restores the last snapshot to TargetDir, and reads the files back.
	Verify  bool     `json:"verify,omitempty"`
	Purge   *Purge   `json:"purge,omitempty"`
	Secrets *Secrets `json:"secrets,omitempty"`
}

// Backup takes a snapshot of VolumeDir.
type Backup struct {
	Epoch snapshots.Epoch `json:"epoch"`
	// Tags are added to the snapshot. Unless RequestID is empty, a second task with it returns the first one's snapshot.
	Tags      []string `json:"tags,omitempty"`
	RequestID string   `json:"requestID,omitempty"`
	// Initialize creates the repository if there is none. Only one pod of a volume has it, as two would damage the repository.
	Initialize bool `json:"initialize,omitempty"`
	// RetentionDays, unless it is 0, also deletes the snapshots that have expired.
	RetentionDays int `json:"retentionDays,omitempty"`
}

// Restore replaces the contents of TargetDir.
type Restore struct {
	Target snapshots.Target `json:"target"`
	// Live is set if VolumeDir has the claim that is in use, of which the target may need a snapshot.
	Live *snapshots.Epoch `json:"live,omitempty"`
}

// Purge measures the repositories below the bucket's path that hold no other lineage, and may delete them.
type Purge struct {
	Lineage string `json:"lineage"`
	// Volume, if set, selects one of them.
	Volume string `json:"volume,omitempty"`
	Delete bool   `json:"delete,omitempty"`
}

// Secrets merges SecretsDir with the copy in the repository. The pod's log ends with the generated.Merge, sealed to
// PublicKey, as a termination message is too short for it.
type Secrets struct {
	Lineage        string `json:"lineage"`
	IncludesValues bool   `json:"includesValues,omitempty"`
	PublicKey      []byte `json:"publicKey"`
}

// Result is how a Task has ended.
type Result struct {
	// Reason is one of BackupsHealthy. With v1.ReasonFilesUnreadable, the task has still taken a snapshot.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`

	// Snapshot is the one that was taken, and Catalog describes the repository after that.
	Snapshot *snapshots.Snapshot `json:"snapshot,omitempty"`
	Catalog  Catalog             `json:"catalog,omitzero"`
	Plan     snapshots.Plan      `json:"plan,omitzero"`
	// ByteCount is what a Purge has found, and KeptCount the number of repositories that it has left out.
	ByteCount int64 `json:"byteCount,omitempty"`
	KeptCount int   `json:"keptCount,omitempty"`
}

// Catalog summarizes a repository's snapshots.
type Catalog struct {
	Count            int32     `json:"count"`
	FirstRestorable  time.Time `json:"firstRestorable"`
	OldestRestorable time.Time `json:"oldestRestorable"`
}

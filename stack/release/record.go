package release

import (
	"maps"
	"slices"
	"time"
)

// Phase is the state of a revision.
type Phase string

// The phases. A revision that a newer one has superseded keeps the phase that it had.
const (
	Releasing   Phase = "Releasing"
	Succeeded   Phase = "Succeeded"
	RollingBack Phase = "RollingBack"
	RolledBack  Phase = "RolledBack"
	Held        Phase = "Held"
	// Restoring keeps the workloads stopped while the database switches its volumes.
	Restoring Phase = "Restoring"
)

// Request is what a Stack requests. A change to it begins a revision.
type Request struct {
	// Spec is the digest of the release part of the spec.
	Spec string `json:"spec"`
	// Config is the digest of the ConfigMaps' keys that the spec reads. 0.1.0 and 0.2.0 did not record it.
	Config string `json:"config,omitempty"`
	// Retry, Rollback and Pull are the values of those annotations.
	Retry    string `json:"retry,omitempty"`
	Rollback string `json:"rollback,omitempty"`
	Pull     string `json:"pull,omitempty"`
}

// Record is the persistent state of a release. It is stored on the revision, before it is acted on.
// Users' clusters hold these, so fields may be added but never changed.
type Record struct {
	Phase   Phase   `json:"phase"`
	Request Request `json:"request"`
	// From is the earlier revision whose content this one has, after a requested rollback or a restore.
	From int64 `json:"from,omitempty"`
	// Restore is the ID of the restore that restored that content, if any, and RestoreName its name.
	Restore     string `json:"restore,omitempty"`
	RestoreName string `json:"restoreName,omitempty"`
	// Began is when the revision was created, and Since when it succeeded.
	Began time.Time `json:"began,omitzero"`
	Since time.Time `json:"since,omitzero"`
	// RestorePoint is a timestamp before it changed anything, which is known to be archived.
	RestorePoint time.Time `json:"restorePoint,omitzero"`

	// Pending is true until the images are pulled and NotBefore has passed. A pending revision has changed nothing.
	Pending   bool      `json:"pending,omitempty"`
	NotBefore time.Time `json:"notBefore,omitzero"`
	// ForcePull is true if it resolves again the tags that Request.Pull selects.
	ForcePull bool `json:"forcePull,omitempty"`
	// Images maps each image reference to its digest, which is empty if it has none that can be pulled.
	Images map[string]string `json:"images,omitempty"`
	// Unresolved maps the components that still have the pods which 0.1.0 or 0.2.0 gave them to the digests of those pods.
	Unresolved map[string]string `json:"unresolved,omitempty"`
	// Versions maps the components that it did not change to the versions that last did.
	Versions map[string]string `json:"versions,omitempty"`
	// Reinstall is true if it starts a Stack that was deleted, on the retained data.
	Reinstall bool `json:"reinstall,omitempty"`
	// ObservedUntil is when the observation period ends, or when the release failed in it.
	ObservedUntil time.Time `json:"observedUntil,omitzero"`

	TaskLog `json:",inline"`
	// Verified is true if the verify Job has succeeded, and Attempt counts the earlier ones, which failed.
	Verified bool `json:"verified,omitempty"`
	Attempt  int  `json:"attempt,omitempty"`

	// Blocked is since when an image could not be pulled, or the next Job could not be created.
	Blocked time.Time `json:"blocked,omitzero"`

	// Stopped holds the components that stay stopped until they run this revision.
	Stopped []string `json:"stopped,omitempty"`
	// SchemaChanged is true if code newer than the last successful revision has had exclusive use of the database.
	SchemaChanged bool `json:"schemaChanged,omitempty"`
	// ChangedBy is the revision that first did so, if this one has superseded it.
	ChangedBy int64 `json:"changedBy,omitempty"`
	// AutoRestoreRequested is true if the release has failed, and that its onFailure requests a restore.
	AutoRestoreRequested bool `json:"rewind,omitempty"`

	// Suspended is true if the Stack is paused or stopped. Timeouts count from Resumed.
	Suspended bool      `json:"suspended,omitempty"`
	Resumed   time.Time `json:"resumed,omitzero"`

	// Failure is why the release failed. FailedJob or CrashedComponent names the cause, and Log is the end of its log.
	Failure          string `json:"failure,omitempty"`
	FailedJob        string `json:"failedJob,omitempty"`
	CrashedComponent string `json:"crashedComponent,omitempty"`
	Log              string `json:"log,omitempty"`
}

func (r Record) clone() Record {
	r.Ran, r.Changes, r.Stopped = maps.Clone(r.Ran), slices.Clone(r.Changes), slices.Clone(r.Stopped)
	return r
}

// IsInProgress reports whether the release is in progress.
func (r Record) IsInProgress() bool { return r.Phase == Releasing || r.Phase == RollingBack }

// IsObserving reports whether the release is in its observation period.
func (r Record) IsObserving(now time.Time) bool {
	return r.Phase == Succeeded && now.Before(r.ObservedUntil)
}

// CanRetry reports whether a retry would begin a revision: this one has failed, or is not the spec's.
func (r Record) CanRetry() bool { return r.Failure != "" || r.From != 0 }

package agentapi

import (
	"encoding/json"
	"time"

	"brolly.dev/brolly/operators/database/archive"
)

// The paths of the agent's HTTP API.
const (
	UsagePath    = "/volume"
	ReportPath   = "/report"
	RequestPath  = "/request"
	PlanPath     = "/plan"
	ProgressPath = "/progress"
)

// Usage is how full the data volume is, in bytes.
type Usage struct {
	Used uint64 `json:"used"`
	Free uint64 `json:"free"`
	// ImageLevel is that of the instance's image.
	ImageLevel int `json:"imageLevel,omitempty"`
	// ReplaySegment names the WAL segment that recovery is at, which a server that takes no connections cannot be
	// asked.
	ReplaySegment string `json:"replaySegment,omitempty"`
}

// ImageLevel rises with each release whose image fixes a loss of data. The images of 0.1.0 and 0.2.0 report none.
const ImageLevel = 1

// Report is the status of a repository and its backups.
type Report struct {
	// Readable reports whether the last read of the repository succeeded.
	Readable bool `json:"read"`
	// Reason is the condition reason of an error, and Message describes it. Both are empty if there is none.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"trouble,omitempty"`
	// Stanza is the primary's. TimelineConflict reports whether it is unusable because it holds another history.
	Stanza           string `json:"stanza,omitempty"`
	TimelineConflict bool   `json:"crossed,omitempty"`

	Last    *archive.Backup  `json:"last,omitempty"`
	Windows []archive.Window `json:"windows,omitempty"`
	// RevisionFiles holds the IDs of the revision files that are stored.
	RevisionFiles []string `json:"notes,omitempty"`
	// FailureCount counts the backups that have failed since the repository host started.
	FailureCount int `json:"failures,omitempty"`
}

// FailureNoPrimary is the Failure of a request that found no primary. It is a protocol value, although it reads as a
// message: released images send it and the operator compares it, so it must not change.
const FailureNoPrimary = "the database has no primary"

// The kinds of Request.
const (
	FullBackup        = "Full"
	IncrementalBackup = "Incremental"
	RestorePoint      = "RestorePoint"
	StoreRevisionFile = "Note"
	// Purge deletes the database's own stanzas, and the revision files.
	Purge = "Purge"
)

// Request is an operation for a repository host. Sending it again polls its progress.
type Request struct {
	ID           string        `json:"id"`
	Kind         string        `json:"kind"`
	Name         string        `json:"name,omitempty"`
	RevisionFile *RevisionFile `json:"note,omitempty"`
}

// RevisionFile is content to restore with the data of any timestamp from Since until the next revision file.
type RevisionFile struct {
	Since   time.Time       `json:"since"`
	Content json.RawMessage `json:"content"`
}

// Progress is the state of a Request or a BootstrapTask.
type Progress struct {
	Step    string `json:"step,omitempty"`
	Done    bool   `json:"done,omitempty"`
	Failure string `json:"failure,omitempty"`

	// Time is the timestamp that was saved or restored.
	Time         time.Time       `json:"time,omitzero"`
	Backup       *archive.Backup `json:"backup,omitempty"`
	RevisionFile *RevisionFile   `json:"note,omitempty"`
	// Warnings lists what an import could not copy.
	Warnings []string `json:"warnings,omitempty"`
	// Databases names the further databases that an import has copied.
	Databases []string `json:"databases,omitempty"`
	// Path is that of the repository in a bucket that was restored from.
	Path string `json:"path,omitempty"`
}

// PlanResponse is a repository host's answer to a Target.
type PlanResponse struct {
	archive.Plan
	RevisionFile *RevisionFile `json:"note,omitempty"`
	Refusal      string        `json:"refusal,omitempty"`
}

// Package release is the state machine that takes a Stack from one revision to the next. Decide is
// a pure function from what was observed to what should be done.
package release

import (
	"time"

	"brolly.dev/brolly/internal/status"
)

// ObservedState is all that a decision depends on.
type ObservedState struct {
	Now time.Time
	// Stack is the Stack's name.
	Stack string
	// Requested is what the Stack's spec and annotations request now.
	Requested Request
	// ConfigError is why the spec's ConfigMaps cannot be copied, or empty.
	ConfigError       string
	OnFailure         string
	ObservationPeriod time.Duration
	Stopped           bool
	// Recreated is true if Target belongs to an earlier Stack of this name, whose workloads are gone.
	Recreated bool
	// Recovered is true if the spec has no workloads, as the Stack takes them from its backups.
	Recovered bool

	// Target is the latest revision, and nil before the first.
	Target *Revision
	// LastSuccessful is the latest revision that succeeded, which may be Target, or nil.
	LastSuccessful *Revision
	// Previous is the successful revision before Target, during Target's observation period.
	Previous *Revision
	// EarlierRuns holds the TaskPlan.Declared of each task whose last run was recorded by 0.1.0 or 0.2.0.
	EarlierRuns map[Task]string
	// RollbackRevision is the number of the successful revision that Requested.Rollback names, or 0.
	RollbackRevision int64

	Components map[string]ComponentState
	// Jobs holds the Jobs of all revisions.
	Jobs     []Job
	Database Database
	Backups  Backups
	// DataWait is set while a generated secret or a bootstrapped volume is not ready for pods. VolumeWait is the second alone.
	DataWait, VolumeWait status.Outcome
	// Pull is the state of the images of a pending Target.
	Pull Pull
	// Restore is the one that the target is for, or else one that is ready to switch volumes, or nil.
	Restore *Restore
	// AutoRestore is the outcome of the restore that the target's failure has requested.
	AutoRestore status.Outcome
	// Blocked holds why a task's Job cannot be created, such as a missing Secret.
	Blocked map[Task]status.Outcome
	// Rejection is why a copy of a ConfigMap cannot be created, or a component of ListRecreated cannot have its new pods.
	Rejection status.Outcome
}

// Revision is one attempt at a release.
type Revision struct {
	Number  int64
	Created time.Time
	Record
	Plan
}

// Plan is what a revision runs.
type Plan struct {
	// Digest and Config are the Request.Spec and the Request.Config that request this plan.
	Digest, Config string
	// ReadsConfig is true if its pods read a ConfigMap, and ConfigError is why one could not be copied.
	ReadsConfig bool
	ConfigError string
	// PullTimeout is how long its images may take to be pulled.
	PullTimeout time.Duration
	// Components holds each after those that it needs.
	Components []Component
	Tasks      map[Task]TaskPlan
	// HasDatabase is true if the Jobs, and all but standalone components, use a database.
	HasDatabase bool
}

// Component is one workload of a Plan.
type Component struct {
	Name string
	// Digest is the same in two plans if the component's pods are.
	Digest string
	// Version is that of the release that last changed it.
	Version    string
	Code       Code
	Needs      []string
	Standalone bool
	// Recreates is true if its old pods stop before new ones start.
	Recreates bool
	Timeout   time.Duration
}

// Code identifies the images of a component or a task.
type Code struct {
	// Digests is empty unless every image's digest is known. Tags is empty if one of them is resolved at each release.
	Digests, Tags string
}

// isSame is true only if the images are known to be the same.
func (c Code) isSame(other Code) bool {
	if c.Digests != "" && other.Digests != "" {
		return c.Digests == other.Digests
	}
	return c.Tags != "" && c.Tags == other.Tags
}

// Pull is the state of the images that a revision pulls before it changes anything.
type Pull struct {
	// Remaining holds the images that are not pulled yet, and Digests what Record.Images gains for the others.
	Remaining []string
	Digests   map[string]string
	// Error is why one of them is not pulled, if that is known.
	Error status.Outcome
}

// Task is a kind of Job.
type Task string

// The tasks, by their fields' names.
const (
	Migration     Task = "migration"
	Verify        Task = "verify"
	PostMigration Task = "postMigration"
)

// TaskPlan is one task of a Plan.
type TaskPlan struct {
	// Identity is the same in two plans if the task need not run again.
	Identity string
	// Declared is the part of that which the spec alone shows, for a comparison with a revision of 0.1.0 or 0.2.0. It
	// is empty if an image is resolved at each release.
	Declared string
	Code     Code
	Timeout  time.Duration
}

// ComponentState is the state of a Server or an AppService.
type ComponentState struct {
	Digest string
	// Updated is when it was given that digest.
	Updated time.Time
	Stopped bool
	// Started is true if the program of that digest has run.
	Started bool
	// Draining is true if pods of an earlier digest have yet to end.
	Draining bool
	status.Outcome
	// StalledSince is set while it is stalled.
	StalledSince time.Time
	// LastRepeatedCrash is when a container last exited, if it has done so at least twice.
	LastRepeatedCrash time.Time
}

// Job is a run of a task.
type Job struct {
	Name     string
	Revision int64
	Task     Task
	Attempt  int
	Created  time.Time
	// Scheduled is when a node accepted its pod.
	Scheduled time.Time
	// Ended is set once no pod of it runs or will run.
	Ended     time.Time
	Succeeded bool
	// HasNoPod is true if it has had no pod so far.
	HasNoPod bool
	// Started is true if its program has run, or may have.
	Started bool
	// Error is why it cannot start, or how it failed.
	Error status.Outcome
}

// BelongsTo reports whether the Job is of a revision, and for a verify Job, of that revision's current attempt.
func (j Job) BelongsTo(revision int64, attempt int) bool {
	return j.Revision == revision && (j.Task != Verify || j.Attempt == attempt)
}

// Database is the Stack's database.
type Database struct {
	Available bool
	// Since is when Available last changed.
	Since time.Time
	// Busy is why no Job should start now, and IdleSince when the last restart or switchover ended.
	Busy      string
	IdleSince time.Time
	// LockWait describes the lock that the running migration waits for, or is empty.
	LockWait string
	status.Outcome
}

// Backups is the state of the database's backups.
type Backups struct {
	// Enabled is true if the Stack has a database of its own, with backups.
	Enabled bool
	// Error is why no restore point can be expected, and WaitMessage what the target's restore point waits for.
	Error, WaitMessage string
	// RestorePoint is the target's restore point, once it is confirmed.
	RestorePoint time.Time
	// VolumeError is why a volume cannot be expected to get its snapshot for that, and VolumeWait is set until each has.
	VolumeError, VolumeWait string
	// SkipRevision is the revision that the user allows to be released without one.
	SkipRevision int64
}

// Restore is a change of the database's volumes or of the Stack's, with the revision that goes with them.
type Restore struct {
	ID, Name string
	// From is the number of that revision, and Ran the tasks that the restored data has seen.
	From int64
	Ran  map[Task]string
	// KeepsDatabase says that it changes only the Stack's volumes. Mounters names the components that mount one that it changes.
	KeepsDatabase bool
	Mounters      []string
	// Outcome is Ready when all its data is in use, and Stalled if it never will.
	status.Outcome
}

func (p *Plan) findComponent(name string) (Component, bool) {
	for _, component := range p.Components {
		if component.Name == name {
			return component, true
		}
	}
	return Component{}, false
}

// Package volumeset is the state machine that moves a database from one set of volumes to the next, for a
// restore, an upgrade or a bootstrap. It is pure.
package volumeset

import (
	"fmt"
	"slices"
	"time"

	"brolly.dev/brolly/operators/database/agentapi"
)

// State is the persistent state of a database's volume sets. It is stored before it is acted on. Users' clusters store
// it, so fields may be added but never changed.
type State struct {
	// Lineage starts the names of this database's stanzas.
	Lineage string `json:"lineage"`
	// Current is the number of the set that the instances use, or 0 while there is no data.
	Current int `json:"current"`
	// CreatedCount counts the sets so far, so that no number is used twice.
	CreatedCount int   `json:"made"`
	Sets         []Set `json:"sets,omitempty"`

	Operation *Operation `json:"operation,omitempty"`
	// Restore is the last restore, until its resource has the result. Upgrade is the last upgrade,
	// if it failed, and Bootstrap the bootstrap, if there was one.
	Restore   *Operation `json:"restore,omitempty"`
	Upgrade   *Operation `json:"upgrade,omitempty"`
	Bootstrap *Operation `json:"bootstrap,omitempty"`
}

// Set is one claim for each instance, all with the same history.
type Set struct {
	Number  int    `json:"number"`
	Version int    `json:"version"`
	Stanza  string `json:"stanza"`
	// HasData rules out initdb.
	HasData bool `json:"hasData,omitempty"`
	// Quorum is what Patroni needs when it starts on the set: which instances have the newest data.
	Quorum map[string]string `json:"quorum,omitempty"`

	// ReplacedBy names the operation that put it out of use, at Replaced.
	ReplacedBy string    `json:"replacedBy,omitempty"`
	Replaced   time.Time `json:"replaced,omitzero"`
}

// Kind is what an operation does.
type Kind string

// The kinds.
const (
	Restore   Kind = "Restore"
	Undo      Kind = "Undo"
	Upgrade   Kind = "Upgrade"
	Bootstrap Kind = "Bootstrap"
)

// Step is where an operation stands. A restore builds while the database runs, and an upgrade after it has stopped.
type Step string

// The steps.
const (
	// Checking reserves the claims and asks admission about the pods, before anything is built or stopped.
	Checking  Step = "Checking"
	Building  Step = "Building"
	Prepared  Step = "Prepared"
	Stopping  Step = "Stopping"
	Starting  Step = "Starting"
	Returning Step = "Returning"
	Ended     Step = "Ended"
)

// Operation is one move between sets.
type Operation struct {
	Kind Kind `json:"kind"`
	// ID and Name are those of a DatabaseRestore. An upgrade's ID is a digest of what it depends on.
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
	From int    `json:"from"`
	To   int    `json:"to"`

	Step Step `json:"step"`
	// Since is when the step began, and Switching when the instances began to stop.
	Since     time.Time `json:"since"`
	Switching time.Time `json:"switching,omitzero"`
	// Fallback counts the repositories in which a restore has not found its target. Failure then says why.
	Fallback int `json:"fallback,omitempty"`
	// Result is the bootstrap pod's.
	Result  agentapi.Progress `json:"result,omitzero"`
	Failure string            `json:"failure,omitempty"`
}

// Find returns a set by its number, or nil.
func (s *State) Find(number int) *Set {
	if i := slices.IndexFunc(s.Sets, func(set Set) bool { return set.Number == number }); i >= 0 {
		return &s.Sets[i]
	}
	return nil
}

// Add creates a set, and returns its number.
func (s *State) Add(version int, now time.Time) int {
	s.CreatedCount++
	s.Sets = append(s.Sets, Set{Number: s.CreatedCount, Version: version})
	s.NameStanza(s.CreatedCount, now)
	return s.CreatedCount
}

// NameStanza gives a set a stanza that has never been used.
func (s *State) NameStanza(number int, now time.Time) {
	s.Find(number).Stanza = fmt.Sprintf("%s-%d-%s", s.Lineage, number, now.UTC().Format("20060102T150405Z"))
}

// IsHalted reports whether no instance may run.
func (s *State) IsHalted() bool {
	op := s.Operation
	return s.Current == 0 || (op != nil && !op.Switching.IsZero() && op.Step != Starting)
}

// NeedsBootstrapPod reports whether a bootstrap pod should run.
func (s *State) NeedsBootstrapPod() bool { return s.Operation != nil && s.Operation.Step == Building }

// Package stored is the state that the database operator persists for a Database. It is in a ConfigMap that is retained
// with the volumes, so fields may be added but never changed. The package is pure.
package stored

import (
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/rollout"
	"brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/operators/database/tuning"
	"brolly.dev/brolly/operators/database/volumeset"
)

// Suffix follows the Database's name in that of the ConfigMap.
const Suffix = "-state"

const dataKey = "state.json"

// State is stored before it is acted on.
type State struct {
	volumeset.State
	Accepted       *Accepted          `json:"accepted,omitempty"`
	Instances      *rollout.PodUpdate `json:"instances,omitempty"`
	RepositoryHost *rollout.PodUpdate `json:"repositoryHost,omitempty"`
	Attempts       rollout.Attempts   `json:"attempts,omitempty"`
	// Repository is the one in use. EarlierRepositories holds those that had backups when they went out of use, the latest first.
	Repository          *Repository            `json:"repository,omitempty"`
	EarlierRepositories []Repository           `json:"earlierRepositories,omitempty"`
	Verification        *v1.VerificationStatus `json:"verification,omitempty"`
	// OperatorImage is the PostgreSQL image of the operator that last wrote this, for a tool that must reach a bucket.
	OperatorImage string `json:"operatorImage,omitempty"`

	// ResourceVersion is the ConfigMap's, and empty if there is none.
	ResourceVersion string `json:"-"`
}

// Accepted is an image and parameters that PostgreSQL is known to start with.
type Accepted struct {
	Image      string          `json:"image"`
	Parameters tuning.Settings `json:"parameters,omitempty"`
}

// Repository is where a database's backups are, or were.
type Repository struct {
	// S3 is nil for the database's claim.
	S3 *v1.S3 `json:"s3,omitempty"`
	// Until is when it went out of use.
	Until time.Time `json:"until,omitzero"`
}

// Decode reads the state from its ConfigMap. An empty object, for one that does not exist, gives an empty State.
func Decode(object *corev1.ConfigMap) (*State, error) {
	state := &State{ResourceVersion: object.ResourceVersion}
	if !state.Exists() {
		return state, nil
	}
	if err := json.Unmarshal([]byte(object.Data[dataKey]), state); err != nil {
		return nil, status.Stalled("StateUnreadable", "cannot read ConfigMap %s: %v", object.Name, err).Err()
	}
	return state, nil
}

// Encode returns the ConfigMap of a database's state, with the resource version that it was read at.
func (s *State) Encode(database string) *corev1.ConfigMap {
	data := map[string]string{dataKey: string(digest.Marshal(s))}
	return &corev1.ConfigMap{Name: database + Suffix, ResourceVersion: s.ResourceVersion, Data: data}
}

// Exists reports whether the state has been stored.
func (s *State) Exists() bool { return s.ResourceVersion != "" }

// AcceptedParameters returns the user's parameters that the instances have, or are moving to.
func (s *State) AcceptedParameters() tuning.Settings {
	return ptr.Deref(s.Accepted, Accepted{}).Parameters
}

// GetLocationInUse returns where the repository host has the backups. That is not the spec's while a move is blocked.
func (s *State) GetLocationInUse(database *v1.Database) v1.RepositoryLocation {
	if s.Repository == nil {
		return specs.GetDesiredLocation(database)
	}
	return specs.GetRepositoryLocation(database, s.Repository.S3)
}

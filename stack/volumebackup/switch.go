package volumebackup

import (
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/stack/volumebackup/snapshots"
)

const (
	// SwitchAnnotation holds a Switch, as JSON, on a restore that has been approved.
	SwitchAnnotation = "brolly.dev/volume-switch"
	// PendingLabel is on a claim that no workload has used yet. Its value is the UID of the StackRestore that fills it, or
	// PendingBootstrap. Only such a claim is ever overwritten, or deleted without a request.
	PendingLabel = "brolly.dev/pending"
	// PendingBootstrap marks a claim that a bootstrap fills.
	PendingBootstrap = "bootstrap"
	// DeclaredAnnotation is on a claim that a restore has created, and names the claim that the spec has for it.
	DeclaredAnnotation = "brolly.dev/declared-claim"
)

// Switch is the claims that a restore puts into use.
type Switch struct {
	// Request is the UID of the StackRestore.
	Request types.UID `json:"request"`
	Moves   []Move    `json:"moves"`
	// WithDatabase and WithCode say what else the restore replaces, and so what its undo must return.
	WithDatabase bool `json:"withDatabase,omitempty"`
	WithCode     bool `json:"withCode,omitempty"`
}

// Move gives one volume another claim.
type Move struct {
	Volume        string    `json:"volume"`
	DeclaredClaim string    `json:"declaredClaim"`
	Claim         string    `json:"claim"`
	UID           types.UID `json:"uid"`
}

// ReplacedClaim is a claim that a restore has put out of use. The entry outlives the claim, so that an undo of only a part
// of that restore is refused.
type ReplacedClaim struct {
	// Move would put it into use again.
	Move  `json:",inline"`
	Epoch snapshots.Epoch `json:"epoch,omitzero"`
	// By names the restore, Revision is the one that the restore began, and Time is when it switched.
	By           string    `json:"by"`
	Revision     int64     `json:"revision"`
	Time         time.Time `json:"time"`
	WithDatabase bool      `json:"withDatabase,omitempty"`
	WithCode     bool      `json:"withCode,omitempty"`
	// NeedsSnapshot is true until its last files have been backed up.
	NeedsSnapshot bool `json:"needsSnapshot,omitempty"`
}

// ReadSwitch returns the Switch of a restore, which has no moves if there is none.
func ReadSwitch(restore metav1.Object) (result Switch) {
	_ = json.Unmarshal([]byte(restore.GetAnnotations()[SwitchAnnotation]), &result) // The operator wrote it.
	return result
}

// ApplySwitch records the Switch of a restore, unless it has already. uids holds the UID of each claim that exists, by name.
func (s *State) ApplySwitch(restore metav1.Object, revision int64, uids map[string]types.UID, now time.Time) {
	if s.LastSwitch == restore.GetUID() {
		return
	}
	s.LastSwitch = restore.GetUID()
	request := ReadSwitch(restore)
	for _, move := range request.Moves {
		current, record := s.GetClaimName(move.DeclaredClaim), s.GetRecord(move.Volume)
		s.Replaced = slices.DeleteFunc(s.Replaced, func(old ReplacedClaim) bool { return old.Claim == move.Claim || old.Claim == current })
		if current != move.Claim {
			s.Replaced = append(s.Replaced, ReplacedClaim{
				Move:  Move{Volume: move.Volume, DeclaredClaim: move.DeclaredClaim, Claim: current, UID: uids[current]},
				Epoch: record.Epoch, By: restore.GetName(), Revision: revision, Time: now.UTC(),
				WithDatabase: request.WithDatabase, WithCode: request.WithCode, NeedsSnapshot: record.Last != nil && record.ClaimUID == uids[current],
			})
		}
		s.setSubstitute(move.DeclaredClaim, move.Claim)
		s.beginEpoch(move.Volume, move.UID, now, true)
	}
	const maxCount = 256
	s.Replaced = s.Replaced[max(0, len(s.Replaced)-maxCount):]
}

func (s *State) setSubstitute(declared, claim string) {
	if s.Substitutes == nil {
		s.Substitutes = map[string]string{}
	}
	if s.Substitutes[declared] = claim; declared == claim {
		delete(s.Substitutes, declared)
	}
}

// ListReplacedBy returns the claims that the latest restore of a name has replaced.
func (s *State) ListReplacedBy(name string) (replaced []ReplacedClaim) {
	for _, old := range slices.Backward(s.Replaced) {
		if old.By == name && (replaced == nil || old.Time.Equal(replaced[0].Time)) {
			replaced = append(replaced, old)
		}
	}
	return replaced
}

// FindReplaced returns the entry of a claim that a restore has put out of use, or nil.
func (s *State) FindReplaced(uid types.UID) *ReplacedClaim {
	if i := slices.IndexFunc(s.Replaced, func(old ReplacedClaim) bool { return old.UID == uid }); i >= 0 && uid != "" {
		return &s.Replaced[i]
	}
	return nil
}

// IsInUse reports whether a claim is the current one of any volume.
func (s *State) IsInUse(claim metav1.Object) bool {
	for _, record := range s.Records {
		if record.ClaimUID == claim.GetUID() {
			return true
		}
	}
	return false
}

// IsBootstrapped reports whether a claim's bootstrap has ended.
func (s *State) IsBootstrapped(claim metav1.Object) bool {
	for _, record := range s.Records {
		if record.ClaimUID == claim.GetUID() {
			return record.IsBootstrapped
		}
	}
	return false
}

// recoverSubstitutes finds the restored claims that are in use by their labels, which follow the state.
func (s *State) recoverSubstitutes(claims []*corev1.PersistentVolumeClaim) {
	for _, claim := range claims {
		if declared := claim.Annotations[DeclaredAnnotation]; declared != "" && claim.Labels[PendingLabel] == "" && claim.Labels[v1.LabelReplaced] == "" {
			s.setSubstitute(declared, claim.Name)
		}
	}
}

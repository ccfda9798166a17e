// Package volumebackup holds the state of a Stack's volumes and their backups, and builds the pods and CronJobs that
// back them up and restore them. It is pure.
//
// A restore puts the files on a new claim while the application runs, and the workloads then mount that claim. So the
// switch takes no longer for a large volume, cannot be left half done, and changes nothing that an undo needs.
package volumebackup

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
	"brolly.dev/brolly/stack/volumebackup/snapshots"
)

const stateKey = "state.json"

// State is in a ConfigMap that is retained with the claims. It is stored before it is acted on. Users' clusters hold it, so
// fields may be added but never changed.
type State struct {
	// Lineage is that of every epoch that this Stack begins.
	Lineage string `json:"lineage"`
	// Substitutes maps a claim that the spec names, and that a restore has replaced, to the one that is in use.
	Substitutes map[string]string  `json:"substitutes,omitempty"`
	Replaced    []ReplacedClaim    `json:"replaced,omitempty"`
	Records     map[string]*Record `json:"volumes,omitempty"`
	// LastSwitch is the UID of the last restore that has switched claims.
	LastSwitch types.UID `json:"lastSwitch,omitempty"`

	// Repository is the one in use. EarlierRepositories holds those that had snapshots when they went out of use, oldest first.
	Repository          *Repository  `json:"repository,omitempty"`
	EarlierRepositories []Repository `json:"earlierRepositories,omitempty"`
	// RecordedPods holds the finished pods whose results have been recorded.
	RecordedPods []types.UID `json:"recordedPods,omitempty"`
	// Secrets is for a Stack that has generated secrets and no managed database.
	Secrets *SecretsRecord `json:"secrets,omitempty"`
	// Image and ImagePullSecrets are for a tool that must reach a bucket after the Stack is gone.
	Image            string                        `json:"image,omitempty"`
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`

	// ResourceVersion is the ConfigMap's, and empty if there is none. stored is its content.
	ResourceVersion string `json:"-"`
	stored          string
}

// Record is what is known of one volume.
type Record struct {
	// ClaimUID is that of the claim that Epoch belongs to.
	ClaimUID types.UID       `json:"claimUID,omitempty"`
	Epoch    snapshots.Epoch `json:"epoch,omitzero"`
	// IsBootstrapped says that the claim's bootstrap has ended, and BootstrapMessage why that has left it empty.
	IsBootstrapped   bool   `json:"bootstrapped,omitempty"`
	BootstrapMessage string `json:"bootstrapMessage,omitempty"`

	// Last is the epoch's latest snapshot in the current repository, and Catalog describes that repository.
	Last    *snapshots.Snapshot `json:"last,omitempty"`
	Catalog agentapi.Catalog    `json:"catalog,omitzero"`
	// RepositoryUID is that of the repository's claim, if it has one.
	RepositoryUID types.UID `json:"repositoryUID,omitempty"`
	// RestorePoint is the timestamp of the last restore point that has a snapshot.
	RestorePoint time.Time `json:"restorePoint,omitzero"`
	// Failure is that of the last attempt. FailureCount counts all so far.
	Failure      Failure                `json:"failure,omitzero"`
	FailureCount int32                  `json:"failureCount,omitempty"`
	Verification *v1.VerificationStatus `json:"verification,omitempty"`
}

// SecretsRecord is what is known to be stored of the generated secrets.
type SecretsRecord struct {
	// Digest identifies the Secret and the repository that Status describes.
	Digest  string           `json:"digest,omitempty"`
	Status  v1.StoredSecrets `json:"status"`
	Failure Failure          `json:"failure,omitzero"`
}

// Failure is an attempt that has failed, or that has left files out.
type Failure struct {
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
	Time    time.Time `json:"time"`
	// Count is the number of such attempts in a row, and Settings the digest of what the last one ran with.
	Count    int    `json:"count"`
	Settings string `json:"settings"`
	// Hostname is that of the last attempt's pod, if its container is known to have exited.
	Hostname string `json:"hostname,omitempty"`
}

// Next returns the Failure that follows f.
func (f Failure) Next(reason, message, settings string, now time.Time) Failure {
	return Failure{Reason: reason, Message: status.Truncate(message, 600), Time: now, Count: f.Count + 1, Settings: settings}
}

// GetRetryDelay returns how long the next attempt must still wait. Other settings end that wait.
func (f Failure) GetRetryDelay(settings string, now time.Time) time.Duration {
	if f.Count == 0 || f.Settings != settings {
		return 0
	}
	const initialDelay, maxDelay = 10 * time.Second, time.Hour
	return max(f.Time.Add(min(initialDelay<<min(f.Count-1, 10), maxDelay)).Sub(now), 0)
}

// FormatStateName returns the name of a Stack's ConfigMap.
func FormatStateName(stack string) string { return stack + "-volume-state" }

// Decode reads the state from its ConfigMap. If that has no resource version, it does not exist, and the state is
// rebuilt from the Stack's claims.
func Decode(stack *v1.Stack, object *corev1.ConfigMap, claims []*corev1.PersistentVolumeClaim) (*State, error) {
	state := &State{ResourceVersion: object.ResourceVersion, stored: object.Data[stateKey]}
	if state.ResourceVersion == "" {
		state.Lineage = digest.Compute(stack.UID)[:8]
		state.stored = string(digest.Marshal(state))
		state.recoverSubstitutes(claims)
	} else if err := json.Unmarshal([]byte(state.stored), state); err != nil {
		return nil, status.Stalled("StateUnreadable", "cannot read ConfigMap %s: %v", object.Name, err).Err()
	}
	return state, nil
}

// Encode returns the ConfigMap with the resource version that it was read at, or nil if the state has not changed.
func (s *State) Encode(stack string) *corev1.ConfigMap {
	content := string(digest.Marshal(s))
	if content == s.stored {
		return nil
	}
	return &corev1.ConfigMap{Name: FormatStateName(stack), ResourceVersion: s.ResourceVersion, Data: map[string]string{stateKey: content}}
}

// MarkStored is for the result of Encode, once that is written.
func (s *State) MarkStored(object *corev1.ConfigMap) {
	s.ResourceVersion, s.stored = object.ResourceVersion, object.Data[stateKey]
}

// GetClaimName returns the claim that is in use for one that the spec names.
func (s *State) GetClaimName(declared string) string {
	return cmp.Or(s.Substitutes[declared], declared)
}

// GetRecord returns a copy of a volume's record, which is zero if there is none.
func (s *State) GetRecord(volume string) Record {
	if record := s.Records[volume]; record != nil {
		return *record
	}
	return Record{}
}

// EditRecord returns a volume's record, which it adds if there is none.
func (s *State) EditRecord(volume string) *Record {
	if s.Records == nil {
		s.Records = map[string]*Record{}
	}
	s.Records[volume] = cmp.Or(s.Records[volume], &Record{})
	return s.Records[volume]
}

// ObserveClaim begins an epoch if a volume has another claim than its record, as after that was lost.
func (s *State) ObserveClaim(volume string, claim *corev1.PersistentVolumeClaim, now time.Time) {
	previous := s.GetRecord(volume)
	if previous.ClaimUID == claim.UID {
		return
	}
	since := claim.CreationTimestamp.Time
	if !since.After(previous.Epoch.Since) {
		since = now // The spec names an older claim.
	}
	s.beginEpoch(volume, claim.UID, since, false)
}

func (s *State) beginEpoch(volume string, claim types.UID, since time.Time, isRestored bool) {
	record := s.EditRecord(volume)
	record.ClaimUID, record.Epoch = claim, snapshots.Epoch{Lineage: s.Lineage, Since: since.UTC(), IsRestored: isRestored}
	record.Last, record.Failure, record.IsBootstrapped, record.BootstrapMessage = nil, Failure{}, false, ""
}

// ObserveRepositoryClaim forgets the snapshots of a volume whose repository's claim has been replaced.
func (s *State) ObserveRepositoryClaim(volume string, uid types.UID) {
	record := s.EditRecord(volume)
	if record.RepositoryUID != "" && record.RepositoryUID != uid {
		record.Last, record.Catalog, record.Failure = nil, agentapi.Catalog{}, Failure{}
	}
	record.RepositoryUID = uid
}

// UseRepository makes a repository the current one.
func (s *State) UseRepository(next Repository, now time.Time) {
	previous := s.Repository
	s.Repository = &next
	if previous == nil || previous.IsSameLocation(next) {
		return
	}
	hasSnapshots := s.Secrets != nil && previous.S3 != nil
	for _, record := range s.Records {
		hasSnapshots = hasSnapshots || record.Catalog.Count > 0
		record.Last, record.Catalog, record.Failure, record.Verification, record.RepositoryUID = nil, agentapi.Catalog{}, Failure{}, nil, ""
	}
	if hasSnapshots {
		const maxCount = 8
		previous.Until = now.UTC()
		s.EarlierRepositories = append(s.EarlierRepositories[max(0, len(s.EarlierRepositories)-maxCount+1):], *previous)
	}
}

// FindEarlierRepository returns the one that was in use at a timestamp, or nil if that is the current one.
func (s *State) FindEarlierRepository(timestamp time.Time) *Repository {
	i := slices.IndexFunc(s.EarlierRepositories, func(earlier Repository) bool { return earlier.Until.After(timestamp) })
	if i < 0 || timestamp.IsZero() {
		return nil
	}
	return &s.EarlierRepositories[i]
}

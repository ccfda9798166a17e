// Package patroni reads the state that Patroni keeps in the Kubernetes API, writes its
// configuration, and calls its REST API.
package patroni

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Suffixes of the four Endpoints' names, after the Database's.
const (
	Leader   = ""
	Config   = "-config"
	Sync     = "-sync"
	Failover = "-failover"
)

// Suffixes lists them in the order in which to create them. Once the leader's exists, an instance can lead.
var Suffixes = []string{Config, Sync, Failover, Leader}

// Annotations on the Endpoints.
const (
	// LeaderKey names the primary on the leader's Endpoints, and the last primary on Sync.
	LeaderKey = "leader"
	// StandbysKey lists, on Sync, the standbys that have every acknowledged commit. QuorumKey is above 0 only in quorum
	// mode.
	StandbysKey = "sync_standby"
	QuorumKey   = "quorum"
	// ConfigKey holds a Dynamic, on Config.
	ConfigKey = "config"
	// InitializeKey, on Config, is absent before initdb, empty during it, and then the system's
	// identifier. Only its absence allows initdb; an instance that has data corrects any other value.
	InitializeKey = "initialize"
	// CandidateKey, on Failover, names an instance to promote whether or not it has every commit.
	CandidateKey = "member"
)

// State holds those of the four Endpoints that exist, by suffix.
type State map[string]*corev1.Endpoints

// Annotation returns an annotation of one of the Endpoints, and whether it is there.
func (s State) Annotation(suffix, key string) (string, bool) {
	if s[suffix] == nil {
		return "", false
	}
	value, ok := s[suffix].Annotations[key]
	return value, ok
}

// Leader returns the name of the instance that holds the leader lock, whether or not it is running.
func (s State) Leader() string {
	name, _ := s.Annotation(Leader, LeaderKey)
	return name
}

// Quorum returns Patroni's record of which instances have the newest data, as annotations for Sync.
func (s State) Quorum() map[string]string {
	quorum := map[string]string{}
	for _, key := range []string{LeaderKey, StandbysKey, QuorumKey} {
		if value, _ := s.Annotation(Sync, key); value != "" {
			quorum[key] = value
		}
	}
	return quorum
}

// MayPromote reports whether Patroni could promote an instance: the last primary, or one of its synchronous standbys.
func (s State) MayPromote(instance string) bool {
	quorum := s.Quorum()
	return quorum[LeaderKey] == "" || quorum[LeaderKey] == instance ||
		slices.Contains(strings.Split(quorum[StandbysKey], ","), instance)
}

// NeedsVotes reports whether annotations for Sync ask a standby for the votes of others before it leads.
func NeedsVotes(quorum map[string]string) bool {
	return quorum[QuorumKey] != "" && quorum[QuorumKey] != "0"
}

// Member is Patroni's status of an instance, from an annotation on its pod. A change to any of these fields needs a
// reconcile.
type Member struct {
	State       string `json:"state"`
	Role        string `json:"role"`
	Replication string `json:"replication_state"`
	Timeline    int    `json:"timeline"`
	Pending     bool   `json:"pending_restart"`
}

// Values of Member.State.
const (
	Running  = "running"
	Starting = "starting"
	Stopped  = "stopped"
	Cloning  = "creating replica"
)

// ReadMember reads a pod. The result is zero until Patroni has started.
func ReadMember(pod metav1.Object) Member {
	var member Member
	_ = json.Unmarshal([]byte(pod.GetAnnotations()["status"]), &member)
	return member
}

// IsHeartbeat reports whether an update is only Patroni renewing its lock or recording its WAL position, which it does
// every two seconds.
func IsHeartbeat(before, after metav1.Object) bool {
	switch after := after.(type) {
	case *corev1.Endpoints:
		return maps.Equal(before.GetLabels(), after.Labels) &&
			maps.Equal(getStableAnnotations(before), getStableAnnotations(after))
	case *corev1.Pod:
		return ReadMember(before) == ReadMember(after) && before.GetDeletionTimestamp().Equal(after.DeletionTimestamp) &&
			equality.Semantic.DeepEqual(before.(*corev1.Pod).Status, after.Status)
	}
	return false
}

func getStableAnnotations(endpoints metav1.Object) map[string]string {
	annotations := maps.Clone(endpoints.GetAnnotations())
	for _, key := range []string{"renewTime", "optime", "slots"} {
		delete(annotations, key)
	}
	return annotations
}

package volumebackup

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
)

const infoAnnotation = "brolly.dev/volume-task"

// Purpose is why a pod was created.
type Purpose string

// The purposes.
const (
	// ForBackup is a snapshot of the claim that is in use, and ForReplacedClaim the last one of a claim that was.
	ForBackup        Purpose = "backup"
	ForReplacedClaim Purpose = "replaced"
	ForRestore       Purpose = "restore"
	ForBootstrap     Purpose = "bootstrap"
	ForVerification  Purpose = "verify"
	ForSecrets       Purpose = "secrets"
	ForPurge         Purpose = "purge"
)

// PodInfo is what the operator needs to know of a pod, whose spec it does not cache.
type PodInfo struct {
	Purpose Purpose `json:"purpose"`
	// Location is the repository's, and Settings a digest of the pod's image, user, placement and credentials.
	Location string `json:"location"`
	Settings string `json:"settings"`
	// Since is that of the epoch that it backs up, and RestorePoint the timestamp that its snapshot stands for.
	Since        time.Time `json:"since,omitzero"`
	RestorePoint time.Time `json:"restorePoint,omitzero"`
	// Input is a digest of the generated secrets that it stores.
	Input string `json:"input,omitempty"`
	// Hostname is set if it differs from the pod's name.
	Hostname string `json:"hostname,omitempty"`
}

// ReadInfo returns a pod's PodInfo, which is zero for any other pod than this package's.
func ReadInfo(pod metav1.Object) (info PodInfo) {
	_ = json.Unmarshal([]byte(pod.GetAnnotations()[infoAnnotation]), &info) // The operator wrote it.
	return info
}

// ReadResult returns the result of a finished pod. Its Reason is set unless the task has succeeded.
func ReadResult(pod *corev1.Pod) (result agentapi.Result) {
	if json.Unmarshal([]byte(pods.GetTerminationMessage(pod, ContainerName)), &result) != nil {
		result = agentapi.Result{Reason: v1.ReasonBackupFailed, Message: "pod " + pod.Name + ": " + pods.DescribeFailure(pod)}
	}
	return result
}

// RecordResults records what the finished pods of backups have reported, once for each pod.
func (s *State) RecordResults(all []corev1.Pod) {
	var finished []*corev1.Pod
	for i := range all {
		if purpose := ReadInfo(&all[i]).Purpose; pods.IsFinished(&all[i]) && (purpose == ForBackup || purpose == ForReplacedClaim || purpose == ForBootstrap) {
			finished = append(finished, &all[i])
		}
	}
	isNew := func(pod *corev1.Pod) bool { return !slices.Contains(s.RecordedPods, pod.UID) }
	if !slices.ContainsFunc(finished, isNew) {
		return
	}
	slices.SortStableFunc(finished, func(a, b *corev1.Pod) int { return pods.GetEndTime(a).Compare(pods.GetEndTime(b)) })
	var recorded []types.UID
	for _, pod := range finished {
		if recorded = append(recorded, pod.UID); isNew(pod) {
			s.recordResult(pod)
		}
	}
	s.RecordedPods = recorded
}

func (s *State) recordResult(pod *corev1.Pod) {
	volume, info, result := pod.Labels[VolumeLabel], ReadInfo(pod), ReadResult(pod)
	record := s.EditRecord(volume)
	isCurrentRepository := s.Repository != nil && info.Location == s.Repository.GetLocation(volume).Repository
	if isCurrentRepository && result.Snapshot != nil {
		record.Catalog = result.Catalog
	}
	switch {
	case info.Purpose == ForReplacedClaim:
		s.SkipFinalSnapshot(volume, info.Since) // It is attempted once, as the claim itself stays.
		return
	case info.Purpose == ForBootstrap && result.Reason == "":
		record.Epoch.IsRestored, record.IsBootstrapped = !result.Plan.IsEmpty(), true
		record.BootstrapMessage = result.Plan.Message
	case info.Purpose == ForBackup && (!isCurrentRepository || !info.Since.Equal(record.Epoch.Since)):
		return
	}
	if taken := result.Snapshot; taken != nil {
		record.RestorePoint = cmp.Or(info.RestorePoint, record.RestorePoint)
		if record.Last == nil || taken.Start.After(record.Last.Start) {
			record.Last = taken
		}
	}
	if result.Reason == "" {
		record.Failure = Failure{}
		return
	}
	s.RecordFailure(volume, result.Reason, result.Message, info.Settings, pods.GetEndTime(pod))
	if pods.FindContainerStatus(pod, ContainerName).State.Terminated != nil { // On a lost node, it may still run.
		record.Failure.Hostname = cmp.Or(info.Hostname, pod.Name)
	}
}

// RecordFailure records an attempt at a volume's snapshot or bootstrap that has failed.
func (s *State) RecordFailure(volume, reason, message, settings string, now time.Time) {
	record := s.EditRecord(volume)
	record.Failure = record.Failure.Next(reason, message, settings, now.UTC())
	record.FailureCount++
}

// FindFinalSnapshot returns a replaced claim of a volume whose last files are in no snapshot, or nil.
func (s *State) FindFinalSnapshot(volume string) *ReplacedClaim {
	if i := slices.IndexFunc(s.Replaced, func(old ReplacedClaim) bool { return old.Volume == volume && old.NeedsSnapshot }); i >= 0 {
		return &s.Replaced[i]
	}
	return nil
}

// SkipFinalSnapshot ends the need for a snapshot of the replaced claim whose epoch began at since.
func (s *State) SkipFinalSnapshot(volume string, since time.Time) {
	for i, old := range s.Replaced {
		if old.Volume == volume && old.Epoch.Since.Equal(since) {
			s.Replaced[i].NeedsSnapshot = false
		}
	}
}

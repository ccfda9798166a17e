package controller

import (
	"cmp"
	"context"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/storage"
	"brolly.dev/brolly/internal/timing"
	"brolly.dev/brolly/internal/verification"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/volumebackup"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
	"brolly.dev/brolly/stack/volumebackup/snapshots"
)

// overdueDelay is how long after its scheduled time the operator takes a snapshot itself. That shows why the CronJob has
// no pod, as for an exceeded quota.
const overdueDelay = 10 * time.Minute

// reconcileVolumeBackups applies each volume's repository and CronJobs, and starts the snapshots that no schedule takes.
// restorePoint is zero unless a release waits for its snapshots. It returns why each volume could not be restored, none of
// which keeps the Stack from being Ready.
func (r *stackReconciler) reconcileVolumeBackups(ctx context.Context, s observe.Snapshot, observed volumesResult,
	restorePoint time.Time,
) (map[string]status.Outcome, error) {
	var phases status.Phases
	var desiredCronJobs []string
	problems := map[string]status.Outcome{}
	for _, volume := range observed.listBackedUp() {
		cronJobs, blocker, err := r.reconcileVolumeBackup(ctx, s, observed.builder, volume, restorePoint)
		rejection, err := status.SplitError(err)
		phases.Record(err)
		blocker = status.Worst(blocker, rejection)
		problem := s.Volumes.GetRecord(volume.Name).DescribeProblem(volume)
		if blocker.IsSet() {
			problem = blocker
		}
		problems[volume.Name], desiredCronJobs = problem.WithRequeueAfter(blocker.RequeueAfter), append(desiredCronJobs, cronJobs...)
	}
	if !phases.Record(r.saveVolumeState(ctx, s)) {
		_, err := phases.Result()
		return problems, err
	}
	for _, cronJob := range s.CronJobs {
		if !slices.Contains(desiredCronJobs, cronJob.Name) {
			phases.Record(r.Remove(ctx, cronJob))
		}
	}
	for i := range s.Pods {
		if r.isObsoleteVolumePod(s, observed, &s.Pods[i]) {
			phases.Record(r.removePod(ctx, &s.Pods[i]))
		}
	}
	_, err := phases.Result()
	return problems, err
}

// isObsoleteVolumePod is true for a pod whose result is recorded, as even a finished pod keeps its claims from being deleted.
// It is also true for the operator's own pod of a volume that no longer needs it.
func (r *stackReconciler) isObsoleteVolumePod(s observe.Snapshot, observed volumesResult, pod *corev1.Pod) bool {
	owner, purpose := metav1.GetControllerOfNoCopy(pod), volumebackup.ReadInfo(pod).Purpose
	isRequested := owner != nil && owner.Kind != "Job" && owner.UID != s.Stack.UID
	if purpose == "" || purpose == volumebackup.ForSecrets || purpose == volumebackup.ForPurge || isRequested {
		return false
	}
	return pods.IsFinished(pod) || !slices.ContainsFunc(observed.volumes, func(volume volumebackup.Volume) bool {
		isNeeded := volume.AwaitsBootstrap() || (observed.isBackedUp(volume) && volume.HasFiles())
		return volume.Name == pod.Labels[volumebackup.VolumeLabel] && isNeeded
	})
}

// reconcileVolumeBackup returns the names of the volume's CronJobs, and what keeps its pods from running.
func (r *stackReconciler) reconcileVolumeBackup(ctx context.Context, s observe.Snapshot, builder volumebackup.Builder,
	volume volumebackup.Volume, restorePoint time.Time,
) (cronJobNames []string, blocker status.Outcome, err error) {
	record := s.Volumes.EditRecord(volume.Name)
	schedule, err := builder.BuildSchedule(volume, record.Epoch)
	if err != nil {
		return nil, blocker, err
	}
	cronJobNames = []string{schedule.Name}
	if builder.Settings.Verify != nil {
		cronJobNames = append(cronJobNames, volumebackup.GetVerificationName(volume))
	}
	settings := volumebackup.ReadInfo(&schedule.Spec.JobTemplate.Spec.Template).Settings
	if repository := builder.GetRepository(); repository.S3 == nil {
		blocker, err = storage.EnsureClaim(ctx, r.Client, s.Stack, repository.BuildClaim(volume, builder.Settings.Storage))
		if blocker.Reason == storage.ReasonCannotGrow && record.Failure.Reason != v1.ReasonRepositoryFull {
			blocker = status.Outcome{}
		}
		if err != nil || (blocker.IsSet() && blocker.Reason != storage.ReasonCannotGrow) {
			return cronJobNames, blocker, err
		}
	}
	// A CronJob that is rejected must not keep the operator from taking snapshots.
	rejection, err := status.SplitError(cmp.Or(r.Apply(ctx, s.Stack, schedule), r.reconcileVolumeVerification(ctx, s, builder, volume)))
	if err != nil {
		return cronJobNames, blocker, err
	}
	stuck, err := r.checkVolumePods(ctx, s, builder, volume, settings)
	if err != nil {
		return cronJobNames, blocker, err
	}
	wait, err := r.startSnapshot(ctx, s, builder, volume, settings, restorePoint)
	return cronJobNames, status.Worst(blocker, rejection, stuck, wait), err
}

func (r *stackReconciler) reconcileVolumeVerification(ctx context.Context, s observe.Snapshot, builder volumebackup.Builder,
	volume volumebackup.Volume,
) error {
	record := s.Volumes.EditRecord(volume.Name)
	if builder.Settings.Verify == nil {
		record.Verification = nil
	}
	// The database reports a schedule that is inherited from it, and invalid.
	isScheduled := builder.Settings.Verify != nil && timing.CheckVerification(builder.Settings.Verify) == nil
	if !isScheduled || record.Catalog.Count == 0 {
		return nil
	}
	cronJob, err := builder.BuildVerification(volume)
	if err != nil {
		return err
	}
	if err = r.Apply(ctx, s.Stack, cronJob); err != nil {
		cronJob = &batchv1.CronJob{}
	}
	own := slices.DeleteFunc(s.ListVolumePods(volume.Name), func(pod *corev1.Pod) bool {
		return volumebackup.ReadInfo(pod).Purpose != volumebackup.ForVerification
	})
	record.Verification = verification.Update(record.Verification, cronJob, own, func(pod *corev1.Pod) string {
		return volumebackup.ReadResult(pod).Message
	})
	return err
}

// checkVolumePods returns why a pod of a volume's snapshots does not start. It deletes one that has not started, and has
// other settings than a new pod would.
func (r *stackReconciler) checkVolumePods(ctx context.Context, s observe.Snapshot, builder volumebackup.Builder,
	volume volumebackup.Volume, settings string,
) (worst status.Outcome, err error) {
	for _, pod := range s.ListVolumePods(volume.Name) {
		info, cause := volumebackup.ReadInfo(pod), r.diagnoseVolumePod(pod)
		isSnapshot := info.Purpose == volumebackup.ForBackup || info.Purpose == volumebackup.ForReplacedClaim
		if !isSnapshot || pod.Status.Phase != corev1.PodPending {
			continue
		}
		missing, err := r.checkBucketSecrets(ctx, pod.Namespace, builder.Settings.S3)
		if err != nil {
			return worst, err
		}
		isOutdated := info.Settings != settings || (info.Purpose == volumebackup.ForBackup && !info.Since.Equal(s.Volumes.GetRecord(volume.Name).Epoch.Since))
		switch isLate := cause.RequeueAfter == 0; {
		case info.Purpose == volumebackup.ForReplacedClaim && isLate: // Its node may be why it was replaced.
			s.Volumes.SkipFinalSnapshot(volume.Name, info.Since)
			err = r.removePod(ctx, pod)
		case isOutdated && isLate:
			err = r.removePod(ctx, pod)
		default:
			worst = status.Worst(worst, missing, cause)
		}
		if err != nil {
			return worst, err
		}
	}
	return worst, nil
}

// getOperatorPodName returns the name of the one pod that the operator runs for a volume at a time.
func getOperatorPodName(volume volumebackup.Volume) string {
	return volumebackup.FormatPodName(volume.Stack, "snapshot", volume.Name)
}

// startSnapshot creates the operator's pod for a volume if a snapshot is due. It returns when to check again.
func (r *stackReconciler) startSnapshot(ctx context.Context, s observe.Snapshot, builder volumebackup.Builder,
	volume volumebackup.Volume, settings string, restorePoint time.Time,
) (status.Outcome, error) {
	name, record, now := getOperatorPodName(volume), s.Volumes.GetRecord(volume.Name), r.Clock.Now()
	if s.FindPodByName(name) != nil {
		return status.Outcome{}, nil
	}
	var delay time.Duration
	switch {
	case record.Failure.Count > 0:
		delay = record.Failure.GetRetryDelay(settings, now)
	case record.Last != nil:
		// There is no next time in an invalid time zone, which the database reports if it is inherited.
		next := cmp.Or(timing.GetNext(builder.GetTiming(), record.Last.End), record.Last.End.Add(time.Hour))
		delay = max(next.Add(overdueDelay).Sub(now), 0)
	}
	isOtherRunning := slices.ContainsFunc(s.ListVolumePods(volume.Name), func(pod *corev1.Pod) bool {
		return volumebackup.ReadInfo(pod).Purpose == volumebackup.ForBackup && pod.Status.Phase == corev1.PodRunning
	})
	task := agentapi.Backup{Epoch: record.Epoch, Initialize: true}
	// restic considers the lock of a killed process stale at once on the same host, and elsewhere after 30 minutes.
	claim, info := volume.ClaimName, volumebackup.PodInfo{Purpose: volumebackup.ForBackup, Hostname: record.Failure.Hostname}
	switch replaced := s.Volumes.FindFinalSnapshot(volume.Name); {
	case !restorePoint.IsZero() && !hasRestorePoint(record, restorePoint):
		task.Tags, info.RestorePoint = []string{snapshots.FormatTimeTag(restorePoint)}, restorePoint
	case delay == 0 && (!isOtherRunning || info.Hostname != ""): // The other may be waiting for that lock.
		task.RetentionDays = int(builder.Settings.RetentionDays)
	case replaced != nil:
		task, claim, info.Purpose = agentapi.Backup{Epoch: replaced.Epoch}, replaced.Claim, volumebackup.ForReplacedClaim
	default:
		return status.RequeueAfter(delay), nil
	}
	pod, err := builder.BuildBackupPod(name, volume, claim, task, info)
	if err != nil {
		return status.Outcome{}, err
	}
	return r.createOperatorPod(ctx, s, volume, pod, builder.GetRepository())
}

// createOperatorPod records in s.Volumes why a pod cannot be created. That needs no backoff, as it starts nothing.
func (r *stackReconciler) createOperatorPod(ctx context.Context, s observe.Snapshot, volume volumebackup.Volume, pod *corev1.Pod,
	repository volumebackup.Repository,
) (status.Outcome, error) {
	rejection, err := r.createVolumePod(ctx, s.Stack, pod, repository)
	info, record := volumebackup.ReadInfo(pod), s.Volumes.GetRecord(volume.Name)
	switch {
	case !rejection.IsSet() || err != nil:
		return status.Outcome{}, err
	case info.Purpose == volumebackup.ForReplacedClaim:
		s.Volumes.SkipFinalSnapshot(volume.Name, info.Since)
	case record.Failure.Reason != rejection.Reason:
		s.Volumes.RecordFailure(volume.Name, rejection.Reason, rejection.Message, "", r.Clock.Now())
	}
	return status.RequeueAfter(status.RecheckInterval), nil
}

package controller

import (
	"cmp"
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/specs"
	"brolly.dev/brolly/stack/volumebackup"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
	"brolly.dev/brolly/stack/volumebackup/snapshots"
)

// stackBackupReconciler reconciles StackBackups. It backs up the database through a DatabaseBackup, and the volumes after
// that, so that their snapshots have every file that the backup's rows refer to.
type stackBackupReconciler struct{ stackClient }

func (r *stackBackupReconciler) register(ctx context.Context) error {
	return reconciler.Register(ctx, r.Client, reconciler.Options[*v1.StackBackup]{
		OneShot:   true,
		Reconcile: r.reconcile,
		Reads:     []client.Object{&v1.Stack{}, &v1.Database{}, &v1.DatabaseBackup{}},
		References: func(backup *v1.StackBackup) []objectmeta.Reference {
			return listRequestReferences(backup, backup.Spec.Stack, "DatabaseBackup")
		},
	})
}

func (r *stackBackupReconciler) reconcile(ctx context.Context, backup *v1.StackBackup) (status.Outcome, error) {
	outcome, err := r.takeBackup(ctx, backup)
	if classified, ok := status.ClassifyError(err); ok {
		outcome, err = classified, nil
	}
	if outcome.IsFailed() || outcome.IsReady() {
		err = r.removeRequestPods(ctx, backup, backup.Spec.Stack)
	}
	return outcome, err
}

func (r *stackBackupReconciler) takeBackup(ctx context.Context, backup *v1.StackBackup) (status.Outcome, error) {
	stack := &v1.Stack{}
	if err := r.GetSubject(ctx, backup, "stack", backup.Spec.Stack, stack); err != nil {
		return status.Outcome{}, err
	}
	s, err := r.observer.ReadCached(ctx, stack)
	if err != nil {
		return status.Outcome{}, err
	}
	observed, err := r.readVolumes(ctx, s, observe.ComposeUnchecked(s.Stack), s.ListApplications()...)
	if err != nil {
		return status.Outcome{}, err
	}
	for _, volume := range observed.volumes {
		if missing := volume.DescribeMissingClaim(); missing.IsSet() && observed.isBackedUp(volume) {
			return prefixVolume(volume.Name, status.Failed("%s", missing.Message)), nil
		}
	}
	outcome := status.Ready("the volumes are backed up")
	switch hasVolumes := slices.ContainsFunc(observed.volumes, observed.isBackedUp); {
	case specs.HasBackups(stack.Spec.Database) || !hasVolumes:
		if outcome, err = r.backUpDatabase(ctx, backup, s); !outcome.IsReady() || err != nil {
			return outcome, err
		}
	case len(observed.listBackedUp()) == 0:
		return status.Reconciling(v1.ReasonWaiting, "waiting for a volume to be in use: %s", status.FromConditions(stack).Message), nil
	}
	if stack.Status.Backups != nil {
		backup.Status.Excludes = stack.Status.Backups.Excludes
	}
	for _, volume := range observed.listBackedUp() {
		progress, err := r.backUpVolume(ctx, backup, s, observed.builder, volume)
		if err != nil {
			return status.Outcome{}, err
		}
		outcome = status.Worst(outcome, prefixVolume(volume.Name, progress))
	}
	if outcome.IsReady() && backup.Status.Label == "" {
		for _, snapshot := range backup.Status.Volumes {
			backup.Status.Time = max(backup.Status.Time, snapshot.Time)
		}
	}
	return outcome, nil
}

func (r *stackBackupReconciler) backUpDatabase(ctx context.Context, backup *v1.StackBackup, s observe.Snapshot) (status.Outcome, error) {
	stack, database := s.Stack, s.Database
	if err := r.checkHasDatabase(ctx, stack, &v1.DatabaseBackup{}); err != nil {
		return status.Outcome{}, err
	}
	// Before it takes a backup, the database stores the revisions that its annotation lists.
	if database == nil || (specs.HasBackups(&database.Spec.Postgres) && !revision.IsReferenced(database, revision.FormatName(stack.Name, stack.Status.Revision))) {
		progress := status.FromConditions(stack).Message
		return status.Reconciling(v1.ReasonWaiting, "waiting for a revision to succeed: %s", progress), nil
	}
	delegate := &v1.DatabaseBackup{
		ObjectMeta: buildDelegateMeta(backup, stack.Name),
		Spec:       v1.DatabaseBackupSpec{Database: database.Name, Type: backup.Spec.Type},
	}
	if err := getOrCreate(ctx, r.Client, backup, delegate); err != nil {
		return status.Outcome{}, err
	}
	if !metav1.IsControlledBy(delegate, backup) {
		return apply.NewConflict(backup, delegate), nil
	}
	backup.Status.BackupInfo = delegate.Status.BackupInfo
	backup.Status.RepositoryLocation = delegate.Status.RepositoryLocation
	return getDelegateOutcome(delegate), nil
}

// backUpVolume adds a volume's snapshot to the backup's status. The outcome is set until it has.
func (r *stackBackupReconciler) backUpVolume(ctx context.Context, backup *v1.StackBackup, s observe.Snapshot,
	builder volumebackup.Builder, volume volumebackup.Volume,
) (status.Outcome, error) {
	if slices.ContainsFunc(backup.Status.Volumes, func(taken v1.VolumeSnapshot) bool { return taken.Name == volume.Name }) {
		return status.Outcome{}, nil
	}
	name, repository := volumebackup.FormatPodName(volume.Stack, "backup", backup.UID, volume.Name), builder.GetRepository()
	pod, record := s.FindPodByName(name), s.Volumes.GetRecord(volume.Name)
	running := status.Reconciling("Running", "taking a snapshot").WithRequeueAfter(podPollInterval)
	switch {
	case pod != nil && pods.IsFinished(pod) && pod.DeletionTimestamp == nil:
		result := volumebackup.ReadResult(pod)
		if result.Reason != "" || result.Snapshot == nil {
			return status.Failed("%s", result.Message), nil
		}
		backup.Status.Volumes = append(backup.Status.Volumes, v1.VolumeSnapshot{
			Name: volume.Name, RepositoryLocation: repository.GetLocation(volume.Name), SnapshotInfo: volumebackup.DescribeSnapshot(result.Snapshot),
		})
		slices.SortFunc(backup.Status.Volumes, func(a, b v1.VolumeSnapshot) int { return cmp.Compare(a.Name, b.Name) })
		return status.Outcome{}, nil
	case pod != nil:
		return failIfStalled(status.Worst(r.diagnoseVolumePod(pod), running)), nil
	case record.Catalog.Count == 0 || record.ClaimUID != volume.Claim.UID || !s.Volumes.Repository.IsSameLocation(repository):
		// Only the Stack's own pod creates the repository.
		return status.Reconciling(v1.ReasonWaiting, "%s", describeFirstSnapshotWait(s.Stack, volume.Name)).WithRequeueAfter(time.Second), nil
	}
	task := agentapi.Backup{Epoch: record.Epoch, RequestID: string(backup.UID), Tags: []string{snapshots.FormatBackupTag(backup.Name)}}
	if timestamp, _ := backup.Status.Time.Parse(); backup.Status.Label != "" { // The database operator wrote it.
		task.Tags = append(task.Tags, snapshots.FormatBackupTag(backup.Status.Label), snapshots.FormatTimeTag(timestamp))
	}
	pod, err := builder.BuildBackupPod(name, volume, volume.ClaimName, task, volumebackup.PodInfo{Purpose: volumebackup.ForBackup})
	if err != nil {
		return status.Outcome{}, err
	}
	rejection, err := r.createVolumePod(ctx, backup, pod, repository)
	return failIfStalled(status.Worst(rejection, running)), err
}

func describeFirstSnapshotWait(stack *v1.Stack, name string) string {
	cause := ""
	for _, volume := range stack.Status.Volumes {
		if volume.Name == name && volume.Backups != nil {
			cause = volume.Backups.Message
		}
	}
	return "waiting for its repository: " + cmp.Or(cause, "the first snapshot has not finished yet")
}

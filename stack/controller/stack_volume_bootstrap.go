package controller

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/volumebackup"
	"brolly.dev/brolly/stack/volumebackup/snapshots"
)

// findVolumeBootstrap returns the spec's bootstrap if it starts from backups that can have volumes, and else nil.
func findVolumeBootstrap(spec *v1.StackSpec) *v1.Bootstrap {
	bootstrap := ptr.Deref(spec.Database, v1.Postgres{}).Bootstrap
	if bootstrap == nil || (bootstrap.Stack == "" && bootstrap.S3 == nil) {
		return nil
	}
	return bootstrap
}

// reconcileVolumeBootstraps fills the new claims of a Stack whose database starts from backups. The outcome is set while no pod
// may mount them.
func (r *stackReconciler) reconcileVolumeBootstraps(ctx context.Context, s observe.Snapshot, observed volumesResult) (status.Outcome, error) {
	var worst status.Outcome
	for _, volume := range observed.volumes {
		if lacksBootstrapClaim(s, volume) {
			worst = status.Worst(worst, prefixVolume(volume.Name, status.Reconciling(v1.ReasonWaiting, "waiting for claim %s", volume.ClaimName)))
		}
		if !volume.AwaitsBootstrap() || s.Volumes.IsBootstrapped(volume.Claim) {
			continue
		}
		outcome, err := r.bootstrapVolume(ctx, s, observed.builder, volume)
		if err != nil {
			return worst, err
		}
		worst = status.Worst(worst, prefixVolume(volume.Name, outcome))
	}
	return worst, r.saveVolumeState(ctx, s)
}

// lacksBootstrapClaim reports whether a claim that the bootstrap must fill is yet to be created, as under a full quota. Once a
// revision has succeeded, it would be created empty.
func lacksBootstrapClaim(s observe.Snapshot, volume volumebackup.Volume) bool {
	hasClaim := volume.Claim != nil && volume.Claim.DeletionTimestamp == nil
	if hasClaim || !volume.IsOwned || findVolumeBootstrap(&s.Stack.Spec) == nil || s.Revisions.FindLastSuccessful() != nil {
		return false
	}
	declared := s.Stack.Spec.Volumes
	if restored := findRestoredApplication(s); restored != nil {
		declared = slices.Concat(declared, restored.Spec.Volumes)
	}
	return slices.ContainsFunc(declared, func(candidate v1.StackVolume) bool { return candidate.Name == volume.Name })
}

func (r *stackReconciler) bootstrapVolume(ctx context.Context, s observe.Snapshot, builder volumebackup.Builder,
	volume volumebackup.Volume,
) (status.Outcome, error) {
	record, bootstrap := s.Volumes.EditRecord(volume.Name), findVolumeBootstrap(&s.Stack.Spec)
	progress := status.Reconciling("Bootstrap", "restoring its files")
	if record.Failure.Count > 0 {
		progress = status.Stalled("BootstrapFailed", "bootstrap: %s; to start with it empty, set its backup to false", record.Failure.Message)
	}
	pod := s.FindPodByName(getOperatorPodName(volume))
	isRequested := bootstrap != nil && volume.IsBackedUp
	switch {
	case pod != nil && !isRequested:
		return progress, r.removePod(ctx, pod)
	case pod != nil:
		cause := r.diagnoseVolumePod(pod)
		if cause.IsStalled() { // The next pod may have another image.
			s.Volumes.RecordFailure(volume.Name, cause.Reason, cause.Message, "", r.Clock.Now())
			return cause, r.removePod(ctx, pod)
		}
		return status.Worst(cause, progress), nil
	case !isRequested || (s.Database != nil && s.Database.Status.Bootstrap == nil && s.Database.IsWritable()): // It had data already.
		record.IsBootstrapped, record.Failure = true, volumebackup.Failure{}
		return status.Outcome{}, nil
	case s.Database == nil || s.Database.Status.Bootstrap == nil || s.Revisions.Latest() == nil:
		return status.Reconciling(v1.ReasonWaiting, "waiting for the database's bootstrap"), nil
	}
	result := s.Database.Status.Bootstrap
	timestamp, err := result.Time.Parse()
	if err != nil {
		return status.Outcome{}, err
	}
	target := volumebackup.NewTarget(bootstrap.RestoreTarget, timestamp, result.Backup, "", bootstrap.RestoreTarget != v1.RestoreTarget{})
	source, absence, err := r.findBootstrapSource(ctx, s, volume, &target)
	if err != nil || absence != "" {
		record.IsBootstrapped, record.BootstrapMessage = err == nil, absence
		return status.Outcome{}, err
	}
	pod, err = builder.BuildRestorePod(getOperatorPodName(volume), volume, volume.ClaimName, source, target, volumebackup.ForBootstrap)
	if err != nil {
		return status.Outcome{}, err
	}
	if delay := record.Failure.GetRetryDelay(volumebackup.ReadInfo(pod).Settings, r.Clock.Now()); delay > 0 {
		return progress.WithRequeueAfter(delay), nil
	}
	wait, err := r.createOperatorPod(ctx, s, volume, pod, source.Repository)
	return status.Worst(progress, wait), err
}

// findBootstrapSource returns where a volume's files are, or why they are nowhere. It sets the target's lineage.
func (r *stackReconciler) findBootstrapSource(ctx context.Context, s observe.Snapshot, volume volumebackup.Volume,
	target *snapshots.Target,
) (source volumebackup.Source, absence string, err error) {
	bootstrap := findVolumeBootstrap(&s.Stack.Spec)
	if bootstrap.S3 != nil {
		var own *v1.S3
		if stored := s.FindBootstrapRevision(); stored != nil {
			if app, err := stored.Compose(); err == nil { // The release reports one that cannot be read.
				own = ptr.Deref(app.Spec.VolumeBackup, v1.VolumeBackup{}).S3
			}
		}
		repository, isInStack := volumebackup.FindRepositoryBeside(bootstrap.S3, cmp.Or(s.Database.Status.Bootstrap.Path, bootstrap.S3.Path), own)
		if !isInStack {
			return source, "the backups are of a Database that was in no Stack", nil
		}
		return volumebackup.Source{Repository: repository, NodeGroup: volume.GetNodeGroup()}, "", nil
	}

	stack := &v1.Stack{}
	if found, err := kube.Find(ctx, r.Client, s.Stack.Namespace, bootstrap.Stack, stack); !found {
		return source, "the Stack " + bootstrap.Stack + " has been deleted", err
	}
	other, err := r.observer.ReadCached(ctx, stack)
	if err != nil {
		return source, "", err
	}
	desired := observe.ComposeUnchecked(stack)
	volumes, err := r.observer.ReadVolumes(ctx, other, desired, other.ListApplications()...)
	if err != nil {
		return source, "", err
	}
	original := volumebackup.Volume{Name: volume.Name, Stack: stack.Name, NodeGroup: volume.GetNodeGroup()} // Its spec may have dropped it.
	if i := slices.IndexFunc(volumes, func(candidate volumebackup.Volume) bool { return candidate.Name == volume.Name }); i >= 0 {
		original = volumes[i]
	}
	target.Lineage = other.Volumes.Lineage
	return r.findOwnSource(ctx, other, desired, original, *target)
}

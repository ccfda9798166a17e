package controller

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/volumebackup"
)

// volumesResult is the result of observeVolumes.
type volumesResult struct {
	volumes []volumebackup.Volume
	// builder is zero for a Stack that has neither volumes nor generated secrets.
	builder volumebackup.Builder
}

// isBackedUp reports whether a volume gets snapshots, once it has files.
func (v volumesResult) isBackedUp(volume volumebackup.Volume) bool {
	return volume.IsBackedUp && *v.builder.Settings.Enabled
}

// listBackedUp returns the volumes that have files, and get snapshots.
func (v volumesResult) listBackedUp() []volumebackup.Volume {
	return slices.DeleteFunc(slices.Clone(v.volumes), func(volume volumebackup.Volume) bool {
		return !v.isBackedUp(volume) || !volume.HasFiles()
	})
}

// readVolumes returns the volumes of the spec and of some revisions.
func (c stackClient) readVolumes(ctx context.Context, s observe.Snapshot, desired *compose.Application,
	revisions ...*compose.Application,
) (result volumesResult, err error) {
	result.volumes, err = c.observer.ReadVolumes(ctx, s, desired, revisions...)
	if err == nil && (len(result.volumes) > 0 || len(listGeneratedSecrets(s, desired)) > 0) {
		result.builder, err = c.newVolumeBuilder(ctx, s.Stack, desired)
	}
	return result, err
}

// observeVolumes stores in s.Volumes which claims hold the volumes, and what their finished pods have reported.
func (r *stackReconciler) observeVolumes(ctx context.Context, s observe.Snapshot, desired *compose.Application) (volumesResult, error) {
	result, err := r.readVolumes(ctx, s, desired, s.ListApplications()...)
	if err != nil || result.builder.Stack == nil {
		return result, err
	}
	state, now := s.Volumes, r.Clock.Now()
	if *result.builder.Settings.Enabled && (len(result.volumes) > 0 || !desired.HasManagedDatabase()) {
		state.UseRepository(result.builder.GetRepository(), now)
		state.Image, state.ImagePullSecrets = r.volumesImage, s.Stack.Spec.ImagePullSecrets
	}
	for _, volume := range result.volumes {
		if volume.Claim != nil {
			state.ObserveClaim(volume.Name, volume.Claim, now)
		}
	}
	state.RecordResults(s.Pods)
	backedUp := result.listBackedUp()
	for name, record := range state.Records {
		if !slices.ContainsFunc(backedUp, func(volume volumebackup.Volume) bool { return volume.Name == name }) {
			record.Last = nil // Its repository may be pruned before it is backed up again.
			continue
		}
		for _, claim := range s.Claims {
			if state.Repository.S3 == nil && claim.Name == state.Repository.GetClaimName(name) {
				state.ObserveRepositoryClaim(name, claim.UID)
			}
		}
	}
	return result, r.saveVolumeState(ctx, s)
}

// saveVolumeState writes s.Volumes if it has changed, unless its ConfigMap has too.
func (r *stackReconciler) saveVolumeState(ctx context.Context, s observe.Snapshot) error {
	object := s.Volumes.Encode(s.Stack.Name)
	if object == nil {
		return nil
	}
	if err := r.ApplyRetained(ctx, s.Stack, object); err != nil {
		return err
	}
	s.Volumes.MarkStored(object)
	return nil
}

// switchClaims stores in s.Volumes the claims of a restore whose database has switched, or that has none. That one write
// switches all its volumes, as the workloads are stopped.
func (r *stackReconciler) switchClaims(ctx context.Context, s observe.Snapshot) error {
	for _, restore := range s.ListApprovedRestores() {
		if !restore.IsSwitchDue {
			continue
		}
		uids := map[string]types.UID{}
		for _, move := range restore.Switch.Moves {
			claim := &corev1.PersistentVolumeClaim{}
			if _, err := r.Lookup(ctx, s.Stack.Namespace, s.Volumes.GetClaimName(move.DeclaredClaim), claim); err != nil {
				return err
			}
			uids[claim.Name] = claim.UID
		}
		var number int64
		if latest := s.Revisions.Latest(); latest != nil {
			number = latest.Number()
		}
		s.Volumes.ApplySwitch(restore, number, uids, r.Clock.Now())
		if err := r.saveVolumeState(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// reconcileClaimLabels makes the claims' labels follow s.Volumes, and deletes the claims of restores that have ended
// without using them.
func (r *stackReconciler) reconcileClaimLabels(ctx context.Context, s observe.Snapshot) error {
	for _, claim := range s.Claims {
		pending, isReplaced := claim.Labels[volumebackup.PendingLabel], s.Volumes.FindReplaced(claim.UID) != nil
		isUsed := isReplaced || s.Volumes.IsInUse(claim)
		if pending == volumebackup.PendingBootstrap {
			isUsed = isReplaced || s.Volumes.IsBootstrapped(claim)
		}
		var err error
		switch wasReplaced := claim.Labels[v1.LabelReplaced] != ""; {
		case claim.DeletionTimestamp != nil:
		case isUsed && (pending != "" || isReplaced != wasReplaced):
			err = r.PatchWithLock(ctx, claim, func() {
				delete(claim.Labels, volumebackup.PendingLabel)
				if delete(claim.Labels, v1.LabelReplaced); isReplaced {
					metav1.SetMetaDataLabel(&claim.ObjectMeta, v1.LabelReplaced, "true")
				}
			})
		case pending != "" && pending != volumebackup.PendingBootstrap && !isRestoreOpen(s, types.UID(pending)):
			err = r.Remove(ctx, claim)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isRestoreOpen reports whether the claims of a StackRestore, which may be gone, can still be put into use.
func isRestoreOpen(s observe.Snapshot, uid types.UID) bool {
	isPreparing := slices.ContainsFunc(s.StackRestores, func(restore *v1.StackRestore) bool {
		_, hasEnded := status.GetResult(restore)
		return restore.UID == uid && !hasEnded
	})
	return isPreparing || slices.ContainsFunc(s.ListApprovedRestores(), func(restore observe.ApprovedRestore) bool {
		return restore.Switch.Request == uid && (!restore.HasEnded || restore.IsSwitchDue)
	})
}

// describeRestorePoint sets what the volumes add to the state of a release's restore point.
func (v volumesResult) describeRestorePoint(state *volumebackup.State, backups *release.Backups) {
	for _, volume := range v.listBackedUp() {
		record := state.GetRecord(volume.Name)
		problem := prefixVolume(volume.Name, record.DescribeProblem(volume))
		// Neither of these keeps the next snapshot from being taken.
		if problem.IsSet() && problem.Reason != v1.ReasonFilesUnreadable && problem.Reason != v1.ReasonVerificationFailed {
			backups.VolumeError = problem.Message
		}
		if !hasRestorePoint(record, backups.RestorePoint) {
			backups.VolumeWait = "taking a snapshot of volume " + volume.Name
		}
	}
}

func hasRestorePoint(record volumebackup.Record, timestamp time.Time) bool {
	return !timestamp.IsZero() && record.RestorePoint.Equal(timestamp)
}

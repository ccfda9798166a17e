package controller

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/claims"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/hint"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/storage"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/volumebackup"
	"brolly.dev/brolly/stack/volumebackup/snapshots"
)

func isSelected(restore *v1.StackRestore, component string) bool {
	return len(restore.Spec.Components) == 0 || slices.Contains(restore.Spec.Components, component)
}

// isCopyingFiles reports whether one of a restore's pods has not finished.
func isCopyingFiles(s observe.Snapshot, restore *v1.StackRestore) bool {
	return slices.ContainsFunc(s.Pods, func(pod corev1.Pod) bool { return metav1.IsControlledBy(&pod, restore) && !pods.IsFinished(&pod) })
}

// checkComponents fails a restore that names a component which cannot be restored.
func checkComponents(restore *v1.StackRestore, stack *v1.Stack, observed volumesResult) error {
	var known []string
	if stack.Spec.Database != nil {
		known = append(known, v1.DatabaseComponent)
	}
	for _, volume := range observed.volumes {
		if observed.isBackedUp(volume) {
			known = append(known, volume.Name)
		}
	}
	for i, name := range restore.Spec.Components {
		if !slices.Contains(known, name) && restore.Spec.Undo == "" {
			return status.Failed("components[%d]: %q is neither the database nor a volume that is backed up%s", i, name, hint.SuggestClosest(name, known)).Err()
		}
	}
	return nil
}

// prepareVolumes restores each selected volume of app onto a new claim, or for an undo finds the old one. It returns the
// moves, or an error that stands for what they wait for.
func (r *stackRestoreReconciler) prepareVolumes(ctx context.Context, restore *v1.StackRestore, s observe.Snapshot,
	app *compose.Application, target snapshots.Target,
) ([]volumebackup.Move, error) {
	desired := observe.ComposeUnchecked(s.Stack)
	observed, err := r.readVolumes(ctx, s, desired, slices.Concat([]*compose.Application{app}, s.ListApplications())...)
	if err != nil {
		return nil, err
	}
	if restore.Spec.Undo != "" {
		return r.findUndoMoves(ctx, restore, s)
	}
	var moves []volumebackup.Move
	var worst status.Outcome
	for _, volume := range observed.volumes {
		isInApp := slices.ContainsFunc(app.ListClaimVolumes(), func(own compose.ClaimVolume) bool { return own.Name == volume.Name })
		if !isInApp || !observed.isBackedUp(volume) || !isSelected(restore, volume.Name) {
			continue
		}
		move, outcome, err := r.prepareVolume(ctx, restore, s, desired, observed, volume, target)
		if err != nil {
			return nil, err
		}
		if worst = status.Worst(worst, prefixVolume(volume.Name, outcome)); move != nil {
			moves = append(moves, *move)
		}
	}
	if worst.IsStalled() {
		worst = status.Failed("%s; nothing was stopped", worst.Message)
	}
	if worst.IsSet() {
		return nil, worst.Err()
	}
	return moves, cmp.Or(r.removeRequestPods(ctx, restore, s.Stack.Name), r.checkNoForeignPod(ctx, s, moves))
}

// prepareVolume returns no move for a volume that is left as it is. The outcome is set until the restore's status has the volume.
func (r *stackRestoreReconciler) prepareVolume(ctx context.Context, restore *v1.StackRestore, s observe.Snapshot,
	desired *compose.Application, observed volumesResult, volume volumebackup.Volume, target snapshots.Target,
) (*volumebackup.Move, status.Outcome, error) {
	claimName := v1.ComponentName(volume.Stack, volume.Name) + "-" + digest.Compute(restore.UID)[:6]
	podName := volumebackup.FormatPodName(volume.Stack, "restore", restore.UID, volume.Name)
	running := status.Reconciling("Running", "restoring its files onto claim %s", claimName).WithRequeueAfter(podPollInterval)
	if i := slices.IndexFunc(restore.Status.Volumes, func(done v1.RestoredVolume) bool { return done.Name == volume.Name }); i >= 0 {
		if restore.Status.Volumes[i].Claim == "" {
			return nil, status.Outcome{}, nil
		}
		claim := &corev1.PersistentVolumeClaim{}
		if found, err := r.Lookup(ctx, restore.Namespace, claimName, claim); !found || claim.DeletionTimestamp != nil {
			return nil, status.Failed("claim %s has been deleted", claimName), err
		}
		return &volumebackup.Move{Volume: volume.Name, DeclaredClaim: volume.DeclaredClaim, Claim: claimName, UID: claim.UID}, status.Outcome{}, nil
	}
	// The next reconcile, which has this in the status, deletes the pod.
	finish := func(result v1.RestoredVolume) (*volumebackup.Move, status.Outcome, error) {
		restore.Status.Volumes = append(restore.Status.Volumes, result)
		return nil, running, nil
	}
	switch pod := s.FindPodByName(podName); {
	case pod != nil && pods.IsFinished(pod) && pod.DeletionTimestamp == nil:
		result := volumebackup.ReadResult(pod)
		if result.Reason != "" {
			return nil, status.Failed("%s", result.Message), nil
		}
		if result.Plan.IsEmpty() {
			claimName = ""
		}
		return finish(v1.RestoredVolume{
			Name: volume.Name, Claim: claimName, Message: result.Plan.Message,
			Snapshot: volumebackup.FormatSnapshotTime(result.Plan.Base), NextSnapshot: volumebackup.FormatSnapshotTime(result.Plan.Next),
		})
	case pod != nil:
		cause := r.diagnoseVolumePod(pod)
		if cause.Reason == v1.ReasonUnschedulable {
			cause.Message += "; if the repository's claim is on another node than the workloads, set stopped: true and restore to a time"
		}
		return nil, status.Worst(cause, running), nil
	case volume.Claim == nil && volume.IsOwned: // The Stack is about to create it.
		return nil, running, nil
	case volume.Claim == nil:
		return nil, status.Failed("claim %s does not exist: create it, as the new one gets its size and its class", volume.ClaimName), nil
	}
	source, absence, err := r.findOwnSource(ctx, s, desired, volume, target)
	if err != nil {
		return nil, status.Outcome{}, err
	}
	if absence != "" {
		return finish(v1.RestoredVolume{Name: volume.Name, Message: absence})
	}
	for _, other := range observed.volumes {
		isRestored := observed.isBackedUp(other) && isSelected(restore, other.Name)
		if !isRestored && other.HasFiles() && other.GetNodeGroup() == volume.GetNodeGroup() {
			source.RemainingClaim = other.ClaimName
		}
	}
	pod, err := observed.builder.BuildRestorePod(podName, volume, claimName, source, target, volumebackup.ForRestore)
	if err != nil {
		return nil, status.Outcome{}, err
	}
	rejection, err := r.createPendingClaim(ctx, restore, s, desired, volume, claimName)
	if err == nil && !rejection.IsSet() {
		rejection, err = r.createVolumePod(ctx, restore, pod, source.Repository)
	}
	return nil, status.Worst(rejection, running), err
}

// findOwnSource returns where a Stack has a volume's files for a target, or why it is known to have none.
func (c stackClient) findOwnSource(ctx context.Context, s observe.Snapshot, desired *compose.Application, volume volumebackup.Volume,
	target snapshots.Target,
) (source volumebackup.Source, absence string, err error) {
	current := volumebackup.NewRepository(s.Stack.Namespace, s.Stack.Name, desired.GetVolumeBackup().S3)
	source = volumebackup.NewSource(s.Volumes, current, volume, target.Time)
	oldest := s.Volumes.GetRecord(volume.Name).Catalog.OldestRestorable
	// A backup's snapshot is later than the first, but its timestamp need not be.
	if source.Repository.Until.IsZero() && !target.Time.IsZero() && target.Time.Before(oldest) && !target.IsLatest && target.Backup == "" {
		return source, snapshots.DescribeEarlyTarget(target.Time, oldest), nil
	}
	if source.Repository.S3 != nil {
		return source, "", nil
	}
	claim := &corev1.PersistentVolumeClaim{}
	_, err = c.Lookup(ctx, s.Stack.Namespace, source.Repository.GetClaimName(volume.Name), claim)
	if claim.Spec.VolumeName == "" || claim.DeletionTimestamp != nil {
		absence = "it has no snapshot"
	}
	return source, absence, err
}

// createPendingClaim creates the claim that a restore fills. It belongs to the Stack, which deletes it if the restore ends
// without using it.
func (r *stackRestoreReconciler) createPendingClaim(ctx context.Context, restore *v1.StackRestore, s observe.Snapshot,
	desired *compose.Application, volume volumebackup.Volume, name string,
) (status.Outcome, error) {
	claim := volume.BuildSimilarClaim(name)
	for _, declared := range desired.Claims() {
		if size := claims.GetRequestedSize(declared); declared.Name == volume.DeclaredClaim {
			declared.Spec.StorageClassName = cmp.Or(declared.Spec.StorageClassName, claim.Spec.StorageClassName)
			if size.Cmp(claims.GetRequestedSize(claim)) < 0 {
				declared.Spec.Resources = claim.Spec.Resources
			}
			claim.Spec = declared.Spec
		}
	}
	claim.Labels = map[string]string{volumebackup.PendingLabel: string(restore.UID)}
	claim.Annotations = map[string]string{volumebackup.DeclaredAnnotation: volume.DeclaredClaim}
	live := &corev1.PersistentVolumeClaim{}
	if found, err := kube.Find(ctx, r.Live, restore.Namespace, name, live); err != nil {
		return status.Outcome{}, err
	} else if found && live.Labels[volumebackup.PendingLabel] != string(restore.UID) { // Its pod would empty it.
		return status.Failed("claim %s is in use", name), nil
	}
	return storage.EnsureClaim(ctx, r.Client, s.Stack, claim)
}

// listReplacedBy returns the claims that the latest restore of a name has replaced. That may have replaced none, while an earlier
// restore of the same name has.
func listReplacedBy(s observe.Snapshot, name string) []volumebackup.ReplacedClaim {
	replaced := s.Volumes.ListReplacedBy(name)
	latest := s.Revisions.Find(func(candidate *revision.Revision, record release.Record) bool {
		return record.RestoreName == name && candidate.HasSucceeded()
	})
	if len(replaced) > 0 && latest != nil && latest.Number() > replaced[0].Revision {
		return nil
	}
	return replaced
}

// findUndoMoves returns the claims that an earlier restore has replaced.
func (r *stackRestoreReconciler) findUndoMoves(ctx context.Context, restore *v1.StackRestore, s observe.Snapshot) ([]volumebackup.Move, error) {
	var moves []volumebackup.Move
	restore.Status.Volumes = nil
	for _, old := range listReplacedBy(s, restore.Spec.Undo) {
		if !isSelected(restore, old.Volume) {
			continue
		}
		claim := &corev1.PersistentVolumeClaim{}
		if _, err := r.Lookup(ctx, restore.Namespace, old.Claim, claim); err != nil {
			return nil, err
		}
		if claim.UID != old.UID || old.UID == "" || claim.DeletionTimestamp != nil {
			return nil, status.Failed("undo: claim %s, which had volume %s, has been deleted: restore to %s instead; nothing was stopped",
				old.Claim, old.Volume, v1.NewTimestamp(old.Time.Truncate(time.Second).Add(-time.Second))).Err()
		}
		moves = append(moves, old.Move)
		restore.Status.Volumes = append(restore.Status.Volumes, v1.RestoredVolume{Name: old.Volume, Claim: old.Claim})
	}
	return moves, r.checkNoForeignPod(ctx, s, moves)
}

// checkNoForeignPod fails a restore while a pod that it cannot stop mounts a claim that it replaces. That pod would go on using
// the old files.
func (r *stackRestoreReconciler) checkNoForeignPod(ctx context.Context, s observe.Snapshot, moves []volumebackup.Move) error {
	if len(moves) == 0 {
		return nil
	}
	var all corev1.PodList
	if err := r.Live.List(ctx, &all, client.InNamespace(s.Stack.Namespace)); err != nil {
		return err
	}
	for _, pod := range all.Items {
		isOwn := pod.Labels[v1.LabelStack] == s.Stack.Name || pod.Labels[v1.LabelComponent] == v1.VolumeBackupComponent
		for _, move := range moves {
			current := s.Volumes.GetClaimName(move.DeclaredClaim)
			isMounted := slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
				return volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ClaimName == current
			})
			if isMounted && !isOwn && !pods.IsFinished(&pod) && pod.DeletionTimestamp == nil {
				return status.Failed("volume %s: pod %s is not part of the Stack, and would keep using claim %s: stop it, "+
					"or leave the volume out of components; nothing was stopped", move.Volume, pod.Name, current).Err()
			}
		}
	}
	return nil
}

// describeVolumes returns what a restore's result adds about the volumes that are not as its target had them.
func describeVolumes(restore *v1.StackRestore) string {
	var notes strings.Builder
	for _, volume := range restore.Status.Volumes {
		switch {
		case volume.Claim == "":
			notes.WriteString("; volume " + volume.Name + " was left as it was, as " + volume.Message)
		case volume.Message != "":
			notes.WriteString("; volume " + volume.Name + ": " + volume.Message)
		}
	}
	return notes.String()
}

package dryrun

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/volumebackup"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
)

// VolumeUsage is what a Stack has created for its volumes, and what of that it uses.
type VolumeUsage struct {
	Claims []*corev1.PersistentVolumeClaim
	// ClaimsInUse names the spec's claims, those that the last successful or the latest revision mounts, and their repositories'.
	ClaimsInUse []string
	// Retained holds the generated secrets and the volumes' state.
	Retained []client.Object
	// UnusedBuckets holds the snapshots that no backup adds to.
	UnusedBuckets []UnusedBucket

	state *volumebackup.State
}

// UnusedBucket is snapshots in a bucket. Only a pod in the namespace can reach them.
type UnusedBucket struct {
	Location, Reason string
	// BuildPod returns a pod that measures them, and may delete them. ReadPurgeResult reads its result.
	BuildPod func(deleteSnapshots bool) (*corev1.Pod, error)
}

// ReadPurgeResult returns the size in bytes that a finished pod of an UnusedBucket reports.
func ReadPurgeResult(pod *corev1.Pod) (int64, error) {
	result := volumebackup.ReadResult(pod)
	if result.Reason != "" {
		return 0, errors.New(result.Message)
	}
	return result.ByteCount, nil
}

// ReadVolumeUsage reads the volumes of a Stack. One that has been deleted has only its namespace and its name.
func ReadVolumeUsage(ctx context.Context, c client.Client, stack *v1.Stack) (*VolumeUsage, error) {
	observer := newObserver(c)
	s, err := observer.ReadLive(ctx, stack, &corev1.PersistentVolumeClaim{})
	if err != nil {
		return nil, err
	}
	usage := &VolumeUsage{Claims: s.Claims}
	if usage.state, err = observer.ReadVolumeState(ctx, s); err != nil {
		return nil, err
	}
	if stack.UID == "" {
		if usage.Retained, err = observer.ListRetainedState(ctx, stack); err != nil {
			return nil, err
		}
		return usage, usage.addBuckets(c, stack, nil)
	}
	desired := observe.ComposeUnchecked(stack)
	apps := []*compose.Application{desired}
	for _, stored := range []*revision.Revision{s.Revisions.FindLastSuccessful(), s.Revisions.Latest()} {
		if stored != nil {
			app, err := stored.Compose()
			if err != nil {
				return nil, err
			}
			apps = append(apps, app)
		}
	}
	for _, app := range apps {
		for _, volume := range app.ListClaimVolumes() {
			// To remove a volume that nothing mounts creates no revision. A recovered Stack has its volumes only in those.
			if _, isMounted := app.FindWriter(volume.Name); isMounted || app == desired || compose.IsRecovered(&stack.Spec) {
				usage.ClaimsInUse = append(usage.ClaimsInUse, usage.state.GetClaimName(volume.DeclaredClaim))
			}
		}
	}
	settings, backedUp := desired.GetVolumeBackup(), []string{volumebackup.SecretsVolume}
	repository := volumebackup.NewRepository(stack.Namespace, stack.Name, settings.S3)
	for _, volume := range volumebackup.ListVolumes(usage.state, desired, apps[1:]...) {
		if volume.IsBackedUp && *settings.Enabled {
			backedUp = append(backedUp, volume.Name)
			if replaced := usage.state.FindFinalSnapshot(volume.Name); replaced != nil { // No snapshot has its last files yet.
				usage.ClaimsInUse = append(usage.ClaimsInUse, replaced.Claim)
			}
			if repository.S3 == nil {
				usage.ClaimsInUse = append(usage.ClaimsInUse, repository.GetClaimName(volume.Name))
			}
		}
	}
	return usage, usage.addBuckets(c, stack, backedUp)
}

// addBuckets sets UnusedBuckets. backedUp names the volumes that get snapshots, and is nil for a Stack that has been deleted.
func (u *VolumeUsage) addBuckets(c client.Client, stack *v1.Stack, backedUp []string) error {
	openShift, err := pods.IsOpenShift(c.RESTMapper())
	if u.state.Repository == nil || err != nil {
		return err
	}
	settings := observe.ComposeUnchecked(stack).GetVolumeBackup()
	owner := &v1.Stack{Namespace: stack.Namespace, Name: stack.Name, Spec: v1.StackSpec{ImagePullSecrets: u.state.ImagePullSecrets}}
	builder := volumebackup.Builder{Stack: owner, Image: u.state.Image, OpenShift: openShift, Settings: v1.VolumeBackup{Resources: settings.Resources}}
	add := func(repository volumebackup.Repository, volume, reason string) {
		location := repository.GetLocation(volume).Repository
		if repository.S3 == nil || slices.ContainsFunc(u.UnusedBuckets, func(bucket UnusedBucket) bool { return bucket.Location == location }) {
			return
		}
		u.UnusedBuckets = append(u.UnusedBuckets, UnusedBucket{location, reason, func(deleteSnapshots bool) (*corev1.Pod, error) {
			pod, err := builder.BuildPurgePod(repository, agentapi.Purge{Lineage: u.state.Lineage, Volume: volume, Delete: deleteSnapshots})
			pod.Namespace, pod.GenerateName, pod.Name = stack.Namespace, stack.Name+"-purge-", ""
			return pod, err
		}})
	}
	current, desired := *u.state.Repository, volumebackup.NewRepository(stack.Namespace, stack.Name, settings.S3)
	if backedUp == nil {
		add(current, "", "retained from a deleted Stack")
	}
	for _, name := range slices.Sorted(maps.Keys(u.state.Records)) {
		if backedUp != nil && !slices.Contains(backedUp, name) && u.state.GetRecord(name).Catalog.Count > 0 {
			add(current, name, "snapshots of a volume that is no longer backed up")
		}
	}
	for _, earlier := range u.state.EarlierRepositories {
		if backedUp == nil || (!earlier.IsSameLocation(current) && !earlier.IsSameLocation(desired)) {
			add(earlier, "", "earlier snapshots, which restores to before the move need")
		}
	}
	return nil
}

// DescribeUnusedClaim returns why a claim of a Stack that exists is not in use.
func (u *VolumeUsage) DescribeUnusedClaim(claim *corev1.PersistentVolumeClaim) string {
	switch replaced := u.state.FindReplaced(claim.UID); {
	case replaced != nil:
		return fmt.Sprintf("replaced by %s at %s", replaced.By, v1.NewTimestamp(replaced.Time.Truncate(time.Second)))
	case claim.Labels[v1.LabelComponent] == v1.VolumeBackupComponent:
		return "earlier snapshots, to which none is added"
	}
	return "a volume that the spec no longer has"
}

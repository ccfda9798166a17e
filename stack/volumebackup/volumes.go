package volumebackup

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/claims"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/compose"
)

// Volume is one of a Stack's volumes that is a claim.
type Volume struct {
	compose.ClaimVolume
	Stack string
	// ClaimName is the claim that is in use, and Claim that object, or nil if it does not exist.
	ClaimName string
	Claim     *corev1.PersistentVolumeClaim
	// Writer is nil if no pod mounts the volume.
	Writer *compose.Pods
}

// ListVolumes returns the volumes of the spec and of some revisions, without their Claim. Of the revisions, which may be nil,
// the first that has a volume gives its claim and its writer, as those are what runs. The spec says whether it is backed up.
func ListVolumes(state *State, desired *compose.Application, revisions ...*compose.Application) []Volume {
	var volumes []Volume
	for _, app := range append(slices.Clip(revisions), desired) {
		if app == nil {
			continue
		}
		for _, declared := range app.ListClaimVolumes() {
			i := slices.IndexFunc(volumes, func(volume Volume) bool { return volume.Name == declared.Name })
			if i < 0 {
				i, volumes = len(volumes), append(volumes, Volume{
					ClaimVolume: declared, Stack: desired.Stack, ClaimName: state.GetClaimName(declared.DeclaredClaim),
				})
			}
			if app == desired && volumes[i].DeclaredClaim == declared.DeclaredClaim {
				volumes[i].IsBackedUp = declared.IsBackedUp
			}
			// An image that only the spec has may not exist.
			if volumes[i].Writer == nil && app != desired {
				if writer, isMounted := app.FindWriter(declared.Name); isMounted {
					volumes[i].Writer = &writer
				}
			}
		}
	}
	slices.SortFunc(volumes, func(a, b Volume) int { return cmp.Compare(a.Name, b.Name) })
	return volumes
}

// HasFiles reports whether the volume's claim can hold files that an application has written.
func (v Volume) HasFiles() bool {
	return v.Claim != nil && v.Claim.Spec.VolumeName != "" && v.Claim.DeletionTimestamp == nil && !v.AwaitsBootstrap()
}

// DescribeMissingClaim returns why no pod can mount a claim that may have files, and is zero otherwise.
func (v Volume) DescribeMissingClaim() status.Outcome {
	switch {
	case v.Claim == nil && !v.IsOwned:
		return status.Stalled(v1.ReasonReferenceMissing, "claim %s does not exist", v.ClaimName)
	case v.Claim != nil && v.Claim.DeletionTimestamp != nil:
		return status.Stalled(v1.ReasonBackupFailed, "claim %s is being deleted, so no new pod can mount it: "+
			"copy its files from a running pod, or restore its last snapshot", v.ClaimName)
	}
	return status.Outcome{}
}

// AwaitsBootstrap reports whether the volume's claim is yet to be filled from the source of the database's bootstrap.
func (v Volume) AwaitsBootstrap() bool {
	return v.Claim != nil && v.Claim.Labels[PendingLabel] == PendingBootstrap
}

// GetNodeGroup returns the group of the pods that back up the volume. If any node can mount the volume, they still share
// the repository's claim.
func (v Volume) GetNodeGroup() string {
	if v.Claim == nil || workload.IsNodeBound(v.Claim) {
		return cmp.Or(v.NodeGroup, v.ClaimName)
	}
	return "snapshots/" + v1.ComponentName(v.Stack, v.Name)
}

// BuildSimilarClaim returns a claim with the size, the class and the access modes of the volume's, which must exist.
func (v Volume) BuildSimilarClaim(name string) *corev1.PersistentVolumeClaim {
	class := v.Claim.Spec.StorageClassName
	if ptr.Deref(class, "") == "" {
		class = nil // No provisioner would serve it.
	}
	claim := claims.New(name, claims.GetRequestedSize(v.Claim), class, corev1.ReadWriteOnce)
	claim.Spec.AccessModes = v.Claim.Spec.AccessModes
	return claim
}

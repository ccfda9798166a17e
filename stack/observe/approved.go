package observe

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/specs"
	"brolly.dev/brolly/stack/volumebackup"
)

// ApprovedRestore is a restore that has passed its checks, and that the Stack carries out. Its resource is the
// DatabaseRestore if it has one, and else the StackRestore.
type ApprovedRestore struct {
	v1.Resource
	// Delegate is the resource if that is a DatabaseRestore, and else nil.
	Delegate *v1.DatabaseRestore
	Switch   volumebackup.Switch
	// IsHeld is true until the Stack has allowed the switch, and HasEnded once the resource has its result.
	IsHeld, HasEnded bool
	// IsSwitchDue says that the claims must follow: the database has switched, or there is none to wait for.
	IsSwitchDue bool
	// Outcome is Ready once both the database and the claims have switched, and Stalled if they never will.
	Outcome status.Outcome
}

// ListApprovedRestores returns the restores that the Stack has carried out or is to, with those of the database first.
func (s Snapshot) ListApprovedRestores() []ApprovedRestore {
	var all []ApprovedRestore
	for _, delegate := range s.Restores {
		restore := ApprovedRestore{Resource: delegate, Delegate: delegate, Switch: volumebackup.ReadSwitch(delegate), IsHeld: delegate.Spec.Hold}
		restore.Outcome, restore.HasEnded = describeRestore(delegate)
		all = append(all, restore)
	}
	for _, request := range s.StackRestores {
		// A tool that copies resources also copies their annotations.
		if planned := volumebackup.ReadSwitch(request); planned.Request == request.UID {
			restore := ApprovedRestore{Resource: request, Switch: planned, IsHeld: request.Annotations[specs.ReleasedAnnotation] == ""}
			if restore.Outcome, restore.HasEnded = describeRestore(request); !restore.IsHeld {
				restore.Outcome = status.Ready("")
			}
			all = append(all, restore)
		}
	}
	for i, restore := range all {
		// The finalizer is there from before the switch until its result is recorded.
		isUnrecorded := controllerutil.ContainsFinalizer(restore.Resource, v1.Finalizer) && s.Volumes.LastSwitch != restore.GetUID()
		all[i].IsSwitchDue = isUnrecorded && len(restore.Switch.Moves) > 0 && restore.Outcome.IsReady()
		if all[i].IsSwitchDue || (restore.Delegate == nil && restore.IsHeld && !restore.HasEnded) {
			all[i].Outcome = status.Reconciling("Restoring", "switching the volumes")
		}
	}
	return slices.DeleteFunc(all, func(restore ApprovedRestore) bool { return restore.GetAnnotations()[specs.ApprovedAnnotation] == "" })
}

// listMounters names the workloads that mount one of the volumes of a switch.
func (s Snapshot) listMounters(planned volumebackup.Switch) (names []string) {
	for name, resource := range s.Workloads {
		spec, _ := specs.GetWorkload(resource)
		isMounter := slices.ContainsFunc(spec.Volumes, func(volume v1.Volume) bool {
			return slices.ContainsFunc(planned.Moves, func(move volumebackup.Move) bool {
				return volume.ClaimName == s.Volumes.GetClaimName(move.DeclaredClaim) || volume.ClaimName == move.Claim
			})
		})
		if isMounter {
			names = append(names, name)
		}
	}
	return names
}

// checkSwitch is Stalled if a claim of a switch is gone, or is neither the restore's own nor one that a restore has replaced.
func (o *Observer) checkSwitch(ctx context.Context, s Snapshot, planned volumebackup.Switch) (status.Outcome, error) {
	for _, move := range planned.Moves {
		var claim corev1.PersistentVolumeClaim
		if _, err := o.client.Lookup(ctx, s.Stack.Namespace, move.Claim, &claim); err != nil {
			return status.Outcome{}, err
		}
		isKnown := claim.Labels[volumebackup.PendingLabel] == string(planned.Request) || s.Volumes.FindReplaced(claim.UID) != nil
		if claim.UID != move.UID || claim.DeletionTimestamp != nil || !isKnown {
			return status.Failed("claim %s has been deleted", move.Claim), nil
		}
	}
	return status.Outcome{}, nil
}

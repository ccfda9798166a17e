package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
)

// addTargetFlags gives a command the flags that select a point in time.
func addTargetFlags(command *cobra.Command, target *v1.RestoreTarget) {
	command.Flags().StringVar((*string)(&target.Time), "time", "", "a timestamp, such as 2027-01-02T10:00:00Z")
	command.Flags().StringVar(&target.Backup, "backup", "", "a backup's name or label")
	command.MarkFlagsMutuallyExclusive("time", "backup")
}

func (s *session) newRestoreCommand() *cobra.Command {
	command := s.addWaitFlags(&cobra.Command{
		Use: "restore NAME", Short: "Restore a Stack's data and code to an earlier point in time",
		Long: "Restores a Stack's database and volumes to an earlier point in time, with the revision that ran then.\n" +
			"With no target, it restores the latest data in the repository.",
		Example: "  kubectl brolly restore shop --time 2027-01-02T10:00:00Z\n  kubectl brolly restore shop --before-revision 7\n" +
			"  kubectl brolly restore shop --components uploads --backup before-sale",
	})
	var spec v1.StackRestoreSpec
	addTargetFlags(command, &spec.RestoreTarget)
	command.Flags().Int64Var(&spec.BeforeRevision, "before-revision", 0,
		"restore to just before this revision was released")
	command.Flags().StringVar(&spec.Undo, "undo", "",
		"an earlier restore's name: switches back to the volumes that it replaced")
	command.MarkFlagsMutuallyExclusive("time", "backup", "before-revision", "undo")
	command.Flags().StringSliceVar(&spec.Components, "components", nil, "restore only these: database, and the names of volumes")
	name := command.Flags().String("name", "", "the restore's name (default: a generated one)")
	yes := command.Flags().BoolP("yes", "y", false, "do not ask for confirmation")
	return s.setSubjectAction(command, func(ctx context.Context, target subject, _ []string) error {
		// An empty value, as from a script's unset variable, would select the latest data, or all of it.
		for _, flag := range []string{"time", "backup", "before-revision", "undo", "components"} {
			if isSet := command.Flag(flag); isSet.Changed && isSet.Value.String() == isSet.DefValue {
				return newUsageError("--%s needs a value", flag)
			}
		}
		restore, result, err := buildRestore(target, *name, spec)
		if err != nil {
			return err
		}
		if err := s.Create(ctx, restore.DeepCopyObject().(client.Object), client.DryRunAll); err != nil {
			return err
		}
		printRestoreWarning(target, spec)
		if !*yes {
			if err := askConfirmation(ctx); err != nil {
				return err
			}
		}
		if err := s.createAndWait(ctx, restore); err != nil {
			return err
		}
		return s.printResult(restore, func(w io.Writer) { printRestore(w, target.getResource(), restore, result) })
	})
}

// buildRestore returns a StackRestore or a DatabaseRestore, and the part of its status that both have.
func buildRestore(target subject, name string, spec v1.StackRestoreSpec) (v1.Resource, *v1.RestoreStatus, error) {
	metadata := buildRequestMeta(target.getResource(), name, "restore")
	if target.stack != nil {
		spec.Stack = target.stack.Name
		restore := &v1.StackRestore{ObjectMeta: metadata, Spec: spec}
		return restore, &restore.Status.RestoreStatus, nil
	}
	if spec.BeforeRevision != 0 || spec.Components != nil {
		return nil, nil, newUsageError("--before-revision and --components need a Stack, and %s is a Database", target.database.Name)
	}
	restore := &v1.DatabaseRestore{ObjectMeta: metadata, Spec: v1.DatabaseRestoreSpec{
		Database: target.database.Name, RestoreTarget: spec.RestoreTarget, Undo: spec.Undo,
	}}
	return restore, &restore.Status.RestoreStatus, nil
}

func printRestore(w io.Writer, target, restore v1.Resource, result *v1.RestoreStatus) {
	printLine(w, "%s is %s.", target.GetName(), status.FromConditions(restore).Message)
	canUndo := result.OldVolumes != ""
	if stackRestore, isOfStack := restore.(*v1.StackRestore); isOfStack {
		for _, volume := range stackRestore.Status.Volumes {
			if volume.Claim != "" {
				canUndo = true
				printLine(w, "Volume %s is on claim %s%s.", volume.Name, volume.Claim, describeSnapshots(volume))
			}
		}
	}
	if canUndo {
		printLine(w, "To undo that:\tkubectl brolly -n %s restore %s --undo %s", target.GetNamespace(), target.GetName(), restore.GetName())
		printLine(w, "To free the old volumes:\tkubectl brolly -n %s prune %s", target.GetNamespace(), target.GetName())
	}
}

func describeSnapshots(volume v1.RestoredVolume) string {
	switch {
	case volume.Snapshot != "" && volume.NextSnapshot != "":
		return fmt.Sprintf(", from the snapshots of %s and %s", volume.Snapshot, volume.NextSnapshot)
	case volume.Snapshot != "" || volume.NextSnapshot != "":
		return fmt.Sprintf(", from the snapshot of %s", cmp.Or(volume.Snapshot, volume.NextSnapshot))
	}
	return ""
}

func describeRestoreTarget(spec v1.StackRestoreSpec) string {
	switch {
	case spec.Time != "":
		return string(spec.Time)
	case spec.Backup != "":
		return "backup " + spec.Backup
	case spec.BeforeRevision != 0:
		return fmt.Sprint("just before revision ", spec.BeforeRevision)
	case spec.Undo != "":
		return "what restore " + spec.Undo + " replaced"
	}
	return "the latest data in its repository"
}

func printRestoreWarning(target subject, spec v1.StackRestoreSpec) {
	const databaseWarning = "  - It replaces the whole database. Later commits leave the application, and stay on the old volumes."
	resource := target.getResource()
	printLine(os.Stderr, "This restores %s %s in namespace %s to %s.", kube.KindName(resource), resource.GetName(), resource.GetNamespace(), describeRestoreTarget(spec))
	stack := target.stack
	if stack == nil {
		printLine(os.Stderr, databaseWarning)
		printLine(os.Stderr, "  - Its clients are disconnected while it switches, and are not stopped.")
		return
	}
	isSelected := func(name string) bool { return spec.Components == nil || slices.Contains(spec.Components, name) }
	hasDatabase := stack.Spec.Database != nil && stack.Spec.Database.External == nil && isSelected(v1.DatabaseComponent)
	if hasDatabase {
		printLine(os.Stderr, databaseWarning)
	}
	unchanged := slices.Clone(ptr.Deref(stack.Status.Backups, v1.BackupsStatus{}).Excludes)
	for _, volume := range stack.Status.Volumes {
		if volume.Backups != nil && isSelected(volume.Name) {
			printLine(os.Stderr, "  - It replaces the files of volume %s. Later ones stay on claim %s.", volume.Name, volume.Claim)
		} else if volume.Backups != nil {
			unchanged = append(unchanged, "volume "+volume.Name)
		}
	}
	if hasDatabase || (stack.Spec.Database == nil && spec.Components == nil) {
		printLine(os.Stderr, "  - It replaces %s with the code that ran then.", formatRevision(stack.Status.Revision, stack.Status.Version))
	}
	printLine(os.Stderr, "  - The workloads that use this data stop while it switches.")
	if unchanged != nil {
		printLine(os.Stderr, "  - It leaves as they are: %s.", joinNames(unchanged))
	}
}

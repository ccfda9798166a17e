package cli

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
)

// createAndWait creates a backup or a restore, and waits for it to end.
func (s *session) createAndWait(ctx context.Context, request v1.Resource) error {
	if err := s.Create(ctx, request); err != nil {
		return err
	}
	printLine(os.Stderr, "%s %s was created.", kube.KindName(request), request.GetName())
	return s.waitUntilReady(ctx, func(ctx context.Context) (status.Outcome, error) {
		err := s.refreshObject(ctx, request)
		if outcome, ended := status.GetResult(request); ended {
			return outcome, err
		}
		return status.Reconciling("Running", "%s", status.FromConditions(request).Message), err
	})
}

func buildRequestMeta(subject metav1.Object, name, operation string) metav1.ObjectMeta {
	if name == "" {
		return metav1.ObjectMeta{Namespace: subject.GetNamespace(), GenerateName: subject.GetName() + "-" + operation + "-"}
	}
	return metav1.ObjectMeta{Namespace: subject.GetNamespace(), Name: name}
}

func (s *session) newBackupCommand() *cobra.Command {
	command := s.addWaitFlags(&cobra.Command{Use: "backup NAME", Short: "Back up a Stack's database, its volumes and its revision"})
	name := command.Flags().String("name", "", "the backup's name (default: a generated one)")
	incremental := command.Flags().Bool("incremental", false, "store only what has changed since the last backup")
	return s.setSubjectAction(command, func(ctx context.Context, target subject, _ []string) error {
		metadata, backupType := buildRequestMeta(target.getResource(), *name, "backup"), ""
		if *incremental {
			backupType = "Incremental"
		}
		if target.stack == nil {
			backup := &v1.DatabaseBackup{ObjectMeta: metadata, Spec: v1.DatabaseBackupSpec{Database: target.database.Name, Type: backupType}}
			if err := s.createAndWait(ctx, backup); err != nil {
				return err
			}
			return s.printResult(backup, func(w io.Writer) {
				printBackup(w, backup.Name, v1.StackBackupStatus{DatabaseBackupStatus: backup.Status})
			})
		}
		backup := &v1.StackBackup{ObjectMeta: metadata, Spec: v1.StackBackupSpec{Stack: target.stack.Name, Type: backupType}}
		if err := s.createAndWait(ctx, backup); err != nil {
			return err
		}
		return s.printResult(backup, func(w io.Writer) { printBackup(w, backup.Name, backup.Status) })
	})
}

func printBackup(w io.Writer, name string, result v1.StackBackupStatus) {
	if result.Label == "" {
		printLine(w, "Backup %s holds %s.", name, string(result.Time))
	} else {
		printLine(w, "Backup %s holds %s, and added %s to %s.", name, string(result.Time), result.Size, result.Repository)
	}
	for _, snapshot := range result.Volumes {
		printLine(w, "Volume %s has %s, and added %s to %s.", snapshot.Name, status.FormatCount(snapshot.FileCount, "file"), &snapshot.Size, snapshot.Repository)
	}
	if result.Excludes != nil {
		printLine(w, "It does not hold: %s.", joinNames(result.Excludes))
	}
}

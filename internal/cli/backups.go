package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// backupsReport is the result of the backups command.
type backupsReport struct {
	Database *v1.BackupsStatus `json:"database,omitempty"`
	Volumes  []v1.VolumeStatus `json:"volumes,omitempty"`
	// Named holds the backups that resources have requested, and that can still be restored, oldest first.
	Named    []namedBackup `json:"named"`
	Excludes []string      `json:"excludes,omitempty"`
	// Problem is the message of BackupsHealthy while that is false.
	Problem string `json:"problem,omitempty"`
}

type namedBackup struct {
	Name       string       `json:"name"`
	Time       v1.Timestamp `json:"time"`
	Components []string     `json:"components"`
}

func (s *session) newBackupsCommand() *cobra.Command {
	command := s.addOutputFlag(&cobra.Command{Use: "backups NAME", Short: "List what can be restored"})
	return s.setSubjectAction(command, func(ctx context.Context, target subject, _ []string) error {
		report, err := s.buildBackupsReport(ctx, target)
		if err != nil {
			return err
		}
		return s.printResult(report, report.printText)
	})
}

func (s *session) buildBackupsReport(ctx context.Context, target subject) (*backupsReport, error) {
	report := &backupsReport{Named: []namedBackup{}}
	_, common := target.getResource().Common()
	if meta.IsStatusConditionFalse(common.Conditions, v1.BackupsHealthy) {
		report.Problem = meta.FindStatusCondition(common.Conditions, v1.BackupsHealthy).Message
	}
	if target.stack == nil {
		var backups v1.DatabaseBackupList
		err := s.List(ctx, &backups, client.InNamespace(s.namespace))
		report.Database = target.database.Status.Backups
		for _, backup := range backups.Items {
			if backup.Spec.Database == target.database.Name && backup.Status.Label != "" {
				report.addNamed(&backup, backup.Status, nil)
			}
		}
		return report, err
	}
	report.Volumes = target.stack.Status.Volumes
	if reported := target.stack.Status.Backups.DeepCopy(); reported != nil {
		if report.Excludes, reported.Excludes = reported.Excludes, nil; reported.Repository != "" {
			report.Database = reported
		}
	}
	var backups v1.StackBackupList
	err := s.List(ctx, &backups, client.InNamespace(s.namespace))
	for _, backup := range backups.Items {
		if backup.Spec.Stack == target.stack.Name {
			report.addNamed(&backup, backup.Status.DatabaseBackupStatus, backup.Status.Volumes)
		}
	}
	return report, err
}

// addNamed lists the parts of a backup that have not expired.
func (r *backupsReport) addNamed(request v1.Resource, result v1.DatabaseBackupStatus, snapshots []v1.VolumeSnapshot) {
	if outcome, _ := status.GetResult(request); !outcome.IsReady() {
		return
	}
	backup := namedBackup{Name: request.GetName(), Time: result.Time}
	// A window opens in the second after its first backup.
	if windows := ptr.Deref(r.Database, v1.BackupsStatus{}).Windows; result.Label != "" && len(windows) > 0 &&
		!parseTimestamp(result.Time).Add(time.Second).Before(parseTimestamp(windows[0].From)) {
		backup.Components = append(backup.Components, v1.DatabaseComponent)
	}
	for _, snapshot := range snapshots {
		isKept := slices.ContainsFunc(r.Volumes, func(volume v1.VolumeStatus) bool {
			return volume.Name == snapshot.Name && volume.Backups != nil && volume.Backups.From != "" &&
				!parseTimestamp(snapshot.Time).Before(parseTimestamp(volume.Backups.From))
		})
		if isKept {
			backup.Components = append(backup.Components, snapshot.Name)
		}
	}
	if backup.Components != nil {
		r.Named = append(r.Named, backup)
		slices.SortStableFunc(r.Named, func(a, b namedBackup) int { return parseTimestamp(a.Time).Compare(parseTimestamp(b.Time)) })
	}
}

// parseTimestamp is for one that an operator has written.
func parseTimestamp(timestamp v1.Timestamp) time.Time {
	parsed, _ := timestamp.Parse()
	return parsed
}

func (r *backupsReport) printText(w io.Writer) {
	printLine(w, "COMPONENT\tRESTORABLE\tLAST BACKUP\tVERIFIED\tREPOSITORY")
	if database := r.Database; database != nil {
		last, restorable := "none yet", []string{}
		if database.Last != nil {
			last = fmt.Sprintf("%s, %s", formatAge(parseTimestamp(database.Last.Time)), database.Last.DatabaseSize)
		}
		for _, window := range database.Windows {
			restorable = append(restorable, formatWindow(window))
		}
		printLine(w, "%s\t%s\t%s\t%s\t%s", v1.DatabaseComponent, append(restorable, "nothing yet")[0], last,
			formatVerification(database.Verification), formatLocation(database.RepositoryLocation))
		for _, window := range restorable[min(1, len(restorable)):] {
			printLine(w, "\t%s\t\t\t", window)
		}
	}
	for _, volume := range r.Volumes {
		if backups := volume.Backups; backups == nil {
			printLine(w, "%s\tnot backed up\t\t\t", volume.Name)
		} else {
			printLine(w, "%s\t%s\t%s\t%s\t%s", volume.Name, formatVolumeWindow(backups), formatSnapshot(backups.Last),
				formatVerification(backups.Verification), formatLocation(backups.RepositoryLocation))
		}
	}
	if len(r.Named) > 0 {
		printLine(w, "\nBACKUP\tTIME\tCOMPONENTS")
	}
	for _, backup := range r.Named {
		printLine(w, "%s\t%s\t%s", backup.Name, string(backup.Time), joinNames(backup.Components))
	}
	if r.Excludes != nil {
		printLine(w, "\nNot backed up: %s", joinNames(r.Excludes))
	}
	if r.Problem != "" {
		printLine(w, "\nNote: %s", yellow.apply(r.Problem))
	}
}

func formatWindow(window v1.Window) string {
	return string(window.From) + " to " + cmp.Or(string(window.Until), "now")
}

func formatVolumeWindow(backups *v1.VolumeBackupsStatus) string {
	if backups.From == "" {
		return "nothing yet"
	}
	return formatWindow(v1.Window{From: backups.From}) + ", in " + status.FormatCount(backups.SnapshotCount, "snapshot")
}

func formatSnapshot(snapshot *v1.SnapshotInfo) string {
	if snapshot == nil {
		return "none yet"
	}
	return fmt.Sprintf("%s, %s in %s", formatAge(parseTimestamp(snapshot.Time)), &snapshot.VolumeSize, status.FormatCount(snapshot.FileCount, "file"))
}

func formatVerification(verification *v1.VerificationStatus) string {
	switch {
	case verification == nil:
		return "never"
	case verification.Failure != "":
		return "failed " + formatAge(verification.Time.Time)
	}
	return formatAge(verification.Time.Time) + ", in " + verification.Duration.Duration.String()
}

func formatLocation(location v1.RepositoryLocation) string {
	if ptr.Deref(location.OnlyOnThisCluster, false) {
		return location.Repository + " (only on this cluster)"
	}
	return location.Repository
}

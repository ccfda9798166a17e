package controller

import (
	"cmp"
	"encoding/json"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/claims"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/verification"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/archive"
	"brolly.dev/brolly/operators/database/patroni"
	"brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/operators/database/tuning"
	"brolly.dev/brolly/operators/database/volumeset"
)

// maxWindowCount is the number of restorable windows that status lists.
const maxWindowCount = 32

// setStatus sets the status from the phases' results, even if one of them failed. It returns their outcome, with what
// the conditions add to it.
func (r *databaseReconciler) setStatus(results phaseResults, outcome status.Outcome) status.Outcome {
	c := results.cluster
	setMembers(c)
	c.Status.MigrationLock = results.migrationLock
	c.Status.GeneratedSecrets = cmp.Or(results.generatedSecrets, c.Status.GeneratedSecrets)
	if !results.size.IsZero() {
		c.Status.Size = &results.size
	}
	if results.dynamic.Digest() != "" {
		c.Status.Image = c.podSettings().Image
		c.Status.Parameters = tuning.ForPod(tuning.WithDefaultRequests(c.podSettings().Resources))
		maps.Copy(c.Status.Parameters, results.dynamic.PostgreSQL.Parameters)
		delete(c.Status.Parameters, patroni.DigestSetting)
	}
	setUpdateAvailableCondition(c, r.image)
	outcome = status.Worst(outcome, setWriteConditions(c, results.provisioned))
	setBackupsStatus(c, results.backups)
	setVolumeSetStatus(c, results.progress)
	// A pending update that is stalled disrupts nothing.
	setUpdatingCondition(c, results.updating && !outcome.IsStalled())
	return outcome
}

func setMembers(c cluster) {
	c.Status.Instances, c.Status.ReadyInstances, c.Status.Primary, c.Status.Members = 0, 0, "", nil
	c.Status.Selector = labels.Set(specs.GetInstanceSelector(c.Name)).String()
	if c.primary != nil {
		c.Status.Primary = c.primary.Name
	}
	for _, one := range c.instances {
		if one.pod == nil {
			continue
		}
		member := v1.Member{Name: one.Name, Role: "replica", State: cmp.Or(one.State, "down"), Node: one.pod.Spec.NodeName}
		switch {
		case one.Primary:
			member.Role = "primary"
		case one.Streaming:
			member.State = "streaming"
		case one.probeErr != nil:
			member.State = "not answering"
		}
		c.Status.Members = append(c.Status.Members, member)
		c.Status.Instances++
		if one.Primary || one.Streaming {
			c.Status.ReadyInstances++
		}
	}
}

func setVolumeSetStatus(c cluster, progress string) {
	c.Status.Version, c.Status.Operation, c.Status.OldVolumes, c.Status.Bootstrap = 0, nil, nil, nil
	for _, set := range c.state.Sets {
		if set.Number == c.state.Current {
			c.Status.Version = int32(set.Version) //nolint:gosec // A major version is a small number.
		} else if c.state.IsReplaced(set.Number) {
			c.Status.OldVolumes = append(c.Status.OldVolumes, v1.OldVolumes{
				Selector: specs.GetReplacedSelector(c.Name, set.Number), ReplacedBy: set.ReplacedBy, Time: truncateToSeconds(set.Replaced),
			})
		}
	}
	bootstrap := c.state.Bootstrap
	if operation := c.state.Operation; operation != nil {
		c.Status.Operation = &v1.Operation{Name: operation.Name, Step: string(operation.Step), Message: describeOperation(operation, progress)}
		if !operation.Switching.IsZero() && operation.From != 0 {
			c.Status.Operation.SwitchingSince = new(truncateToSeconds(operation.Switching))
		}
		if operation.Kind == volumeset.Bootstrap && operation.Step == volumeset.Starting {
			bootstrap = operation // A Stack must know of the revision by the time that the database is available.
		}
	}
	if bootstrap == nil {
		return
	}
	c.Status.Bootstrap = &v1.BootstrapStatus{
		Time: v1.NewTimestamp(bootstrap.Result.Time), CompletionTime: truncateToSeconds(bootstrap.Switching), Warnings: bootstrap.Result.Warnings,
		Path: bootstrap.Result.Path,
	}
	if backup := bootstrap.Result.Backup; backup != nil {
		c.Status.Bootstrap.Backup = backup.Label
	}
	if file := bootstrap.Result.RevisionFile; file != nil {
		c.Status.Bootstrap.Revision = newRawRevision(file)
	}
}

func truncateToSeconds(timestamp time.Time) metav1.Time {
	return metav1.NewTime(timestamp.Truncate(time.Second))
}

// newRawRevision returns a revision with its keys sorted as the API server would, so that a status with it compares equal.
func newRawRevision(file *agentapi.RevisionFile) *runtime.RawExtension {
	var value any
	if json.Unmarshal(file.Content, &value) != nil {
		return &runtime.RawExtension{}
	}
	return &runtime.RawExtension{Raw: digest.Marshal(value)}
}

func setBackupsStatus(c cluster, backups backupsResult) {
	report, problem := backups.report, backups.problem
	if report != nil {
		problem = cmp.Or(problem, verification.DescribeFailure(c.state.Verification, specs.GetVerificationName(c.Name)))
	}
	switch {
	case problem.IsSet():
		status.SetCondition(c.Database, v1.BackupsHealthy, false, problem.Reason, problem.Message)
	case report != nil:
		status.SetCondition(c.Database, v1.BackupsHealthy, true, "Archiving", archive.DescribeWindows(report.Windows))
	default:
		return // The phase did not run.
	}
	if !c.Spec.Backup.IsEnabled() {
		c.Status.Backups = nil
		return
	}
	previous := c.Status.Backups
	next := &v1.BackupsStatus{RepositoryLocation: c.state.GetLocationInUse(c.Database), Schedule: specs.GetBackupSchedule(c.Database)}
	c.Status.Backups, next.Verification = next, c.state.Verification
	if report == nil || !report.Readable {
		if previous != nil && previous.Repository == next.Repository {
			next.Last = previous.Last
		}
		return
	}
	if report.Last != nil {
		next.Last = new(buildBackupInfo(report.Last))
	}
	for _, window := range report.Windows[max(0, len(report.Windows)-maxWindowCount):] {
		if window.Open {
			window.Until = time.Time{}
		}
		next.Windows = append(next.Windows, v1.Window{From: v1.NewTimestamp(window.From), Until: v1.NewTimestamp(window.Until)})
	}
}

func buildBackupInfo(backup *archive.Backup) v1.BackupInfo {
	return v1.BackupInfo{
		Label: backup.Label, Time: v1.NewTimestamp(backup.Stop), Duration: &metav1.Duration{Duration: backup.Stop.Sub(backup.Start)},
		Size: new(claims.RoundSize(backup.Size)), DatabaseSize: new(claims.RoundSize(backup.DatabaseSize)),
	}
}

package volumebackup

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/claims"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/verification"
	"brolly.dev/brolly/stack/volumebackup/snapshots"
)

// DescribeSnapshot returns a snapshot as a status has it.
func DescribeSnapshot(snapshot *snapshots.Snapshot) v1.SnapshotInfo {
	return v1.SnapshotInfo{
		ID: snapshot.ID[:min(len(snapshot.ID), 8)], Time: FormatSnapshotTime(snapshot),
		Duration: metav1.Duration{Duration: snapshot.End.Sub(snapshot.Start).Round(100 * time.Millisecond)},
		Size:     claims.RoundSize(snapshot.AddedBytes), VolumeSize: claims.RoundSize(snapshot.TotalBytes), FileCount: snapshot.FileCount,
	}
}

// FormatSnapshotTime returns when a snapshot ended, which is a timestamp that restores it. snapshot may be nil.
func FormatSnapshotTime(snapshot *snapshots.Snapshot) v1.Timestamp {
	if snapshot == nil {
		return ""
	}
	return roundUp(snapshot.End)
}

func roundUp(timestamp time.Time) v1.Timestamp {
	if timestamp.IsZero() {
		return ""
	}
	return v1.NewTimestamp(timestamp.Add(time.Millisecond - 1).Truncate(time.Millisecond))
}

// DescribeProblem returns why a backed-up volume's current files could not be restored, as far as its record shows.
func (r Record) DescribeProblem(volume Volume) status.Outcome {
	switch {
	case r.Failure.Reason == v1.ReasonBackupFailed:
		return status.Stalled(r.Failure.Reason, "the last snapshot failed: %s", r.Failure.Message)
	case r.Failure.Reason != "":
		return status.Stalled(r.Failure.Reason, "%s", r.Failure.Message)
	case r.Last == nil:
		return status.Reconciling(v1.ReasonNoBackupYet, "the first snapshot has not finished yet")
	}
	return verification.DescribeFailure(r.Verification, GetVerificationName(volume))
}

// BuildStatus returns the status of a volume's backups.
func (b Builder) BuildStatus(volume Volume, record Record, problem status.Outcome) *v1.VolumeBackupsStatus {
	result := &v1.VolumeBackupsStatus{
		RepositoryLocation: b.GetRepository().GetLocation(volume.Name), Schedule: b.Settings.Schedule, TimeZone: b.Settings.TimeZone,
		From: roundUp(record.Catalog.FirstRestorable), SnapshotCount: record.Catalog.Count, FailureCount: record.FailureCount,
		Verification: record.Verification, Reason: problem.Reason, Message: problem.Message,
	}
	if record.Last != nil {
		result.Last = new(DescribeSnapshot(record.Last))
	}
	return result
}

// NewTarget returns what a restore or a bootstrap asks of each volume. timestamp and label are those that the database was
// restored to, if it was.
func NewTarget(requested v1.RestoreTarget, timestamp time.Time, label, lineage string, hasTarget bool) snapshots.Target {
	target := snapshots.Target{Time: timestamp, IsLatest: !hasTarget, Lineage: lineage}
	if requested.Backup != "" {
		target.Backup = cmp.Or(label, requested.Backup) // A name can be used again.
	}
	return target
}

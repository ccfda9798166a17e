package controller

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/timing"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/postgres"
	"brolly.dev/brolly/operators/database/specs"
)

var (
	availableMetric  = reconciler.NewGauge("database_available", "Whether the application can sign in and write.")
	roleMetric       = reconciler.NewGauge("database_primary", "1 for the instance that is the primary, and 0 for a replica.", "member")
	lagBytesMetric   = reconciler.NewGauge("database_replication_lag_bytes", "The WAL that a replica has yet to replay.", "member")
	lagSecondsMetric = reconciler.NewGauge("database_replication_lag_seconds", "How long after the primary a replica replays a commit.", "member")
	usedMetric       = reconciler.NewGauge("database_volume_used_bytes", "What is used of an instance's volume.", "member")
	freeMetric       = reconciler.NewGauge("database_volume_free_bytes", "What is free of an instance's volume.", "member")
	failoversMetric  = reconciler.NewCounter("database_failovers_total", "Changes of primary that the operator did not make.")
	atRiskMetric     = reconciler.NewGauge("database_image_at_risk", "Whether the image that runs has a fault that can lose data, and a newer one has not.")
	repairsMetric    = reconciler.NewCounter("database_repairs_total", "Replicas that were rebuilt.")

	backupsMetric         = reconciler.NewGauge("database_backups_healthy", "Whether the database could be restored to the current time. It is absent while backups are off.")
	backupTimeMetric      = reconciler.NewGauge("database_backup_timestamp_seconds", "When the last backup ended.")
	backupDueMetric       = reconciler.NewGauge("database_backup_due_timestamp_seconds", "When the schedule has the first backup after that one.")
	backupSizeMetric      = reconciler.NewGauge("database_backup_size_bytes", "What the last backup added to the repository.")
	backupDurationMetric  = reconciler.NewGauge("database_backup_duration_seconds", "How long the last backup took.")
	verifiedMetric        = reconciler.NewGauge("database_backup_verified", "Whether the last verification succeeded.")
	verifyTimeMetric      = reconciler.NewGauge("database_backup_verification_timestamp_seconds", "When the last verification ended.")
	backupFailuresMetric  = reconciler.NewCounter("database_backup_failures_total", "Backups that failed, since the repository host started.")
	archiveFailuresMetric = reconciler.NewCounter("database_archive_failures_total", "The primary's failed attempts to archive WAL.")
)

// sample holds the values that change too often for a status. One that is in the cache is never mutated.
type sample struct {
	usage map[string]agentapi.Usage
	lag   map[string]postgres.Lag

	archiveFailureCount, backupFailureCount int
	// primary is the last instance that was the primary, and volumeSet the number of its volume set.
	primary   string
	volumeSet int
	// switchingOver says that the operator has told the primary to step down.
	switchingOver bool
}

func (r *databaseReconciler) recordSample(results phaseResults) {
	c := results.cluster
	previous, _ := r.samples.Get(c.UID)
	next := previous
	next.usage, next.lag = map[string]agentapi.Usage{}, nil
	for _, one := range c.instances {
		next.usage[one.Name] = cmp.Or(one.usage, previous.usage[one.Name])
	}
	if results.backups.report != nil {
		next.backupFailureCount = results.backups.report.FailureCount
	}
	if c.primary != nil {
		next.lag, next.archiveFailureCount = c.primary.report.Lag, c.primary.report.ArchiveFailures
		next.primary, next.volumeSet = c.primary.Name, c.state.Current
	}
	moved := next.primary != previous.primary
	if moved && previous.primary != "" {
		r.RecordEvent(c.Database, "PrimaryElected", "%s is the primary", next.primary)
	}
	if moved && !previous.switchingOver && next.volumeSet == previous.volumeSet {
		r.IncrementCounter(c.Database, failoversMetric)
	}
	next.switchingOver = results.switchedOver || (previous.switchingOver && !moved)
	r.samples.Add(c.UID, next)
}

func (r *databaseReconciler) collectMetrics(database *v1.Database, series reconciler.Series) {
	status := &database.Status
	last, _ := r.samples.Get(database.UID)
	series.SetBool(availableMetric, meta.IsStatusConditionTrue(status.Conditions, v1.Available))
	if database.Spec.External != nil {
		return
	}
	series.SetBool(atRiskMetric, isDataAtRisk(database))
	series.SetCounter(failoversMetric)
	series.SetCounter(repairsMetric)
	for _, member := range status.Members {
		series.SetBool(roleMetric, member.Name == status.Primary, member.Name)
		if lag, known := last.lag[member.Name]; known {
			series.Set(lagBytesMetric, lag.Bytes, member.Name)
			series.Set(lagSecondsMetric, lag.Seconds, member.Name)
		}
		if usage := last.usage[member.Name]; usage.Used > 0 {
			series.Set(usedMetric, float64(usage.Used), member.Name)
			series.Set(freeMetric, float64(usage.Free), member.Name)
		}
	}
	if !database.Spec.Backup.IsEnabled() {
		return
	}
	series.SetBool(backupsMetric, meta.IsStatusConditionTrue(status.Conditions, v1.BackupsHealthy))
	if last.primary != "" { // Before that, a 0 would make old failures look new.
		series.Set(backupFailuresMetric, float64(last.backupFailureCount))
		series.Set(archiveFailuresMetric, float64(last.archiveFailureCount))
	}
	backups := ptr.Deref(status.Backups, v1.BackupsStatus{})
	if verification := backups.Verification; verification != nil {
		series.SetBool(verifiedMetric, verification.Failure == "")
		series.SetTimestamp(verifyTimeMetric, verification.Time.Time)
	}
	if backup := backups.Last; backup != nil && backup.Size != nil && backup.Duration != nil {
		ended, _ := backup.Time.Parse() // This operator wrote it.
		series.SetTimestamp(backupTimeMetric, ended)
		series.Set(backupSizeMetric, float64(backup.Size.Value()))
		series.Set(backupDurationMetric, backup.Duration.Seconds())
		series.SetTimestamp(backupDueMetric, timing.GetNext(specs.GetBackupTiming(database), ended))
	}
}

package controller

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/api/meta"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/timing"
	"brolly.dev/brolly/stack/release"
)

const outcomeSucceeded, outcomeFailed = "succeeded", "failed"

var (
	infoMetric      = reconciler.NewGauge("stack_info", "Always 1. Its label has the version that runs.", "version")
	revisionMetric  = reconciler.NewGauge("stack_revision", "The number of the revision that runs.")
	componentMetric = reconciler.NewGauge("stack_component_ready", "Whether the component is ready.", "component")
	currentMetric   = reconciler.NewGauge("stack_operators_current",
		"Whether the four operators are installed, and no upgrade waits or has failed.")
	releasesMetric  = reconciler.NewCounter("stack_releases_total", "Releases that have ended.", "outcome")
	rollbacksMetric = reconciler.NewCounter("stack_rollbacks_total",
		"Rollbacks to an earlier revision, after a failure or on request.")

	volumeHealthyMetric    = reconciler.NewGauge("volume_backups_healthy", "Whether the volume's current files could be restored.", "volume")
	volumeFullMetric       = reconciler.NewGauge("volume_repository_full", "Whether the last snapshot failed because the repository is full.", "volume")
	snapshotTimeMetric     = reconciler.NewGauge("volume_snapshot_timestamp_seconds", "When the last snapshot ended.", "volume")
	snapshotDueMetric      = reconciler.NewGauge("volume_snapshot_due_timestamp_seconds", "When the schedule has the first snapshot after that one.", "volume")
	snapshotSizeMetric     = reconciler.NewGauge("volume_snapshot_size_bytes", "What the last snapshot added to the repository.", "volume")
	snapshotDurationMetric = reconciler.NewGauge("volume_snapshot_duration_seconds", "How long the last snapshot took.", "volume")
	snapshotFailuresMetric = reconciler.NewCounter("volume_snapshot_failures_total", "Snapshots that failed, or that lack files.", "volume")
	volumeSizeMetric       = reconciler.NewGauge("volume_files_bytes", "The size of the files in the last snapshot.", "volume")
	volumeVerifiedMetric   = reconciler.NewGauge("volume_backup_verified", "Whether the last verification succeeded.", "volume")
	volumeVerifyTimeMetric = reconciler.NewGauge("volume_backup_verification_timestamp_seconds", "When the last verification ended.", "volume")

	// One histogram for all Stacks: one for each would have more series than all the other metrics together.
	durationMetric = promauto.With(ctrlmetrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "brolly_stack_release_duration_seconds", Help: "How long releases took to succeed or to fail.",
		Buckets: []float64{5, 15, 30, 60, 120, 300, 600, 1800, 3600},
	}, []string{"outcome"})
)

func collectMetrics(stack *v1.Stack, series reconciler.Series) {
	reported := &stack.Status
	series.Set(infoMetric, 1, reported.Version)
	series.Set(revisionMetric, float64(reported.Revision))
	series.SetBool(currentMetric, !meta.IsStatusConditionFalse(reported.Conditions, v1.OperatorsCurrent))
	for _, component := range reported.Components {
		series.SetBool(componentMetric, component.Ready, component.Name)
	}
	for _, outcome := range []string{outcomeSucceeded, outcomeFailed} {
		series.SetCounter(releasesMetric, outcome)
		durationMetric.WithLabelValues(outcome)
	}
	series.SetCounter(rollbacksMetric)
	for _, volume := range reported.Volumes {
		if volume.Backups != nil {
			collectVolumeMetrics(volume.Name, volume.Backups, series)
		}
	}
}

func collectVolumeMetrics(name string, backups *v1.VolumeBackupsStatus, series reconciler.Series) {
	series.SetBool(volumeHealthyMetric, backups.Reason == "", name)
	series.SetBool(volumeFullMetric, backups.Reason == v1.ReasonRepositoryFull, name)
	series.Set(snapshotFailuresMetric, float64(backups.FailureCount), name)
	if verification := backups.Verification; verification != nil {
		series.SetBool(volumeVerifiedMetric, verification.Failure == "", name)
		series.SetTimestamp(volumeVerifyTimeMetric, verification.Time.Time, name)
	}
	if last := backups.Last; last != nil {
		ended, _ := last.Time.Parse() // This operator wrote it.
		series.SetTimestamp(snapshotTimeMetric, ended, name)
		series.SetTimestamp(snapshotDueMetric, timing.GetNext(v1.Timing{Schedule: backups.Schedule, TimeZone: backups.TimeZone}, ended), name)
		series.Set(snapshotSizeMetric, float64(last.Size.Value()), name)
		series.Set(snapshotDurationMetric, last.Duration.Seconds(), name)
		series.Set(volumeSizeMetric, float64(last.VolumeSize.Value()), name)
	}
}

// recordReleaseMetrics counts the release or the rollback that a change of record ends.
func (r *stackReconciler) recordReleaseMetrics(stack *v1.Stack, previous, current release.Record) {
	outcome := ""
	switch {
	case current.Phase == previous.Phase:
	case current.Phase == release.Succeeded:
		outcome = outcomeSucceeded
	case previous.Failure == "" && current.Failure != "":
		outcome = outcomeFailed
	}
	if outcome != "" {
		r.IncrementCounter(stack, releasesMetric, outcome)
		durationMetric.WithLabelValues(outcome).Observe(r.Clock.Since(current.Began).Seconds())
	}
	if previous.Phase == release.RollingBack &&
		(current.Phase == release.RolledBack || current.Phase == release.Succeeded) {
		r.IncrementCounter(stack, rollbacksMetric)
	}
}

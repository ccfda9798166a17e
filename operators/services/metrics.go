package services

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/reconciler"
)

var (
	lastStartMetric   = reconciler.NewGauge("job_last_start_timestamp_seconds", "When a scheduled job last started.")
	lastSuccessMetric = reconciler.NewGauge("job_last_success_timestamp_seconds", "When a scheduled job last succeeded, or 0 if it never has.")
)

func (r appServiceReconciler) collectMetrics(service *v1.AppService, series reconciler.Series) {
	r.CollectMetrics(service, series)
	if started := service.Status.LastScheduleTime; started != nil {
		series.SetTimestamp(lastStartMetric, started.Time)
		series.SetTimestamp(lastSuccessMetric, ptr.Deref(service.Status.LastSuccessfulTime, metav1.Unix(0, 0)).Time)
	}
}

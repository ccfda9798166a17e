package controller

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/monitors"
	"brolly.dev/brolly/internal/reconciler"
)

var (
	desiredMetric = reconciler.NewGauge("workload_desired_replicas", "The pods that the workload should have, by its spec or its autoscaler.")
	readyMetric   = reconciler.NewGauge("workload_ready_replicas", "The pods that are ready.")
)

// CollectMetrics emits the metrics of a workload that has a Deployment.
func (r *Reconciler) CollectMetrics(owner client.Object, series reconciler.Series) {
	var deployment appsv1.Deployment
	if r.Get(context.Background(), client.ObjectKeyFromObject(owner), &deployment, client.UnsafeDisableDeepCopy) == nil {
		series.Set(desiredMetric, float64(ptr.Deref(deployment.Spec.Replicas, 1)))
		series.Set(readyMetric, float64(deployment.Status.ReadyReplicas))
	}
}

func servesMetrics(spec *v1.Workload) bool {
	return slices.ContainsFunc(spec.ExtraPorts, func(port v1.Port) bool { return port.Name == monitors.PortName })
}

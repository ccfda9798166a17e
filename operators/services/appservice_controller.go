package services

import (
	"context"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
	workloadcontroller "brolly.dev/brolly/internal/workload/controller"
)

// appServiceReconciler reconciles AppServices: a Deployment, or with a schedule a CronJob.
type appServiceReconciler struct{ *workloadcontroller.Reconciler }

func (r appServiceReconciler) register(ctx context.Context) error {
	return reconciler.Register(ctx, r.Client, reconciler.Options[*v1.AppService]{
		Reconcile:        r.reconcile,
		IsRelevantUpdate: workloadcontroller.IsRelevantUpdate,
		Reads:            workloadcontroller.ListReadKinds(),
		References: func(service *v1.AppService) []objectmeta.Reference {
			return r.ListReferences(service, &service.Spec.Workload)
		},
		CollectMetrics: r.collectMetrics,
	})
}

func (r appServiceReconciler) reconcile(ctx context.Context, service *v1.AppService) (status.Outcome, error) {
	if service.Spec.Schedule != "" {
		return r.reconcileCronJob(ctx, service)
	}
	service.Status.LastScheduleTime, service.Status.LastSuccessfulTime = nil, nil
	return r.ReconcileDeployment(ctx, service, &service.Spec.Workload, &service.Status.WorkloadStatus, nil)
}

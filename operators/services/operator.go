// Package services is the operator that runs AppServices.
//
// +kubebuilder:rbac:groups=brolly.dev,resources=appservices,verbs=get;list;watch
// +kubebuilder:rbac:groups=brolly.dev,resources=appservices/status,verbs=patch
// +kubebuilder:rbac:groups=brolly.dev,resources=appservices/finalizers,verbs=update
// +kubebuilder:rbac:groups=batch,resources=cronjobs,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=delete
package services

import (
	"context"
	"errors"

	batchv1 "k8s.io/api/batch/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/monitors"
	"brolly.dev/brolly/internal/operator"
	"brolly.dev/brolly/internal/reconciler"
	workloadcontroller "brolly.dev/brolly/internal/workload/controller"
)

// Operator is the services operator.
var Operator = operator.Definition{
	Name:     v1.ServicesOperator,
	Owns:     workloadcontroller.ListOwnedKinds(&batchv1.CronJob{}),
	PodLabel: v1.LabelAppService,
	Trim:     workloadcontroller.Trim,
	Setup: func(ctx context.Context, c *reconciler.Client) error {
		services := appServiceReconciler{workloadcontroller.NewReconciler(c, v1.LabelAppService)}
		return errors.Join(monitors.MonitorOperator(c), services.register(ctx))
	},
}

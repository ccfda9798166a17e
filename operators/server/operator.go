// Package server is the operator that runs Servers.
//
// +kubebuilder:rbac:groups=brolly.dev,resources=servers,verbs=get;list;watch
// +kubebuilder:rbac:groups=brolly.dev,resources=servers/status,verbs=patch
// +kubebuilder:rbac:groups=brolly.dev,resources=servers/finalizers,verbs=update
// +kubebuilder:rbac:groups=networking.k8s.io,resources=ingresses,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=gateway.networking.k8s.io,resources=httproutes,verbs=get;list;watch;create;patch;delete
package server

import (
	"context"
	"errors"

	networkingv1 "k8s.io/api/networking/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/monitors"
	"brolly.dev/brolly/internal/operator"
	"brolly.dev/brolly/internal/reconciler"
	workloadcontroller "brolly.dev/brolly/internal/workload/controller"
)

// Operator is the server operator.
var Operator = operator.Definition{
	Name:     v1.ServerOperator,
	Owns:     workloadcontroller.ListOwnedKinds(&networkingv1.Ingress{}, &gatewayv1.HTTPRoute{}),
	PodLabel: v1.LabelServer,
	Trim:     workloadcontroller.Trim,
	Setup: func(ctx context.Context, c *reconciler.Client) error {
		servers := serverReconciler{workloadcontroller.NewReconciler(c, v1.LabelServer)}
		return errors.Join(monitors.MonitorOperator(c), servers.register(ctx))
	},
}

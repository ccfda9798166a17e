package server

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
	workloadcontroller "brolly.dev/brolly/internal/workload/controller"
	"brolly.dev/brolly/operators/server/specs"
)

// serverReconciler reconciles Servers: a workload, and the Ingress or the HTTPRoute that exposes it.
type serverReconciler struct{ *workloadcontroller.Reconciler }

func (r serverReconciler) register(ctx context.Context) error {
	return reconciler.Register(ctx, r.Client, reconciler.Options[*v1.Server]{
		Reconcile:        r.reconcile,
		IsRelevantUpdate: workloadcontroller.IsRelevantUpdate,
		Reads:            workloadcontroller.ListReadKinds(),
		References:       func(server *v1.Server) []objectmeta.Reference { return r.ListReferences(server, &server.Spec.Workload) },
		CollectMetrics:   func(server *v1.Server, series reconciler.Series) { r.CollectMetrics(server, series) },
	})
}

func (r serverReconciler) reconcile(ctx context.Context, server *v1.Server) (status.Outcome, error) {
	ingress, route := specs.BuildIngress(server), specs.BuildHTTPRoute(server)
	var service *corev1.Service
	expose := func(desired *corev1.Service) []client.Object {
		service = desired
		specs.ExposeService(server, service)
		switch {
		case ingress != nil:
			return []client.Object{ingress}
		case route != nil:
			return []client.Object{route}
		}
		return nil
	}
	health, err := r.ReconcileDeployment(ctx, server, &server.Spec.Workload, &server.Status.WorkloadStatus, expose)
	if err != nil {
		return status.Outcome{}, err
	}
	server.Status.URL = specs.GetURL(server, service)
	return status.Worst(health, evaluateRoute(route)), nil
}

// evaluateRoute is Stalled if a Gateway has not accepted the route, which may be nil.
func evaluateRoute(route *gatewayv1.HTTPRoute) status.Outcome {
	if route == nil {
		return status.Outcome{}
	}
	for _, parent := range route.Status.Parents {
		accepted := meta.FindStatusCondition(parent.Conditions, string(gatewayv1.RouteConditionAccepted))
		if accepted != nil && accepted.Status == metav1.ConditionFalse && accepted.ObservedGeneration == route.Generation {
			return status.Stalled("RouteRefused", "Gateway %s refuses the route: %s", parent.ParentRef.Name, cmp.Or(accepted.Message, accepted.Reason))
		}
	}
	return status.Outcome{}
}

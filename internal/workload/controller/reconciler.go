// Package controller reconciles the Deployment of a Server or an AppService, and resolves what its pods refer to.
package controller

import (
	"context"
	"maps"
	"slices"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/monitors"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/workload"
)

// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=autoscaling,resources=horizontalpodautoscalers,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=monitoring.coreos.com,resources=podmonitors,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch
// +kubebuilder:rbac:groups=brolly.dev,resources=databases,verbs=list;watch
// +kubebuilder:rbac:groups="",resources=secrets;configmaps;persistentvolumeclaims;namespaces,verbs=get;list;watch

// Reconciler does for the server and services operators what both do.
type Reconciler struct {
	*reconciler.Client
	resolver *ReferenceResolver
	// label is the key by which a pod names its resource.
	label string
}

// NewReconciler returns a Reconciler for an operator whose pods have the given label.
func NewReconciler(c *reconciler.Client, label string) *Reconciler {
	return &Reconciler{c, NewReferenceResolver(c), label}
}

// ListOwnedKinds returns the kinds that a Reconciler makes, and the given ones.
func ListOwnedKinds(more ...client.Object) []client.Object {
	return append(more, &appsv1.Deployment{}, &corev1.Service{}, &autoscalingv2.HorizontalPodAutoscaler{}, &policyv1.PodDisruptionBudget{}, &monitoringv1.PodMonitor{})
}

// ListReadKinds returns the kinds that a Reconciler reads.
func ListReadKinds() []client.Object {
	return append(listResolvedKinds(), &v1.Database{}, monitors.NewCRDMetadata())
}

// Trim leaves of others' Databases and claims only what a Reconciler reads.
func Trim(object client.Object) {
	named := metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(), ResourceVersion: object.GetResourceVersion()}
	switch object := object.(type) {
	case *v1.Database:
		available := meta.FindStatusCondition(object.Status.Conditions, v1.Available)
		if *object = (v1.Database{ObjectMeta: named}); available != nil {
			object.Status.Conditions = []metav1.Condition{{Type: v1.Available, Status: available.Status, Reason: available.Reason}}
		}
	case *corev1.PersistentVolumeClaim:
		*object = corev1.PersistentVolumeClaim{ObjectMeta: named, Spec: corev1.PersistentVolumeClaimSpec{AccessModes: object.Spec.AccessModes}}
	}
}

// IsRelevantUpdate is false for updates that cannot change an outcome.
func IsRelevantUpdate(before, after client.Object) bool {
	switch after := after.(type) {
	case *v1.Database:
		previous := before.(*v1.Database)
		return previous.IsWritable() != after.IsWritable() || len(previous.Status.Conditions) != len(after.Status.Conditions)
	case *appsv1.Deployment: // Progress within a rollout changes no outcome.
		previous := before.(*appsv1.Deployment)
		return !kube.IsStatusOnlyUpdate(previous, after) || workload.EvaluateDeployment(previous, nil) != workload.EvaluateDeployment(after, nil) || previous.Status.ReadyReplicas != after.Status.ReadyReplicas || previous.Status.Replicas != after.Status.Replicas
	case *corev1.Pod: // Whether it is ready shows in its Deployment.
		previous := before.(*corev1.Pod)
		return pods.Diagnose(previous) != pods.Diagnose(after) || pods.HasStarted(previous) != pods.HasStarted(after) || pods.IsFinished(previous) != pods.IsFinished(after) ||
			!pods.GetLastRepeatedCrash(previous).Equal(pods.GetLastRepeatedCrash(after)) ||
			!maps.Equal(previous.Labels, after.Labels)
	}
	return true
}

// ListReferences returns the objects that a resource reads.
func (r *Reconciler) ListReferences(owner client.Object, spec *v1.Workload) []objectmeta.Reference {
	references := workload.Workload{Spec: spec, Label: r.label}.ListReferences(owner.GetNamespace())
	if servesMetrics(spec) {
		references = append(references, monitors.PodMonitorCRD)
	}
	return references
}

// Prepare checks a spec and resolves its references. If it fails, what runs is left as it is.
func (r *Reconciler) Prepare(ctx context.Context, owner client.Object, spec *v1.Workload) (workload.Workload, error) {
	w := workload.Workload{Name: owner.GetName(), Spec: spec, Label: r.label, Labels: objectmeta.BuildLabels(r.Operator, owner)}
	w.RestartRequest = owner.GetAnnotations()[v1.RequestRestart]
	if err := workload.Check(spec); err != nil {
		return w, status.Stalled(v1.ReasonInvalidSpec, "%v", err).Err()
	}
	err := r.resolver.Resolve(ctx, owner.GetNamespace(), &w)
	if _, isMissing := status.ClassifyError(err); isMissing && spec.Stopped {
		err = nil // No pod will start, and stopping must work when things are broken.
	}
	return w, err
}

// ReconcileDeployment applies a workload's Deployment and all that goes with it. Extend, if given, may change the
// Service before it is applied, and returns further objects. All of them then hold their live state.
func (r *Reconciler) ReconcileDeployment(ctx context.Context, owner client.Object, spec *v1.Workload, reported *v1.WorkloadStatus, extend func(*corev1.Service) []client.Object) (status.Outcome, error) {
	reported.Started, reported.LastRepeatedCrash, reported.PendingContents = false, nil, ""
	reported.Selector = labels.Set{r.label: owner.GetName()}.String()
	w, err := r.Prepare(ctx, owner, spec)
	if err != nil {
		return status.Outcome{}, err
	}
	live, err := r.findOrAdopt(ctx, owner, &w)
	if err != nil {
		return status.Outcome{}, err
	}
	template, pending, err := w.BuildOrderedTemplate(owner, live)
	if err != nil {
		return status.Outcome{}, err
	}
	deployment := w.BuildDeployment(template, workload.ChooseScale(spec, apply.IsDeclared(owner, "spec", "replicas"), r.getLiveScale(live)))
	if spec.Autoscale != nil && deployment.Spec.Replicas != nil && live != nil {
		deployment.ResourceVersion = live.ResourceVersion // The autoscaler may have acted since.
	}
	objects := []client.Object{deployment}
	for _, object := range w.BuildScalingObjects() {
		objects = append(objects, object)
	}
	service := w.BuildService()
	removeBridge, err := r.bridgeEndpoints(ctx, owner.GetNamespace(), service)
	defer removeBridge()
	if err != nil {
		return status.Outcome{}, err
	}
	if service != nil {
		objects = append(objects, service)
		if extend != nil {
			objects = append(objects, extend(service)...)
		}
	}
	var monitor []client.Object
	var requeueAfter time.Duration
	if servesMetrics(spec) {
		if monitor, requeueAfter, err = monitors.BuildPodMonitors(ctx, r.Client, w.Name, w.Selector()); err != nil {
			return status.Outcome{}, err
		}
	}
	if err := r.Sync(ctx, owner, append(objects, monitor...)...); err != nil {
		return status.Outcome{}, err
	}

	reported.Contents, reported.PendingContents = workload.GetContents(&template), pending
	reported.Replicas, reported.ReadyReplicas = deployment.Status.Replicas, deployment.Status.ReadyReplicas
	all, err := r.ListPods(ctx, owner)
	if err != nil {
		return status.Outcome{}, err
	}
	reported.Started = slices.ContainsFunc(all, func(pod corev1.Pod) bool { return workload.MatchesTemplate(&pod, &template) && pods.HasStarted(&pod) })
	reported.Draining = workload.IsDraining(&template, all)
	reported.LastRepeatedCrash = workload.FindLastRepeatedCrash(&template, all)
	health, err := r.AttributeToDatabase(ctx, owner, w, workload.EvaluateDeployment(deployment, all).WithRequeueAfter(requeueAfter))
	return health, err
}

func (r *Reconciler) getLiveScale(live *appsv1.Deployment) *workload.LiveScale {
	if live == nil {
		return nil
	}
	return &workload.LiveScale{Replicas: *live.Spec.Replicas, Annotation: live.Annotations[workload.ScaleAnnotation], OwnedByOperator: r.OwnsField(live, "spec", "replicas")}
}

// AttributeToDatabase names the database as the cause, while it is unavailable, of a workload's other errors.
func (r *Reconciler) AttributeToDatabase(ctx context.Context, owner client.Object, w workload.Workload, health status.Outcome) (status.Outcome, error) {
	var database v1.Database
	if w.DatabaseName() == "" || w.Spec.Stopped || health.Reason == v1.ReasonImagePull {
		return health, nil
	}
	if installed, err := r.IsInstalled(ctx, &database); !installed {
		return health, err
	}
	if _, err := kube.Find(ctx, r.Client, owner.GetNamespace(), w.DatabaseName(), &database); err != nil {
		return health, err
	}
	if meta.IsStatusConditionFalse(database.Status.Conditions, v1.Available) && !database.IsWritable() {
		return status.Reconciling(v1.ReasonDatabaseUnavailable, "database %s is unavailable", database.Name), nil
	}
	return health, nil
}

package controller

import (
	"cmp"
	"context"
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/admission"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/monitors"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/specs"
)

// claimTemplateAnnotation holds the digest of the claim template that a StatefulSet was created with, before admission.
const claimTemplateAnnotation = "brolly.dev/claim-template"

type statefulSetResult struct {
	outcome status.Outcome
	// statefulSet and serviceAccount hold their live state.
	statefulSet    *appsv1.StatefulSet
	serviceAccount *corev1.ServiceAccount
	// recreating says that the StatefulSet has been deleted, to be created with another claim template.
	recreating bool
}

// reconcileStatefulSet applies the StatefulSet and the objects that its pods need, and prunes the Database's other children.
func (r *databaseReconciler) reconcileStatefulSet(ctx context.Context, c cluster) (statefulSetResult, error) {
	replicaCount, selector := c.getReplicaCount(), specs.GetInstanceSelector(c.Name)
	desired := r.newBuilder(c).BuildStatefulSet(c.podSettings(), c.currentSet(), c.getLargestSize(), replicaCount)
	desired.Annotations = map[string]string{
		podSettingsAnnotation: c.podSettings().Digest(), claimTemplateAnnotation: digest.Compute(desired.Spec.VolumeClaimTemplates),
	}
	if live := c.statefulSet; live != nil {
		if needsOtherClaimTemplate(live, desired) {
			return r.recreateStatefulSet(ctx, c, desired)
		}
		if !hasSameClaimTemplate(live, desired) {
			desired.Spec.VolumeClaimTemplates = live.Spec.VolumeClaimTemplates // Admission has mutated it.
		}
		if replicaCount < int(*live.Spec.Replicas) {
			r.RecordEvent(c.Database, "ScalingDown", "removing replicas, to leave %s", status.FormatCount(replicaCount, "instance"))
		}
	}
	result := statefulSetResult{statefulSet: desired, serviceAccount: &corev1.ServiceAccount{Name: c.Name}}
	required := []client.Object{specs.BuildRole(c.Name, len(c.instances)), specs.BuildRoleBinding(c.Database), result.serviceAccount, desired}
	optional := []client.Object{specs.BuildReadOnlyService(c.Name)}
	if replicaCount > 1 {
		// An evicted primary switches over before it exits, so the budget need not distinguish roles.
		optional = append(optional, pods.BuildDisruptionBudget(c.Name, selector))
	}
	podMonitors, requeueAfter, err := monitors.BuildPodMonitors(ctx, r.Client, c.Name, selector)
	if err != nil {
		return result, err
	}
	optional = append(optional, podMonitors...)
	rejection, optionalErr := status.SplitError(r.Apply(ctx, c.Database, optional...))
	result.outcome = rejection.WithRequeueAfter(requeueAfter)
	if err := cmp.Or(r.Apply(ctx, c.Database, required...), optionalErr); err != nil {
		return result, err
	}
	return result, r.Prune(ctx, c.Database, slices.Concat(required, optional, listOtherChildren(c.Database))...)
}

// listOtherChildren names the children that other phases apply.
func listOtherChildren(database *v1.Database) []client.Object {
	children := []client.Object{&networkingv1.NetworkPolicy{Name: database.Name}}
	if database.Spec.Backup.IsEnabled() {
		name := database.Name + agentapi.RepositoryHostSuffix
		children = append(children, &appsv1.Deployment{Name: name}, &corev1.Service{Name: name})
	}
	if hasVerification(database) {
		children = append(children, &batchv1.CronJob{Name: specs.GetVerificationName(database.Name)})
	}
	return children
}

func needsOtherClaimTemplate(live, desired *appsv1.StatefulSet) bool {
	if requested, recorded := live.Annotations[claimTemplateAnnotation]; recorded {
		return requested != desired.Annotations[claimTemplateAnnotation]
	}
	return !hasSameClaimTemplate(live, desired)
}

func hasSameClaimTemplate(live, desired *appsv1.StatefulSet) bool {
	liveClaim, desiredClaim := live.Spec.VolumeClaimTemplates[0], desired.Spec.VolumeClaimTemplates[0]
	desiredClaim.Spec.VolumeMode = liveClaim.Spec.VolumeMode
	return equality.Semantic.DeepEqual(desiredClaim.Spec, liveClaim.Spec) &&
		maps.Equal(desiredClaim.Labels, liveClaim.Labels) && maps.Equal(desiredClaim.Annotations, liveClaim.Annotations)
}

// recreateStatefulSet deletes the StatefulSet once admission has accepted the next, as its claim template is immutable.
// The pods keep running, and the next StatefulSet adopts them. It always returns an error.
func (r *databaseReconciler) recreateStatefulSet(ctx context.Context, c cluster, next *appsv1.StatefulSet) (statefulSetResult, error) {
	rejection, err := status.SplitError(client.IgnoreAlreadyExists(r.CreateOwned(ctx, c.Database, next, client.DryRunAll)))
	if err != nil {
		return statefulSetResult{}, err
	}
	if rejection.IsSet() && !admission.IsQuotaRejection(rejection) { // Deleting the old one frees its quota.
		return statefulSetResult{}, rejection.Err()
	}
	err = r.Remove(ctx, c.statefulSet, client.PropagationPolicy(metav1.DeletePropagationOrphan))
	return statefulSetResult{recreating: true}, cmp.Or(err, status.Reconciling("Updating", "updating the template of claims").Err())
}

package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	olmv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/install"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/olm"
)

var catalogPods = client.MatchingLabels{"olm.catalogSource": install.Name}

// The reasons of an olm.Summary that need the user, and those of failures that can resolve by themselves.
var (
	permanentReasons = []string{
		v1.ReasonApprovalRequired, v1.ReasonChannelMismatch, string(olmv1alpha1.SubscriptionInstallPlanFailed),
	}
	retriedReasons = []string{
		v1.ReasonOperatorRolloutFailed,
		string(olmv1alpha1.SubscriptionResolutionFailed),
		string(olmv1alpha1.SubscriptionBundleUnpackFailed),
	}
)

// installation holds OLM's objects for Brolly in one namespace.
type installation struct {
	olm.Installation
	csvs []olmv1alpha1.ClusterServiceVersion
}

// readInstallation connects, and reads the operators' namespace, or the one that --namespace gives.
func (s *session) readInstallation(ctx context.Context) (*installation, error) {
	if err := s.connect(); err != nil {
		return nil, err
	}
	if !s.namespaceFromFlag {
		s.namespace = install.Namespace
	}
	var subscriptions olmv1alpha1.SubscriptionList
	var plans olmv1alpha1.InstallPlanList
	var csvs olmv1alpha1.ClusterServiceVersionList
	for _, kind := range []client.ObjectList{&subscriptions, &plans, &csvs} {
		if err := s.List(ctx, kind, client.InNamespace(s.namespace)); meta.IsNoMatchError(err) {
			return nil, errors.New("this cluster has no Operator Lifecycle Manager: install that, or see docs/upgrades.md for running without it")
		} else if err != nil {
			return nil, err
		}
	}
	isForeign := func(csv string) bool {
		name, _, _ := strings.Cut(csv, ".")
		return !slices.Contains(v1.Operators, name)
	}
	found := &installation{
		csvs: slices.DeleteFunc(csvs.Items, func(csv olmv1alpha1.ClusterServiceVersion) bool {
			return isForeign(csv.Name) || csv.IsCopied()
		}),
	}
	found.Subscriptions = slices.DeleteFunc(subscriptions.Items, func(item olmv1alpha1.Subscription) bool {
		return item.Spec == nil || isForeign(item.Spec.Package)
	})
	found.Plans = slices.DeleteFunc(plans.Items, func(plan olmv1alpha1.InstallPlan) bool {
		return slices.ContainsFunc(plan.Spec.ClusterServiceVersionNames, isForeign)
	})
	found.Versions = map[string]string{}
	for _, csv := range found.csvs {
		if name, version, _ := strings.Cut(csv.Name, ".v"); csv.Status.Phase == olmv1alpha1.CSVPhaseSucceeded {
			found.Versions[name] = version
		}
	}
	return found, nil
}

// evaluateInstallation is Stalled only for an error that the user must fix. OLM retries every failure but an
// InstallPlan's, and reports one while a catalog is only starting.
func (s *session) evaluateInstallation(ctx context.Context, found *installation,
	isFirstInstall bool,
) (status.Outcome, error) {
	catalog, err := s.evaluateCatalog(ctx)
	if err != nil || !catalog.IsReady() {
		return catalog, err
	}
	summary := found.Summarize()
	if summary.Reason == v1.ReasonApprovalRequired && isFirstInstall { // Running install approves the first InstallPlan.
		for _, plan := range found.Plans {
			err = errors.Join(err, s.Patch(ctx, &plan,
				client.RawPatch(types.MergePatchType, []byte(`{"spec": {"approved": true}}`))))
		}
		return status.Reconciling(v1.ReasonProgressing, "approving the first plan"), err
	}
	isAtLatest := !slices.ContainsFunc(found.Subscriptions, func(item olmv1alpha1.Subscription) bool {
		return item.Status.State != olmv1alpha1.SubscriptionStateAtLatest ||
			item.Status.GetCondition(olmv1alpha1.SubscriptionBundleUnpacking).Status == corev1.ConditionTrue
	})
	if unmet := found.checkRequirements(); unmet.IsStalled() {
		return unmet, nil
	}
	switch {
	case slices.Contains(permanentReasons, summary.Reason) ||
		strings.Contains(summary.Message, "no operators found in channel"):
		return status.Stalled(summary.Reason, "%s", summary.Message), nil
	case slices.Contains(retriedReasons, summary.Reason):
		return status.Reconciling(summary.Reason, "%s", summary.Message), nil
	case len(found.csvs) == 0:
		return status.Reconciling(v1.ReasonProgressing, "resolving and unpacking the bundles"), nil
	case len(found.Versions) < len(v1.Operators) || len(found.csvs) > len(v1.Operators) || !isAtLatest ||
		summary.Reason != "":
		return status.Reconciling(v1.ReasonProgressing, "%d of %d operators run", len(found.Versions),
			len(v1.Operators)), nil
	}
	return status.Ready(""), nil
}

// checkRequirements is Stalled if OLM will never run an operator in this namespace or on this cluster.
func (found *installation) checkRequirements() status.Outcome {
	for _, csv := range found.csvs {
		if csv.Status.Reason == olmv1alpha1.CSVReasonUnsupportedOperatorGroup ||
			csv.Status.Reason == olmv1alpha1.CSVReasonTooManyOperatorGroups {
			return status.Stalled(string(csv.Status.Reason), "%s: %s", csv.Name, csv.Status.Message)
		}
		for _, requirement := range csv.Status.RequirementStatus {
			if requirement.Kind == olmv1alpha1.ClusterServiceVersionKind &&
				requirement.Status == olmv1alpha1.RequirementStatusReasonPresentNotSatisfied {
				// The cluster is older than its minKubeVersion.
				return status.Stalled(string(csv.Status.Reason), "%s: %s", csv.Name, requirement.Message)
			}
		}
	}
	return status.Outcome{}
}

// evaluateCatalog is Ready once one pod serves the image that the CatalogSource names.
func (s *session) evaluateCatalog(ctx context.Context) (status.Outcome, error) {
	var source olmv1alpha1.CatalogSource
	var servers corev1.PodList
	err := errors.Join(s.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: install.Name}, &source),
		s.List(ctx, &servers, client.InNamespace(s.namespace), catalogPods))
	if err != nil {
		return status.Outcome{}, err
	}
	starting := len(servers.Items) != 1 || source.Status.GRPCConnectionState == nil ||
		source.Status.GRPCConnectionState.LastObservedState != "READY"
	for _, pod := range servers.Items {
		current := slices.ContainsFunc(pod.Spec.InitContainers, func(container corev1.Container) bool {
			return container.Image == source.Spec.Image
		})
		if diagnosis := pods.Diagnose(&pod); current && diagnosis.IsSet() {
			diagnosis.Message = "the catalog: " + diagnosis.Message
			return diagnosis, nil
		}
		starting = starting || !current || !pods.IsReady(&pod)
	}
	if starting {
		return status.Reconciling(v1.ReasonProgressing, "starting the catalog"), nil
	}
	return status.Ready(""), nil
}

package olm

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"sync/atomic"

	olmv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
)

// Watcher follows the operators' own namespace.
type Watcher struct {
	*reconciler.Client
	// Changed gets a value whenever the Summary has changed.
	Changed chan struct{}

	cache   cache.Cache
	withOLM bool
	summary atomic.Pointer[Summary]
}

// Watch adds a Watcher to the stack operator.
func Watch(c *reconciler.Client) (*Watcher, error) {
	_, err := c.RESTMapper().RESTMapping(olmv1alpha1.SchemeGroupVersion.WithKind(olmv1alpha1.SubscriptionKind).GroupKind())
	if err != nil && !meta.IsNoMatchError(err) {
		return nil, err
	}
	w := &Watcher{Client: c, Changed: make(chan struct{}, 1), withOLM: err == nil}
	w.cache, err = c.NewNamespaceCache(c.Namespace)
	if err != nil {
		return nil, err
	}
	task := reconciler.Task{
		Name: "operators", Cache: w.cache, Kinds: []client.Object{&appsv1.Deployment{}}, Run: w.reconcile,
	}
	if w.withOLM {
		task.Kinds = append(task.Kinds, &olmv1alpha1.Subscription{}, &olmv1alpha1.InstallPlan{})
	}
	return w, c.AddTask(task)
}

// Summary is nil until the namespace has been read.
func (w *Watcher) Summary() *Summary { return w.summary.Load() }

func (w *Watcher) reconcile(ctx context.Context) (status.Outcome, error) {
	var deployments appsv1.DeploymentList
	var subscriptions olmv1alpha1.SubscriptionList
	var plans olmv1alpha1.InstallPlanList
	err := w.cache.List(ctx, &deployments)
	if w.withOLM {
		err = errors.Join(err, w.cache.List(ctx, &subscriptions), w.cache.List(ctx, &plans))
	}
	if err != nil {
		return status.Outcome{}, err
	}
	installation := Installation{Versions: map[string]string{}, Plans: plans.Items}
	installation.Subscriptions = slices.DeleteFunc(subscriptions.Items, func(subscription olmv1alpha1.Subscription) bool {
		return subscription.Spec == nil
	})
	slices.SortFunc(installation.Subscriptions, func(a, b olmv1alpha1.Subscription) int {
		return cmp.Compare(a.Name, b.Name)
	})
	for _, deployment := range deployments.Items {
		if labels := deployment.Spec.Template.Labels; slices.Contains(v1.Operators, labels[v1.LabelName]) {
			installation.Versions[labels[v1.LabelName]] = labels[v1.LabelVersion]
			// Not by its count of ready pods, or each restart would write to every Stack.
			if slices.ContainsFunc(deployment.Status.Conditions, isDeadlineExceeded) {
				installation.FailedRollouts = append(installation.FailedRollouts, labels[v1.LabelName])
			}
		}
	}
	summary := installation.Summarize()
	previous := w.summary.Swap(&summary)
	if !reflect.DeepEqual(&summary, previous) {
		log.FromContext(ctx).Info("The operators have changed", "versions", summary.Versions, "reason", summary.Reason,
			"message", summary.Message)
		select {
		case w.Changed <- struct{}{}:
		default:
		}
	}
	channel, _ := installation.findChannel()
	for _, subscription := range installation.listChannelMismatches(true) {
		// Without a lock, as OLM writes its status all the time.
		before := subscription.DeepCopy()
		subscription.Spec.Channel = channel
		if err := w.Patch(ctx, &subscription, client.MergeFrom(before)); client.IgnoreNotFound(err) != nil {
			return status.Outcome{}, err
		}
		w.RecordEvent(&subscription, "ChannelChanged", "follows %s to channel %s", v1.StackOperator, channel)
	}
	return status.Outcome{}, nil
}

func isDeadlineExceeded(condition appsv1.DeploymentCondition) bool {
	return condition.Reason == "ProgressDeadlineExceeded"
}

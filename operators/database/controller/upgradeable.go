package controller

import (
	"context"
	"os"
	"time"

	olmv2 "github.com/operator-framework/api/pkg/operators/v2"
	"github.com/operator-framework/operator-lib/conditions"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
)

// OLM waits for an operator with no timeout, and upgrades its siblings meanwhile. So after maxHoldDuration, no hold begins
// for holdCooldown.
const (
	maxHoldDuration = 15 * time.Minute
	holdCooldown    = 5 * time.Minute

	reasonHeldLongEnough = "HeldLongEnough"
)

func getSwitchStart(object client.Object) time.Time {
	if operation := object.(*v1.Database).Status.Operation; operation != nil && operation.SwitchingSince != nil {
		return operation.SwitchingSince.Time
	}
	return time.Time{}
}

// publishUpgradeable asks OLM, where that runs the operator, not to replace it while a database is
// stopped for a change of volumes. The change would resume, but the database would be down for longer.
func publishUpgradeable(c *reconciler.Client) error {
	if os.Getenv("OPERATOR_CONDITION_NAME") == "" {
		return nil
	}
	direct, err := client.New(c.RESTConfig(), client.Options{Scheme: kube.Scheme, Mapper: c.RESTMapper()})
	if err != nil {
		return err
	}
	condition, err := conditions.InClusterFactory{Client: direct}.NewCondition(olmv2.ConditionType(olmv2.Upgradeable))
	if err != nil {
		return err
	}
	return c.AddTask(reconciler.Task{
		Name: "upgradeable", Kinds: []client.Object{&v1.Database{}},
		IsRelevantUpdate: func(before, after client.Object) bool { return !getSwitchStart(before).Equal(getSwitchStart(after)) },
		Run: func(ctx context.Context) (status.Outcome, error) {
			var all v1.DatabaseList
			if err := c.List(ctx, &all, client.UnsafeDisableDeepCopy); err != nil {
				return status.Outcome{}, err
			}
			var latest time.Time
			for i := range all.Items {
				if since := getSwitchStart(&all.Items[i]); since.After(latest) {
					latest = since
				}
			}
			previous, err := condition.Get(ctx)
			if err != nil {
				previous = &metav1.Condition{} // It has none yet. Any other cause fails the write too.
			}
			next, requeueAfter := computeUpgradeable(*previous, latest, c.Clock.Now())
			if next.Reason == previous.Reason {
				return status.RequeueAfter(requeueAfter), nil
			}
			return status.RequeueAfter(requeueAfter), condition.Set(ctx, next.Status, conditions.WithReason(next.Reason), conditions.WithMessage(next.Message))
		},
	})
}

// computeUpgradeable returns the condition, given when the latest switch that is still under way began, and when to check again.
func computeUpgradeable(previous metav1.Condition, latest, now time.Time) (metav1.Condition, time.Duration) {
	age, remaining := now.Sub(previous.LastTransitionTime.Time), maxHoldDuration-now.Sub(latest)
	if previous.Status == metav1.ConditionFalse {
		remaining = min(remaining, maxHoldDuration-age)
	}
	switch {
	case previous.Reason == reasonHeldLongEnough && age < holdCooldown:
		return previous, holdCooldown - age
	case latest.IsZero():
		return metav1.Condition{Status: metav1.ConditionTrue, Reason: "Idle", Message: "no database is changing its volumes"}, 0
	case remaining <= 0:
		return metav1.Condition{Status: metav1.ConditionTrue, Reason: reasonHeldLongEnough, Message: "a change of volumes takes long, and resumes after an upgrade"}, holdCooldown
	}
	return metav1.Condition{Status: metav1.ConditionFalse, Reason: "SwitchingVolumes", Message: "a restore or a major upgrade has stopped a database"}, remaining
}

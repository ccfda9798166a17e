// Package olm keeps the other three operators on the stack operator's channel, and reports the state of all four.
package olm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	olmv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// generatedBy marks a Subscription that OLM created for a dependency. OLM never moves those again.
const generatedBy = "olm.generated-by"

var failureConditions = []olmv1alpha1.SubscriptionConditionType{
	olmv1alpha1.SubscriptionResolutionFailed,
	olmv1alpha1.SubscriptionBundleUnpackFailed,
	olmv1alpha1.SubscriptionInstallPlanFailed,
}

// Installation holds the state of the operators' namespace.
type Installation struct {
	// Versions has an entry for each operator that is installed.
	Versions map[string]string
	// FailedRollouts lists those whose Deployments have exceeded their progress deadline.
	FailedRollouts []string
	Subscriptions  []olmv1alpha1.Subscription
	Plans          []olmv1alpha1.InstallPlan
}

// Summary is what Stacks report.
type Summary struct {
	Versions map[string]string
	// Reason and Message describe what keeps the operators from being current. Reason is empty if nothing does.
	Reason, Message string
}

// findChannel returns the stack operator's channel, and whether it has a Subscription at all.
func (s Installation) findChannel() (string, bool) {
	for _, subscription := range s.Subscriptions {
		if subscription.Spec.Package == v1.StackOperator {
			return subscription.Spec.Channel, true
		}
	}
	return "", false
}

// listChannelMismatches returns the components' Subscriptions that are on another channel: OLM's own, or those of a
// user.
func (s Installation) listChannelMismatches(generated bool) []olmv1alpha1.Subscription {
	channel, subscribed := s.findChannel()
	// With none named, OLM takes the default.
	same := func(other string) bool { return other == channel || (!generated && other+channel == "stable") }
	return slices.DeleteFunc(slices.Clone(s.Subscriptions), func(subscription olmv1alpha1.Subscription) bool {
		_, isGenerated := subscription.Annotations[generatedBy]
		return !subscribed || !slices.Contains(v1.Operators[1:], subscription.Spec.Package) ||
			isGenerated != generated || same(subscription.Spec.Channel)
	})
}

// Summarize names the first thing that needs the user's attention.
func (s Installation) Summarize() Summary {
	summary := func(reason, format string, args ...any) Summary {
		return Summary{s.Versions, reason, fmt.Sprintf(format, args...)}
	}
	brollySubscriptions := slices.DeleteFunc(slices.Clone(s.Subscriptions),
		func(subscription olmv1alpha1.Subscription) bool {
			return !slices.Contains(v1.Operators, subscription.Spec.Package)
		})
	if mismatches := s.listChannelMismatches(false); len(mismatches) > 0 {
		channel, _ := s.findChannel()
		return summary(v1.ReasonChannelMismatch,
			"Subscription %s is on channel %q, and %s on %q: it was not made by OLM, so it is yours to change",
			mismatches[0].Name, mismatches[0].Spec.Channel, v1.StackOperator, channel)
	}
	for _, subscription := range brollySubscriptions {
		for _, plan := range s.Plans {
			reference := subscription.Status.InstallPlanRef
			if reference != nil && reference.Name == plan.Name &&
				plan.Status.Phase == olmv1alpha1.InstallPlanPhaseRequiresApproval {
				return summary(v1.ReasonApprovalRequired,
					`%s waits for approval: kubectl -n %s patch installplan %s --type merge -p '{"spec":{"approved":true}}'`,
					strings.Join(slices.Sorted(slices.Values(plan.Spec.ClusterServiceVersionNames)),
						", "), plan.Namespace, plan.Name)
			}
		}
		for _, kind := range failureConditions {
			if condition := subscription.Status.GetCondition(kind); condition.Status == corev1.ConditionTrue {
				// OLM lists the constraints in another order at each attempt.
				head, list, _ := strings.Cut(condition.Message, ": ")
				return summary(string(kind), "OLM cannot continue with Subscription %s: %s: %s", subscription.Name, head,
					strings.Join(slices.Sorted(strings.SplitSeq(list, ", ")), ", "))
			}
		}
	}
	if len(s.FailedRollouts) > 0 {
		name := slices.Min(s.FailedRollouts)
		return summary(v1.ReasonOperatorRolloutFailed, "the operator %s does not start at %s: see its pods", name,
			s.Versions[name])
	}
	own := Summary{Versions: s.Versions}
	for _, operator := range v1.Operators[1:] {
		if problem := own.Check(operator); problem.IsSet() {
			return summary(problem.Reason, "%s", problem.Message)
		}
		if own.getVersionLag(operator) != 0 {
			return summary("Upgrading", "%s is at %s, and %s at %s", operator, s.Versions[operator], v1.StackOperator,
				s.Versions[v1.StackOperator])
		}
	}
	return summary("", "all four operators are installed, and no upgrade waits")
}

// getVersionLag returns by how many minor versions an operator is behind the stack operator. The last of one
// major version neighbours the first of the next.
func (s Summary) getVersionLag(operator string) int64 {
	own, ownErr := semver.Parse(s.Versions[v1.StackOperator])
	other, err := semver.Parse(s.Versions[operator])
	switch {
	case ownErr != nil || err != nil: // A custom build is not checked.
		return 0
	case own.Major == other.Major:
		return int64(own.Minor) - int64(other.Minor) //nolint:gosec // They are small.
	case own.Major < other.Major:
		return -1
	}
	return int64(own.Major-other.Major) + int64(own.Minor) //nolint:gosec // Likewise.
}

// Check is Stalled if a Stack cannot rely on an operator. Neighbouring minor versions work together.
func (s Summary) Check(operator string) status.Outcome {
	if _, installed := s.Versions[operator]; !installed {
		return status.Stalled(v1.ReasonOperatorMissing, "the operator %s is not installed beside %s", operator,
			v1.StackOperator)
	}
	if s.getVersionLag(operator) > 1 {
		return status.Stalled(v1.ReasonOperatorTooOld,
			"the operator %s is at %s, which is too old for %s %s: upgrade it", operator, s.Versions[operator], v1.StackOperator, s.Versions[v1.StackOperator])
	}
	return status.Outcome{}
}

package status

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
)

// ResultAnnotation holds the Outcome with which a backup or a restore ended. A tool that copies resources drops their
// status, and a restore that had lost its status would run again.
const ResultAnnotation = "brolly.dev/ended"

const maxMessageLength = 4096

// FromConditions returns the outcome that a resource's conditions report.
func FromConditions(resource v1.Resource) Outcome {
	_, status := resource.Common()
	ready := meta.FindStatusCondition(status.Conditions, v1.Ready)
	switch {
	case !resource.GetDeletionTimestamp().IsZero():
		return Reconciling(v1.ReasonDeleting, "being deleted")
	case ready == nil || status.ObservedGeneration != resource.GetGeneration():
		return Reconciling(v1.ReasonProgressing, "waiting for its operator")
	case ready.Status == metav1.ConditionTrue:
		return Ready("%s", ready.Message)
	case meta.IsStatusConditionTrue(status.Conditions, v1.Stalled):
		return Stalled(ready.Reason, "%s", ready.Message)
	}
	return Reconciling(ready.Reason, "%s", ready.Message)
}

// GetResult returns the outcome with which a backup or a restore ended, and whether it has ended.
func GetResult(request v1.Resource) (Outcome, bool) {
	var outcome Outcome
	if json.Unmarshal([]byte(request.GetAnnotations()[ResultAnnotation]), &outcome) == nil {
		return outcome, true
	}
	_, status := request.Common()
	for _, condition := range status.Conditions {
		if condition.Status == metav1.ConditionTrue && (condition.Type == v1.Ready || condition.Reason == v1.ReasonFailed) {
			return Outcome{State: condition.Type, Reason: condition.Reason, Message: condition.Message}, true
		}
	}
	return outcome, false
}

// SetOutcome sets the conditions that every kind has, and observedGeneration.
func SetOutcome(resource v1.Resource, outcome Outcome) {
	_, status := resource.Common()
	status.ObservedGeneration = resource.GetGeneration()
	ready := metav1.ConditionFalse
	switch outcome.State {
	case v1.Ready:
		ready = metav1.ConditionTrue
	case v1.Paused:
		ready = metav1.ConditionUnknown
	}
	setCondition(resource, v1.Ready, ready, outcome.Reason, outcome.Message)
	for _, conditionType := range []string{v1.Reconciling, v1.Stalled, v1.Paused} {
		if conditionType == outcome.State {
			setCondition(resource, conditionType, metav1.ConditionTrue, outcome.Reason, outcome.Message)
		} else {
			meta.RemoveStatusCondition(&status.Conditions, conditionType)
		}
	}
}

// SetCondition sets a condition that is specific to the resource's kind.
func SetCondition(resource v1.Resource, conditionType string, isTrue bool, reason, message string) {
	value := metav1.ConditionFalse
	if isTrue {
		value = metav1.ConditionTrue
	}
	setCondition(resource, conditionType, value, reason, message)
}

func setCondition(resource v1.Resource, conditionType string, value metav1.ConditionStatus, reason, message string) {
	_, status := resource.Common()
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{
		Type: conditionType, Status: value, Reason: reason, Message: Truncate(message, maxMessageLength),
		ObservedGeneration: resource.GetGeneration(),
	})
}

package workload

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
)

// EvaluateDeployment says how a live Deployment is doing, and names the root cause if its pods show one.
func EvaluateDeployment(deployment *appsv1.Deployment, all []corev1.Pod) status.Outcome {
	desired, reported := ptr.Deref(deployment.Spec.Replicas, 1), deployment.Status
	if reported.ObservedGeneration < deployment.Generation {
		return status.Reconciling(v1.ReasonProgressing, "rolling out")
	}
	if reported.UpdatedReplicas == desired && reported.Replicas == desired && reported.AvailableReplicas == desired {
		if desired > 0 {
			return status.Ready("%s ready", status.FormatCount(desired, "pod"))
		}
		return EvaluateStop(all)
	}
	outcomes := []status.Outcome{DiagnosePods(&deployment.Spec.Template, all), status.Reconciling(v1.ReasonProgressing, "rolling out")}
	for _, condition := range reported.Conditions {
		switch {
		case condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue:
			outcomes = append(outcomes, status.Stalled(v1.ReasonPodsRejected, "%s", condition.Message))
		case condition.Reason == "ProgressDeadlineExceeded" && outcomes[0].State != "":
			outcomes = append(outcomes, status.Stalled(outcomes[0].Reason, "%s", outcomes[0].Message))
		case condition.Reason == "ProgressDeadlineExceeded":
			outcomes = append(outcomes, status.Stalled(v1.ReasonNotReady, "new pods did not become ready: check port and health"))
		case condition.Reason == "NewReplicaSetAvailable" && reported.UpdatedReplicas == reported.Replicas:
			outcomes[1] = status.Reconciling("PodsNotReady", "%d of %s ready", reported.AvailableReplicas, status.FormatCount(desired, "pod"))
		}
	}
	return status.Worst(outcomes...)
}

// DiagnosePods returns the most severe error among the pods of a template.
func DiagnosePods(template *corev1.PodTemplateSpec, all []corev1.Pod) status.Outcome {
	var worst status.Outcome
	for i := range all {
		if MatchesTemplate(&all[i], template) {
			worst = status.Worst(worst, pods.Diagnose(&all[i]))
		}
	}
	return worst
}

// FindLastRepeatedCrash returns the latest pods.GetLastRepeatedCrash among the pods of a template, or nil.
func FindLastRepeatedCrash(template *corev1.PodTemplateSpec, all []corev1.Pod) *metav1.Time {
	var last time.Time
	for i := range all {
		if crash := pods.GetLastRepeatedCrash(&all[i]); MatchesTemplate(&all[i], template) && crash.After(last) {
			last = crash
		}
	}
	if last.IsZero() {
		return nil
	}
	return &metav1.Time{Time: last}
}

// EvaluateStop is Ready once no pod is left. Whoever stops a workload may be about to change its data,
// so a pod that is still ending counts.
func EvaluateStop(all []corev1.Pod) status.Outcome {
	for i := range all {
		if !pods.IsFinished(&all[i]) {
			return status.Reconciling("Stopping", "stopping")
		}
	}
	return status.Ready("stopped")
}

// IsDraining reports whether a pod of another template has yet to end.
func IsDraining(template *corev1.PodTemplateSpec, all []corev1.Pod) bool {
	for i := range all {
		if !MatchesTemplate(&all[i], template) && !pods.IsFinished(&all[i]) {
			return true
		}
	}
	return false
}

package controller

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/timing"
	"brolly.dev/brolly/internal/verification"
	"brolly.dev/brolly/operators/database/specs"
)

func hasVerification(database *v1.Database) bool {
	return database.Spec.Backup.IsEnabled() && database.Spec.Backup.Verify != nil
}

// reconcileVerification applies the CronJob that verifies the backups, stores its last result in c.state, and deletes
// its finished pods, and with them their scratch claims.
func (r *databaseReconciler) reconcileVerification(ctx context.Context, c cluster) error {
	var last *v1.VerificationStatus
	if hasVerification(c.Database) {
		isFirst := c.state.Verification == nil && (c.Status.Backups == nil || c.Status.Backups.Last == nil)
		isValid := timing.CheckVerification(c.Spec.Backup.Verify) == nil // The repository host's phase reports the error.
		if isFirst || !isValid {
			return nil
		}
		settings := c.podSettings()
		if c.Spec.Image == "" {
			settings.Image = r.image // The image of 0.1.0 or 0.2.0, which a database keeps, has no such command.
		}
		cronJob := r.newBuilder(c).BuildVerification(settings, c.state.AcceptedParameters(), c.version(), c.getLargestSize())
		if err := r.Apply(ctx, c.Database, cronJob); err != nil {
			return err
		}
		last = verification.Update(c.state.Verification, cronJob, c.verificationPods, func(pod *corev1.Pod) string {
			return pods.GetTerminationMessage(pod, specs.ContainerName)
		})
	}
	if !equality.Semantic.DeepEqual(last, c.state.Verification) {
		c.state.Verification = last
		if err := r.saveState(ctx, c); err != nil {
			return err
		}
	}
	var finished []client.Object
	for _, pod := range c.verificationPods {
		if pods.IsFinished(pod) {
			finished = append(finished, pod)
		}
	}
	return r.removeAll(ctx, finished)
}

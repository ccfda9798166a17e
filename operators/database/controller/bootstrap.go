package controller

import (
	"context"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/storage"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/rollout"
	"brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/operators/database/volumeset"
)

const (
	// createdAnnotation marks a claim that was created for a bootstrap pod, with the database's lineage. No other claim
	// is deleted for being missing from the volume set state. On the pod, it holds the digest of its task.
	createdAnnotation = "brolly.dev/built"
	// attemptAnnotation numbers a bootstrap's pod.
	attemptAnnotation = "brolly.dev/attempt"
	// sourceAnnotation holds the resource versions of the Secrets that the pod was created with.
	sourceAnnotation = "brolly.dev/source"
)

var bootstrapBackoff = rollout.Backoff{InitialDelay: 30 * time.Second, Limit: 8}

type bootstrapResult struct {
	// progress is what the pod reports, and blocker why it cannot run.
	progress agentapi.Progress
	blocker  status.Outcome
	outcome  status.Outcome
}

// reconcileBootstrapPod runs the pod that fills the operation's new volume. restore is the DatabaseRestore that has
// requested the operation, or nil.
func (r *databaseReconciler) reconcileBootstrapPod(ctx context.Context, c cluster, restore *v1.DatabaseRestore) (bootstrapResult, error) {
	progress, blocker, err := r.runBootstrapPod(ctx, c, restore)
	if rejection, rejected := status.ClassifyError(err); rejected {
		blocker, err = rejection, nil
	}
	result := bootstrapResult{progress: progress, blocker: blocker}
	switch {
	case c.state.Operation.Kind != volumeset.Bootstrap || err != nil:
	case progress.Failure != "":
		result.outcome, err = r.retryBootstrap(ctx, c, progress.Failure)
	case blocker.IsStalled():
		result.outcome = status.Stalled("BootstrapFailed", "bootstrap: %s", blocker.Message)
	}
	return result, err
}

func (r *databaseReconciler) runBootstrapPod(ctx context.Context, c cluster, restore *v1.DatabaseRestore,
) (progress agentapi.Progress, blocker status.Outcome, err error) {
	operation := c.state.Operation
	source, requested, err := r.resolveBootstrapSource(ctx, c, restore)
	if !requested || err != nil {
		return progress, blocker, err
	}
	set := c.state.Find(operation.To)
	desired, task := r.newBuilder(c).BuildBootstrapPod(c.podSettings(), c.state.AcceptedParameters(), set, source)
	desired.Annotations = map[string]string{
		// An upgrade of the operator must not restart a long copy, so the digest covers only the task.
		createdAnnotation: digest.Compute([]any{operation.To, task, c.Spec.Bootstrap}),
		sourceAnnotation:  r.getSourceVersions(ctx, c),
	}
	claim := specs.BuildInstanceClaim(c.Database, set, 0, c.getLargestSize())
	claim.Annotations[createdAnnotation] = c.state.Lineage
	if blocker, err = storage.EnsureClaim(ctx, r.Client, c.Database, claim); err != nil {
		return progress, blocker, err
	}
	starting := status.Worst(blocker, status.Reconciling(v1.ReasonProgressing, "starting pod %s", desired.Name))
	if len(c.bootstrapPods) == 0 {
		return progress, starting, r.createOneShotPod(ctx, c, desired, c.podSettings().Resources)
	}
	// The pod's name is fixed, so no two ever share the volume.
	pod := c.bootstrapPods[0]
	switch {
	case pod.DeletionTimestamp != nil || pod.Annotations[createdAnnotation] != desired.Annotations[createdAnnotation] ||
		pod.Status.Phase == corev1.PodSucceeded:
		return progress, starting, r.Remove(ctx, pod)
	case pod.Status.Phase == corev1.PodFailed:
		return agentapi.Progress{Failure: "pod " + pod.Name + " failed: " + pods.DescribeFailure(pod)}, status.Outcome{}, nil
	case !isRunning(pod):
		return progress, status.Worst(pods.Diagnose(pod), starting), nil
	}
	if progress, err = c.newAgentClient(pod).GetProgress(ctx); err == nil {
		if progress.Done && len(progress.Databases) < len(task.Databases) {
			progress = agentapi.Progress{Failure: "image: an image from before 0.3.0 imports only one database"}
		}
		return checkFallbackResult(operation, restore, progress), status.Outcome{}, nil
	}
	return progress, starting, nil // The agent does not listen yet.
}

// retryBootstrap deletes the pod of a failed bootstrap, with backoff. A change to one of its Secrets ends the delay.
func (r *databaseReconciler) retryBootstrap(ctx context.Context, c cluster, failure string) (status.Outcome, error) {
	const key = "bootstrap"
	pod, now := c.bootstrapPods[0], r.Clock.Now()
	if pod.Annotations[sourceAnnotation] != r.getSourceVersions(ctx, c) {
		return status.Outcome{}, r.Remove(ctx, pod)
	}
	cause, attempt := pod.Annotations[createdAnnotation]+pod.Annotations[sourceAnnotation], pod.Annotations[attemptAnnotation]
	if attempt == "" {
		c.state.Attempts.Record(key, cause, now)
		if err := r.saveState(ctx, c); err != nil {
			return status.Outcome{}, err
		}
		attempt = strconv.Itoa(c.state.Attempts.Count(key, cause))
		if err := r.PatchWithLock(ctx, pod, func() { pod.Annotations[attemptAnnotation] = attempt }); err != nil {
			return status.Outcome{}, err
		}
	}
	delay, exhausted := c.state.Attempts.GetDelay(key, cause, bootstrapBackoff, now)
	if exhausted {
		return status.Stalled("BootstrapFailed", "bootstrap: %s; after %s attempts it is not repeated: remove the cause, and %s",
			failure, attempt, rollout.RetryAdvice), nil
	}
	outcome := status.Stalled("BootstrapFailed", "bootstrap: %s; that was attempt %s of %d", failure, attempt, bootstrapBackoff.Limit)
	if delay > 0 {
		return outcome, nil
	}
	return outcome, r.Remove(ctx, pod)
}

// getSourceVersions returns the resource versions of the Secrets by which a bootstrap reaches its source.
func (r *databaseReconciler) getSourceVersions(ctx context.Context, c cluster) string {
	bootstrap := ptr.Deref(c.Spec.Bootstrap, v1.Bootstrap{})
	names := bootstrap.S3.ListSecrets()
	if bootstrap.Postgres != nil {
		names = append(names, bootstrap.Postgres.SecretName)
		for _, database := range bootstrap.Postgres.Databases {
			names = append(names, database.SecretName)
		}
	}
	var versions []string
	for _, name := range names {
		versions = append(versions, r.getSecretVersion(ctx, c.Namespace, name))
	}
	return strings.Join(versions, ",")
}

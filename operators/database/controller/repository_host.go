package controller

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/storage"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/postgres"
	"brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/operators/database/stored"
)

// revisionStoreTimeout is how long storing a revision may fail before that is reported. A switchover or a restart of the
// repository host fails an attempt too.
const revisionStoreTimeout = 15 * time.Second

// backupsResult is the state of a Database's backups.
type backupsResult struct {
	// outcome counts towards the Database's. Unhealthy backups alone do not keep it from being Ready.
	outcome status.Outcome
	// problem is why BackupsHealthy is false, and zero if it is true.
	problem status.Outcome
	// report is nil if the repository host could not be asked.
	report *agentapi.Report
	// empty says that the repository is known to hold nothing, without a report.
	empty bool
}

// reconcileRepositoryHost runs the repository host, asks it for the state of the backups, and has it store the Stack's revisions.
func (r *databaseReconciler) reconcileRepositoryHost(ctx context.Context, c cluster) (backupsResult, error) {
	if !c.Spec.Backup.IsEnabled() {
		disabled := status.Stalled("Disabled", "backup.enabled is false: nothing is backed up")
		return backupsResult{problem: disabled, empty: true}, r.recordRepository(ctx, c, nil)
	}
	applied, err := r.applyRepositoryHost(ctx, c)
	result := backupsResult{outcome: applied.outcome, empty: applied.empty}
	if err != nil {
		result.problem, _ = status.ClassifyError(err)
		return result, err
	}
	result.report, result.problem = c.getBackupsReport(ctx, applied.deployment)
	if c.state.GetLocationInUse(c.Database).Repository != specs.GetDesiredLocation(c.Database).Repository {
		result.report = nil // It describes another repository than the spec's.
	}
	blocker := applied.blocker
	if result.report == nil || blocker.Reason == v1.ReasonReferenceMissing || (result.report.Reason == v1.ReasonRepositoryFull && blocker.IsStalled()) {
		result.problem = status.Worst(blocker, result.problem)
	}
	if result.report == nil || result.report.Reason != "" {
		result.outcome = result.outcome.WithRequeueAfter(r.getBackupsPollInterval(c))
		return result, nil
	}
	progress, err := r.storeRevisions(ctx, c.Database, c.newAgentClient(findReadyPod(c.repositoryHostPods)), result.report)
	if !progress.Done {
		result.outcome = result.outcome.WithRequeueAfter(2 * time.Second)
	}
	if r.timers.measure(timerKey{c.UID, "revision not stored"}, !progress.Done, "") > revisionStoreTimeout && progress.Failure != "" {
		result.problem = status.Reconciling("RevisionNotStored", "cannot store the Stack's revision in the repository: %s", progress.Failure)
	}
	return result, err
}

type repositoryHostResult struct {
	// deployment is the live one. If there is none, it has only its name.
	deployment *appsv1.Deployment
	// blocker is what is wrong with the spec's repository, and outcome the part of that which counts towards the Database's.
	blocker, outcome status.Outcome
	// empty says that the repository's claim has never had a volume.
	empty bool
}

// applyRepositoryHost leaves a repository host that runs unchanged until its replacement could start.
func (r *databaseReconciler) applyRepositoryHost(ctx context.Context, c cluster) (repositoryHostResult, error) {
	result := repositoryHostResult{deployment: &appsv1.Deployment{Name: c.Name + agentapi.RepositoryHostSuffix}}
	exists, err := kube.Find(ctx, r.Client, c.Namespace, result.deployment.Name, result.deployment)
	if err != nil {
		return result, err
	}
	if s3 := c.Spec.Backup.S3; s3 != nil {
		result.blocker, err = r.checkSecretsExist(ctx, c.Namespace, "backup.s3", s3.ListSecrets())
	} else {
		result.empty, result.blocker, err = r.ensureRepositoryClaim(ctx, c)
	}
	if result.blocker.IsRejection() {
		result.outcome = result.blocker
	}
	if err != nil || (exists && (result.blocker.IsRejection() || result.blocker.Reason == v1.ReasonReferenceMissing)) {
		return result, err
	}
	blockedBy := func(blocker status.Outcome) repositoryHostResult {
		result.blocker, result.outcome = blocker, status.Worst(result.outcome, blocker)
		return result
	}
	if invalid := specs.CheckBackup(c.Database); invalid != nil {
		return blockedBy(status.Stalled(v1.ReasonInvalidSpec, "%v", invalid)), nil
	}
	var live *appsv1.Deployment
	if exists {
		live = result.deployment
	}
	update, err := r.reconcileRepositoryHostSettings(ctx, c, live)
	if err != nil || update.IsRejection() {
		return blockedBy(update), err
	}
	result.outcome = status.Worst(result.outcome, update)
	settings := c.state.RepositoryHost.Current
	desired := r.newBuilder(c).BuildRepositoryHost(settings, c.state.Lineage)
	desired.Annotations = map[string]string{podSettingsAnnotation: settings.Digest()}
	rejection, err := status.SplitError(r.Apply(ctx, c.Database, specs.BuildRepositoryHostService(c.Name), desired))
	if err != nil || rejection.IsSet() {
		return blockedBy(rejection), err
	}
	result.deployment = desired
	return result, r.recordRepository(ctx, c, &stored.Repository{S3: c.Spec.Backup.S3})
}

func (r *databaseReconciler) ensureRepositoryClaim(ctx context.Context, c cluster) (empty bool, outcome status.Outcome, err error) {
	var claim corev1.PersistentVolumeClaim
	if _, err := r.findOwned(ctx, c.Database, specs.GetRepositoryClaimName(c.Name), &claim); err != nil {
		return false, outcome, err
	}
	outcome, err = storage.EnsureClaim(ctx, r.Client, c.Database, specs.BuildRepositoryClaim(c.Database, c.getLargestSize()))
	return claim.Spec.VolumeName == "", outcome, err
}

// getBackupsReport returns the repository host's report or nil, and why the backups are not healthy.
func (c cluster) getBackupsReport(ctx context.Context, deployment *appsv1.Deployment) (*agentapi.Report, status.Outcome) {
	const reasonUnavailable = "RepositoryAway"
	pod := findReadyPod(c.repositoryHostPods)
	// The pod of an earlier spec would report on another repository.
	if pod == nil || !isRolledOut(deployment) {
		problem := status.Worst(getPodRejection(deployment), status.Reconciling(reasonUnavailable, "the pod of Deployment %s is not running", deployment.Name))
		for _, pod := range c.repositoryHostPods {
			problem = status.Worst(pods.Diagnose(pod), problem)
		}
		return nil, problem
	}
	report, err := c.newAgentClient(pod).GetReport(ctx)
	if err != nil {
		return nil, status.Reconciling(reasonUnavailable, "the pod of Deployment %s does not answer: %s", deployment.Name, postgres.DescribeError(err))
	}
	if current := c.currentSet(); report.Reason == "" && current != nil && report.Stanza != current.Stanza {
		report.Reason, report.Message = v1.ReasonNoBackupYet, "the first backup has not finished yet"
	}
	if report.Reason == v1.ReasonNoPrimary && c.primary != nil {
		report.Message = "the pod of Deployment " + deployment.Name + " has yet to reach the primary"
	}
	if report.Reason == "" {
		return &report, status.Outcome{}
	}
	return &report, status.Reconciling(report.Reason, "%s", report.Message)
}

func isRolledOut(deployment *appsv1.Deployment) bool {
	return deployment.Status.ObservedGeneration == deployment.Generation && deployment.Status.UpdatedReplicas == deployment.Status.Replicas
}

func getPodRejection(deployment *appsv1.Deployment) status.Outcome {
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure {
			return status.Stalled(v1.ReasonPodsRejected, "%s", condition.Message)
		}
	}
	return status.Outcome{}
}

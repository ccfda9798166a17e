package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/patroni"
	"brolly.dev/brolly/operators/database/volumeset"
)

type volumeSetsResult struct {
	outcome status.Outcome
	// cluster is as observed on the volume set that is current after the step. It has no primary if that is being stopped.
	cluster cluster
	// progress describes what the operation is doing, where its step alone does not.
	progress string
	// upgradePending says that a major upgrade is about to begin.
	upgradePending bool
}

// reconcileVolumeSets decides which volumes the instances use, and advances a restore, an upgrade or a bootstrap by
// one step. It returns an error for as long as no instance may run.
func (r *databaseReconciler) reconcileVolumeSets(ctx context.Context, c cluster, backups backupsResult) (volumeSetsResult, error) {
	if err := r.labelReplacedClaims(ctx, c); err != nil { // An undo does not pass its check while they have the label.
		return volumeSetsResult{cluster: c}, err
	}
	blocker := c.getInitializationBlocker(backups)
	observed, result, err := r.observeOperation(ctx, c, blocker)
	if err != nil {
		return result, err
	}
	previousSet := c.state.Current
	if err := r.advanceOperation(ctx, c, observed, backups.report); err != nil {
		return result, err
	}
	if c.state.Current != previousSet {
		if c.volumeSetObjects, err = r.observeVolumeSet(ctx, c); err != nil {
			result.cluster.probeResult = probeResult{} // It describes the previous volume set.
			return result, err
		}
		c = r.probeInstances(ctx, c, c.identity)
		result.cluster = c
	}
	if err := r.removeAll(ctx, c.listDiscarded()); err != nil {
		return result, err
	}
	operation := c.state.Operation
	if operation != nil {
		result.outcome = result.outcome.WithRequeueAfter(time.Second / 2)
	}
	switch {
	case !c.state.IsHalted():
		if err := r.removeStale(ctx, c); err != nil {
			return result, err
		}
		result.outcome = status.Worst(result.outcome, c.evaluateVolumeSets(result.progress))
		return result, nil
	case operation == nil:
		return result, status.Worst(blocker, status.Reconciling(v1.ReasonProgressing, "starting")).WithRequeueAfter(time.Second).Err()
	}
	result.progress = cmp.Or(c.describeStopping(r.Clock.Now()), result.progress)
	if err := r.stopInstances(ctx, c); err != nil {
		return result, err
	}
	result.cluster.primary = nil
	return result, newOperationOutcome(operation, result.progress).Err()
}

// observeOperation gathers the inputs of the state machine, for which it runs the operation's checks and its bootstrap pod.
func (r *databaseReconciler) observeOperation(ctx context.Context, c cluster, blocker status.Outcome) (volumeset.ObservedState, volumeSetsResult, error) {
	observed, result := c.buildObservedState(r.Clock.Now()), volumeSetsResult{cluster: c}
	observed.MayInitialize = !blocker.IsSet()
	restores, err := r.listOpenRestores(ctx, c.Database)
	if err != nil {
		return observed, result, err
	}
	var current *v1.DatabaseRestore
	for _, restore := range restores {
		fallbacks, err := r.listFallbacks(ctx, c, restore.Spec.RestoreTarget)
		if err != nil {
			return observed, result, err
		}
		observed.Requests = append(observed.Requests, volumeset.Request{
			ID: string(restore.UID), Name: restore.Name, Undo: restore.Spec.Undo, Hold: restore.Spec.Hold, FallbackCount: len(fallbacks),
		})
		if c.state.Operation != nil && c.state.Operation.ID == string(restore.UID) {
			current = restore
		}
	}
	if observed.AllHealthy && c.version() < c.desiredVersion() && c.state.Upgrade == nil {
		if result.outcome, err = r.checkNoMigration(ctx, c, fmt.Sprint("upgrading to ", c.desiredVersion())); err != nil {
			return observed, result, err
		}
		observed.AllHealthy, result.upgradePending = !result.outcome.IsSet(), true
	}
	if observed.Rejection, err = r.checkSwitch(ctx, c); err != nil {
		return observed, result, err
	}
	result.progress = observed.Rejection.Message
	if !c.state.NeedsBootstrapPod() {
		return observed, result, nil
	}
	bootstrap, err := r.reconcileBootstrapPod(ctx, c, current)
	observed.BootstrapProgress, observed.BootstrapBlocker = bootstrap.progress, bootstrap.blocker
	result.outcome, result.progress = status.Worst(result.outcome, bootstrap.outcome), cmp.Or(bootstrap.blocker.Message, bootstrap.progress.Step)
	return observed, result, err
}

// listOpenRestores returns the restores that are valid and have neither ended nor been withdrawn, oldest first.
func (r *databaseReconciler) listOpenRestores(ctx context.Context, database *v1.Database) ([]*v1.DatabaseRestore, error) {
	restores, err := reconciler.ListTriggers[*v1.DatabaseRestore](ctx, r.Client, database)
	return slices.DeleteFunc(restores, func(restore *v1.DatabaseRestore) bool {
		_, ended := status.GetResult(restore)
		_, invalid := restore.Spec.Time.Parse() // Its own controller reports that.
		return ended || invalid != nil || (restore.DeletionTimestamp != nil && restore.Spec.Hold)
	}), err
}

func (c cluster) buildObservedState(now time.Time) volumeset.ObservedState {
	observed := volumeset.ObservedState{
		Now:             now,
		Version:         c.desiredVersion(),
		UpgradeID:       digest.Compute([]any{c.desiredVersion(), c.state.Accepted, c.Spec.Storage}),
		HasBootstrap:    c.Spec.Bootstrap != nil,
		ClaimCounts:     map[int]int{},
		HasBootstrapPod: len(c.bootstrapPods) > 0,
		HasInstances:    c.statefulSet != nil || len(c.pods) > 0,
		Quorum:          c.endpoints.Quorum(),
		InitialQuorum:   map[string]string{patroni.LeaderKey: c.getInstanceName(0)},
		HasStarted:      c.hasStarted(),
		Serving:         c.primary != nil && (c.provisioned || c.primary.report.IsDatabaseDropped()),
		AllHealthy:      c.provisioned && !c.hasInstance(func(one *instance) bool { return !one.Primary && !one.Streaming }),
	}
	for number, setClaims := range c.claimsBySet {
		observed.ClaimCounts[number] = len(setClaims)
	}
	return observed
}

// hasStarted reports whether an instance has started on the current volumes.
func (c cluster) hasStarted() bool {
	identifier, _ := c.endpoints.Annotation(patroni.Config, patroni.InitializeKey)
	return c.primary != nil || (identifier != "" && identifier != placeholderIdentifier)
}

// advanceOperation takes one step of the state machine, and stores c.state. report may be nil.
func (r *databaseReconciler) advanceOperation(ctx context.Context, c cluster, observed volumeset.ObservedState, report *agentapi.Report) error {
	if metav1.HasAnnotation(c.ObjectMeta, v1.RequestRetryUpgrade) {
		if err := r.consumeRequest(ctx, c.Database, v1.RequestRetryUpgrade); err != nil {
			return err
		}
		c.state.Upgrade = nil
	}
	if current := c.currentSet(); report != nil && report.TimelineConflict && current != nil && current.Stanza == report.Stanza {
		c.state.NameStanza(current.Number, observed.Now)
	}
	event := c.state.Advance(observed)
	withRevision := c.Spec.Bootstrap != nil && c.Spec.Bootstrap.WithRevision
	if operation := c.state.Operation; operation != nil && operation.Kind == volumeset.Bootstrap && !withRevision {
		operation.Result.RevisionFile = nil
	} else if operation != nil && operation.Kind == volumeset.Restore && c.state.Bootstrap != nil {
		c.state.Bootstrap.Result.RevisionFile = nil // The state's ConfigMap may have room for only one revision.
	}
	if err := r.saveState(ctx, c); err != nil {
		return err
	}
	r.RecordOutcome(c.Database, event)
	if err := r.consumeRequest(ctx, c.Database, v1.RequestUseVolumes); err != nil {
		return err
	}
	return r.labelReplacedClaims(ctx, c)
}

// evaluateVolumeSets returns the outcome of a database whose instances may run, as far as its volumes decide it.
func (c cluster) evaluateVolumeSets(progress string) status.Outcome {
	operation, failed := c.state.Operation, c.state.Upgrade
	switch {
	case operation != nil && operation.Step == volumeset.Starting:
		return newOperationOutcome(operation, progress)
	case c.version() > c.desiredVersion():
		return status.Stalled(v1.ReasonInvalidSpec, "version: the volumes hold PostgreSQL %d, and a major version cannot be lowered", c.version())
	case failed != nil:
		return status.Stalled("UpgradeFailed", "%s failed, so version %d runs on its old volumes: %s; set version back, or annotate the Database with %s=now",
			failed.Title(), c.version(), failed.Failure, v1.RequestRetryUpgrade)
	case c.version() < c.desiredVersion():
		return status.Reconciling("Upgrade", "the upgrade to %d waits until every instance is healthy", c.desiredVersion())
	}
	return status.Outcome{}
}

func newOperationOutcome(operation *volumeset.Operation, progress string) status.Outcome {
	return status.Reconciling(string(operation.Kind), "%s: %s", operation.Title(), describeOperation(operation, progress))
}

var stepDescriptions = map[volumeset.Step]string{
	volumeset.Checking:  "checking that the instances could start",
	volumeset.Building:  "starting",
	volumeset.Prepared:  "the fresh volume is ready",
	volumeset.Stopping:  "stopping the instances",
	volumeset.Starting:  "starting on the new volumes",
	volumeset.Returning: "returning to the old volumes",
}

func describeOperation(operation *volumeset.Operation, progress string) string {
	return cmp.Or(progress, stepDescriptions[operation.Step])
}

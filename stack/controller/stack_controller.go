package controller

import (
	"context"
	"crypto/hpke"

	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/olm"
)

// stackReconciler reconciles Stacks. Its phases are in the files stack_*.go.
type stackReconciler struct {
	stackClient
	// sealingKey opens what a pod has read of the generated secrets in a bucket. It is only ever in memory.
	sealingKey hpke.PrivateKey
	podLogs    coreclient.PodsGetter
	operators  *olm.Watcher
}

func (r *stackReconciler) register(ctx context.Context) error {
	return reconciler.Register(ctx, r.Client, reconciler.Options[*v1.Stack]{
		Reconcile:      r.reconcile,
		Pause:          r.pause,
		Finalize:       r.finalize,
		CollectMetrics: collectMetrics,
		ReconcileAll:   r.operators.Changed,
		Reads:          []client.Object{kube.NewMetadata(workload.ConfigMapKind)},
		References:     listConfigMapReferences,
		Triggers: []reconciler.Trigger{
			{
				Kind: &v1.StackRestore{}, Resource: func(restore client.Object) string {
					return restore.(*v1.StackRestore).Spec.Stack
				},
			},
			{
				Kind: &v1.DatabaseRestore{}, Resource: func(restore client.Object) string {
					return restore.GetLabels()[v1.LabelStack]
				},
			},
		},
	})
}

func (r *stackReconciler) reconcile(ctx context.Context, stack *v1.Stack) (status.Outcome, error) {
	// Each phase gets the snapshot by value, and returns the objects that it has changed.
	s, err := r.observer.ReadCached(ctx, stack)
	if err != nil {
		return status.Outcome{}, err
	}
	var phases status.Phases
	// These two also run for an invalid spec, which must block neither a node's drain nor a password's rotation.
	phases.Record(r.releaseJobPods(ctx, s))
	restartsOutcome, err := r.reconcileRestarts(ctx, s)
	phases.Record(err)
	desired, err := compose.Checked(stack)
	if err != nil {
		return phases.Result(status.Stalled(v1.ReasonInvalidSpec, "%v", err))
	}
	operators := r.operators.Summary()
	if operators == nil {
		return status.Outcome{}, status.ErrStale
	}
	setOperatorsStatus(stack, operators)
	if err := checkOperators(&stack.Spec, operators); err != nil {
		return status.Outcome{}, err
	}

	if err := r.discardObsoleteHistory(ctx, s, desired); err != nil {
		return status.Outcome{}, err
	}

	// Claims and the database are not part of a revision: they follow the spec at once.
	if err := r.switchClaims(ctx, s); err != nil {
		return status.Outcome{}, err
	}
	claimsOutcome, err := r.reconcileClaims(ctx, s, desired, findRestoredApplication(s))
	mayMountClaims := phases.Record(err) // After an error, a claim with a desired name may belong to someone else.
	var databaseOutcome status.Outcome
	s.Database, databaseOutcome, err = r.reconcileDatabase(ctx, s, desired)
	phases.Record(err)
	if !mayMountClaims {
		return phases.Result(claimsOutcome, databaseOutcome)
	}
	data, err := r.reconcileData(ctx, s, desired, &phases)
	if !phases.Record(err) {
		return phases.Result(claimsOutcome, databaseOutcome)
	}

	result, err := r.reconcileRelease(ctx, s, desired, databaseOutcome, data)
	if !phases.Record(err) {
		return phases.Result(claimsOutcome, databaseOutcome)
	}
	s.Revisions = result.revisions

	phases.RecordOutcome(r.prunePullPods(ctx, s))
	phases.RecordOutcome(r.reconcileConfigCopies(ctx, s, s.Revisions.FindLastSuccessful()))

	var workloadsOutcome status.Outcome
	s.Workloads, workloadsOutcome, err = r.reconcileWorkloads(ctx, s, desired, result.decision.Placements)
	// These three rely on the workloads being as the decision has them.
	if phases.Record(err) {
		phases.Record(r.removeUnusedDatabase(ctx, s, result.decision))
		phases.Record(r.reconcileJobs(ctx, s, desired, result.decision.Run))
		phases.Record(r.reconcileRecovery(ctx, s, result.decision))
	}
	s.Revisions, err = r.pruneRevisions(ctx, s, desired, result.restoredRevision)
	if phases.Record(err) {
		phases.Record(r.pruneJobs(ctx, s))
	}
	phases.Record(r.reconcileSecondOwner(ctx, s))
	problems, err := r.reconcileVolumeBackups(ctx, s, data.volumesResult, result.restorePoint)
	phases.Record(err)
	for _, problem := range problems {
		phases.RecordOutcome(status.RequeueAfter(problem.RequeueAfter), nil)
	}
	if phases.Record(setStatus(stack, s, result.decision.Step)) {
		setBackupsStatus(s, desired, data.volumesResult, problems, data.secretsWait)
	}
	return phases.Result(claimsOutcome, databaseOutcome, workloadsOutcome, result.decision.Outcome, restartsOutcome)
}

// dataResult is the result of reconcileData.
type dataResult struct {
	volumesResult
	// volumeWait and secretsWait are set while no pod may start, as it would miss files or a generated secret.
	volumeWait, secretsWait status.Outcome
}

// reconcileData runs the phases that give the workloads their files and their generated secrets. After an error, it is not known
// whether a claim may be mounted.
func (r *stackReconciler) reconcileData(ctx context.Context, s observe.Snapshot, desired *compose.Application,
	phases *status.Phases,
) (result dataResult, err error) {
	if result.volumesResult, err = r.observeVolumes(ctx, s, desired); err != nil {
		return result, err
	}
	if result.volumeWait, err = r.reconcileVolumeBootstraps(ctx, s, result.volumesResult); err != nil {
		return result, err
	}
	phases.Record(r.reconcileClaimLabels(ctx, s))
	result.secretsWait, err = r.reconcileGeneratedSecrets(ctx, s, desired, result.builder)
	if !phases.Record(err) {
		result.secretsWait = status.Reconciling(v1.ReasonRetrying, "%v", err)
	}
	// A running application is ready without a bucket, but its pods cannot restart without a secret.
	if result.secretsWait.Reason == reasonSecretLost {
		phases.RecordOutcome(result.secretsWait, nil)
	}
	phases.RecordOutcome(status.RequeueAfter(result.secretsWait.RequeueAfter), nil)
	return result, nil
}

// pause pauses the components too, and suspends the timeouts of a release in progress.
func (r *stackReconciler) pause(ctx context.Context, stack *v1.Stack) error {
	s, err := r.observer.ReadCached(ctx, stack)
	if err != nil {
		return err
	}
	if err := r.releaseJobPods(ctx, s); err != nil {
		return err
	}
	for _, component := range s.ListComponents() {
		lifecycle, _ := component.Common()
		if lifecycle.Paused {
			continue
		}
		if err := r.PatchWithLock(ctx, component, func() { lifecycle.Paused = true }); err != nil {
			return err
		}
	}
	if err := r.reconcileSecondOwner(ctx, s); err != nil {
		return err
	}
	target := s.Revisions.Latest()
	if target == nil {
		return nil
	}
	record, err := target.ReadRecord()
	if err != nil || !record.IsInProgress() || record.Suspended {
		return err
	}
	record.Suspended = true
	_, err = r.writeRecord(ctx, s, record, status.Outcome{})
	return err
}

// checkOperators returns an error if an operator that the spec needs is missing or too old.
func checkOperators(spec *v1.StackSpec, operators *olm.Summary) error {
	for i, isNeeded := range []bool{spec.Server != nil, len(spec.Services) > 0, spec.Database != nil} {
		problem := operators.Check(v1.Operators[1+i])
		if isNeeded && problem.IsSet() {
			problem.Message += "; nothing is changed until then"
			return problem.Err()
		}
	}
	return nil
}

package controller

import (
	"context"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/monitors"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/patroni"
	"brolly.dev/brolly/operators/database/specs"
)

// databaseReconciler reconciles Databases. It also carries out their restores, so that only one controller ever stops
// a database's instances.
type databaseReconciler struct {
	databaseClient
	// image is the PostgreSQL image of this version of Brolly.
	image     string
	openShift bool

	timers      timers
	credentials *lru.Cache[types.UID, verifiedCredentials]
	samples     *lru.Cache[types.UID, sample]
	// databaseCount is the number of Databases in the cache, as of the ten-second period countPeriod.
	databaseCount, countPeriod atomic.Int64
}

func newDatabaseReconciler(c databaseClient, image string, openShift bool) *databaseReconciler {
	return &databaseReconciler{
		databaseClient: c, image: image, openShift: openShift,
		timers:      newTimers(c.Clock),
		credentials: reconciler.NewLRU[types.UID, verifiedCredentials](maxDatabaseCount),
		samples:     reconciler.NewLRU[types.UID, sample](maxDatabaseCount),
	}
}

func (r *databaseReconciler) register(ctx context.Context) error {
	return reconciler.Register(ctx, r.Client, reconciler.Options[*v1.Database]{
		Reconcile:        r.reconcile,
		Finalize:         r.finalize,
		Reads:            []client.Object{kube.NewMetadata("Secret"), monitors.NewCRDMetadata()},
		References:       listReferences,
		IsRelevantUpdate: isRelevantUpdate,
		CollectMetrics:   r.collectMetrics,
		Triggers: []reconciler.Trigger{
			{Kind: &v1.DatabaseBackup{}, Resource: func(backup client.Object) string { return backup.(*v1.DatabaseBackup).Spec.Database }},
			{Kind: &v1.DatabaseRestore{}, Resource: func(restore client.Object) string { return restore.(*v1.DatabaseRestore).Spec.Database }},
		},
	})
}

func listReferences(database *v1.Database) []objectmeta.Reference {
	spec := database.Spec
	secretNames := spec.Backup.S3.ListSecrets()
	if spec.External != nil {
		secretNames = append(secretNames, spec.External.SecretName)
	}
	if spec.PasswordSecret != nil {
		secretNames = append(secretNames, spec.PasswordSecret.Name)
	}
	if database.Annotations[v1.AnnotationGeneratedSecrets] != "" {
		secretNames = append(secretNames, v1.FormatGeneratedSecretName(getStackName(database)))
	}
	references := []objectmeta.Reference{monitors.PodMonitorCRD}
	for _, name := range secretNames {
		references = append(references, objectmeta.Reference{Kind: "Secret", Name: name})
	}
	return references
}

func (r *databaseReconciler) reconcile(ctx context.Context, database *v1.Database) (status.Outcome, error) {
	database.Status.Binding = &corev1.LocalObjectReference{Name: database.Name}
	if database.Spec.External != nil {
		return r.reconcileExternal(ctx, database)
	}
	observed, err := r.observe(ctx, database)
	if err != nil {
		return status.Outcome{}, err
	}
	var phases status.Phases
	results := r.runPhases(ctx, observed, &phases)
	outcome, err := phases.Result()
	if results.cluster.instances != nil {
		outcome = r.setStatus(results, outcome)
		r.recordSample(results)
	}
	if err != nil {
		return status.Outcome{}, err
	}
	return outcome.WithRequeueAfter(r.getProbeDelay(results.cluster, outcome)), nil
}

// phaseResults is what status and metrics are computed from. The fields of a phase that did not run are zero.
type phaseResults struct {
	cluster cluster
	backups backupsResult
	// progress describes what a restore, an upgrade or a bootstrap is doing.
	progress string
	dynamic  patroni.Dynamic
	size     resource.Quantity
	// provisioned says that the application can sign in.
	provisioned bool
	// updating says that a restart, a switchover or an upgrade is pending or under way.
	updating bool
	// switchedOver says that this reconcile has moved the primary.
	switchedOver bool
	// generatedSecrets is nil if the database has not been read.
	generatedSecrets *v1.StoredSecrets
	// migrationLock is nil unless a Stack's migration waits for a lock.
	migrationLock *v1.LockWait
}

// runPhases runs each phase whose inputs are available. Most phases report a problem in their outcome and succeed:
// an invalid parameter must not stop a volume from growing, or a replica from being repaired.
func (r *databaseReconciler) runPhases(ctx context.Context, c cluster, phases *status.Phases) (results phaseResults) {
	identity, outcome, err := r.reconcileCertificates(ctx, c.Database)
	if !phases.RecordOutcome(outcome, err) {
		return phaseResults{cluster: c}
	}
	c = r.probeInstances(ctx, c, identity)
	lock, outcome, err := r.reconcileMigrationLock(ctx, c)
	phases.RecordOutcome(outcome, err)
	results.migrationLock = lock
	phases.Record(r.resetAttempts(ctx, c))
	password, outcome, err := r.reconcileCredentials(ctx, c)
	phases.RecordOutcome(outcome, err)

	results.generatedSecrets, err = r.reconcileGeneratedSecrets(ctx, c)
	phases.Record(err)

	preflight, err := r.reconcilePreflight(ctx, c)
	hasSettings := phases.RecordOutcome(preflight.outcome, err)
	var settings podSettingsResult
	if hasSettings {
		settings, err = r.reconcilePodSettings(ctx, c)
		hasSettings = phases.RecordOutcome(settings.outcome, err)
	}
	results.cluster, results.updating = c, preflight.running
	var instances instancesResult
	if hasSettings {
		phases.Record(r.Apply(ctx, c.Database, specs.BuildNetworkPolicy(c.Database, r.Namespace)))
		results.backups, err = r.reconcileRepositoryHost(ctx, c)
		phases.RecordOutcome(results.backups.outcome, err)
		phases.Record(r.reconcileVerification(ctx, c))

		volumes, err := r.reconcileVolumeSets(ctx, c, results.backups)
		c = volumes.cluster // The instances may have moved to another volume set.
		if phases.RecordOutcome(volumes.outcome, err) {
			instances = r.runInstancePhases(ctx, c, settings.rejections, phases)
		}
		results.cluster, results.progress, results.dynamic, results.size = c, volumes.progress, instances.dynamic, instances.size
		results.updating = results.updating || volumes.upgradePending || instances.recreating
	}

	results.provisioned, outcome, err = r.reconcileProvisioning(ctx, c, password)
	phases.RecordOutcome(outcome, err)
	hasOwners, outcome, err := r.reconcileExtraDatabases(ctx, c, false)
	phases.RecordOutcome(outcome, err)
	results.provisioned = results.provisioned && hasOwners
	if instances.rollout != nil {
		step, err := r.reconcileRollout(ctx, *instances.rollout)
		phases.RecordOutcome(step.outcome, err)
		results.updating, results.switchedOver = results.updating || instances.rollout.isUpdating(), step.switchedOver
	}
	return results
}

type instancesResult struct {
	dynamic patroni.Dynamic
	size    resource.Quantity
	// recreating says that the StatefulSet is being created again.
	recreating bool
	// rollout is nil unless the StatefulSet has been applied.
	rollout *rolloutInput
}

// runInstancePhases runs the phases that create the instances, for a database whose volumes may be used.
func (r *databaseReconciler) runInstancePhases(ctx context.Context, c cluster, rejections map[string]status.Outcome,
	phases *status.Phases,
) instancesResult {
	promotion, err := r.reconcilePromotion(ctx, c)
	configured := phases.Record(err)
	var configuration patroniResult
	if configured {
		configuration, err = r.reconcilePatroni(ctx, c, promotion)
		configured = phases.RecordOutcome(configuration.outcome, err)
	}
	result := instancesResult{dynamic: configuration.dynamic, size: c.getLargestSize()}
	hasClaims := phases.RecordOutcome(r.reconcileClaims(ctx, c))
	if !configured || !hasClaims || !phases.Record(r.forcePromotion(ctx, c, promotion, configuration.endpoints)) {
		return result
	}
	applied, err := r.reconcileStatefulSet(ctx, c)
	result.recreating = applied.recreating
	if phases.RecordOutcome(applied.outcome, err) {
		input, conflicts := r.compareInstances(c, applied, configuration.dynamic, promotion, rejections)
		phases.RecordOutcome(conflicts, nil)
		result.rollout = &input
	}
	return result
}

func (r *databaseReconciler) newBuilder(c cluster) specs.Builder {
	return specs.Builder{Database: c.Database, OpenShift: r.openShift}
}

package controller

import (
	"cmp"
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/patroni"
	"brolly.dev/brolly/operators/database/postgres"
	"brolly.dev/brolly/operators/database/retained"
	"brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/operators/database/stored"
)

// purgeTimeout is how long the deletion of a Database waits for its backups to be deleted from their bucket.
const purgeTimeout = 30 * time.Minute

// finalize shuts the instances down while they still have their permissions, so that Patroni's state is left
// consistent. Then, if the deletion policy says so, it deletes the data.
func (r *databaseReconciler) finalize(ctx context.Context, database *v1.Database) (status.Outcome, error) {
	var statefulSet appsv1.StatefulSet
	found, err := kube.Find(ctx, r.Live, database.Namespace, database.Name, &statefulSet)
	if err != nil {
		return status.Outcome{}, err
	}
	if slices.Contains(database.Finalizers, metav1.FinalizerOrphanDependents) || (found && !metav1.IsControlledBy(&statefulSet, database)) {
		return status.Ready(""), nil // It was deleted with --cascade=orphan, and keeps running.
	}
	if found {
		status.SetCondition(database, v1.Available, false, v1.ReasonDeleting, "being deleted")
		err := r.Remove(ctx, &statefulSet, client.PropagationPolicy(metav1.DeletePropagationForeground))
		return status.Reconciling(v1.ReasonDeleting, "shutting the instances down"), err
	}
	state, err := r.readState(ctx, database)
	if _, unreadable := status.ClassifyError(err); unreadable {
		state = &stored.State{} // No restore can have begun on it, and it must not block the deletion.
	} else if err != nil {
		return status.Outcome{}, err
	}
	if outcome, err := r.interruptRestore(ctx, cluster{Database: database, state: state}); err != nil || !outcome.IsReady() {
		return outcome, err
	}
	if deletes, err := r.deletesData(ctx, database); !deletes {
		return status.Ready(""), err
	}
	if outcome, err := r.purgeBucket(ctx, database); err != nil || !outcome.IsReady() {
		return outcome, err
	}
	for _, earlier := range state.EarlierRepositories {
		if earlier.S3 != nil {
			location := specs.GetRepositoryLocation(database, earlier.S3).Repository
			r.RecordWarning(database, "BackupsLeft", "backups are left in %s, which was in use earlier", location)
		}
	}
	return status.Ready(""), r.removeRetained(ctx, database)
}

func (r *databaseReconciler) removeRetained(ctx context.Context, database *v1.Database) error {
	for _, kind := range append([]client.Object{&corev1.PersistentVolumeClaim{}}, retained.ListStateKinds()...) {
		objects, err := r.ListOwnedLive(ctx, database, kind)
		if err != nil {
			return err
		}
		for _, object := range objects {
			// An external database has only its Secret. The rest is retained from a managed database of its name.
			if database.Spec.External != nil && !retained.IsBindingSecret(database, object) {
				continue
			}
			if err := r.Remove(ctx, object); err != nil {
				return err
			}
		}
	}
	return nil
}

// deletesData reports whether the data is deleted with a Database. That of a Stack is deleted only with the Stack, which
// would else create an empty database.
func (r *databaseReconciler) deletesData(ctx context.Context, database *v1.Database) (bool, error) {
	if name := getStackName(database); name != "" {
		var stack v1.Stack
		if found, err := kube.Find(ctx, r.Live, database.Namespace, name, &stack); found || err != nil {
			return metav1.IsControlledBy(database, &stack) && stack.DeletionTimestamp != nil && stack.Spec.DeletionPolicy == v1.Delete, err
		}
	}
	return database.Spec.DeletionPolicy == v1.Delete, nil
}

// interruptRestore ends a restore that is under way, so that its resource reports what a later Database of this name finds.
func (r *databaseReconciler) interruptRestore(ctx context.Context, c cluster) (status.Outcome, error) {
	if c.state.Operation == nil {
		return status.Ready(""), nil
	}
	var err error
	if c.volumeSetObjects, err = r.observeVolumeSet(ctx, c); err != nil {
		return status.Outcome{}, err
	}
	// An operation deletes the StatefulSet without its pods.
	var remaining []client.Object
	for _, pod := range c.pods {
		remaining = append(remaining, pod)
	}
	if remaining != nil {
		return status.Reconciling(v1.ReasonDeleting, "shutting the instances down").WithRequeueAfter(time.Second), r.removeAll(ctx, remaining)
	}
	var config corev1.Endpoints // The cache may not show that an instance has started.
	if _, err := kube.Find(ctx, r.Live, c.Namespace, c.Name+patroni.Config, &config); err != nil {
		return status.Outcome{}, err
	}
	if specs.GetSetNumber(&config) == c.state.Current {
		c.endpoints[patroni.Config] = &config
	}
	event := c.state.Interrupt(r.Clock.Now(), c.hasStarted())
	if !event.IsSet() {
		return status.Ready(""), nil
	}
	r.RecordOutcome(c.Database, event)
	return status.Ready(""), r.saveState(ctx, c)
}

// purgeBucket deletes the database's backups from its bucket. An unavailable bucket does not block the deletion for long.
func (r *databaseReconciler) purgeBucket(ctx context.Context, database *v1.Database) (status.Outcome, error) {
	if database.Spec.Backup.S3 == nil || !database.Spec.Backup.IsEnabled() {
		return status.Ready(""), nil
	}
	host, err := r.findRepositoryHost(ctx, database)
	if err != nil {
		return status.Outcome{}, err
	}
	progress := agentapi.Progress{Failure: "the pod that reaches it is not running"}
	if host != nil {
		if progress, err = host.SendRequest(ctx, agentapi.Request{ID: string(database.UID), Kind: agentapi.Purge}); err != nil {
			progress.Failure = postgres.DescribeError(err)
		}
	}
	if progress.Failure == "" && !progress.Done && r.Clock.Since(database.DeletionTimestamp.Time) < purgeTimeout {
		return status.Reconciling(v1.ReasonDeleting, "deleting the backups").WithRequeueAfter(time.Second), nil
	}
	if !progress.Done {
		r.RecordWarning(database, "BackupsLeft", "backups are left in %s: %s",
			specs.GetDesiredLocation(database).Repository, cmp.Or(progress.Failure, "to delete them takes too long"))
	}
	return status.Ready(""), nil
}

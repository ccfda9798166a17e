package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/postgres"
)

// checkNoMigration returns the zero Outcome unless the Stack's migration runs, and else one that says that step waits
// for it. The Stack, for its part, starts no Job while the condition Updating is true.
func (r *databaseReconciler) checkNoMigration(ctx context.Context, c cluster, step string) (status.Outcome, error) {
	stack := getStackName(c.Database)
	if stack == "" || c.primary == nil {
		return status.Outcome{}, nil
	}
	var jobs batchv1.JobList
	selector := client.MatchingLabels{v1.LabelManagedBy: v1.StackOperator, v1.LabelStack: stack}
	if err := r.Live.List(ctx, &jobs, client.InNamespace(c.Namespace), selector); err != nil {
		return status.Outcome{}, err
	}
	for _, job := range jobs.Items {
		finished := slices.ContainsFunc(job.Status.Conditions, func(condition batchv1.JobCondition) bool {
			return condition.Status == corev1.ConditionTrue && (condition.Type == batchv1.JobComplete || condition.Type == batchv1.JobFailed)
		})
		if !finished && slices.Contains(v1.MigrationComponents, job.Labels[v1.LabelComponent]) {
			return status.Reconciling("Updating", "%s: waiting for Job %s to end", step, job.Name).WithRequeueAfter(2 * time.Second), nil
		}
	}
	return status.Outcome{}, nil
}

// lockPollInterval is how often the locks of a running migration are read.
const lockPollInterval = 2 * time.Second

// reconcileMigrationLock returns the lock that the Stack's migration waits for, or nil. It cancels a statement that has
// waited for longer than the migration's lockTimeout, as not every driver passes that on from PGOPTIONS.
func (r *databaseReconciler) reconcileMigrationLock(ctx context.Context, c cluster) (*v1.LockWait, status.Outcome, error) {
	encoded, isRunning := c.Annotations[v1.AnnotationMigration]
	if !isRunning || c.primary == nil || !c.provisioned {
		return nil, status.Outcome{}, nil
	}
	var migration v1.RunningMigration
	if err := json.Unmarshal([]byte(encoded), &migration); err != nil {
		return nil, status.Outcome{}, fmt.Errorf("annotation %s: %w", v1.AnnotationMigration, err)
	}
	timeout, _ := time.ParseDuration(string(migration.LockTimeout)) // The Stack's CRD has validated one that is set.
	lock, err := c.newServer(c.primary).WatchLockWait(ctx, migration.Database, migration.Address, timeout)
	if err != nil {
		err = fmt.Errorf("reading the migration's locks: %s", postgres.DescribeError(err))
	}
	return lock, status.RequeueAfter(lockPollInterval), err
}

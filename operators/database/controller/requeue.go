package controller

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/patroni"
)

// persistentAfter is how long a problem is polled at a short interval, in case it is part of a start.
const persistentAfter = 2 * time.Minute

// getProbeDelay returns when to reconcile again if no watch triggers it. No watch reports PostgreSQL's state, and
// Patroni may be unable to.
func (r *databaseReconciler) getProbeDelay(c cluster, outcome status.Outcome) time.Duration {
	const slowPoll = 5 * time.Second
	reconciling := meta.FindStatusCondition(c.Status.Conditions, v1.Reconciling)
	switch {
	case outcome.IsReady():
		return wait.Jitter(r.getProbeInterval(), 0.1)
	case outcome.IsStalled():
		return slowPoll
	case !c.hasInstance(func(one *instance) bool { return one.Up }):
		return r.getProbeInterval() // Pods are watched.
	case reconciling != nil && r.Clock.Since(reconciling.LastTransitionTime.Time) > persistentAfter:
		return slowPoll
	case c.hasInstance(func(one *instance) bool { return pgconn.Timeout(one.probeErr) }):
		return slowPoll
	}
	return r.getProbeInterval() / 30
}

// getProbeInterval returns the time between probes of a healthy database: 30 seconds, or more so that the operator
// makes at most ten a second.
func (r *databaseReconciler) getProbeInterval() time.Duration {
	period := r.Clock.Now().Unix() / 10
	if r.countPeriod.Swap(period) != period {
		var all v1.DatabaseList
		_ = r.List(context.Background(), &all, client.UnsafeDisableDeepCopy) // It fails only before the cache has started.
		r.databaseCount.Store(int64(len(all.Items)))
	}
	return max(30*time.Second, time.Duration(r.databaseCount.Load())*time.Second/10)
}

// getBackupsPollInterval returns when to ask again about backups that are not healthy.
func (r *databaseReconciler) getBackupsPollInterval(c cluster) time.Duration {
	if findReadyPod(c.repositoryHostPods) == nil {
		return r.getProbeInterval() // Pods are watched.
	}
	health := meta.FindStatusCondition(c.Status.Conditions, v1.BackupsHealthy)
	if health != nil && health.Status == metav1.ConditionFalse && r.Clock.Since(health.LastTransitionTime.Time) > persistentAfter {
		return 15 * time.Second
	}
	return r.getProbeInterval() / 15
}

// isRelevantUpdate is false for updates that cannot change an outcome.
func isRelevantUpdate(before, after client.Object) bool {
	switch after := after.(type) {
	case *appsv1.StatefulSet:
		previous := before.(*appsv1.StatefulSet)
		return !kube.IsStatusOnlyUpdate(previous, after) || previous.Status.ObservedGeneration != after.Status.ObservedGeneration ||
			previous.Status.UpdateRevision != after.Status.UpdateRevision
	case *appsv1.Deployment:
		previous := before.(*appsv1.Deployment)
		return !kube.IsStatusOnlyUpdate(previous, after) || isRolledOut(previous) != isRolledOut(after) ||
			getPodRejection(previous) != getPodRejection(after)
	case *corev1.Pod:
		previous := before.(*corev1.Pod)
		if previous.Status.Phase == corev1.PodPending && after.Status.Phase == corev1.PodPending {
			return pods.Diagnose(previous) != pods.Diagnose(after) || !previous.DeletionTimestamp.Equal(after.DeletionTimestamp)
		}
	}
	return !patroni.IsHeartbeat(before, after)
}

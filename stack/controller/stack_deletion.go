package controller

import (
	"context"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/specs"
	"brolly.dev/brolly/stack/volumebackup"
)

// deletionTimeout is how long the deletion of a component may take before the Stack is Stalled.
const deletionTimeout = 5 * time.Minute

// finalize deletes the server, the services, the Jobs, the CronJobs and the database, in that order. It reads only deletionPolicy
// of the spec, which may be invalid.
func (r *stackReconciler) finalize(ctx context.Context, stack *v1.Stack) (status.Outcome, error) {
	s, err := r.observer.ReadCached(ctx, stack)
	if _, isUnreadable := status.ClassifyError(err); isUnreadable && s.Stack != nil {
		s.Volumes, err = &volumebackup.State{}, nil // No restore can have begun on that state, and it must not block the deletion.
	}
	if err != nil {
		return status.Outcome{}, err
	}
	if err := r.releaseJobPods(ctx, s); err != nil {
		return status.Outcome{}, err
	}
	for _, job := range s.Jobs {
		if err := r.removeFinalizer(ctx, job); err != nil {
			return status.Outcome{}, err
		}
	}
	switching, err := r.settleRestores(ctx, s)
	isOrphaning := stack.Spec.DeletionPolicy == v1.Orphan || slices.Contains(stack.Finalizers, metav1.FinalizerOrphanDependents)
	switch {
	case err != nil || (isOrphaning && switching.IsSet()):
		return switching, err
	case stack.Spec.DeletionPolicy == v1.Orphan:
		return status.Ready(""), r.orphanChildren(ctx, stack,
			&v1.Server{}, &v1.AppService{}, &v1.Database{}, &batchv1.Job{}, &batchv1.CronJob{}, &appsv1.ControllerRevision{})
	case isOrphaning:
		return status.Ready(""), nil // The garbage collector orphans the children.
	}
	for _, kind := range []client.Object{&v1.Server{}, &v1.AppService{}, &batchv1.Job{}, &batchv1.CronJob{}, &v1.Database{}} {
		waiting, err := r.deleteChildren(ctx, stack, kind)
		if err != nil || waiting.IsSet() {
			return waiting, err
		}
	}
	if switching.IsSet() {
		return switching, nil
	}
	if isRetainingHistory(stack) {
		return status.Ready(""), r.orphanChildren(ctx, stack, &appsv1.ControllerRevision{})
	}
	return r.deleteData(ctx, s)
}

// deleteChildren deletes the Stack's children of one kind. The outcome is set while one of them exists.
func (r *stackReconciler) deleteChildren(ctx context.Context, stack *v1.Stack, kind client.Object) (status.Outcome, error) {
	// The cache could miss that a component has just been created or orphaned.
	children, err := r.ListOwnedLive(ctx, stack, kind)
	if err != nil && !meta.IsNoMatchError(err) {
		return status.Outcome{}, err
	}
	var waiting status.Outcome
	for _, child := range children {
		if !metav1.IsControlledBy(child, stack) {
			continue
		}
		if database, isDatabase := child.(*v1.Database); isDatabase {
			err = r.removeDatabase(ctx, database, specs.GetDataDeletionPolicy(&stack.Spec))
		} else {
			err = r.removeWithPods(ctx, child)
		}
		if err != nil {
			return status.Outcome{}, err
		}
		waiting = status.Worst(waiting, describeDeletion(child, r.Clock.Now()))
	}
	return waiting, nil
}

// deleteData deletes the snapshots, the claims, their state and the generated secrets, and then the revisions. If those were
// left to the garbage collector, a new Stack of this name could read in them that its migration has already run.
func (r *stackReconciler) deleteData(ctx context.Context, s observe.Snapshot) (status.Outcome, error) {
	stack := s.Stack
	revisions, err := r.ListOwnedLive(ctx, stack, &appsv1.ControllerRevision{})
	// A revision with no owner shows that the garbage collector has handled --cascade=orphan.
	isOrphaned := func(object client.Object) bool { return !metav1.IsControlledBy(object, stack) }
	if err != nil || slices.ContainsFunc(revisions, isOrphaned) {
		return status.Ready(""), err
	}
	if waiting, err := r.purgeSnapshots(ctx, s); waiting.IsSet() || err != nil {
		return waiting, err
	}
	objects, err := r.ListOwnedLive(ctx, stack, &corev1.PersistentVolumeClaim{})
	if err != nil {
		return status.Outcome{}, err
	}
	retained, err := r.observer.ListRetainedState(ctx, stack)
	if err != nil {
		return status.Outcome{}, err
	}
	for _, object := range slices.Concat(objects, retained, revisions) {
		if err := r.Remove(ctx, object); err != nil {
			return status.Outcome{}, err
		}
	}
	return status.Ready(""), nil
}

// describeDeletion names the component that a deletion waits for, and after deletionTimeout, what may block it.
func describeDeletion(object client.Object, now time.Time) status.Outcome {
	name := object.GetLabels()[v1.LabelComponent]
	start := ptr.Deref(object.GetDeletionTimestamp(), metav1.NewTime(now))
	if remaining := deletionTimeout - now.Sub(start.Time); remaining > 0 {
		return status.Reconciling(v1.ReasonDeleting, "%s: being deleted", name).WithRequeueAfter(remaining)
	}
	return status.Stalled("DeletionStuck",
		"%s: %s %s is still held by %s: look for a pod on a node that is down, or an operator that is not running",
		name, kube.KindName(object), object.GetName(), strings.Join(object.GetFinalizers(), ", "))
}

// orphanChildren removes the Stack and the namespace from the owners of the Stack's children of some kinds.
func (r *stackReconciler) orphanChildren(ctx context.Context, stack *v1.Stack, kinds ...client.Object) error {
	for _, kind := range kinds {
		children, err := r.ListOwnedLive(ctx, stack, kind)
		if err != nil && !meta.IsNoMatchError(err) {
			return err
		}
		for _, child := range children {
			others := slices.DeleteFunc(slices.Clone(child.GetOwnerReferences()), func(owner metav1.OwnerReference) bool {
				return owner.UID == stack.UID || isNamespaceOwner(owner)
			})
			err := r.PatchWithLock(ctx, child, func() {
				child.SetOwnerReferences(others)
				child.SetAnnotations(labels.Merge(child.GetAnnotations(), apply.ArgoCDAnnotations))
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// removeFinalizer allows the deletion of a Job, its pod or a DatabaseRestore whose result is recorded.
func (r *stackReconciler) removeFinalizer(ctx context.Context, object client.Object) error {
	if !controllerutil.ContainsFinalizer(object, v1.Finalizer) {
		return nil
	}
	err := r.PatchWithLock(ctx, object, func() { controllerutil.RemoveFinalizer(object, v1.Finalizer) })
	return client.IgnoreNotFound(err)
}

package controller

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
)

// createRevision stores the revision that a decision begins, and returns the list with it.
func (r *stackReconciler) createRevision(ctx context.Context, s observe.Snapshot, state observe.State,
	decision release.Decision,
) (revision.List, error) {
	record := *decision.Begin
	record.Began = r.Clock.Now()
	revisions, err := r.observer.AppendRevision(ctx, s, state, record, decision.Replace)
	if err != nil {
		return nil, err
	}
	next := revisions.Latest()
	app, err := next.Compose()
	if err != nil {
		return nil, err
	}
	// The data is immutable. If the operator stops after this, the revision before is the target again.
	if decision.Replace {
		if err := r.Remove(ctx, s.Revisions.Latest().Object); err != nil {
			return nil, err
		}
	}
	next.Object.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(s.Stack, kube.GetKind(s.Stack))}
	if isRetainingHistory(s.Stack) {
		owner, err := r.buildNamespaceOwner(ctx, s.Stack.Namespace)
		if err != nil {
			return nil, err
		}
		next.Object.OwnerReferences = append(next.Object.OwnerReferences, owner)
	}
	r.SetMetadata(s.Stack, next.Object)
	err = r.Create(ctx, next.Object)
	if apierrors.IsAlreadyExists(err) {
		return nil, apply.NewConflict(s.Stack, next.Object).Err()
	}
	if err != nil || decision.Replace {
		return revisions, err
	}
	version := ""
	if app.Spec.Version != "" {
		version = " of version " + app.Spec.Version
	}
	r.RecordEvent(s.Stack, "ReleaseStarted", "revision %d%s is being released", next.Number(), version)
	return revisions, nil
}

// writeRecord stores the latest revision's new record, and only then records the event. It returns the updated list.
func (r *stackReconciler) writeRecord(ctx context.Context, s observe.Snapshot, record release.Record,
	event status.Outcome,
) (revision.List, error) {
	if record.FailedJob != "" && record.Log == "" {
		record.Log = r.readJobLog(ctx, s, record.FailedJob)
	}
	if record.CrashedComponent != "" && record.Phase != release.RolledBack && record.Log == "" {
		record.Log = r.readCrashLog(ctx, s.Stack, record.CrashedComponent)
	}
	now := r.Clock.Now()
	for i, change := range record.Changes {
		if change.End.After(now) {
			record.Changes[i].End = now // A Job's end is rounded up.
		}
	}
	if record.Phase == release.Succeeded && record.Since.IsZero() {
		record.Since = now
	}
	target := *s.Revisions.Latest()
	target.Object = target.Object.DeepCopy()
	previous, err := target.ReadRecord()
	if err != nil {
		return nil, err
	}
	if err := r.PatchWithLock(ctx, target.Object, func() { target.SetRecord(record) }); err != nil {
		return nil, err
	}
	r.recordReleaseMetrics(s.Stack, previous, record)
	r.RecordOutcome(s.Stack, event)
	return revision.NewList(slices.Concat(s.Revisions[:len(s.Revisions)-1], revision.List{&target})), nil
}

// pruneRevisions deletes the revisions beyond historyLimit, except restored, and adopts those that an earlier Stack of
// this name has orphaned. It returns the retained ones, or all after an error.
func (r *stackReconciler) pruneRevisions(ctx context.Context, s observe.Snapshot, desired *compose.Application,
	restored *revision.Revision,
) (revision.List, error) {
	record, err := s.Revisions.Latest().ReadRecord()
	if err != nil {
		return s.Revisions, err
	}
	excessCount := len(s.Revisions) - int(desired.Immediate.Release.HistoryLimit)
	var needed sets.Set[int64]
	if excessCount > 0 {
		needed = r.listNeededRevisions(s, record, restored)
	}
	var retained revision.List
	for i, stored := range s.Revisions {
		if i < excessCount && !needed.Has(stored.Number()) {
			err = r.Remove(ctx, stored.Object)
		} else {
			err = r.Adopt(ctx, s.Stack, stored.Object)
			retained = append(retained, stored)
		}
		if err != nil {
			return s.Revisions, err
		}
	}
	return retained, nil
}

// listNeededRevisions returns the numbers of the revisions that historyLimit does not apply to. record is the latest's.
func (r *stackReconciler) listNeededRevisions(s observe.Snapshot, record release.Record,
	restored *revision.Revision,
) sets.Set[int64] {
	needed := sets.New[int64]()
	add := func(stored *revision.Revision) {
		if stored != nil {
			needed.Insert(stored.Number())
		}
	}
	add(restored)
	add(s.Revisions.FindLastSuccessful())
	isObserving := record.IsObserving(r.Clock.Now().Truncate(time.Second))
	if isObserving {
		add(s.Revisions.FindPrevious())
	}
	if isObserving || record.Phase != release.Succeeded {
		needed.Insert(record.ChangedBy) // A restore returns to before the revision that first changed the schema.
	}
	if record.Pending {
		add(s.Revisions[:len(s.Revisions)-1].Latest()) // It has the record of migrations while the latest is replaced.
	}
	// The copies that a workload reads exist only as long as a revision with its pods does.
	for name, podsDigest := range s.ListLivePods() {
		add(s.Revisions.FindByPods(name, podsDigest))
	}
	return needed
}

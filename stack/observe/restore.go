package observe

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/specs"
)

// restoreSource is an approved restore, or the database's bootstrap.
type restoreSource struct {
	restore release.Restore
	// restored is nil if the revision has been deleted since the approval.
	restored *revision.Revision
	// timestamp is that of the restored data.
	timestamp v1.Timestamp
	// tasks is the JSON of the migrations that the restored data has seen, if the approval has determined them.
	tasks string
}

// findRestore returns the restore that the target is for, or else one that is ready to begin, and its revision.
func (o *Observer) findRestore(ctx context.Context, s Snapshot, target release.Record, databaseAvailable bool,
) (*release.Restore, *revision.Revision, error) {
	source, err := o.findRequestedRestore(ctx, s, target)
	if err != nil {
		return nil, nil, err
	}
	if source == nil {
		source = s.findBootstrapRestore(databaseAvailable)
	}
	if source == nil || (source.restored == nil && target.Phase != release.Restoring) {
		return nil, nil, nil
	}
	restore := &source.restore
	if source.restored != nil { // Otherwise the target already has its content.
		taskLog, logErr := source.restored.ReadTaskLog()
		timestamp, parseErr := source.timestamp.Parse()
		if err := cmp.Or(logErr, parseErr); err != nil {
			return nil, nil, err
		}
		restore.From = source.restored.Number()
		restore.Ran, _ = taskLog.GetRanAt(timestamp)
	}
	if source.tasks == "" {
		return restore, source.restored, nil
	}
	restore.Ran = nil
	err = json.Unmarshal([]byte(source.tasks), &restore.Ran)
	return restore, source.restored, err
}

func (o *Observer) findRequestedRestore(ctx context.Context, s Snapshot, target release.Record) (*restoreSource, error) {
	approved := s.ListApprovedRestores()
	i := slices.IndexFunc(approved, func(request ApprovedRestore) bool {
		if target.Phase == release.Restoring {
			return target.Restore == string(request.GetUID())
		}
		return s.canBegin(request, target)
	})
	if i < 0 {
		return nil, nil
	}
	request := approved[i]
	source := &restoreSource{
		restore: release.Restore{
			ID: string(request.GetUID()), Name: request.GetName(), Outcome: request.Outcome,
			KeepsDatabase: request.Delegate == nil && !request.Switch.WithCode, Mounters: s.listMounters(request.Switch),
		},
		tasks: request.GetAnnotations()[v1.AnnotationTasks],
	}
	if request.Delegate != nil {
		source.timestamp = request.Delegate.Status.Time
	}
	switch approval := request.GetAnnotations()[specs.ApprovedAnnotation]; {
	case approval == specs.ApprovedWithCurrentCode:
		source.restored, source.tasks = cmp.Or(s.Revisions.FindLastSuccessful(), s.Revisions.Latest()), string(digest.Marshal(target.Ran))
	case approval == specs.ApprovedFromRepository && request.Delegate != nil:
		source.restored = revision.Decode(s.Stack.Name, request.Delegate.Status.Revision)
	default:
		source.restored = s.Revisions.Find(func(candidate *revision.Revision, _ release.Record) bool {
			return candidate.Object.Name == approval
		})
	}
	if !request.IsHeld {
		return source, nil
	}
	missing, err := o.checkSwitch(ctx, s, request.Switch)
	source.restore.Outcome = cmp.Or(missing, source.restore.Outcome)
	return source, err
}

// canBegin reports whether a revision may begin for a restore.
func (s Snapshot) canBegin(request ApprovedRestore, target release.Record) bool {
	failed := s.Revisions.Find(func(_ *revision.Revision, record release.Record) bool {
		return record.Restore == string(request.GetUID()) && record.Failure != ""
	})
	if !request.IsHeld || request.HasEnded || request.GetDeletionTimestamp() != nil || failed != nil {
		return false
	}
	return request.GetAnnotations()[specs.ApprovedAnnotation] != specs.ApprovedWithCurrentCode || s.HasSettledCode(target)
}

// HasSettledCode reports whether a restore that keeps the code knows which code that is. target is the latest record.
func (s Snapshot) HasSettledCode(target release.Record) bool {
	if s.Revisions.FindLastSuccessful() == nil { // After the loss of a cluster, the program may not start without its files.
		return target.Phase == release.Held && s.Stack.Spec.Database == nil
	}
	return target.Phase == release.Succeeded || target.Phase == release.RolledBack
}

// FindBootstrapRevision returns the revision that came with the database's bootstrap, until any has succeeded.
func (s Snapshot) FindBootstrapRevision() *revision.Revision {
	if source := s.findBootstrapRestore(false); source != nil {
		return source.restored
	}
	return nil
}

func (s Snapshot) findBootstrapRestore(databaseAvailable bool) *restoreSource {
	if s.Database == nil || s.Revisions.FindLastSuccessful() != nil {
		return nil
	}
	// A Stack that was recreated on its retained volumes must not return to the revision of their bootstrap.
	bootstrap := s.Database.Status.Bootstrap
	if bootstrap == nil || bootstrap.Revision == nil || bootstrap.CompletionTime.Before(&s.Stack.CreationTimestamp) {
		return nil
	}
	outcome := status.Ready("")
	if !databaseAvailable {
		outcome = status.Reconciling("Restoring", "waiting for the database")
	}
	return &restoreSource{
		restore:   release.Restore{ID: revision.BootstrapRestoreID, Name: "from the bootstrap", Outcome: outcome},
		restored:  revision.Decode(s.Stack.Name, bootstrap.Revision),
		timestamp: bootstrap.Time,
	}
}

// describeAutoRestore returns the outcome of the StackRestore that onFailure: Restore creates, which has the name of
// the failed revision.
func (o *Observer) describeAutoRestore(ctx context.Context, s Snapshot) (status.Outcome, error) {
	var restore v1.StackRestore
	name := revision.FormatName(s.Stack.Name, s.Revisions.Latest().Number())
	found, err := kube.Find(ctx, o.client, s.Stack.Namespace, name, &restore)
	if !found {
		return status.Outcome{}, err
	}
	if !metav1.IsControlledBy(&restore, s.Stack) {
		return apply.NewConflict(s.Stack, &restore), nil
	}
	outcome, _ := describeRestore(&restore)
	return outcome, nil
}

// describeRestore returns a Stalled outcome only for a restore that has ended.
func describeRestore(restore v1.Resource) (outcome status.Outcome, ended bool) {
	if result, ended := status.GetResult(restore); ended {
		return result, true
	}
	return status.Reconciling("Restoring", "%s", status.FromConditions(restore).Message), false
}

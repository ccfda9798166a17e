// Package observe reads a Stack's objects, and converts them to the input of the release state machine. The operator
// and the plugin's dry runs share it. It writes nothing.
package observe

import (
	"context"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/reconciler"
	workloadcontroller "brolly.dev/brolly/internal/workload/controller"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/specs"
	"brolly.dev/brolly/stack/volumebackup"
)

// Snapshot is a Stack and the objects that it owns.
type Snapshot struct {
	Stack     *v1.Stack
	Workloads specs.Workloads
	Database  *v1.Database
	Revisions revision.List
	Jobs      []*batchv1.Job
	// Pods holds the pods of the Jobs, those that pull images, and those that back up and restore volumes.
	Pods []corev1.Pod
	// RestorePoints holds those that are being taken.
	RestorePoints []*v1.DatabaseBackup
	// Restores holds the DatabaseRestores that StackRestores have created.
	Restores []*v1.DatabaseRestore
	// StackRestores holds those that name the Stack.
	StackRestores []*v1.StackRestore
	Claims        []*corev1.PersistentVolumeClaim
	CronJobs      []*batchv1.CronJob
	// Volumes is shared by the phases. One that changes it stores it before it acts on the change. It is empty in a result
	// of ReadLive, until ReadVolumeState.
	Volumes *volumebackup.State
}

// Observer reads objects for the stack operator, or as that operator would.
type Observer struct {
	client   *reconciler.Client
	Resolver *workloadcontroller.ReferenceResolver
}

// NewObserver returns an Observer that reads through c.
func NewObserver(c *reconciler.Client) *Observer {
	return &Observer{client: c, Resolver: workloadcontroller.NewReferenceResolver(c)}
}

// ReadCached returns a complete Snapshot from the cache. Only the Stack's own reconcile can rely on the cache to have
// its earlier writes.
func (o *Observer) ReadCached(ctx context.Context, stack *v1.Stack) (Snapshot, error) {
	return o.readAll(ctx, stack, o.client.ListOwned)
}

// ReadWithLiveHistory is ReadCached with the revisions and the Jobs from the API server. It is for other kinds'
// reconciles, where a missing write to those could repeat or skip a migration.
func (o *Observer) ReadWithLiveHistory(ctx context.Context, stack *v1.Stack) (Snapshot, error) {
	return o.readAll(ctx, stack, o.client.ListOwnedLive)
}

// ReadLive returns a Snapshot that has only the revisions and the given kinds, for a tool that has no cache.
func (o *Observer) ReadLive(ctx context.Context, stack *v1.Stack, kinds ...client.Object) (Snapshot, error) {
	objects, err := listKinds(ctx, stack, o.client.ListOwnedLive, append(kinds, &appsv1.ControllerRevision{})...)
	return newSnapshot(stack, objects), err
}

type listFunc func(ctx context.Context, owner, kind client.Object) ([]client.Object, error)

func (o *Observer) readAll(ctx context.Context, stack *v1.Stack, listHistory listFunc) (Snapshot, error) {
	history, err := listKinds(ctx, stack, listHistory, &appsv1.ControllerRevision{}, &batchv1.Job{})
	if err != nil {
		return Snapshot{}, err
	}
	others, err := listKinds(ctx, stack, o.client.ListOwned,
		&v1.Server{}, &v1.AppService{}, &v1.Database{}, &v1.DatabaseBackup{}, &corev1.PersistentVolumeClaim{}, &batchv1.CronJob{})
	if err != nil {
		return Snapshot{}, err
	}
	snapshot := newSnapshot(stack, slices.Concat(history, others))
	snapshot.Restores, err = reconciler.ListTriggers[*v1.DatabaseRestore](ctx, o.client, stack)
	if err != nil {
		return Snapshot{}, err
	}
	snapshot.StackRestores, err = reconciler.ListTriggers[*v1.StackRestore](ctx, o.client, stack)
	if err != nil {
		return Snapshot{}, err
	}
	snapshot.Pods, err = o.client.ListPods(ctx, stack)
	if err != nil {
		return Snapshot{}, err
	}
	snapshot.Volumes, err = o.ReadVolumeState(ctx, snapshot)
	return snapshot, err
}

func listKinds(ctx context.Context, stack *v1.Stack, list listFunc, kinds ...client.Object) ([]client.Object, error) {
	var objects []client.Object
	for _, kind := range kinds {
		owned, err := list(ctx, stack, kind)
		if err != nil {
			return nil, err
		}
		objects = append(objects, owned...)
	}
	return objects, nil
}

func newSnapshot(stack *v1.Stack, objects []client.Object) Snapshot {
	s := Snapshot{Stack: stack, Workloads: specs.Workloads{}, Volumes: &volumebackup.State{}}
	for _, object := range objects {
		switch object := object.(type) {
		case *v1.Database:
			s.Database = object
		case *v1.DatabaseBackup:
			s.RestorePoints = append(s.RestorePoints, object)
		case v1.Resource:
			s.Workloads[strings.TrimPrefix(object.GetName(), stack.Name+"-")] = object
		case *corev1.PersistentVolumeClaim:
			s.Claims = append(s.Claims, object)
		case *batchv1.CronJob:
			s.CronJobs = append(s.CronJobs, object)
		case *batchv1.Job:
			s.Jobs = append(s.Jobs, object)
		case *appsv1.ControllerRevision:
			s.Revisions = append(s.Revisions, revision.New(stack.Name, object))
		}
	}
	s.Revisions = revision.NewList(s.Revisions)
	return s
}

// ListLivePods maps the name of each workload to the digest of its pods.
func (s Snapshot) ListLivePods() map[string]string {
	digests := map[string]string{}
	for name, resource := range s.Workloads {
		digests[name] = resource.GetAnnotations()[specs.PodsDigestAnnotation]
	}
	return digests
}

// IsRecreated reports whether the revisions are those of a deleted Stack of this name, whose workloads are gone.
func (s Snapshot) IsRecreated() bool {
	latest := s.Revisions.Latest()
	return latest != nil && len(s.Workloads) == 0 && !metav1.IsControlledBy(latest.Object, s.Stack)
}

// ListComponents returns the workloads and the Database.
func (s Snapshot) ListComponents() []v1.Resource {
	components := slices.Collect(maps.Values(s.Workloads))
	if s.Database != nil {
		components = append(components, s.Database)
	}
	return components
}

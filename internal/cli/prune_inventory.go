package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/retained"
	"brolly.dev/brolly/stack/dryrun"
)

// usage is what the resources of a namespace use, or are about to.
type usage struct {
	claims sets.Set[string]
	// databases holds the names of those that a Stack's spec has, and restoring those with a restore in progress.
	databases, restoring sets.Set[string]
	stacks               map[string]*v1.Stack
	// stacksWithComponents also has the deleted Stacks that have orphaned their components.
	stacksWithComponents sets.Set[string]
}

func (s *session) readUsage(ctx context.Context) (*usage, error) {
	used := &usage{
		claims: sets.New[string](), databases: sets.New[string](), restoring: sets.New[string](),
		stacks: map[string]*v1.Stack{}, stacksWithComponents: sets.New[string](),
	}
	for _, list := range []client.ObjectList{
		&v1.StackList{}, &v1.ServerList{}, &v1.AppServiceList{}, &v1.DatabaseList{},
		&v1.StackRestoreList{}, &v1.DatabaseRestoreList{},
		&corev1.PodList{}, &appsv1.DeploymentList{}, &appsv1.StatefulSetList{}, &appsv1.DaemonSetList{},
		&batchv1.CronJobList{},
	} {
		if err := s.List(ctx, list, client.InNamespace(s.namespace)); err != nil {
			return nil, err
		}
		if err := meta.EachListItem(list, func(object runtime.Object) error { used.add(object); return nil }); err != nil {
			return nil, err
		}
	}
	for _, stack := range used.stacks {
		volumes, err := dryrun.ReadVolumeUsage(ctx, s, stack)
		if err != nil {
			return nil, err
		}
		used.claims.Insert(volumes.ClaimsInUse...)
	}
	return used, nil
}

func (u *usage) add(object runtime.Object) {
	var mounted []corev1.Volume
	var declared []v1.Volume
	switch object := object.(type) {
	case *v1.Stack:
		u.stacks[object.Name] = object
		if object.Spec.Database != nil {
			u.databases.Insert(v1.ComponentName(object.Name, v1.DatabaseComponent))
		}
	case *v1.StackRestore:
		if _, ended := status.GetResult(object); !ended {
			u.restoring.Insert(v1.ComponentName(object.Spec.Stack, v1.DatabaseComponent))
		}
	case *v1.DatabaseRestore:
		if _, ended := status.GetResult(object); !ended {
			u.restoring.Insert(object.Spec.Database)
		}
	case *v1.Database:
		u.stacksWithComponents.Insert(object.Labels[v1.LabelStack])
	case *v1.Server:
		declared = object.Spec.Volumes
		u.stacksWithComponents.Insert(object.Labels[v1.LabelStack])
	case *v1.AppService:
		declared = object.Spec.Volumes
		u.stacksWithComponents.Insert(object.Labels[v1.LabelStack])
	case *corev1.Pod:
		if !pods.IsFinished(object) {
			mounted = object.Spec.Volumes
		}
	case *appsv1.Deployment:
		mounted = object.Spec.Template.Spec.Volumes
	case *appsv1.StatefulSet:
		mounted = object.Spec.Template.Spec.Volumes
	case *appsv1.DaemonSet:
		mounted = object.Spec.Template.Spec.Volumes
	case *batchv1.CronJob:
		mounted = object.Spec.JobTemplate.Spec.Template.Spec.Volumes
	}
	for _, volume := range mounted {
		if volume.PersistentVolumeClaim != nil {
			u.claims.Insert(volume.PersistentVolumeClaim.ClaimName)
		}
	}
	for _, volume := range declared {
		u.claims.Insert(volume.ClaimName)
	}
}

// findUnused returns what no longer serves the Stack of a name, or the Database of that name if it is in no Stack.
func (s *session) findUnused(ctx context.Context, name string) (*retained.Unused, error) {
	used, err := s.readUsage(ctx)
	if err != nil {
		return nil, err
	}
	stack := used.stacks[name]
	if stack != nil && stack.DeletionTimestamp != nil {
		return nil, fmt.Errorf("%s is being deleted: wait for that to end", name)
	}
	database := v1.ComponentName(name, v1.DatabaseComponent)
	var own corev1.ConfigMapList
	selector := client.MatchingLabels{v1.LabelManagedBy: v1.DatabaseOperator, v1.LabelStack: name, v1.LabelInstance: name}
	if err := s.List(ctx, &own, client.InNamespace(s.namespace), selector); err != nil {
		return nil, err
	}
	if stack == nil && len(own.Items) > 0 {
		database = name
	}
	if used.restoring.Has(database) {
		return nil, fmt.Errorf("a restore of %s has not ended, and may need what is not in use now: wait for it, or delete it", name)
	}
	unused, err := retained.FindUnused(ctx, s, s.namespace, database, name, used.databases.Has(database))
	if err != nil {
		return nil, err
	}
	isInUse := func(claim retained.UnusedClaim) bool { return used.claims.Has(claim.Name) }
	if slices.ContainsFunc(unused.Claims, isInUse) {
		unused.State, unused.Records = nil, nil // They are deleted with the last claim.
	}

	volumes, err := dryrun.ReadVolumeUsage(ctx, s, cmp.Or(stack, &v1.Stack{Namespace: s.namespace, Name: name}))
	if err != nil {
		return nil, err
	}
	for _, claim := range volumes.Claims {
		reason := "retained from a deleted Stack"
		if stack != nil {
			reason = volumes.DescribeUnusedClaim(claim)
		}
		unused.Claims = append(unused.Claims, retained.UnusedClaim{PersistentVolumeClaim: claim, Reason: reason})
	}
	isGone := stack == nil && !used.stacksWithComponents.Has(name) && !slices.ContainsFunc(unused.Claims, isInUse)
	for _, bucket := range volumes.UnusedBuckets {
		if stack != nil || isGone {
			unused.Buckets = append(unused.Buckets, retained.UnusedBucket{
				Location: bucket.Location, Reason: bucket.Reason, BuildPod: bucket.BuildPod, ReadSize: dryrun.ReadPurgeResult,
			})
		}
	}
	if isGone {
		unused.Records = append(unused.Records, volumes.Retained...)
		revisions, err := kube.List(ctx, s, &appsv1.ControllerRevision{}, client.InNamespace(s.namespace),
			client.MatchingLabels{v1.LabelManagedBy: v1.StackOperator, v1.LabelInstance: name})
		if err != nil {
			return nil, err
		}
		unused.State = append(unused.State, revisions...)
	}
	unused.Claims = slices.DeleteFunc(unused.Claims, func(claim retained.UnusedClaim) bool {
		return isInUse(claim) || claim.DeletionTimestamp != nil
	})
	return unused, nil
}

// Package retained finds the data and the state that outlive their use by a Database, for the plugin to prune.
package retained

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/operators/database/archive"
	"brolly.dev/brolly/operators/database/rollout"
	"brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/operators/database/stored"
)

// Unused holds what is retained from a database and no longer in use.
type Unused struct {
	Claims  []UnusedClaim
	Buckets []UnusedBucket
	// State holds a deleted database's Secrets, Services and Endpoints, and Records the ConfigMaps that name buckets.
	State, Records []client.Object
}

// UnusedClaim is a claim, and why it is not in use.
type UnusedClaim struct {
	*corev1.PersistentVolumeClaim
	Reason string
}

// UnusedBucket is a repository in a bucket. Only a pod in the namespace can reach it.
type UnusedBucket struct {
	Location, Reason string
	// BuildPod returns a pod that measures the backups, and may delete them. ReadSize returns their size in bytes, once it has finished.
	BuildPod func(deleteBackups bool) (*corev1.Pod, error)
	ReadSize func(*corev1.Pod) (int64, error)
}

func readSize(pod *corev1.Pod) (int64, error) {
	message := pods.GetTerminationMessage(pod, specs.ContainerName)
	if pod.Status.Phase != corev1.PodSucceeded {
		return 0, errors.New(cmp.Or(message, pods.DescribeFailure(pod)))
	}
	return strconv.ParseInt(message, 10, 64)
}

// FindUnused reads what the Database of a name has left, as a part of the named Stack. desired says that a Stack's spec has that Database,
// which then counts as in use even while it does not exist.
func FindUnused(ctx context.Context, c client.Client, namespace, name, stack string, desired bool) (*Unused, error) {
	r := reconciler.NewUncachedClient(v1.DatabaseOperator, c)
	database := &v1.Database{Namespace: namespace, Name: name}
	exists, err := kube.Find(ctx, c, namespace, name, database)
	if err != nil {
		return nil, err
	}
	if database.DeletionTimestamp != nil {
		return nil, fmt.Errorf("the Database %s is being deleted: wait for that to end", name)
	}
	orphans, err := r.ListOwnedLive(ctx, database, &appsv1.StatefulSet{}) // These run on after a deletion with --cascade=orphan.
	if err != nil {
		return nil, err
	}
	inUse := len(orphans) > 0 || ((exists || desired) && database.Spec.External == nil)
	state, err := ReadState(ctx, r, database, r.Lookup)
	if err != nil {
		return nil, err
	}
	// A Database that is in no Stack can have the name that a Stack's would.
	retained, err := r.ListOwnedLive(ctx, database, kube.NewMetadata("Secret"))
	if err != nil || slices.ContainsFunc(retained, func(secret client.Object) bool { return secret.GetLabels()[v1.LabelStack] != stack }) {
		return &Unused{}, err
	}
	if inUse && state.Operation != nil {
		return nil, fmt.Errorf("%s is under way: wait for it to end", state.Operation.Title())
	}

	unused := &Unused{}
	claims, err := r.ListOwnedLive(ctx, database, &corev1.PersistentVolumeClaim{})
	if err != nil {
		return nil, err
	}
	for _, claim := range claims {
		if reason := getUnusedReason(database, state, claim, inUse); reason != "" {
			unused.Claims = append(unused.Claims, UnusedClaim{claim.(*corev1.PersistentVolumeClaim), reason})
		}
	}
	if unused.Buckets, err = listUnusedBuckets(r.RESTMapper(), database, state, inUse); err != nil || inUse {
		return unused, err
	}
	for _, kind := range ListStateKinds() {
		objects, err := r.ListOwnedLive(ctx, database, kind)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			if object.GetName() == name+stored.Suffix && kube.KindName(object) == "ConfigMap" {
				unused.Records = append(unused.Records, object)
			} else if isExternalBinding := (exists || desired) && IsBindingSecret(database, object); !isExternalBinding {
				unused.State = append(unused.State, object)
			}
		}
	}
	return unused, nil
}

const (
	reasonDatabaseDeleted   = "retained from a deleted database"
	reasonEarlierRepository = "earlier backups, which restores to before the move need"
)

// getUnusedReason returns "" for a claim that is in use, or of which that is not known.
func getUnusedReason(database *v1.Database, state *stored.State, claim client.Object, inUse bool) string {
	number := specs.GetSetNumber(claim)
	switch {
	case !inUse:
		return reasonDatabaseDeleted
	case !state.Exists():
		return ""
	case claim.GetName() == specs.GetRepositoryClaimName(database.Name):
		specUsesClaim := database.Spec.Backup.IsEnabled() && database.Spec.Backup.S3 == nil
		if specUsesClaim || (state.Repository != nil && state.Repository.S3 == nil) {
			return ""
		}
		return reasonEarlierRepository
	case state.IsReplaced(number):
		set := state.Find(number)
		return fmt.Sprintf("replaced by %s at %s", set.ReplacedBy, archive.FormatTime(set.Replaced.Truncate(time.Second)))
	case number > 0 && number <= state.CreatedCount && state.Find(number) == nil:
		return "left by a restore or an upgrade that failed"
	}
	return ""
}

func listUnusedBuckets(mapper meta.RESTMapper, database *v1.Database, state *stored.State, inUse bool) ([]UnusedBucket, error) {
	openShift, err := pods.IsOpenShift(mapper)
	if err != nil {
		return nil, err
	}
	builder := specs.Builder{Database: database, OpenShift: openShift}
	settings := ptr.Deref(state.RepositoryHost, rollout.PodUpdate{}).Current
	settings.Image = state.OperatorImage // The database's own image may lack the command.
	var buckets []UnusedBucket
	add := func(s3 *v1.S3, reason string) {
		location := specs.GetRepositoryLocation(database, s3).Repository
		if s3 == nil || (inUse && database.Spec.Backup.IsEnabled() && location == specs.GetDesiredLocation(database).Repository) {
			return
		}
		buckets = append(buckets, UnusedBucket{location, reason, func(deleteBackups bool) (*corev1.Pod, error) {
			return builder.BuildPrunePod(settings, s3, state.Lineage, deleteBackups), nil
		}, readSize})
	}
	if !inUse && state.Repository != nil {
		add(state.Repository.S3, reasonDatabaseDeleted)
	}
	for _, earlier := range state.EarlierRepositories {
		add(earlier.S3, reasonEarlierRepository)
	}
	return buckets, nil
}

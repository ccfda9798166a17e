package controller

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/patroni"
	"brolly.dev/brolly/operators/database/postgres"
	"brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/operators/database/stored"
	"brolly.dev/brolly/operators/database/volumeset"
)

// cluster is what a reconcile has observed of a Database. Phases take it by value, and change nothing in it except
// the stored state.
type cluster struct {
	*v1.Database
	// state is shared by the phases. One that changes it calls saveState before it acts on the change.
	state *stored.State

	// statefulSet is nil if there is none.
	statefulSet *appsv1.StatefulSet
	// claimsBySet holds the claims of each volume set that are not being deleted.
	claimsBySet map[int][]*corev1.PersistentVolumeClaim
	// hasDeletedClaims says that claims which still count against a quota are being deleted.
	hasDeletedClaims bool

	volumeSetObjects
	probeResult
}

// volumeSetObjects holds the objects that depend on which volume set is the current one.
type volumeSetObjects struct {
	endpoints patroni.State
	// claims and pods are the instances', by ordinal.
	claims map[int]*corev1.PersistentVolumeClaim
	pods   map[int]*corev1.Pod
	// stale holds the Endpoints and the instances of other volume sets.
	stale []client.Object

	preflightPods, bootstrapPods, repositoryHostPods, verificationPods []*corev1.Pod
}

func (r *databaseReconciler) observe(ctx context.Context, database *v1.Database) (cluster, error) {
	state, err := r.readState(ctx, database)
	if err != nil {
		return cluster{}, err
	}
	c := cluster{Database: database, state: state, claimsBySet: map[int][]*corev1.PersistentVolumeClaim{}}
	statefulSet := &appsv1.StatefulSet{}
	if found, err := r.findOwned(ctx, database, database.Name, statefulSet); err != nil {
		return c, err
	} else if found {
		c.statefulSet = statefulSet
	}
	// Whether volumes exist decides whether initdb may run, so before the instances exist the cache is not trusted.
	listClaims := r.ListOwned
	if c.statefulSet == nil || !state.Exists() {
		listClaims = r.ListOwnedLive
	}
	owned, err := listClaims(ctx, database, &corev1.PersistentVolumeClaim{})
	if err != nil {
		return c, err
	}
	for _, claim := range owned {
		if claim.GetDeletionTimestamp() != nil {
			c.hasDeletedClaims = true
		} else if number := specs.GetSetNumber(claim); number != 0 {
			c.claimsBySet[number] = append(c.claimsBySet[number], claim.(*corev1.PersistentVolumeClaim))
		}
	}
	if !state.Exists() {
		if state.State, err = rebuildVolumeSetState(c, r.Clock.Now()); err != nil {
			return c, err
		}
	}
	c.volumeSetObjects, err = r.observeVolumeSet(ctx, c)
	return c, err
}

// observeVolumeSet finds the Endpoints, the claims and the pods of the current volume set.
func (r *databaseReconciler) observeVolumeSet(ctx context.Context, c cluster) (volumeSetObjects, error) {
	objects := volumeSetObjects{endpoints: patroni.State{}, claims: map[int]*corev1.PersistentVolumeClaim{}, pods: map[int]*corev1.Pod{}}
	current := c.state.Current
	for _, suffix := range patroni.Suffixes {
		endpoints := &corev1.Endpoints{}
		found, err := r.findOwned(ctx, c.Database, c.Name+suffix, endpoints)
		switch number := specs.GetSetNumber(endpoints); {
		case err != nil:
			return objects, err
		case found && number != current && number != 0:
			objects.stale = append(objects.stale, endpoints)
		case found:
			objects.endpoints[suffix] = endpoints
		}
	}
	isStarting := c.statefulSet == nil || objects.endpoints[patroni.Config] == nil
	for ordinal := 0; ordinal < specs.MaxInstanceCount && current != 0; ordinal++ {
		claim, name := &corev1.PersistentVolumeClaim{}, specs.GetClaimName(current, c.getInstanceName(ordinal))
		found, err := kube.Find(ctx, r.Client, c.Namespace, name, claim)
		if isStarting && (ordinal < c.desiredCount() || len(c.claimsBySet) > 0 || c.Status.Version != 0) {
			found, err = r.findOwned(ctx, c.Database, name, claim) // A claim that has lost its labels is a conflict.
		}
		if err != nil {
			return objects, err
		}
		if found {
			objects.claims[ordinal] = claim
		}
	}
	all, err := r.listPods(ctx, c)
	for i := range all {
		pod := &all[i]
		ordinal, hasInstanceName := specs.ParseOrdinal(c.Name, pod.Name)
		isInstance, component := hasInstanceName && pod.Labels[agentapi.LabelMember] != "", pod.Labels[v1.LabelComponent]
		switch {
		case isInstance && specs.GetSetNumber(pod) != current:
			objects.stale = append(objects.stale, pod)
		case isInstance:
			objects.pods[ordinal] = pod
		case component == specs.RepositoryHostComponent:
			objects.repositoryHostPods = append(objects.repositoryHostPods, pod)
		case component == specs.BootstrapComponent:
			objects.bootstrapPods = append(objects.bootstrapPods, pod)
		case component == specs.VerificationComponent:
			objects.verificationPods = append(objects.verificationPods, pod)
		case metav1.IsControlledBy(pod, c.Database):
			objects.preflightPods = append(objects.preflightPods, pod)
		}
	}
	return objects, err
}

// listPods reads from the API server when an operation is about to rely on no instance running.
func (r *databaseReconciler) listPods(ctx context.Context, c cluster) ([]corev1.Pod, error) {
	if c.state.Operation == nil || !c.state.IsHalted() || c.statefulSet != nil {
		return r.ListPods(ctx, c.Database)
	}
	var live corev1.PodList
	err := r.Live.List(ctx, &live, client.InNamespace(c.Namespace), client.MatchingLabels{v1.LabelDatabase: c.Name})
	return live.Items, err
}

func (c cluster) desiredCount() int { return int(c.Spec.Instances) }

func (c cluster) desiredVersion() int { return c.Spec.Version.IntValue() }

// currentSet returns the volume set that the instances use, or nil while there is no data.
func (c cluster) currentSet() *volumeset.Set { return c.state.Find(c.state.Current) }

// version returns the major version of the data, or without data the desired one.
func (c cluster) version() int {
	if current := c.currentSet(); current != nil {
		return current.Version
	}
	return c.desiredVersion()
}

// podSettings returns the settings that the instances have, or are moving to.
func (c cluster) podSettings() specs.PodSettings { return c.state.Instances.Current }

func (c cluster) getInstanceName(ordinal int) string { return specs.GetInstanceName(c.Name, ordinal) }

func (c cluster) newServer(target *instance) postgres.Server {
	return postgres.Server{Address: target.pod.Status.PodIP, TLS: c.identity.tls, Version: c.version()}
}

func (c cluster) newAgentClient(pod *corev1.Pod) agentapi.Client {
	return agentapi.Client{Address: pod.Status.PodIP, TLS: c.identity.tls}
}

// getStackName returns the name of the Stack that a Database is part of, or "".
func getStackName(database *v1.Database) string {
	if database.Labels[v1.LabelManagedBy] != v1.StackOperator {
		return ""
	}
	return database.Labels[v1.LabelStack]
}

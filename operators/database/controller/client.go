package controller

import (
	"cmp"
	"context"

	lru "github.com/hashicorp/golang-lru/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/credentials"
	"brolly.dev/brolly/operators/database/pki"
	"brolly.dev/brolly/operators/database/specs"
)

// maxDatabaseCount is the number of databases for which the operator caches anything. An eviction only costs a read.
const maxDatabaseCount = reconciler.MaxResourceCount / 5

// databaseClient is the access to a Database's objects and pods that the three reconcilers share.
type databaseClient struct {
	*reconciler.Client
	identities *lru.Cache[types.UID, *identity]
}

func newDatabaseClient(c *reconciler.Client) databaseClient {
	return databaseClient{c, reconciler.NewLRU[types.UID, *identity](maxDatabaseCount)}
}

// findOwned reads one of the Database's objects, and reports whether it exists. Someone else's is a conflict.
func (c databaseClient) findOwned(ctx context.Context, database *v1.Database, name string, into client.Object) (bool, error) {
	found, err := c.Lookup(ctx, database.Namespace, name, into)
	if found && !c.Owns(database, into) {
		return false, apply.NewConflict(database, into).Err()
	}
	return found, err
}

// getSecretVersion returns the resource version of a Secret in the cache, or "" if it is not there.
func (c databaseClient) getSecretVersion(ctx context.Context, namespace, name string) string {
	secret := kube.NewMetadata("Secret")
	_, _ = kube.Find(ctx, c, namespace, name, secret) // After an error, too, the version is unknown.
	return secret.ResourceVersion
}

// checkSecretsExist is Stalled if one of the Secrets that a field names does not exist.
func (c databaseClient) checkSecretsExist(ctx context.Context, namespace, field string, names []string) (status.Outcome, error) {
	for _, name := range names {
		if found, err := c.Lookup(ctx, namespace, name, kube.NewMetadata("Secret")); !found {
			return newMissingSecretOutcome(field, name), err
		}
	}
	return status.Outcome{}, nil
}

func newMissingSecretOutcome(field, name string) status.Outcome {
	return status.Stalled(v1.ReasonReferenceMissing, "%s: Secret %s does not exist", field, name)
}

// readBinding reads the user's Secret that a field names.
func (c databaseClient) readBinding(ctx context.Context, namespace, field, name string) (credentials.Binding, error) {
	var secret corev1.Secret
	if found, err := kube.Find(ctx, c.Live, namespace, name, &secret); !found {
		return credentials.Binding{}, cmp.Or(err, newMissingSecretOutcome(field, name).Err())
	}
	binding, err := credentials.ParseBinding(secret.Data)
	if err != nil {
		return binding, status.Stalled("InvalidSecret", "%s: Secret %s: %v", field, name, err).Err()
	}
	return binding, nil
}

// getSubject returns the Database that a backup or a restore names.
func (c databaseClient) getSubject(ctx context.Context, request client.Object, name string) (*v1.Database, error) {
	database := &v1.Database{}
	if err := c.GetSubject(ctx, request, "database", name, database); err != nil {
		return nil, err
	}
	if database.Spec.External != nil {
		return nil, status.Failed("database: %s is external, so Brolly does not back it up or restore it", name).Err()
	}
	return database, nil
}

func newBackupsDisabledOutcome(database *v1.Database) status.Outcome {
	return status.Failed("database: %s has backup.enabled set to false", database.Name)
}

// findRepositoryHost returns a client for a Database's repository host, or nil if that is not running.
func (c databaseClient) findRepositoryHost(ctx context.Context, database *v1.Database) (*agentapi.Client, error) {
	all, err := c.ListPods(ctx, database)
	var hostPods []*corev1.Pod
	for i := range all {
		if all[i].Labels[v1.LabelComponent] == specs.RepositoryHostComponent {
			hostPods = append(hostPods, &all[i])
		}
	}
	pod := findReadyPod(hostPods)
	if pod == nil || err != nil {
		return nil, err
	}
	if cached := c.findCachedIdentity(ctx, database); cached != nil {
		return &agentapi.Client{Address: pod.Status.PodIP, TLS: cached.tls}, nil
	}
	var secret corev1.Secret
	if found, err := c.findOwned(ctx, database, database.Name+specs.TLSSuffix, &secret); !found {
		return nil, err
	}
	config, err := pki.Bundle(secret.Data).Client(specs.GetHost(database), c.Clock.Now())
	return &agentapi.Client{Address: pod.Status.PodIP, TLS: config}, err
}

func findReadyPod(candidates []*corev1.Pod) *corev1.Pod {
	for _, pod := range candidates {
		if pods.IsReady(pod) && pod.Status.PodIP != "" {
			return pod
		}
	}
	return nil
}

// removeAll deletes objects even if they have changed since they were read, as Patroni writes to its pods every few seconds.
func (c databaseClient) removeAll(ctx context.Context, objects []client.Object) error {
	for _, object := range objects {
		object.SetResourceVersion("")
		if err := c.Remove(ctx, object); err != nil {
			return err
		}
	}
	return nil
}

// consumeRequest removes the annotation by which the user has requested something.
func (c databaseClient) consumeRequest(ctx context.Context, database *v1.Database, request string) error {
	if !metav1.HasAnnotation(database.ObjectMeta, request) {
		return nil
	}
	return c.PatchWithLock(ctx, database, func() { delete(database.Annotations, request) })
}

// refuseRequest consumes a request without acting on it, so that it cannot take effect later.
func (c databaseClient) refuseRequest(ctx context.Context, database *v1.Database, request, cause string) error {
	if err := c.consumeRequest(ctx, database, request); err != nil {
		return err
	}
	c.RecordWarning(database, "RequestRefused", "%s: %s", request, cause)
	return nil
}

package reconciler

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"brolly.dev/brolly/internal/kube"
)

// liveCheckInterval is how often the API server is asked about a written object that the cache does not show.
const liveCheckInterval = 500 * time.Millisecond

// cacheGuard starts no reconcile of a resource until the cache shows every create and patch of its earlier reconciles.
// A reconcile that missed one could run a migration twice, or start instances on volumes that have been replaced.
//
// controller-runtime's read-your-writes client does not fit: it ignores a write that timed out and may have happened,
// and it starts to cache every kind that is written, which includes the contents of Secrets.
type cacheGuard struct {
	client *Client
	// logs maps a reconcile.Request to its writeLog. Only the worker that has the request uses that log.
	logs sync.Map
}

// writeLog holds the last write to each object, for as long as the cache may not show it.
type writeLog map[writeKey]*write

type writeKey struct {
	kind schema.GroupVersionKind
	client.ObjectKey
}

type write struct {
	// kind is an empty object of the written kind.
	kind client.Object
	// version is the resource version that the cache must reach. It is empty if the result of the write is unknown.
	version string
	// mayBeAbsent says that the object has been deleted or is being deleted, so a cache without it is up to date.
	mayBeAbsent bool
	// lastCheck is when the cache was first found to lack the write, or when the API server was last asked.
	lastCheck time.Time
}

type writeLogKey struct{}

// run calls reconcileResource if the cache is up to date for the request, and else asks for a retry.
func (g *cacheGuard) run(ctx context.Context, request reconcile.Request,
	reconcileResource func(context.Context) (reconcile.Result, error),
) (reconcile.Result, error) {
	stored, _ := g.logs.LoadOrStore(request, writeLog{})
	writes := stored.(writeLog)
	defer func() {
		if len(writes) == 0 {
			g.logs.Delete(request)
		}
	}()
	for key, pending := range writes {
		observed, err := g.isObserved(ctx, key, pending)
		if err != nil {
			return reconcile.Result{}, err
		}
		if !observed {
			return reconcile.Result{RequeueAfter: staleCacheDelay}, nil
		}
		delete(writes, key)
	}
	return reconcileResource(context.WithValue(ctx, writeLogKey{}, writes))
}

// isObserved reports whether the cache shows a write. It asks the API server if the result of the write is unknown,
// or if the cache lacks it for long: the object may have been deleted, or may no longer match the cache's selector.
func (g *cacheGuard) isObserved(ctx context.Context, key writeKey, pending *write) (bool, error) {
	if cached, err := g.isCached(ctx, key, pending); cached || err != nil {
		return cached, err
	}
	now := g.client.Clock.Now()
	if pending.lastCheck.IsZero() {
		pending.lastCheck = now
	}
	if pending.version != "" && now.Sub(pending.lastCheck) < liveCheckInterval {
		return false, nil
	}
	// By a list, as an operator may lack the verb get for a kind that it watches.
	metadata := &metav1.PartialObjectMetadata{}
	metadata.SetGroupVersionKind(key.kind)
	live, err := kube.List(ctx, g.client.Live, metadata, client.InNamespace(key.Namespace), client.MatchingFields{"metadata.name": key.Name},
		client.MatchingLabelsSelector{Selector: g.client.config.GetCacheSelector(pending.kind)})
	if err != nil && !apierrors.IsNotFound(err) { // NotFound means that the kind's CRD has been deleted.
		return false, err
	}
	pending.lastCheck, pending.mayBeAbsent = now, len(live) == 0
	if len(live) > 0 {
		pending.version = cmp.Or(pending.version, live[0].GetResourceVersion())
	}
	return g.isCached(ctx, key, pending)
}

func (g *cacheGuard) isCached(ctx context.Context, key writeKey, pending *write) (bool, error) {
	cached := kube.NewEmpty(pending.kind)
	switch err := g.client.Get(ctx, key.ObjectKey, cached, client.UnsafeDisableDeepCopy); {
	case isNotCached(err):
		return true, nil // Every read of this kind is live.
	case apierrors.IsNotFound(err):
		return pending.mayBeAbsent, nil
	case err != nil || pending.version == "":
		return false, err
	}
	order, err := resourceversion.CompareResourceVersion(cached.GetResourceVersion(), pending.version)
	return order >= 0, err
}

// recordWrite adds a write and its error to the log of the reconcile that ctx belongs to, if there is one.
func recordWrite(ctx context.Context, object client.Object, err error) {
	writes, isReconcile := ctx.Value(writeLogKey{}).(writeLog)
	if !isReconcile || object.GetName() == "" || wasRejected(err) {
		return
	}
	pending := &write{kind: kube.NewEmpty(object)}
	if err == nil {
		pending.version, pending.mayBeAbsent = object.GetResourceVersion(), object.GetDeletionTimestamp() != nil
	}
	writes[writeKey{kube.GetKind(object), client.ObjectKeyFromObject(object)}] = pending
}

// wasRejected reports whether an error shows that a write has not happened.
func wasRejected(err error) bool {
	response, isResponse := errors.AsType[*apierrors.StatusError](err)
	return isResponse && response.Status().Code < http.StatusInternalServerError
}

// FindLatest is kube.Find at the API server, after which the resource's reconciles wait for the cache to show that
// version. It is for the first read of an object that the operator's previous process may just have written.
func (c *Client) FindLatest(ctx context.Context, namespace, name string, into client.Object) (bool, error) {
	found, err := kube.Find(ctx, c.Live, namespace, name, into)
	if found {
		recordWrite(ctx, into, nil)
	}
	return found, err
}

// recordingClient records each create and patch for the cacheGuard.
type recordingClient struct{ client.Client }

func (c recordingClient) Create(ctx context.Context, object client.Object, options ...client.CreateOption) error {
	err := c.Client.Create(ctx, object, options...)
	if len(new(client.CreateOptions).ApplyOptions(options).DryRun) == 0 {
		recordWrite(ctx, object, err)
	}
	return err
}

func (c recordingClient) Patch(ctx context.Context, object client.Object, patch client.Patch, options ...client.PatchOption) error {
	err := c.Client.Patch(ctx, object, patch, options...)
	if len(new(client.PatchOptions).ApplyOptions(options).DryRun) == 0 {
		recordWrite(ctx, object, err)
	}
	return err
}

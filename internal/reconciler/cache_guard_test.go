package reconciler

import (
	"context"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clocktesting "k8s.io/utils/clock/testing"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, 2000) }

// versionReader shows one ConfigMap at a resource version, or with version 0 none.
type versionReader struct {
	client.Client
	version   int
	listCount int
}

func (r *versionReader) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if r.version == 0 {
		return apierrors.NewNotFound(corev1.Resource("configmaps"), key.Name)
	}
	into.SetResourceVersion(strconv.Itoa(r.version))
	return nil
}

func (r *versionReader) List(_ context.Context, into client.ObjectList, _ ...client.ListOption) error {
	r.listCount++
	if r.version != 0 {
		into.(*metav1.PartialObjectMetadataList).Items = []metav1.PartialObjectMetadata{{ResourceVersion: strconv.Itoa(r.version)}}
	}
	return nil
}

// guardFixture is an API server, a cache that lags behind it, and a guard between them.
type guardFixture struct {
	cache, live *versionReader
	clock       *clocktesting.FakeClock
	guard       *cacheGuard
}

func newGuardFixture() guardFixture {
	f := guardFixture{cache: &versionReader{}, live: &versionReader{}, clock: clocktesting.NewFakeClock(time.Unix(1e9, 0))}
	f.guard = &cacheGuard{client: &Client{Client: &apply.Client{Client: f.cache, Live: f.live}, Clock: f.clock}}
	return f
}

// reconcile reports whether the guard has let a reconcile run.
func (f guardFixture) reconcile(t rapid.TB, body func(context.Context)) (ran bool) {
	result, err := f.guard.run(context.Background(), reconcile.Request{Name: "owner"}, func(ctx context.Context) (reconcile.Result, error) {
		ran = true
		body(ctx)
		return reconcile.Result{}, nil
	})
	if err != nil || ran == (result.RequeueAfter > 0) {
		t.Fatalf("ran: %t, result: %+v, error: %v", ran, result, err)
	}
	return ran
}

func TestNoReconcileSeesACacheOlderThanItsOwnWrites(t *testing.T) {
	deferredCount := 0
	rapid.Check(t, func(t *rapid.T) {
		f, lastWrite := newGuardFixture(), 0
		write := func(ctx context.Context) {
			if f.cache.version < lastWrite {
				t.Fatalf("a reconcile ran at cached version %d, after it wrote version %d", f.cache.version, lastWrite)
			}
			object, timeout := &corev1.ConfigMap{Name: "state"}, apierrors.NewTimeoutError("no response", 0)
			switch rapid.SampledFrom([]string{"none", "success", "timeout after", "timeout before", "rejection"}).Draw(t, "write") {
			case "success":
				f.live.version++
				lastWrite, object.ResourceVersion = f.live.version, strconv.Itoa(f.live.version)
				recordWrite(ctx, object, nil)
			case "timeout after":
				f.live.version++
				lastWrite = f.live.version
				recordWrite(ctx, object, timeout)
			case "timeout before":
				recordWrite(ctx, object, timeout)
			case "rejection":
				recordWrite(ctx, object, apierrors.NewBadRequest("invalid"))
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"reconcile": func(t *rapid.T) {
				if !f.reconcile(t, write) {
					deferredCount++
				}
			},
			"watch event":          func(*rapid.T) { f.cache.version = min(f.cache.version+1, f.live.version) },
			"someone else's write": func(*rapid.T) { f.live.version++ },
			"time passes":          func(*rapid.T) { f.clock.Step(liveCheckInterval) },
		})
		f.cache.version = f.live.version
		if !f.reconcile(t, func(context.Context) {}) {
			t.Fatal("no reconcile runs, though the cache is up to date")
		}
		for request := range f.guard.logs.Range {
			t.Fatalf("the log of %v is kept, though the cache shows every write", request)
		}
	})
	if deferredCount == 0 {
		t.Error("no reconcile was ever deferred")
	}
}

func TestAWrittenObjectThatNeverReachesTheCacheDelaysOnlyBriefly(t *testing.T) {
	f, noWrite := newGuardFixture(), func(context.Context) {}
	f.reconcile(t, func(ctx context.Context) {
		recordWrite(ctx, &corev1.ConfigMap{Name: "state", ResourceVersion: "1"}, nil)
	})
	if f.reconcile(t, noWrite) || f.live.listCount != 0 {
		t.Fatalf("expected a wait for the cache and no request, actual %d requests", f.live.listCount)
	}
	f.clock.Step(liveCheckInterval)
	if !f.reconcile(t, noWrite) {
		t.Error("no reconcile runs, though the object has been deleted")
	}
}

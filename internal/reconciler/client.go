// Package reconciler is the control loop that all of Brolly's kinds share: watches, status, events, metrics, pausing,
// finalizers and the guard against a stale cache.
package reconciler

import (
	"reflect"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/kube"
)

// MaxResourceCount is the number of resources for which an operator keeps anything in memory.
const MaxResourceCount = 50000

// Config says what an operator owns.
type Config struct {
	// Name is its field manager, and its value of the managed-by label.
	Name string
	// Owns lists the kinds that it creates. It repairs and prunes them, and caches only its own.
	Owns []client.Object
	// PodLabel, if set, is the label by which a pod names its resource. Those pods are cached.
	PodLabel string
}

// GetCacheSelector returns the selector of the objects of a kind that the operator caches.
func (c Config) GetCacheSelector(kind client.Object) labels.Selector {
	if _, isPod := kind.(*corev1.Pod); isPod && c.PodLabel != "" {
		selector, err := labels.Parse(c.PodLabel)
		utilruntime.Must(err)
		return selector
	}
	// Only built-in kinds are filtered: a filter on a kind whose CRD is absent would stop the cache from starting.
	_, _, err := clientgoscheme.Scheme.ObjectKinds(kind)
	isOwned := slices.ContainsFunc(c.Owns, func(owned client.Object) bool { return reflect.TypeOf(owned) == reflect.TypeOf(kind) })
	if err != nil || !isOwned || kube.IsMetadata(kind) {
		return labels.Everything()
	}
	return labels.SelectorFromSet(labels.Set{v1.LabelManagedBy: c.Name})
}

// Client is an operator's access to the API and to the time. Its Get and List read the cache.
type Client struct {
	*apply.Client
	Clock clock.PassiveClock
	// Namespace is the one that the operator runs in.
	Namespace string

	config  Config
	manager ctrl.Manager
	events  events.EventRecorder
	latency writeLatency

	mutex sync.Mutex
	// pendingWatches holds the watches whose CRDs were not installed at the last check.
	pendingWatches map[schema.GroupVersionKind][]watch
	// counters holds each resource's counter metrics, by its UID.
	counters *lru.Cache[types.UID, map[counterKey]float64]
}

// NewClient returns the Client of an operator that runs in a namespace.
func NewClient(config Config, manager ctrl.Manager, namespace string) *Client {
	c := &Client{
		Clock:          clock.RealClock{},
		Namespace:      namespace,
		config:         config,
		manager:        manager,
		events:         manager.GetEventRecorder(config.Name),
		pendingWatches: map[schema.GroupVersionKind][]watch{},
		counters:       NewLRU[types.UID, map[counterKey]float64](MaxResourceCount),
	}
	c.Client = &apply.Client{
		Client:    recordingClient{manager.GetClient()},
		Live:      manager.GetAPIReader(),
		Operator:  config.Name,
		CheckKind: c.checkInstalled,
		OnDrift:   func(owner client.Object) { c.IncrementCounter(owner, driftMetric) },
	}
	return c
}

// NewUncachedClient returns a Client with which a tool reads as the named operator would, but from the API server.
func NewUncachedClient(operator string, c client.Client) *Client {
	return &Client{Client: &apply.Client{Client: c, Live: c, Operator: operator}, Clock: clock.RealClock{}}
}

// RESTConfig returns the operator's connection to the API server.
func (c *Client) RESTConfig() *rest.Config { return c.manager.GetConfig() }

// NewLRU returns a cache that evicts its least recently used entry once it has size entries.
func NewLRU[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, err := lru.New[K, V](size)
	utilruntime.Must(err) // Only a size below 1 is an error.
	return cache
}

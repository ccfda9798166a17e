package reconciler

import (
	"context"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"brolly.dev/brolly/internal/kube"
)

// writeLatency is a moving average of how long the API server takes for the operator's status writes.
type writeLatency struct{ nanoseconds atomic.Int64 }

// add may lose a concurrent sample, which an average can afford.
func (l *writeLatency) add(sample time.Duration) {
	l.nanoseconds.Store((7*l.nanoseconds.Load() + int64(sample)) / 8)
}

// getBatchDelay is 0 while the API server is fast, and at most three seconds.
func (l *writeLatency) getBatchDelay() time.Duration {
	const fastWrite = 50 * time.Millisecond
	return min(max(0, 10*(time.Duration(l.nanoseconds.Load())-fastWrite)), 3*time.Second)
}

// batchingHandler delays the reconcile for a child's progress while the API server is overloaded, so that one reconcile
// and one status write cover several steps. The fleet figures in docs/benchmarks.md need it: without it, each step of
// each pod is reported, and those writes slow the rollouts that they report.
type batchingHandler struct {
	handler.EventHandler
	latency *writeLatency
}

func (h batchingHandler) Create(ctx context.Context, e event.CreateEvent, q queue) {
	h.EventHandler.Create(ctx, e, h.wrapQueue(q, !e.IsInInitialList))
}

func (h batchingHandler) Update(ctx context.Context, e event.UpdateEvent, q queue) {
	isProgress := e.ObjectNew.GetGeneration() > 0 && kube.IsStatusOnlyUpdate(e.ObjectOld, e.ObjectNew)
	h.EventHandler.Update(ctx, e, h.wrapQueue(q, isProgress))
}

func (h batchingHandler) wrapQueue(q queue, isProgress bool) queue {
	if delay := h.latency.getBatchDelay(); isProgress && delay > 0 {
		return delayingQueue{q, delay}
	}
	return q
}

type delayingQueue struct {
	queue
	delay time.Duration
}

func (q delayingQueue) Add(request reconcile.Request) { q.AddAfter(request, q.delay) }

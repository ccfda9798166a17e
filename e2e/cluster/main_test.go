//go:build e2e

// Package cluster tests Brolly as OLM installs it, on a real cluster. Tests that disrupt the whole cluster run
// serially, before the parallel ones. The tests in *_full_test.go need the build tag full.
package cluster

import (
	"flag"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

var scheduler = newTestScheduler()

func TestMain(m *testing.M) {
	flag.Parse()
	// The testing package starts parallel tests in no specified order, so scheduler enforces -parallel instead.
	parallel := flag.Lookup("test.parallel").Value
	scheduler.freeSlots = parallel.(flag.Getter).Get().(int)
	if err := parallel.Set(strconv.Itoa(math.MaxInt32)); err != nil {
		panic(err)
	}
	framework.Main(m)
}

// newParallelNamespace marks a top-level test as parallel, waits for its turn, and returns its namespace.
func newParallelNamespace(t *testing.T, podSecurityLevel ...string) *harness.TestNamespace {
	t.Helper()
	scheduler.waitForSlot(t, false)
	return framework.NewSerialNamespace(t, podSecurityLevel...)
}

// newLongParallelNamespace is newParallelNamespace for a test that takes minutes. These start first,
// so that the run does not end with one of them running alone.
func newLongParallelNamespace(t *testing.T, podSecurityLevel ...string) *harness.TestNamespace {
	t.Helper()
	scheduler.waitForSlot(t, true)
	return framework.NewSerialNamespace(t, podSecurityLevel...)
}

// testScheduler limits how many parallel tests run at once, and starts the long ones first.
type testScheduler struct {
	changed   *sync.Cond
	freeSlots int
	queue     []*testing.T
}

func newTestScheduler() *testScheduler {
	return &testScheduler{changed: sync.NewCond(new(sync.Mutex))}
}

// waitForSlot calls t.Parallel, and returns when t is first in the queue and a slot is free.
func (q *testScheduler) waitForSlot(t *testing.T, long bool) {
	t.Helper()
	if strings.Contains(t.Name(), "/") {
		t.Fatal("a subtest cannot be parallel: it would wait for tests that start only after its parent ends")
	}
	q.changed.L.Lock()
	if long {
		q.queue = slices.Insert(q.queue, 0, t)
	} else {
		q.queue = append(q.queue, t)
	}
	q.changed.L.Unlock()

	t.Parallel()
	queuedAt := time.Now()
	q.changed.L.Lock()
	defer q.changed.L.Unlock()
	for q.freeSlots == 0 || q.queue[0] != t {
		q.changed.Wait()
	}
	q.queue = q.queue[1:]
	q.freeSlots--
	q.changed.Broadcast()
	t.Attr("queued", time.Since(queuedAt).String()) // e2e/testreport subtracts it from the test's time.
	t.Cleanup(func() {
		q.changed.L.Lock()
		defer q.changed.L.Unlock()
		q.freeSlots++
		q.changed.Broadcast()
	})
}

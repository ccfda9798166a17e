package controller

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"brolly.dev/brolly/internal/reconciler"
)

// timers measures for how long conditions have lasted. It is only in memory: a restart of the operator delays a repair.
type timers struct {
	clock   clock.PassiveClock
	running *lru.Cache[timerKey, timer]
}

// timerKey names a condition of one object.
type timerKey struct {
	object    types.UID
	condition string
}

// Conditions of an instance's pod whose timers a remedy resets.
const (
	timerNotStreaming = "not streaming"
	timerNotLoaded    = "settings not loaded"
)

type timer struct {
	start    time.Time
	progress string
}

func newTimers(clock clock.PassiveClock) timers {
	return timers{clock, reconciler.NewLRU[timerKey, timer](reconciler.MaxResourceCount)}
}

// measure returns for how long a condition has been true. The timer restarts when a non-empty progress changes.
func (t timers) measure(key timerKey, isTrue bool, progress string) time.Duration {
	if !isTrue {
		t.reset(key)
		return 0
	}
	if last, ok := t.running.Get(key); ok && (progress == "" || last.progress == progress) {
		return t.clock.Since(last.start)
	}
	t.running.Add(key, timer{t.clock.Now(), progress})
	return 0
}

func (t timers) reset(key timerKey) { t.running.Remove(key) }

func (t timers) restart(key timerKey) { t.running.Add(key, timer{start: t.clock.Now()}) }

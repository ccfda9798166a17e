package rollout

import (
	"slices"
	"testing"
	"time"
)

func TestAttemptsBackOffUntilTheLimit(t *testing.T) {
	var attempts Attempts
	var delays []time.Duration
	backoff, now := Backoff{InitialDelay: time.Minute, Limit: 4}, time.Unix(1e9, 0)
	for {
		delay, exhausted := attempts.GetDelay("rebuild", "cause", backoff, now)
		if exhausted {
			break
		}
		delays, now = append(delays, delay), now.Add(delay)
		attempts.Record("rebuild", "cause", now)
	}
	if expected := []time.Duration{0, time.Minute, 2 * time.Minute, 4 * time.Minute}; !slices.Equal(delays, expected) {
		t.Errorf("delays: got %v, expected %v", delays, expected)
	}
	if delay, exhausted := attempts.GetDelay("rebuild", "another cause", backoff, now); delay != 0 || exhausted {
		t.Errorf("another cause: got %s, %t", delay, exhausted)
	}
	if attempts.Expire(now.Add(time.Minute)) || !attempts.Expire(now.Add(6*time.Minute)) ||
		attempts.Count("rebuild", "cause") != 0 {
		t.Errorf("after expiry: %v", attempts)
	}
}

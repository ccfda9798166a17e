package rollout

import (
	"maps"
	"time"
)

// Attempt counts the attempts of one remediation for one cause. Users' clusters store it, so fields may be added but
// never changed.
type Attempt struct {
	Cause string    `json:"cause"`
	Count int       `json:"count"`
	Last  time.Time `json:"last"`
}

// Attempts holds the last Attempt of each remediation, by a key that names the remediation and its instance.
type Attempts map[string]Attempt

// Backoff limits a remediation: the delay doubles after each attempt, and there are at most Limit attempts.
type Backoff struct {
	InitialDelay time.Duration
	Limit        int
}

// Count returns how often a remediation has been attempted for cause.
func (a Attempts) Count(key, cause string) int {
	if a[key].Cause != cause {
		return 0
	}
	return a[key].Count
}

// GetDelay returns how long the next attempt must wait, and whether the limit is reached.
func (a Attempts) GetDelay(key, cause string, backoff Backoff, now time.Time) (delay time.Duration, exhausted bool) {
	count := a.Count(key, cause)
	if count == 0 {
		return 0, false
	}
	return max(a[key].Last.Add(backoff.InitialDelay<<(count-1)).Sub(now), 0), count >= backoff.Limit
}

// Record counts an attempt.
func (a *Attempts) Record(key, cause string, now time.Time) {
	if *a == nil {
		*a = Attempts{}
	}
	(*a)[key] = Attempt{Cause: cause, Count: a.Count(key, cause) + 1, Last: now}
}

// Expire deletes a healthy database's attempts that are older than five minutes, and reports whether there were any.
func (a Attempts) Expire(now time.Time) bool {
	count := len(a)
	maps.DeleteFunc(a, func(_ string, attempt Attempt) bool { return now.Sub(attempt.Last) > 5*time.Minute })
	return len(a) < count
}

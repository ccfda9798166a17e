// Package status holds the outcome of a reconcile, and converts between outcomes, errors and conditions.
package status

import (
	"fmt"
	"strings"
	"time"

	v1 "brolly.dev/brolly/api/v1"
)

// Outcome is the state of a resource after a reconcile. The zero Outcome has nothing to report.
// It is stored in an annotation, so its JSON form may not change.
type Outcome struct {
	// State is the condition that is true: v1.Ready, v1.Reconciling, v1.Stalled or v1.Paused.
	State   string `json:"state"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// RequeueAfter requests another reconcile after this delay, for a change that no watch reports.
	RequeueAfter time.Duration `json:"-"`
}

// RecheckInterval is the delay before a cause that no watch reports is checked again.
const RecheckInterval = 10 * time.Second

// Ready returns the outcome of a resource that matches its spec.
func Ready(format string, args ...any) Outcome {
	return Outcome{State: v1.Ready, Reason: v1.ReasonReady, Message: fmt.Sprintf(format, args...)}
}

// Reconciling returns the outcome of a resource that will become ready without intervention.
func Reconciling(reason, format string, args ...any) Outcome {
	return Outcome{State: v1.Reconciling, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Stalled returns the outcome of a resource that will not become ready until someone removes the cause.
func Stalled(reason, format string, args ...any) Outcome {
	return Outcome{State: v1.Stalled, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Failed returns the outcome that ends a backup or a restore without success.
func Failed(format string, args ...any) Outcome { return Stalled(v1.ReasonFailed, format, args...) }

// RequeueAfter returns an outcome that only requests another reconcile.
func RequeueAfter(delay time.Duration) Outcome { return Outcome{RequeueAfter: delay} }

// IsSet reports whether the outcome has a state.
func (o Outcome) IsSet() bool { return o.State != "" }

// IsReady reports whether the state is v1.Ready.
func (o Outcome) IsReady() bool { return o.State == v1.Ready }

// IsStalled reports whether the state is v1.Stalled.
func (o Outcome) IsStalled() bool { return o.State == v1.Stalled }

// IsFailed reports whether the outcome ends a backup or a restore without success.
func (o Outcome) IsFailed() bool { return o.IsStalled() && o.Reason == v1.ReasonFailed }

// IsRejection reports whether the outcome is that of an object that the API server has rejected.
func (o Outcome) IsRejection() bool { return o.IsStalled() && o.Reason == v1.ReasonRejected }

// WithRequeueAfter requests another reconcile after delay at the latest. A delay of 0 requests none.
func (o Outcome) WithRequeueAfter(delay time.Duration) Outcome {
	if delay > 0 && (o.RequeueAfter == 0 || delay < o.RequeueAfter) {
		o.RequeueAfter = delay
	}
	return o
}

var severities = map[string]int{v1.Ready: 1, v1.Reconciling: 2, v1.Stalled: 3}

// Worst returns the first of the outcomes in the most severe state, with the shortest of all their requeue delays.
func Worst(outcomes ...Outcome) Outcome {
	var worst Outcome
	for _, outcome := range outcomes {
		if severities[outcome.State] > severities[worst.State] {
			worst = outcome
		}
	}
	for _, outcome := range outcomes {
		worst = worst.WithRequeueAfter(outcome.RequeueAfter)
	}
	return worst
}

// Truncate shortens a message to at most limit bytes.
func Truncate(message string, limit int) string {
	if len(message) <= limit {
		return message
	}
	return strings.ToValidUTF8(message[:limit-3], "") + "..."
}

// FormatCount returns a count with its noun: "1 pod", "2 pods".
func FormatCount[N int | int32 | int64](count N, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

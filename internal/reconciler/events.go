package reconciler

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"brolly.dev/brolly/internal/status"
)

// RecordEvent records an event of type Normal.
func (c *Client) RecordEvent(object client.Object, reason, format string, args ...any) {
	c.recordEvent(object, corev1.EventTypeNormal, reason, fmt.Sprintf(format, args...))
}

// RecordWarning records an event of type Warning.
func (c *Client) RecordWarning(object client.Object, reason, format string, args ...any) {
	c.recordEvent(object, corev1.EventTypeWarning, reason, fmt.Sprintf(format, args...))
}

// RecordOutcome records a warning for a Stalled outcome, nothing for the zero Outcome, and else a normal event.
func (c *Client) RecordOutcome(object client.Object, outcome status.Outcome) {
	switch {
	case outcome.IsStalled():
		c.recordEvent(object, corev1.EventTypeWarning, outcome.Reason, outcome.Message)
	case outcome.IsSet():
		c.recordEvent(object, corev1.EventTypeNormal, outcome.Reason, outcome.Message)
	}
}

func (c *Client) recordEvent(object client.Object, eventType, reason, message string) {
	const maxNoteLength = 1000 // The API rejects a note of more than 1024 bytes.
	c.events.Eventf(object, nil, eventType, reason, "Reconcile", "%s", status.Truncate(message, maxNoteLength))
}

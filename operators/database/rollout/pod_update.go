package rollout

import (
	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/specs"
)

// RetryAdvice tells the user how to retry what the operator has given up.
const RetryAdvice = "annotate the Database with " + v1.RequestRetryUpdate + "=now"

// PodUpdate takes the instances, or the repository host, from one set of pod settings to the next, and back if those do not start.
type PodUpdate struct {
	Current specs.PodSettings `json:"current"`
	// Previous holds the settings that last ran, until all pods run Current.
	Previous *specs.PodSettings `json:"previous,omitempty"`
	// Failed is the digest of the settings that did not start, and Cause says why.
	Failed string `json:"failed,omitempty"`
	Cause  string `json:"cause,omitempty"`
}

// PodObservation is the state of the pods with a PodUpdate's Current.
type PodObservation struct {
	// Exists says that the StatefulSet or the Deployment does, Serving that one of its pods runs, and Updated that all run with Current.
	Exists, Serving, Updated bool
	// Failure says why a pod with Current has not started in time.
	Failure string
}

// Advance returns why the desired settings are not the current ones. check is called before any pod is replaced.
func (u *PodUpdate) Advance(desired specs.PodSettings, observed PodObservation, check func() (status.Outcome, error)) (status.Outcome, error) {
	if u.Previous != nil && observed.Failure != "" {
		*u = PodUpdate{Current: *u.Previous, Failed: u.Current.Digest(), Cause: observed.Failure}
	} else if observed.Updated {
		u.Previous = nil
	}
	if desired.Digest() == u.Failed {
		return status.Stalled("UpdateFailed", "a pod did not start with the new settings, so the previous ones have returned: %s; change the spec, or %s", u.Cause, RetryAdvice), nil
	}
	currentHasRun := observed.Serving || u.Failed != "" // Else its pods are down for some reason, and there is nothing to roll back to.
	if desired.Digest() == u.Current.Digest() {
		u.Failed, u.Cause = "", ""
		return status.Outcome{}, nil
	}
	if observed.Exists {
		if rejection, err := check(); rejection.IsSet() || err != nil {
			rejection.Message = "the pods keep their settings, as admission rejects the new ones: " + rejection.Message
			return rejection, err
		}
	}
	if u.Previous == nil && currentHasRun {
		u.Previous = new(u.Current)
	}
	u.Current, u.Failed, u.Cause = desired, "", ""
	if u.Previous != nil && u.Previous.Digest() == desired.Digest() {
		u.Previous = nil
	}
	return status.Outcome{}, nil
}

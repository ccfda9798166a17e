package status

import (
	"errors"
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	v1 "brolly.dev/brolly/api/v1"
)

// ErrStale ends a reconcile whose view of the cluster is out of date. It is retried at once.
var ErrStale = errors.New("the cache is stale")

// IsStale reports whether an error only means that the cache is stale.
func IsStale(err error) bool {
	return errors.Is(err, ErrStale) || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)
}

// Err returns an error that ends a reconcile with this outcome.
func (o Outcome) Err() error { return outcomeError{o} }

type outcomeError struct{ Outcome }

func (e outcomeError) Error() string { return e.Message }

// authorizationError matches the rejections that concern the operator's permissions, and not its request. An API
// server returns them while it starts, so they must fail no release and no restore.
var authorizationError = regexp.MustCompile(
	`cannot \w+ resource "|attempting to grant RBAC|cannot set (blockOwnerDeletion|an ownerRef)|not yet ready to handle request`)

// ClassifyError returns the outcome that an error stands for, if an immediate retry would not help.
func ClassifyError(err error) (Outcome, bool) {
	if known, ok := errors.AsType[outcomeError](err); ok {
		return known.Outcome, true
	}
	forbidden := apierrors.IsForbidden(err)
	switch {
	case forbidden && strings.Contains(err.Error(), "cannot find RESTMapping"):
		// For up to 30 s after a CRD is installed, admission does not know it as an owner's kind.
		waiting := Reconciling(v1.ReasonProgressing, "waiting for the API server to discover Brolly's kinds")
		return waiting.WithRequeueAfter(time.Second), true
	case forbidden && authorizationError.MatchString(err.Error()):
		return Outcome{}, false
	case forbidden || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsRequestEntityTooLargeError(err):
		return Stalled(v1.ReasonRejected, "%v", err).WithRequeueAfter(RecheckInterval), true
	}
	return Outcome{}, false
}

// SplitError separates an error that stands for an outcome from one that calls for a retry. At most one result is set.
func SplitError(err error) (Outcome, error) {
	if outcome, known := ClassifyError(err); known {
		return outcome, nil
	}
	return Outcome{}, err
}

package controller

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/operators/database/patroni"
	"brolly.dev/brolly/operators/database/specs"
)

// protectedAnnotation marks the claim of an instance that a forced promotion did not choose. It may hold acknowledged
// commits that no other has, so until it follows the new primary by itself, it is not rewound, rebuilt or deleted.
const protectedAnnotation = "brolly.dev/kept"

type promotionResult struct {
	// candidate names the instance that the user has chosen to be the primary, if this reconcile is to promote one.
	candidate string
	// protected holds the names of the instances whose claims have protectedAnnotation.
	protected sets.Set[string]
}

// reconcilePromotion validates a request for a forced promotion, and protects the other instances' claims.
func (r *databaseReconciler) reconcilePromotion(ctx context.Context, c cluster) (promotionResult, error) {
	result := promotionResult{protected: sets.New[string]()}
	if name, requested := c.Annotations[v1.RequestPromote]; requested {
		cause := c.checkPromotion(name)
		if cause == "" {
			result.candidate = name
		} else if err := r.refuseRequest(ctx, c.Database, v1.RequestPromote, cause); err != nil {
			return result, err
		}
	}
	for ordinal, one := range c.instances {
		claim := c.claims[ordinal]
		if claim == nil {
			continue
		}
		protected := (one.Protected && !one.Streaming && !one.Primary) || (result.candidate != "" && one.Name != result.candidate)
		if protected {
			result.protected.Insert(one.Name)
		}
		if protected != one.Protected {
			err := r.PatchWithLock(ctx, claim, func() { claim.Annotations = withFlag(claim.Annotations, protectedAnnotation, protected) })
			if err != nil {
				return result, err
			}
		}
	}
	return result, nil
}

// checkPromotion returns why the named instance cannot be promoted, or "".
func (c cluster) checkPromotion(name string) string {
	ordinal, valid := specs.ParseOrdinal(c.Name, name)
	switch {
	case !valid || c.claims[ordinal] == nil || ordinal >= len(c.instances):
		return "there is no instance " + name
	case c.primary != nil:
		return c.primary.Name + " is the primary, and answers; use " + v1.RequestSwitchover
	case c.endpoints[patroni.Sync] != nil && c.instances[ordinal].report == nil:
		return name + " is not running"
	}
	return ""
}

// forcePromotion tells Patroni to promote the candidate, if there is one. Its configuration must already forbid rewinding.
func (r *databaseReconciler) forcePromotion(ctx context.Context, c cluster, promotion promotionResult, endpoints patroni.State) error {
	if promotion.candidate == "" {
		return nil
	}
	failover := endpoints[patroni.Failover]
	err := r.PatchWithLock(ctx, failover, func() { metav1.SetMetaDataAnnotation(&failover.ObjectMeta, patroni.CandidateKey, promotion.candidate) })
	if err != nil {
		return err
	}
	r.RecordWarning(c.Database, "ForcedPromotion", "promoting %s, as was asked; commits that it lacks are lost to the application", promotion.candidate)
	return r.consumeRequest(ctx, c.Database, v1.RequestPromote)
}

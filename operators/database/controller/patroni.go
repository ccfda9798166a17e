package controller

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/patroni"
	"brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/operators/database/tuning"
)

// placeholderIdentifier replaces the system identifier where that is lost. It keeps initdb from running.
const placeholderIdentifier = "retained"

// initdbLockTimeout is how long Patroni's initdb lock may be held while no instance runs initdb.
const initdbLockTimeout = 30 * time.Second

type patroniResult struct {
	outcome status.Outcome
	dynamic patroni.Dynamic
	// endpoints holds the four Endpoints as they were applied.
	endpoints patroni.State
}

// reconcilePatroni applies the four Endpoints, with Patroni's configuration in them. The instances may change these but
// not create them, so this phase decides whether initdb is allowed.
func (r *databaseReconciler) reconcilePatroni(ctx context.Context, c cluster, promotion promotionResult) (patroniResult, error) {
	result := patroniResult{endpoints: patroni.State{}}
	seeds, err := c.buildSeeds(promotion.candidate)
	if err != nil {
		return result, err
	}
	quorum := c.endpoints.Quorum()
	if c.endpoints[patroni.Sync] == nil {
		quorum = seeds[patroni.Sync]
	}
	inputs := c.buildPatroniInputs()
	inputs.Rewind = promotion.protected.Len() == 0
	if patroni.NeedsVotes(quorum) {
		inputs.KeepQuorumMode = c.primary == nil // A primary rewrites the list within two seconds of the change.
		result.outcome = status.RequeueAfter(time.Second)
	}
	result.dynamic = patroni.NewDynamic(inputs)
	for _, suffix := range patroni.Suffixes {
		// Without a Service, the controller manager deletes Endpoints whenever it starts.
		if err := r.ApplyRetained(ctx, c.Database, specs.BuildPatroniService(c.Name, suffix)); err != nil {
			return result, err
		}
		endpoints := &corev1.Endpoints{Name: c.Name + suffix, Labels: specs.GetMemberLabels(c.Name, c.state.Current)}
		if suffix == patroni.Config {
			endpoints.Annotations = map[string]string{patroni.ConfigKey: string(digest.Marshal(result.dynamic))}
		}
		if c.endpoints[suffix] == nil && seeds[suffix] != nil {
			// By a create, as the next apply would remove a seed that was applied.
			seeded := endpoints.DeepCopy()
			seeded.Annotations = labels.Merge(seeded.Annotations, seeds[suffix])
			r.SetMetadata(c.Database, seeded)
			if err := r.Create(ctx, seeded); err != nil {
				return result, err
			}
		}
		if err := r.ApplyRetained(ctx, c.Database, endpoints); err != nil {
			return result, err
		}
		result.endpoints[suffix] = endpoints
	}
	return result, r.releaseInitdbLock(ctx, c, result.endpoints[patroni.Config])
}

// buildSeeds returns, by suffix, the annotations that Endpoints must be created with where data exists and Patroni's
// state does not. candidate is the instance that the user has chosen to be the primary, or "".
func (c cluster) buildSeeds(candidate string) (map[string]map[string]string, error) {
	current := c.currentSet()
	if (len(c.claims) == 0 && !current.HasData) || (c.endpoints[patroni.Config] != nil && c.endpoints[patroni.Sync] != nil) {
		return nil, nil
	}
	seeds := map[string]map[string]string{patroni.Config: {patroni.InitializeKey: placeholderIdentifier}, patroni.Sync: current.Quorum}
	if current.Quorum != nil || len(c.claims) == 0 {
		return seeds, nil
	}
	leader := candidate
	for _, one := range c.instances {
		if one.report != nil && !one.report.Replica {
			leader = one.Name
		}
	}
	if len(c.claims) == 1 {
		leader = c.getInstanceName(slices.Collect(maps.Keys(c.claims))[0])
	}
	if leader == "" && c.endpoints[patroni.Sync] == nil {
		return nil, status.Stalled("StateLost",
			"Patroni's state is gone, and only it knew which of %d volumes is newest: annotate the Database with %s=INSTANCE, such as %s",
			len(c.claims), v1.RequestPromote, c.getInstanceName(0)).Err()
	}
	// No other instance can then be promoted until it has caught up with this one.
	seeds[patroni.Sync] = map[string]string{patroni.LeaderKey: leader}
	return seeds, nil
}

func (c cluster) buildPatroniInputs() patroni.Inputs {
	capacity := c.getSmallestCapacity()
	settings := tuning.ForVolume(capacity)
	maps.Copy(settings, tuning.Fixed(c.version()))
	maps.Copy(settings, specs.BuildArchiveSettings(c.Spec.Backup, c.currentSet().Stanza, capacity))
	maps.Copy(settings, c.state.AcceptedParameters())
	// A database that is scaled up to three becomes strict only once it has a standby, or writes would stop until then.
	mayBeStrict := len(c.claims) == 0 || c.endpoints.Dynamic().Strict || c.hasInstance(func(one *instance) bool { return one.Synchronous })
	return patroni.Inputs{
		Instances:       c.Spec.Instances,
		MinStandbyCount: c.countSwitchoverCandidates(),
		Strict:          c.desiredCount() >= 3 && mayBeStrict,
		Plaintext:       c.Spec.TLS == v1.TLSOptional,
		Settings:        settings,
	}
}

// countSwitchoverCandidates returns the number of streaming replicas, while the primary is to move to a particular one.
func (c cluster) countSwitchoverCandidates() (count int32) {
	name, requested := c.Annotations[v1.RequestSwitchover]
	if !c.isPrimarySurplus() && (!requested || (name == anyInstance && len(c.instances) == c.desiredCount())) {
		return 0
	}
	for _, one := range c.instances {
		if one.Streaming {
			count++
		}
	}
	return count
}

// isPrimarySurplus reports whether scaling down is to remove the instance that is the primary.
func (c cluster) isPrimarySurplus() bool {
	return slices.Index(c.instances, c.primary) >= c.desiredCount()
}

// releaseInitdbLock releases the lock of an instance that crashed during initdb, before it had any data.
// In the Kubernetes API that lock never expires.
func (r *databaseReconciler) releaseInitdbLock(ctx context.Context, c cluster, config *corev1.Endpoints) error {
	value, locked := config.Annotations[patroni.InitializeKey]
	idle := !c.hasInstance(func(one *instance) bool { return one.Up && (one.State != patroni.Stopped || !one.Cloning) })
	if r.timers.measure(timerKey{config.UID, "initdb lock unused"}, locked && value == "" && idle, "") < initdbLockTimeout {
		return nil
	}
	r.RecordWarning(c.Database, "InitdbInterrupted", "the instance that was running initdb stopped; starting again")
	return r.PatchWithLock(ctx, config, func() { delete(config.Annotations, patroni.InitializeKey) })
}

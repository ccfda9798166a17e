package controller

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/retained"
	"brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/operators/database/stored"
	"brolly.dev/brolly/operators/database/volumeset"
)

// readState reads the stored state from the cache. For a Database that this process has not reconciled yet, it reads
// from the API server: the cache could lack the previous leader's last write, and to act on an older state could
// start instances on volumes that have been replaced.
func (r *databaseReconciler) readState(ctx context.Context, database *v1.Database) (*stored.State, error) {
	if r.samples.Contains(database.UID) {
		return retained.ReadState(ctx, r.Client, database, r.Lookup)
	}
	return retained.ReadState(ctx, r.Client, database, r.FindLatest)
}

// saveState writes c.state, unless it has been changed since it was read.
func (r *databaseReconciler) saveState(ctx context.Context, c cluster) error {
	c.state.OperatorImage = r.image
	object := c.state.Encode(c.Name)
	if err := r.ApplyRetained(ctx, c.Database, object); err != nil {
		return err
	}
	c.state.ResourceVersion = object.ResourceVersion
	return nil
}

// rebuildVolumeSetState returns the state of a Database that has no stored state, from its claims if it has any.
func rebuildVolumeSetState(c cluster, now time.Time) (volumeset.State, error) {
	state := volumeset.State{Lineage: string(c.UID)[:8]}
	numbers := slices.Sorted(maps.Keys(c.claimsBySet))
	current, _ := strconv.Atoi(c.Annotations[v1.RequestUseVolumes]) // Anything else names no set.
	if c.statefulSet != nil {
		current = specs.GetSetNumber(&c.statefulSet.Spec.VolumeClaimTemplates[0])
	}
	if len(numbers) > 1 && !slices.Contains(numbers, current) {
		return state, status.Stalled("StateLost", "ConfigMap %s is gone, and only it knew which claims are in use: "+
			"annotate the Database with %s=NUMBER, where the label %s of those claims is %s.NUMBER, and NUMBER is one of %v",
			c.Name+stored.Suffix, v1.RequestUseVolumes, v1.LabelVolumes, c.Name, numbers).Err()
	}
	for _, number := range numbers {
		version, err := strconv.Atoi(c.claimsBySet[number][0].Annotations[specs.VersionAnnotation])
		if err != nil {
			version = c.desiredVersion()
		}
		state.CreatedCount = number - 1
		set := state.Find(state.Add(version, now))
		if number == current || len(numbers) == 1 {
			state.Current = number
		} else {
			set.ReplacedBy, set.Replaced = "an unknown operation", now
		}
	}
	return state, nil
}

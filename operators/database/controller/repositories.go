package controller

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/archive"
	"brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/operators/database/stored"
	"brolly.dev/brolly/operators/database/volumeset"
)

// maxEarlierRepositories bounds the repositories that a restore tries after the current one.
const maxEarlierRepositories = 8

// recordRepository sets the repository that is in use from now on in c.state. It is nil with backups disabled.
func (r *databaseReconciler) recordRepository(ctx context.Context, c cluster, next *stored.Repository) error {
	getLocation := func(repository stored.Repository) string {
		return specs.GetRepositoryLocation(c.Database, repository.S3).Repository
	}
	previous, reported := c.state.Repository, c.Status.Backups
	hasBackups := previous != nil && reported != nil && reported.Repository == getLocation(*previous) && reported.Last != nil
	if previous == nil && next != nil && next.S3 != nil && len(c.state.EarlierRepositories) == 0 {
		var err error // 0.1.0 and 0.2.0 kept no record of a move, but the claim that it left shows one.
		if hasBackups, err = r.hasRepositoryClaim(ctx, c); err != nil {
			return err
		}
		previous = &stored.Repository{}
	}
	earlier := c.state.EarlierRepositories
	if hasBackups {
		earlier = slices.Insert(earlier, 0, stored.Repository{S3: previous.S3, Until: r.Clock.Now()})
	}
	earlier = slices.DeleteFunc(earlier, func(repository stored.Repository) bool {
		return next != nil && getLocation(repository) == getLocation(*next)
	})
	c.state.Repository, c.state.EarlierRepositories = next, earlier[:min(len(earlier), maxEarlierRepositories)]
	return nil
}

func (r *databaseReconciler) hasRepositoryClaim(ctx context.Context, c cluster) (bool, error) {
	var claim corev1.PersistentVolumeClaim
	found, err := kube.Find(ctx, r.Client, c.Namespace, specs.GetRepositoryClaimName(c.Name), &claim)
	return found && r.Owns(c.Database, &claim) && claim.DeletionTimestamp == nil && claim.Spec.VolumeName != "", err
}

// listFallbacks returns the earlier repositories that may hold a restore's target, the latest first.
func (r *databaseReconciler) listFallbacks(ctx context.Context, c cluster, target v1.RestoreTarget) ([]stored.Repository, error) {
	timestamp, err := target.Time.Parse()
	if err != nil || target == (v1.RestoreTarget{}) || len(c.state.EarlierRepositories) == 0 {
		return nil, err
	}
	hasClaim, err := r.hasRepositoryClaim(ctx, c)
	return slices.DeleteFunc(slices.Clone(c.state.EarlierRepositories), func(earlier stored.Repository) bool {
		return timestamp.After(earlier.Until) || (earlier.S3 == nil && !hasClaim)
	}), err
}

// getFallbackSource returns the earlier repository that is next after those that lack a restore's target.
func (r *databaseReconciler) getFallbackSource(ctx context.Context, c cluster, target v1.RestoreTarget) (specs.BootstrapSource, error) {
	source := specs.BootstrapSource{Lineage: c.state.Lineage}
	fallbacks, err := r.listFallbacks(ctx, c, target)
	index := c.state.Operation.Fallback - 1
	if err != nil || index >= len(fallbacks) {
		return source, cmp.Or(err, status.Stalled(v1.ReasonReferenceMissing, "it has been deleted").Err())
	}
	if s3 := fallbacks[index].S3; s3 != nil {
		source.Bucket, source.BucketDirectories = s3, []string{c.Namespace, c.Name}
		return source, nil
	}
	if c.isImageAtRisk() {
		return source, status.Stalled("ImageTooOld", "the database's image cannot read claim %s: set image to %s first",
			specs.GetRepositoryClaimName(c.Name), r.image).Err()
	}
	source.RepositoryClaim = true
	return source, nil
}

// checkFallbackResult fails a restore from an earlier repository that ends before its target. Without a primary, the
// agent takes the end of the archive for the end of the data, but this database has continued. restore may be nil.
func checkFallbackResult(operation *volumeset.Operation, restore *v1.DatabaseRestore, result agentapi.Progress) agentapi.Progress {
	if restore == nil || operation.Fallback == 0 || !result.Done || restore.Spec.Time == "" {
		return result
	}
	target, _ := restore.Spec.Time.Parse()      // A restore with an invalid time never begins.
	if target.Sub(result.Time) >= time.Second { // The archive's times have no fraction.
		return agentapi.Progress{Failure: "its archive ends at " + archive.FormatTime(result.Time)}
	}
	result.Time = target
	return result
}

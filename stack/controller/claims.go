package controller

import (
	"cmp"
	"context"
	"slices"

	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/storage"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/volumebackup"
)

// reconcileClaims creates and grows the spec's claims, and those that only restored has. restored may be nil.
func (c stackClient) reconcileClaims(ctx context.Context, s observe.Snapshot, desired, restored *compose.Application) (status.Outcome, error) {
	var worst status.Outcome
	var ensured []string
	for _, app := range []*compose.Application{desired, restored} {
		if app == nil {
			continue
		}
		for _, claim := range app.Claims() {
			if slices.Contains(ensured, claim.Name) {
				continue
			}
			ensured = append(ensured, claim.Name)
			// Metadata applies only to a claim that is created.
			if current := s.Volumes.GetClaimName(claim.Name); current != claim.Name {
				claim.Name, claim.Annotations = current, map[string]string{volumebackup.DeclaredAnnotation: claim.Name}
			}
			if findVolumeBootstrap(desired.Spec) != nil && s.Revisions.FindLastSuccessful() == nil {
				claim.Labels = map[string]string{volumebackup.PendingLabel: volumebackup.PendingBootstrap}
			}
			outcome, err := storage.EnsureClaim(ctx, c.Client, s.Stack, claim)
			if err != nil {
				return worst, err
			}
			worst = status.Worst(worst, outcome)
		}
	}
	return worst, nil
}

// findRestoredApplication returns the application of the bootstrap's revision, or of the last successful one if a restore
// created that, and else nil.
func findRestoredApplication(s observe.Snapshot) *compose.Application {
	stored := cmp.Or(s.Revisions.FindLastSuccessful(), s.FindBootstrapRevision())
	if stored == nil {
		return nil
	}
	record, app, err := stored.Read()
	if err != nil || (record.Restore == "" && stored == s.Revisions.FindLastSuccessful()) {
		return nil // reconcileRelease reports an unreadable revision.
	}
	return app
}

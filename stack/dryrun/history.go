package dryrun

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/specs"
)

// Entry is one revision in a Stack's history.
type Entry struct {
	Revision int64  `json:"revision"`
	Version  string `json:"version,omitempty"`
	// Runs marks the last successful revision.
	Runs bool `json:"runs,omitempty"`

	// Components maps each component to its image.
	Components map[string]string `json:"components,omitempty"`
	// Changes holds how it differs from the revision ComparedWith. Only Entry.Compare sets these two.
	Changes      []revision.Difference `json:"changes,omitempty"`
	ComparedWith int64                 `json:"comparedWith,omitempty"`

	release.Record `json:",inline"`

	stored *revision.Revision
}

// History returns the retained revisions, oldest first.
func History(ctx context.Context, c client.Client, stack *v1.Stack) ([]Entry, error) {
	s, err := newObserver(c).ReadLive(ctx, stack)
	if err != nil {
		return nil, err
	}
	entries, lastSuccessful := []Entry{}, s.Revisions.FindLastSuccessful()
	for _, stored := range s.Revisions {
		record, app, err := stored.Read()
		if err != nil {
			return nil, err
		}
		entries = append(entries, Entry{
			Revision: stored.Number(), Version: app.Spec.Version, Runs: stored == lastSuccessful,
			Components: listImages(app), Record: record, stored: stored,
		})
	}
	return entries, nil
}

// Compare sets Changes to how the entry differs from another.
func (e *Entry) Compare(other Entry) (err error) {
	e.ComparedWith = other.Revision
	e.Changes, err = revision.Compare(other.stored, e.stored)
	return err
}

// CompareWithPrevious is Compare with the last of the entries that succeeded before this one, if there is one.
func (e *Entry) CompareWithPrevious(entries []Entry) error {
	for _, other := range slices.Backward(entries) {
		if other.Revision < e.Revision && other.Phase == release.Succeeded {
			return e.Compare(other)
		}
	}
	return nil
}

func listImages(app *compose.Application) map[string]string {
	images := map[string]string{}
	for _, component := range app.Components {
		images[component.Name] = component.ListImages()[0].Reference
	}
	return images
}

// IsReleaseDue reports whether a Stack requests a revision that its operator has yet to begin. It also returns the
// number of the latest revision that its status must report.
func IsReleaseDue(ctx context.Context, c client.Client, stack *v1.Stack) (bool, int64, error) {
	desired, err := compose.Checked(stack)
	if err != nil {
		return false, 0, status.Stalled(v1.ReasonInvalidSpec, "%v", err).Err()
	}
	observer := newObserver(c)
	s, err := observer.ReadLive(ctx, stack)
	if err != nil {
		return false, 0, err
	}
	state, err := observer.BuildState(ctx, s, desired)
	if err != nil || state.Target == nil {
		return true, 0, err
	}
	reported := state.Target
	if reported.Phase == release.RolledBack && reported.Restore != "" && state.LastSuccessful != nil {
		reported = state.LastSuccessful // Only its StackRestore reports a failed restore.
	}
	return release.Decide(state.ObservedState).Begin != nil, reported.Number, nil
}

// ListWorkloads returns a Stack's Server and AppServices.
func ListWorkloads(ctx context.Context, c client.Client, stack *v1.Stack) (specs.Workloads, error) {
	s, err := newObserver(c).ReadLive(ctx, stack, &v1.Server{}, &v1.AppService{})
	return s.Workloads, err
}

package cli

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/dryrun"
	"brolly.dev/brolly/stack/release"
)

func (s *session) newWaitCommand() *cobra.Command {
	command := s.addWaitFlags(&cobra.Command{
		Use: "wait NAME", Short: "Wait for the result of the current spec's release",
		Long: "Waits until the current spec and its ConfigMaps are released, the observation period has passed, and the postMigration\n" +
			"has run.\n\nThe exit code is 0 if all of that succeeded, 1 if the release failed or needs a person, and 3 after --timeout.",
		Example: "  kubectl apply -k deploy/ && kubectl brolly wait shop --timeout 15m",
	})
	return s.setStackAction(command, func(ctx context.Context, stack *v1.Stack, _ []string) error {
		err := s.waitUntilReady(ctx, func(ctx context.Context) (status.Outcome, error) { return s.checkRelease(ctx, stack) })
		if err != nil {
			if reported := stack.Status.Release; reported != nil && status.FromConditions(stack).IsStalled() {
				printLog(os.Stderr, reported.Log)
			}
			return err
		}
		return s.printResult(stack, func(w io.Writer) {
			printLine(w, "%s runs %s.", stack.Name, formatRevision(stack.Status.Revision, stack.Status.Version))
		})
	})
}

// checkRelease refreshes the Stack, and returns the result of its current spec's release, or its progress. An edit of
// a ConfigMap changes no generation, so the status alone could be that of the release before.
func (s *session) checkRelease(ctx context.Context, stack *v1.Stack) (status.Outcome, error) {
	if err := s.refreshObject(ctx, stack); err != nil {
		return status.Outcome{}, err
	}
	if stack.Spec.Paused {
		return status.Failed("%s is paused: remove spec.paused first", stack.Name), nil
	}
	isDue, latest, err := dryrun.IsReleaseDue(ctx, s, stack)
	if err != nil {
		return status.Outcome{}, err
	}
	outcome := status.FromConditions(stack)
	reported := ptr.Deref(stack.Status.Release, v1.ReleaseStatus{Revision: stack.Status.Revision})
	switch {
	case isDue || reported.Revision < latest:
		return describeUnstartedRelease(outcome), nil
	case !outcome.IsReady() || reported.Step == "":
		return outcome, nil
	case reported.Step == release.StepObserving:
		return status.Reconciling(v1.ReasonWaiting, "ready, and in its observation period"), nil
	}
	return status.Failed("%s is stopped, so revision %d cannot be released: remove spec.stopped", stack.Name, latest), nil
}

package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/dryrun"
	"brolly.dev/brolly/stack/release"
)

func (s *session) newRollbackCommand() *cobra.Command {
	command := s.addWaitFlags(&cobra.Command{
		Use: "rollback NAME", Short: "Run an earlier revision's code again",
		Long: "Runs an earlier revision's code again, until the spec changes or you retry. The data stays as it is: to restore that too, see restore.",
	})
	to := command.Flags().Int64("to-revision", 0,
		"a revision that succeeded (default: the last successful one during a release, and else the one before it)")
	return s.setStackAction(command, func(ctx context.Context, stack *v1.Stack, _ []string) error {
		entries, err := dryrun.History(ctx, s, stack)
		if err != nil {
			return err
		}
		number, err := selectRollbackRevision(entries, *to)
		if err != nil {
			return err
		}
		return s.requestRevision(ctx, stack, v1.RequestRollback, fmt.Sprint(number, "/", rand.Text()[:6]))
	})
}

// selectRollbackRevision returns the revision to roll back to. Repeated rollbacks select ever older revisions.
func selectRollbackRevision(entries []dryrun.Entry, requested int64) (int64, error) {
	before := int64(math.MaxInt64)
	for i, entry := range slices.Backward(entries) {
		isIdle := i == len(entries)-1 || entries[len(entries)-1].Phase == release.RolledBack
		switch {
		case entry.Phase != release.Succeeded || entry.Revision > before:
		case entry.Revision == requested:
			return requested, nil
		case requested != 0:
		case (entry.Runs && isIdle) || entry.Revision == before:
			before = cmp.Or(entry.From, entry.Revision)
		default:
			return entry.Revision, nil
		}
	}
	if requested != 0 {
		return 0, fmt.Errorf("revision %d is not kept, or did not succeed: see kubectl brolly history", requested)
	}
	return 0, errors.New("there is no earlier revision that succeeded")
}

func (s *session) newRetryCommand() *cobra.Command {
	command := s.addWaitFlags(&cobra.Command{
		Use: "retry NAME", Short: "Release the spec again, after a failure, a rollback or a restore",
	})
	pull := command.Flags().Bool("pull", false, "also resolve every tag again, for an image that was pushed again")
	return s.setStackAction(command, func(ctx context.Context, stack *v1.Stack, _ []string) error {
		entries, err := dryrun.History(ctx, s, stack)
		if err != nil {
			return err
		}
		if len(entries) == 0 || !entries[len(entries)-1].CanRetry() {
			return fmt.Errorf("there is nothing to retry, as the last release has not failed: %s",
				status.FromConditions(stack).Message)
		}
		dropped := listDroppedComponents(stack)
		if dropped != nil && compose.IsRecovered(&stack.Spec) {
			return fmt.Errorf("a retry would remove %s, as the spec has no workloads: to get the spec that the backups have, run: kubectl brolly export %s", joinNames(dropped), stack.Name)
		}
		if dropped != nil {
			printLine(os.Stderr, "Downtime: %s will be removed, as the spec does not have that.", joinNames(dropped))
		}
		if *pull {
			return s.requestRevision(ctx, stack, v1.RequestPull, rand.Text()[:6])
		}
		return s.requestRevision(ctx, stack, v1.RequestRetry, rand.Text()[:6])
	})
}

// listDroppedComponents names the workloads that a Stack runs, and that its spec does not have.
func listDroppedComponents(stack *v1.Stack) (names []string) {
	for _, component := range stack.Status.Components {
		declared := component.Name == v1.DatabaseComponent ||
			(component.Name == v1.ServerComponent && stack.Spec.Server != nil) ||
			slices.ContainsFunc(stack.Spec.Services, func(service v1.StackService) bool {
				return service.Name == component.Name
			})
		if !declared {
			names = append(names, component.Name)
		}
	}
	return names
}

// requestRevision is runRevision that prints the result.
func (s *session) requestRevision(ctx context.Context, stack *v1.Stack, request, value string) error {
	entry, err := s.runRevision(ctx, stack, request, value)
	if err != nil {
		return err
	}
	return s.printResult(entry, func(w io.Writer) {
		printLine(w, "%s runs %s.", stack.Name, formatRevision(entry.Revision, entry.Version))
		if entry.From != 0 {
			printLine(w, "That has the content of revision %d. It stays until the spec changes, or you retry.", entry.From)
		}
	})
}

// runRevision annotates a Stack, and waits for the revision that this begins to be ready.
func (s *session) runRevision(ctx context.Context, stack *v1.Stack, request, value string) (entry dryrun.Entry, err error) {
	if stack.Spec.Stopped {
		return entry, fmt.Errorf("%s is stopped: remove spec.stopped first", stack.Name)
	}
	if err := s.setAnnotation(ctx, stack, request, value); err != nil {
		return entry, err
	}
	err = s.waitUntilReady(ctx, func(ctx context.Context) (status.Outcome, error) {
		entries, err := dryrun.History(ctx, s, stack)
		if err := cmp.Or(err, s.refreshObject(ctx, stack)); err != nil {
			return status.Outcome{}, err
		}
		i := slices.IndexFunc(entries, func(entry dryrun.Entry) bool {
			return slices.Contains([]string{entry.Request.Retry, entry.Request.Rollback, entry.Request.Pull}, value)
		})
		outcome := status.FromConditions(stack)
		reported := ptr.Deref(stack.Status.Release, v1.ReleaseStatus{Revision: stack.Status.Revision})
		if i < 0 || reported.Revision < entries[i].Revision {
			return describeUnstartedRelease(outcome), nil
		}
		entry = entries[i]
		switch {
		case stack.Status.Revision == entry.Revision && (entry.From != 0 || reported.Step == "" || reported.Step == release.StepObserving):
			return status.Ready(""), nil
		case i < len(entries)-1:
			return status.Failed("revision %d was superseded by a later one", entry.Revision), nil
		case !outcome.IsStalled():
			outcome.State = v1.Reconciling
		}
		return outcome, nil
	})
	return entry, err
}

// describeUnstartedRelease returns the Stack's outcome only if that keeps any release from beginning.
func describeUnstartedRelease(outcome status.Outcome) status.Outcome {
	blocking := []string{v1.ReasonInvalidSpec, v1.ReasonOperatorMissing, v1.ReasonOperatorTooOld}
	if slices.Contains(blocking, outcome.Reason) {
		return outcome
	}
	return status.Reconciling(v1.ReasonWaiting, "waiting for the release to begin")
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// addWaitFlags gives a command the flags of one that waits for the cluster.
func (s *session) addWaitFlags(command *cobra.Command) *cobra.Command {
	command.Flags().DurationVar(&s.timeout, "timeout", 0,
		"how long to wait, such as 10m; the operation continues after that (default: no limit)")
	return s.addOutputFlag(command)
}

// waitUntilReady shows progress until the outcome is Ready. It ends with an error if that is Stalled.
func (s *session) waitUntilReady(ctx context.Context, check func(context.Context) (status.Outcome, error)) error {
	start, last := time.Now(), ""
	err := wait.PollUntilContextCancel(ctx, 250*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		outcome, err := check(ctx)
		_, permanent := status.ClassifyError(err)
		if permanent || apierrors.IsForbidden(err) || apierrors.IsNotFound(err) || ctx.Err() != nil {
			return false, err
		}
		if err != nil { // The API server may be unavailable only briefly.
			outcome = status.Reconciling(v1.ReasonRetrying, "%v", err)
		}
		switch {
		case outcome.IsReady():
			return true, nil
		case outcome.IsStalled():
			return false, errors.New(outcome.Message)
		case s.timeout > 0 && time.Since(start) > s.timeout:
			return false, exitError{
				exitInProgress, fmt.Sprintf("not done after %s, and the operation continues: %s", s.timeout,
					outcome.Message),
			}
		case outcome.Message != last:
			last = outcome.Message
			printLine(os.Stderr, "%5s  %s", time.Since(start).Round(time.Second), last)
		}
		return false, nil
	})
	if err != nil && ctx.Err() != nil {
		printLine(os.Stderr, "\nNo longer waiting. The operation continues in the cluster.")
	}
	return err
}

package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/hint"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/dryrun"
	"brolly.dev/brolly/stack/specs"
)

// restartResult is the result of the restart command.
type restartResult struct {
	Restarted []string `json:"restarted"`
	Revision  int64    `json:"revision"`
}

// restartTarget is a workload, and its state before the restart.
type restartTarget struct {
	name     string
	resource v1.Resource
	// podsDigest changes with a release, and contents with any other restart.
	podsDigest, contents string
}

func (s *session) newRestartCommand() *cobra.Command {
	command := s.addWaitFlags(&cobra.Command{
		Use: "restart NAME [COMPONENT...]", Short: "Replace the pods of some or all of a Stack's workloads", Args: cobra.ArbitraryArgs,
		Long: "Replaces pods in the order of their needs, and stops at the first component that fails. It is no release, and runs no Job.\n\n" +
			"With --pull, it first resolves their tags again. A tag that has moved is released for every component that runs it,\n" +
			"with the migration, and is rolled back if it fails.",
	})
	pull := command.Flags().Bool("pull", false, "first release what their tags point to now")
	return s.setStackAction(command, func(ctx context.Context, stack *v1.Stack, names []string) error {
		if stack.Spec.Stopped || stack.Spec.Paused {
			return fmt.Errorf("%s is stopped or paused: remove spec.stopped and spec.paused first", stack.Name)
		}
		targets, err := s.listRestartTargets(ctx, stack, names, *pull)
		if err == nil && *pull {
			err = s.releaseMovedTags(ctx, stack, names)
		}
		if err == nil {
			err = s.restartWorkloads(ctx, stack, targets)
		}
		if err != nil {
			return err
		}
		result := restartResult{Restarted: []string{}, Revision: stack.Status.Revision}
		for _, target := range targets {
			result.Restarted = append(result.Restarted, target.name)
		}
		return s.printResult(result, func(w io.Writer) {
			printLine(w, "Restarted %s. %s runs %s.", cmp.Or(joinNames(result.Restarted), "no pod"), stack.Name,
				formatRevision(stack.Status.Revision, stack.Status.Version))
		})
	})
}

// listRestartTargets returns the named workloads, or all, each after those that it needs. It omits scheduled jobs.
func (s *session) listRestartTargets(ctx context.Context, stack *v1.Stack, names []string, pull bool) ([]restartTarget, error) {
	var known []string
	for _, component := range stack.Status.Components {
		if component.Name != v1.DatabaseComponent {
			known = append(known, component.Name)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, newUsageError("%s has no workload %q%s", stack.Name, name, cmp.Or(hint.SuggestClosest(name, known), formatChoices(known)))
		}
	}
	workloads, err := dryrun.ListWorkloads(ctx, s, stack)
	if err != nil {
		return nil, err
	}
	var targets []restartTarget
	for _, name := range known {
		resource, isNamed := workloads[name], slices.Contains(names, name)
		if resource == nil || (len(names) > 0 && !isNamed) {
			continue
		}
		_, reported := specs.GetWorkload(resource)
		switch isScheduled := specs.GetPods(resource).Timing.Schedule != ""; {
		case isScheduled && isNamed && !pull:
			return nil, newUsageError("%s is a scheduled job, and each of its runs starts a new pod", name)
		case isScheduled:
		case reported.Contents == "":
			return nil, fmt.Errorf("%s cannot be restarted, as it has not started or its operator is older than this plugin: %s",
				name, status.FromConditions(resource).Message)
		default:
			targets = append(targets, restartTarget{name, resource, resource.GetAnnotations()[specs.PodsDigestAnnotation], reported.Contents})
		}
	}
	return targets, nil
}

func (s *session) releaseMovedTags(ctx context.Context, stack *v1.Stack, names []string) error {
	if reported := stack.Status.Release; reported != nil && status.FromConditions(stack).IsStalled() && stack.Status.Revision != 0 {
		return fmt.Errorf("--pull releases the spec, which %s does not run now: to do that, run: kubectl brolly retry %[1]s --pull", stack.Name)
	}
	_, err := s.runRevision(ctx, stack, v1.RequestPull, strings.TrimSuffix(rand.Text()[:6]+"/"+strings.Join(names, ","), "/"))
	return err
}

// restartWorkloads requests a restart of the targets that no release has replaced since they were read, and waits.
func (s *session) restartWorkloads(ctx context.Context, stack *v1.Stack, targets []restartTarget) error {
	workloads, err := dryrun.ListWorkloads(ctx, s, stack)
	if err != nil {
		return err
	}
	remaining := slices.DeleteFunc(slices.Clone(targets), func(target restartTarget) bool {
		live := workloads[target.name]
		return live == nil || live.GetAnnotations()[specs.PodsDigestAnnotation] != target.podsDigest
	})
	request := rand.Text()[:6]
	for _, target := range remaining {
		if err := s.setAnnotation(ctx, target.resource, v1.RequestRestart, request); err != nil {
			return err
		}
	}
	return s.waitUntilReady(ctx, func(ctx context.Context) (status.Outcome, error) {
		workloads, err := dryrun.ListWorkloads(ctx, s, stack)
		outcomes := []status.Outcome{status.Ready("")}
		for _, target := range remaining {
			if live := workloads[target.name]; live != nil {
				outcomes = append(outcomes, target.describeProgress(live))
			}
		}
		return status.Worst(outcomes...), err
	})
}

func (t restartTarget) describeProgress(live v1.Resource) status.Outcome {
	outcome := status.FromConditions(live)
	_, reported := specs.GetWorkload(live)
	isBlocked := outcome.IsStalled() && outcome.Reason == v1.ReasonReferenceMissing
	if (reported.Contents == t.contents || reported.PendingContents != "") && !isBlocked {
		outcome = status.Reconciling(v1.ReasonWaiting, "waiting to restart")
	}
	outcome.Message = t.name + ": " + outcome.Message
	return outcome
}

package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/manifest"
	"brolly.dev/brolly/internal/status"
	databasespecs "brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/stack/dryrun"
	"brolly.dev/brolly/stack/release"
)

// stackPlan is what applying would do to one Stack.
type stackPlan struct {
	Name    string `json:"name"`
	New     bool   `json:"new,omitempty"`
	Version string `json:"version,omitempty"`
	// AtOnce holds the changes that are not part of a release.
	AtOnce []string `json:"atOnce,omitempty"`

	*dryrun.Preview `json:",inline"`

	Migration bool     `json:"migration"`
	Downtime  []string `json:"downtime"`
}

func (s *session) newPlanCommand() *cobra.Command {
	command := s.addOutputFlag(&cobra.Command{
		Use: "plan -f FILE", Short: "Show what applying a Stack would do",
		Long: "Shows what applying a Stack would do, if every step succeeds. Secrets, ConfigMaps and claims in the same files count too.\n" +
			"It changes nothing, but a dry run needs the same permissions as applying.",
	})
	files := addFilenameFlag(command)
	return s.setAction(command, func(ctx context.Context, _ []string) error {
		documents, err := files()
		if err := cmp.Or(err, s.connect()); err != nil {
			return err
		}
		var admitter manifest.Admitter
		var related []client.Object
		type change struct{ live, next *v1.Stack } // live is nil for a new Stack.
		var changes []change
		for _, d := range documents {
			isStack := manifest.IsBrollyObject(d.Unstructured) && strings.EqualFold(d.GetKind(), "Stack")
			if !isStack && (d.GetAPIVersion() != "v1" ||
				!slices.Contains([]string{"Secret", "ConfigMap", "PersistentVolumeClaim"}, d.GetKind())) {
				continue
			}
			if isStack {
				if _, problems := validateDocument(ctx, &admitter, d); problems != nil {
					printProblems(d, problems)
					return exitError{code: exitFailed}
				}
			}
			switch live, next, err := s.dryRunApply(ctx, d); {
			case err != nil:
				return fmt.Errorf("%s: %w", d, err)
			case isStack:
				liveStack, _ := live.(*v1.Stack)
				changes = append(changes, change{liveStack, next.(*v1.Stack)})
			default:
				related = append(related, next)
			}
		}
		if changes == nil {
			return fmt.Errorf("nothing to plan: none of the %s is a Stack", status.FormatCount(len(documents), "document"))
		}
		var all []*stackPlan
		for _, change := range changes {
			plan, err := s.buildPlan(ctx, change.live, change.next, related)
			if err != nil {
				return err
			}
			all = append(all, plan)
		}
		return s.printResult(all, func(w io.Writer) {
			for _, plan := range all {
				plan.printText(w)
			}
		})
	})
}

func (s *session) buildPlan(ctx context.Context, live, next *v1.Stack, related []client.Object) (*stackPlan, error) {
	related = slices.DeleteFunc(slices.Clone(related), func(object client.Object) bool {
		return object.GetNamespace() != next.Namespace
	})
	preview, err := dryrun.DryRun(ctx, s, next, related)
	if err != nil {
		return nil, err
	}
	plan := &stackPlan{
		Name: next.Name, New: live == nil, Version: next.Spec.Version, Preview: preview, Downtime: []string{},
	}
	for _, action := range slices.Concat(plan.Steps...) {
		plan.Migration = plan.Migration || (action.Verb == release.RunJob && action.Names[0] == string(release.Migration))
		if (action.Verb == release.Stop || action.Verb == release.Recreate) && !plan.New {
			plan.Downtime = append(plan.Downtime, joinNames(action.Names)+" will be stopped")
		} else if action.Verb == release.Remove {
			plan.Downtime = append(plan.Downtime, joinNames(action.Names)+" will be removed")
		}
	}
	if plan.New || next.Spec.Paused {
		return plan, nil
	}
	for _, name := range plan.Recreated {
		plan.Downtime = append(plan.Downtime, name+" will be stopped to restart")
	}
	plan.AtOnce = listDifferences(groupImmediateFields(&live.Spec), groupImmediateFields(&next.Spec))
	plan.AtOnce = append(plan.AtOnce, listLoweredSizes(&live.Spec, &next.Spec)...)
	var database v1.Database
	found, err := kube.Find(ctx, s, next.Namespace, v1.ComponentName(next.Name, v1.DatabaseComponent), &database)
	if found && next.Spec.Database == nil {
		plan.Downtime = append(plan.Downtime, "the database will be removed, and its data kept")
	} else if found {
		desired := v1.DatabaseSpec{Postgres: *next.Spec.Database, ImagePullSecrets: next.Spec.ImagePullSecrets}
		plan.addDatabaseDowntime(databasespecs.GetDisruption(&database, desired), len(database.Status.Members) > 1)
	}
	return plan, err
}

func (plan *stackPlan) addDatabaseDowntime(disruption databasespecs.Disruption, replicated bool) {
	restart := "the database will be down while its one instance restarts"
	if replicated {
		restart = "writes will pause for a few seconds, at a switchover after the replicas have restarted"
	}
	switch disruption {
	case databasespecs.Upgrades:
		plan.Downtime = append(plan.Downtime, "the database will be down while its data is upgraded")
	case databasespecs.Restarts:
		plan.Downtime = append(plan.Downtime, restart)
	case databasespecs.Reloads:
		plan.Downtime = append(plan.Downtime, "if a changed parameter needs a restart, "+restart)
	}
}

func (plan *stackPlan) printText(w io.Writer) {
	switch {
	case plan.New:
		printLine(w, "Stack %s would be created.", plan.Name)
	case plan.Revision != 0:
		printLine(w, "Stack %s would release %s.", plan.Name, formatRevision(plan.Revision, plan.Version))
	case plan.AtOnce == nil && plan.Steps == nil && plan.Restarts == nil && len(plan.Downtime) == 0:
		printLine(w, "Stack %s would not change.", plan.Name)
	default:
		printLine(w, "Stack %s would change, with no new release.", plan.Name)
	}
	if plan.AtOnce != nil || plan.Restarts != nil {
		printLine(w, "\nAt once:")
	}
	for _, change := range plan.AtOnce {
		printLine(w, "  %s", change)
	}
	if plan.Restarts != nil {
		printLine(w, "  restart %s, for a changed Secret or ConfigMap, in the order of their needs", joinNames(plan.Restarts))
	}
	if plan.Changes != nil {
		printLine(w, "\nChanges:")
		printDifferences(w, plan.Changes)
	}
	if len(plan.Images) > 0 {
		printLine(w, "\nImages:")
		printImages(w, plan.Images)
	}
	if plan.Steps != nil {
		printLine(w, "\nIn order:")
		printSteps(w, plan.Steps)
	}
	printLine(w, "\nMigration:\t%s", map[bool]string{true: "runs", false: "does not run"}[plan.Migration])
	if len(plan.Downtime) == 0 {
		printLine(w, "Downtime:\tnone")
	}
	for _, cause := range plan.Downtime {
		printLine(w, "Downtime:\t%s", yellow.apply(cause))
	}
	if len(plan.Floating) > 0 && !plan.New {
		printLine(w, "Assumed:\tthat %s will resolve to a new digest", joinNames(plan.Floating))
	}
	for _, cause := range plan.Missing {
		printLine(w, "Missing:\t%s", red.apply(cause))
	}
	if !plan.End.IsReady() {
		printLine(w, "Ends as:\t%s", yellow.apply(plan.End.State+": "+plan.End.Message))
	}
}

package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/manifest"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/wiring"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/dryrun"
	"brolly.dev/brolly/stack/release"
)

// checkResult is the result of check for one resource.
type checkResult struct {
	Kind     string   `json:"kind"`
	Name     string   `json:"name"`
	Valid    bool     `json:"valid"`
	Problems []string `json:"problems,omitempty"`
	// Order holds a Stack's first install, step by step.
	Order  [][]release.Action `json:"order,omitempty"`
	Wiring []componentWiring  `json:"wiring,omitempty"`
}

type componentWiring struct {
	Component string          `json:"component"`
	Database  string          `json:"database,omitempty"`
	Variables []corev1.EnvVar `json:"variables,omitempty"`
}

func (s *session) newCheckCommand() *cobra.Command {
	command := s.addOutputFlag(&cobra.Command{
		Use: "check -f FILE", Short: "Validate Brolly's resources without a cluster, and show order and wiring",
		Example: "  kubectl brolly check -f stack.yaml\n  kubectl kustomize . | kubectl brolly check -f -",
	})
	files := addFilenameFlag(command)
	return s.setAction(command, func(ctx context.Context, _ []string) error {
		documents, err := files()
		if err != nil {
			return err
		}
		var admitter manifest.Admitter
		var results []checkResult
		for _, d := range documents {
			if !manifest.IsBrollyObject(d.Unstructured) {
				continue
			}
			app, problems := validateDocument(ctx, &admitter, d)
			result := checkResult{Kind: d.GetKind(), Name: d.GetName(), Valid: problems == nil}
			printProblems(d, problems)
			if app != nil {
				result.Order, result.Wiring = dryrun.Order(app), listWiring(app)
			}
			for _, problem := range problems {
				result.Problems = append(result.Problems, problem.Error())
				err = exitError{code: exitFailed}
			}
			results = append(results, result)
		}
		if results == nil {
			return fmt.Errorf("nothing to check: none of the %s has apiVersion %s",
				status.FormatCount(len(documents), "document"), v1.GroupVersion)
		}
		return cmp.Or(s.printResult(results, func(w io.Writer) {
			for _, result := range results {
				result.printText(w)
			}
		}), err)
	})
}

func listWiring(app *compose.Application) []componentWiring {
	var all []componentWiring
	for _, component := range app.Components {
		if podWiring := component.Wiring; podWiring != nil && (podWiring.Database != "" || podWiring.Links != nil) {
			all = append(all, componentWiring{
				Component: component.Name, Database: podWiring.Database, Variables: wiring.Variables(podWiring),
			})
		}
	}
	return all
}

func (result checkResult) printText(w io.Writer) {
	if !result.Valid {
		printLine(w, "%s %s %s is not valid", formatStateIcon(v1.Stalled), result.Kind, result.Name)
		return
	}
	printLine(w, "%s %s %s is valid", formatStateIcon(v1.Ready), result.Kind, result.Name)
	if result.Order != nil {
		printLine(w, "\nOrder:")
		printSteps(w, result.Order)
	}
	if result.Wiring != nil {
		printLine(w, "\nWiring, where a service's URL comes with its _HOST and _PORT:")
	}
	for _, item := range result.Wiring {
		name := item.Component
		for _, variable := range item.Variables {
			if strings.HasSuffix(variable.Name, "_URL") {
				printLine(w, "  %s\t%s\t%s", name, variable.Name,
					cmp.Or(variable.Value, "from Secret "+item.Database+", as are the PG variables"))
				name = ""
			}
		}
	}
}

func printSteps(w io.Writer, steps [][]release.Action) {
	formats := map[release.Verb]string{
		release.PullImages:       "pull %s",
		release.Stop:             "stop %s",
		release.TakeRestorePoint: "take a restore point%s",
		release.RunJob:           "run the %s Job",
		release.Start:            "start %s",
		release.Roll:             "roll out %s",
		release.Recreate:         "stop and start %s",
		release.Remove:           "remove %s",
	}
	for i, step := range steps {
		var actions []string
		for _, action := range step {
			actions = append(actions, fmt.Sprintf(formats[action.Verb], joinNames(action.Names)))
		}
		printLine(w, "  %d. %s", i+1, strings.Join(actions, "; "))
	}
}

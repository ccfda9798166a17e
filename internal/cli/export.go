package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/stack/dryrun"
)

func (s *session) newExportCommand() *cobra.Command {
	command := s.addOutputFlag(&cobra.Command{
		Use: "export NAME", Short: "Print a Stack that can be applied, from one of its revisions",
		Long: "Prints a Stack that runs what a revision ran. Scaling, exposure and the database's settings stay as they are now,\n" +
			"except after a recovery from the bucket alone, where they are the revision's too. It first prints those of the\n" +
			"revision's ConfigMaps that do not exist.",
		Example: "  kubectl brolly export shop > stack.yaml\n  kubectl brolly export shop --revision 3 | kubectl brolly plan -f -",
	})
	number := command.Flags().Int64("revision", 0, "a retained revision (default: the one that runs)")
	return s.setStackAction(command, func(ctx context.Context, stack *v1.Stack, _ []string) error {
		if command.Flag("revision").Changed && *number < 1 {
			return newUsageError("--revision takes a number from 1")
		}
		spec, configMaps, err := dryrun.Export(ctx, s, stack, *number)
		if err != nil {
			return err
		}
		s.output = cmp.Or(s.output, "yaml")
		for _, configMap := range configMaps {
			if err := s.printResult(configMap, nil); err != nil {
				return err
			}
			if s.output == "yaml" {
				printLine(os.Stdout, "---")
			}
		}
		return s.printResult(&v1.Stack{Name: stack.Name, Spec: *spec}, nil)
	})
}

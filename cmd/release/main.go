// Command release packages Brolly. Run it at the root of the repository.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/spf13/cobra"

	"brolly.dev/brolly/internal/packaging"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := newRootCommand(ctx).Execute()
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func newRootCommand(ctx context.Context) *cobra.Command {
	root := &cobra.Command{
		Use: "release", Short: "Packages Brolly", SilenceUsage: true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	addCommand := func(use, short string, args cobra.PositionalArgs,
		run func(*packaging.Tree, []string) error) *cobra.Command {
		command := &cobra.Command{Use: use, Short: short, Args: args, RunE: func(_ *cobra.Command, args []string) error {
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			tree, err := packaging.Open(dir)
			if err != nil {
				return err
			}
			return run(tree, args)
		}}
		root.AddCommand(command)
		return command
	}
	withVersion := func(run func(*packaging.Tree, semver.Version, []string) error) func(*packaging.Tree, []string) error {
		return func(tree *packaging.Tree, args []string) error {
			version, err := semver.Parse(strings.TrimPrefix(args[0], "v"))
			if err != nil {
				return fmt.Errorf("%q is not a version such as 1.4.2: %w", args[0], err)
			}
			return run(tree, version, args[1:])
		}
	}

	addCommand("generate", "Write the working tree's bundles, the catalog and its graph", cobra.NoArgs,
		func(tree *packaging.Tree, _ []string) error { return tree.Generate() })
	addCommand("cut VERSION [PACKAGE...]", "Release HEAD on the channel fast: all four operators, or a patch of some",
		cobra.MinimumNArgs(1),
		withVersion(func(tree *packaging.Tree, version semver.Version, packages []string) error {
			return tree.Cut(ctx, version, packages...)
		}))
	addCommand("promote VERSION", "Put a release on the stable channels", cobra.ExactArgs(1),
		withVersion(func(tree *packaging.Tree, version semver.Version, _ []string) error { return tree.Promote(version) }))
	addCommand("deprecate VERSION MESSAGE", "Have OLM warn the users of a release", cobra.ExactArgs(2),
		withVersion(func(tree *packaging.Tree, version semver.Version, message []string) error {
			return tree.Deprecate(version, message[0])
		}))

	publication := packaging.Publication{Progress: os.Stdout}
	publish := addCommand("publish REGISTRY", "Push images, bundles and catalogs, and write the manifests in dist/",
		cobra.ExactArgs(1), func(tree *packaging.Tree, args []string) error {
			publication.Registry, publication.Channel = args[0], cmp.Or(publication.Channel, tree.DefaultChannel())
			return tree.Publish(ctx, publication)
		})
	publish.Flags().StringVar(&publication.Channel, "channel", "",
		"the channel that the manifests subscribe to (default stable)")
	// Every later version calls this one's, to build it again. So it never changes.
	images := addCommand("images REGISTRY TAG IMAGE...", "Build images from this tree, and push them",
		cobra.MinimumNArgs(3), func(tree *packaging.Tree, args []string) error {
			return tree.PushImages(ctx, args[0], args[1], publication.Archs, args[2:])
		})
	for _, command := range []*cobra.Command{publish, images} {
		command.Flags().StringSliceVar(&publication.Archs, "arch", []string{"amd64", "arm64"},
			"the operators' architectures")
	}
	return root
}

// Package cli is the kubectl plugin that inspects and manages Stacks.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // The same auth providers as kubectl.
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
)

// The exit codes. Those of run and psql are their programs'.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInProgress  = 3
	exitInterrupted = 130
)

// exitError ends the program with a code. An empty message means that the error has already been printed.
type exitError struct {
	code    int
	message string
}

func (e exitError) Error() string { return e.message }

func newUsageError(format string, args ...any) error {
	return exitError{exitUsage, fmt.Sprintf(format, args...)}
}

// Both are set by make dist.
var (
	version = "development"
	catalog string
)

// Main runs the command line of the process, and exits if it fails.
func Main() {
	debug.SetGCPercent(400) // Most commands are short-lived.
	ctrl.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	s := &session{flags: genericclioptions.NewConfigFlags(true)}
	root := s.newRootCommand()
	// kubectl completes a plugin's arguments by calling a program of this name.
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl_complete-") {
		root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, os.Args[1:]...))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	command, err := root.ExecuteContextC(ctx)
	interrupted := ctx.Err() != nil
	stop()
	if err == nil {
		return
	}
	end, isExitError := errors.AsType[exitError](err)
	switch {
	case isExitError:
	case interrupted:
		end = exitError{code: exitInterrupted}
	case !s.parsed:
		end = exitError{exitUsage, fmt.Sprintf("%v\nSee %s --help", err, command.CommandPath())}
	case meta.IsNoMatchError(err):
		end = exitError{exitFailed, "Brolly is not installed in this cluster: see kubectl brolly install --help"}
	default:
		end = exitError{exitFailed, err.Error()}
	}
	if end.message != "" {
		printLine(os.Stderr, "error: %s", end.message)
	}
	os.Exit(end.code)
}

func (s *session) newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "kubectl-brolly", Short: "Inspects and manages Brolly's Stacks", Version: version, SilenceUsage: true,
		SilenceErrors: true,
		Long: "Inspects and manages Brolly's Stacks.\n\n" +
			"The exit code is 0 for success, 1 for a failure, 2 for a usage error, and 3 for an operation in progress.\n" +
			"kubectl's flags, such as --namespace and --context, work with every command.",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl brolly"},
	}
	s.flags.AddFlags(root.PersistentFlags())
	root.PersistentFlags().VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = !slices.Contains([]string{"namespace", "context", "kubeconfig"}, flag.Name)
	})
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{
			"Inspection:", []*cobra.Command{
				s.newStatusCommand(), s.newCheckCommand(), s.newPlanCommand(), s.newLogsCommand(),
			},
		},
		{
			"Releases:", []*cobra.Command{
				s.newHistoryCommand(), s.newExportCommand(), s.newRollbackCommand(), s.newRetryCommand(),
				s.newRestartCommand(), s.newWaitCommand(), s.newRunCommand(),
			},
		},
		{
			"Data:", []*cobra.Command{
				s.newBackupCommand(), s.newBackupsCommand(), s.newRestoreCommand(), s.newCloneCommand(), s.newPruneCommand(),
				s.newSwitchoverCommand(), s.newPsqlCommand(),
			},
		},
		{"Operators:", []*cobra.Command{s.newInstallCommand(), s.newUninstallCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	return root
}

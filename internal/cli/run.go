package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/cli-runtime/pkg/printers"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/stack/dryrun"
)

func isTerminal() bool { return printers.IsTerminal(os.Stdin) && printers.IsTerminal(os.Stdout) }

// runKubectl runs kubectl, which supports every kind of terminal, with the kubectl flags that this program was given.
func runKubectl(command *cobra.Command, output io.Writer, args ...string) error {
	var flags []string
	command.InheritedFlags().VisitAll(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if slice, ok := flag.Value.(pflag.SliceValue); ok {
			values = slice.GetSlice()
		}
		for _, value := range values {
			if flag.Changed {
				flags = append(flags, "--"+flag.Name+"="+value)
			}
		}
	})
	child := exec.CommandContext(command.Context(), "kubectl", append(flags, args...)...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, output, os.Stderr
	child.Cancel = func() error { return child.Process.Signal(os.Interrupt) } // kubectl then restores the terminal.
	err := child.Run()
	if ended, ok := errors.AsType[*exec.ExitError](err); ok && ended.Exited() {
		return exitError{code: ended.ExitCode()}
	}
	return err
}

func (s *session) newRunCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "run NAME -- COMMAND [ARGUMENT...]", Short: "Run a command once, with a Stack's wiring",
		Args: cobra.ArbitraryArgs,
		Long: "Runs a command in a pod of its own, as a migration would run: with the server's image, env and mounts, and wired to the\n" +
			"database and the services. The pod is deleted when the command ends or is interrupted.",
		Example: "  kubectl brolly run shop -- ./manage.py createsuperuser\n  kubectl brolly run shop -it -- sh\n  kubectl brolly run shop --args -- reindex",
	}
	var task v1.Task
	command.Flags().StringVar(&task.Image, "image", "", "another image than the server's")
	asArgs := command.Flags().Bool("args", false, "pass the arguments to the image's entrypoint, and do not replace that")
	stdin := command.Flags().BoolP("stdin", "i", false, "forward standard input")
	tty := command.Flags().BoolP("tty", "t", false, "give the command a terminal")
	return s.setStackAction(command, func(ctx context.Context, stack *v1.Stack, args []string) error {
		if len(args) == 0 {
			return newUsageError("give a command after --")
		}
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "$", "$$") // The kubelet would expand $(NAME).
		}
		if *asArgs {
			task.Args = args
		} else {
			task.Command = args
		}
		pod, err := dryrun.OneOff(ctx, s, stack, &task)
		if err != nil {
			return err
		}
		container := &pod.Spec.Containers[0]
		container.TTY = *tty && isTerminal()
		container.Stdin, container.StdinOnce = *stdin || container.TTY, *stdin || container.TTY
		if err := s.Create(ctx, pod); err != nil {
			return err
		}
		// If this fails, the pod is deleted with the Stack.
		defer func() { _ = s.Delete(context.WithoutCancel(ctx), pod, client.GracePeriodSeconds(5)) }()
		return s.attachToPod(command, pod.DeepCopy())
	})
}

// attachToPod connects a pod to this program's input and output, and returns its exit code.
func (s *session) attachToPod(command *cobra.Command, pod *corev1.Pod) error {
	ctx, container, waiting := command.Context(), pod.Spec.Containers[0], ""
	waitUntil := func(reached func(*corev1.Pod) bool) error {
		return wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
			if err := s.refreshObject(ctx, pod); err != nil || reached(pod) || pods.IsFinished(pod) {
				return true, err
			}
			if diagnosis := pods.Diagnose(pod); diagnosis.IsStalled() {
				return true, errors.New(diagnosis.Message)
			} else if diagnosis.Message != waiting && diagnosis.Message != "" {
				waiting = diagnosis.Message
				printLine(os.Stderr, "%s", waiting)
			}
			return false, nil
		})
	}
	if err := waitUntil(pods.HasStarted); err != nil {
		return err
	}
	if !pods.HasStarted(pod) {
		return errors.New(pods.DescribeFailure(pod))
	}
	attach := []string{"attach", "--stdin", "--container=" + container.Name, pod.Name}
	if container.TTY && !pods.IsFinished(pod) {
		_ = runKubectl(command, os.Stdout, append(attach, "--tty")...) // The pod's status has the exit code.
	} else {
		// The log has all the output, whereas attaching misses its beginning.
		if container.Stdin && !pods.IsFinished(pod) {
			go func() { _ = runKubectl(command, io.Discard, append(attach, "--quiet")...) }()
		}
		log, err := s.core.Pods(pod.Namespace).GetLogs(pod.Name,
			&corev1.PodLogOptions{Container: container.Name, Follow: true}).Stream(ctx)
		if err == nil {
			defer func() { _ = log.Close() }()
			_, err = io.Copy(os.Stdout, log)
		}
		if err != nil && ctx.Err() == nil && !container.TTY {
			printLine(os.Stderr, "The output was interrupted, and the command continues: %s", err.Error())
		}
	}
	if err := waitUntil(pods.IsFinished); err != nil || pod.Status.Phase == corev1.PodSucceeded {
		return err
	}
	for _, status := range pod.Status.ContainerStatuses {
		if ended := status.State.Terminated; ended != nil && ended.Reason == "Error" {
			return exitError{code: int(ended.ExitCode)}
		}
	}
	return errors.New(pods.DescribeFailure(pod))
}

package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/hint"
	"brolly.dev/brolly/stack/compose"
)

// maxStreamCount bounds the logs that are followed at once. Each is a connection to a kubelet.
const maxStreamCount = 512

// logStreamer holds the streams of one command.
type logStreamer struct {
	*session
	options corev1.PodLogOptions
	// opened holds the containers, by ID, whose logs have been requested.
	opened      map[string]bool
	streams     errgroup.Group
	outputMutex sync.Mutex
}

func (s *session) newLogsCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "logs NAME [COMPONENT...]", Short: "Show the logs of all of a Stack's pods, or of some components",
		Args:    cobra.ArbitraryArgs,
		Example: "  kubectl brolly logs shop --since 10m\n  kubectl brolly logs shop server cart --follow\n  kubectl brolly logs shop migration",
	}
	l := &logStreamer{session: s, opened: map[string]bool{}}
	command.Flags().BoolVarP(&l.options.Follow, "follow", "f", false, "stream the logs, also of pods that start later")
	command.Flags().BoolVarP(&l.options.Previous, "previous", "p", false,
		"show what containers wrote before they last restarted")
	command.Flags().BoolVar(&l.options.Timestamps, "timestamps", false, "start each line with its timestamp")
	command.MarkFlagsMutuallyExclusive("follow", "previous")
	tail := command.Flags().Int64("tail", -1, "only this many of each container's last lines")
	since := command.Flags().Duration("since", 0, "only lines that are newer than this, such as 10m")
	return s.setStackAction(command, func(ctx context.Context, stack *v1.Stack, components []string) error {
		if *tail >= 0 {
			l.options.TailLines = tail
		}
		if *since > 0 {
			l.options.SinceSeconds = new(int64(math.Ceil(since.Seconds())))
		}
		l.streams.SetLimit(1) // Without --follow, the logs are printed sequentially.
		if l.options.Follow {
			l.streams.SetLimit(maxStreamCount)
		}
		err := wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
			err := l.openStreams(ctx, stack, components)
			l.options.TailLines = nil // Every line of a pod that starts later is new.
			return !l.options.Follow, err
		})
		if err != nil {
			return err
		}
		return l.streams.Wait()
	})
}

func (l *logStreamer) openStreams(ctx context.Context, stack *v1.Stack, components []string) error {
	var all corev1.PodList
	err := l.List(ctx, &all, client.InNamespace(stack.Namespace),
		client.MatchingLabels{v1.LabelStack: stack.Name})
	if err != nil {
		return err
	}
	known := sets.New(compose.Migration, compose.Verify, compose.PostMigration)
	for _, component := range stack.Status.Components {
		known.Insert(component.Name)
	}
	for _, pod := range all.Items {
		known.Insert(pod.Labels[v1.LabelComponent])
	}
	for _, name := range components {
		if !known.Has(name) {
			return newUsageError("%s has no component %q%s", stack.Name, name,
				cmp.Or(hint.SuggestClosest(name, sets.List(known)), formatChoices(sets.List(known))))
		}
	}
	for _, pod := range all.Items {
		if len(components) > 0 && !slices.Contains(components, pod.Labels[v1.LabelComponent]) {
			continue
		}
		containers := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
		for _, container := range containers {
			if container.ContainerID == "" || l.opened[container.ContainerID] ||
				(l.options.Previous && container.RestartCount == 0) {
				continue
			}
			prefix, options := strings.TrimPrefix(pod.Name, stack.Name+"-"), l.options
			options.Container = container.Name
			if len(containers) > 1 {
				prefix += "/" + container.Name
			}
			show := func() error { return l.streamLog(ctx, &pod, prefix, &options) }
			l.opened[container.ContainerID] = true
			if !l.options.Follow {
				l.streams.Go(show)
			} else if !l.streams.TryGo(show) {
				return fmt.Errorf("more than %d containers cannot be followed: name some components", maxStreamCount)
			}
		}
	}
	if len(l.opened) == 0 && !l.options.Follow {
		printLine(os.Stderr, "There is no such log: no container has started, or with --previous, restarted.")
	}
	return nil
}

// streamLog prints its own errors, so that a pod on a lost node does not hide the others' logs.
func (l *logStreamer) streamLog(ctx context.Context, pod *corev1.Pod, prefix string, options *corev1.PodLogOptions) error {
	stream, err := l.core.Pods(pod.Namespace).GetLogs(pod.Name, options).Stream(ctx)
	if err == nil {
		defer func() { _ = stream.Close() }()
	}
	for lines, label := bufio.NewReader(stream), cyan.apply("["+prefix+"]"); err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		if line != "" {
			l.outputMutex.Lock()
			fmt.Println(label, strings.TrimSuffix(line, "\n"))
			l.outputMutex.Unlock()
		}
	}
	if errors.Is(err, io.EOF) || ctx.Err() != nil {
		return nil
	}
	printLine(os.Stderr, "[%s] error: %s", prefix, err.Error())
	return exitError{code: exitFailed}
}

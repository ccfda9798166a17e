package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

func (s *session) newCloneCommand() *cobra.Command {
	command := s.addWaitFlags(&cobra.Command{
		Use: "clone NAME NEW", Short: "Copy a Stack with its data", Args: cobra.ExactArgs(2),
		Long: "Creates a Stack in the same namespace from another's backups, with the code that ran at that time.\n\n" +
			"The copy reads the same Secrets. So that it does not act on behalf of the source, it is not exposed, its workers have\n" +
			"no replicas, and its scheduled jobs are suspended. Its volumes have the source's files of that time.",
	})
	var target v1.RestoreTarget
	addTargetFlags(command, &target)
	stopped := command.Flags().Bool("stopped", false, "start only its database")
	return s.setStackAction(command, func(ctx context.Context, source *v1.Stack, args []string) error {
		stack, err := buildClone(source, args[0], target, *stopped)
		if err != nil {
			return err
		}
		var retained corev1.PersistentVolumeClaimList
		err = s.List(ctx, &retained, client.InNamespace(stack.Namespace),
			client.MatchingLabels{v1.LabelStack: stack.Name})
		if err != nil {
			return err
		}
		if len(retained.Items) > 0 {
			return fmt.Errorf("a Stack named %s has data here, such as claim %s, which would be used in place of a copy: choose another name, or see kubectl brolly prune %[1]s",
				stack.Name, retained.Items[0].Name)
		}
		if err := s.Create(ctx, stack); err != nil {
			return err
		}
		printLine(os.Stderr, "Stack %s was created: not exposed, with no workers, and with its scheduled jobs suspended.", stack.Name)
		err = s.waitUntilReady(ctx, func(ctx context.Context) (status.Outcome, error) {
			err := s.refreshObject(ctx, stack)
			outcome := status.FromConditions(stack)
			if outcome.Reason != v1.ReasonRestored { // That reason only means that the code is older than the spec.
				return outcome, err
			}
			for _, component := range stack.Status.Components {
				if !component.Ready {
					return status.Reconciling(v1.ReasonProgressing, "%s: %s", component.Name, component.Message), err
				}
			}
			return status.Ready(""), err
		})
		if err != nil {
			return err
		}
		return s.printResult(stack, func(w io.Writer) {
			printLine(w, "%s is a copy of %s.", stack.Name, source.Name)
			for _, note := range listVolumeNotes(stack) {
				printLine(w, "Note: %s.", note)
			}
		})
	})
}

func buildClone(source *v1.Stack, name string, target v1.RestoreTarget, stopped bool) (*v1.Stack, error) {
	spec := source.Spec.DeepCopy()
	if spec.Database == nil || spec.Database.External != nil || !spec.Database.Backup.IsEnabled() {
		return nil, fmt.Errorf("%s has no backups to start from", source.Name)
	}
	for _, volume := range spec.Volumes {
		if volume.ClaimName != "" && !stopped {
			return nil, fmt.Errorf("both would write to your claim %s: add --stopped, and give the copy another before you start it", volume.ClaimName)
		}
	}
	spec.Database.Bootstrap = &v1.Bootstrap{Stack: source.Name, RestoreTarget: target, WithRevision: true}
	spec.Paused, spec.Adopt, spec.Stopped = false, false, stopped
	if spec.Server != nil {
		spec.Server.Expose = nil
	}
	for i, service := range spec.Services {
		if service.Schedule != "" {
			spec.Services[i].Suspend = true
		} else if service.Port == 0 {
			spec.Services[i].Scaling = v1.Scaling{Replicas: new(int32(0))}
		}
	}
	return &v1.Stack{Namespace: source.Namespace, Name: name, Spec: *spec}, nil
}

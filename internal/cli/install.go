package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/install"
	"brolly.dev/brolly/internal/status"
)

// stabilizationPeriod is how long a result must last if Brolly was already installed. OLM does not report which
// catalog and channel it has resolved against, so at first its status is the previous one.
const stabilizationPeriod = 10 * time.Second

func (s *session) newInstallCommand() *cobra.Command {
	command := s.addWaitFlags(&cobra.Command{
		Use: "install", Short: "Install the four operators through OLM", Args: cobra.NoArgs,
		Long: "Sets up a catalog and one Subscription in " + install.Namespace + ", and waits for the four operators.\n" +
			"Run it again to change the catalog or the channel.",
		Example: "  kubectl brolly install --catalog registry.example.com/brolly/brolly-catalog:latest",
	})
	var options install.Options
	command.Flags().StringVar(&options.Catalog, "catalog", catalog, "the catalog's image, as make publish prints it")
	command.Flags().StringVar(&options.Channel, "channel", "stable", "stable, fast, or stable-X.Y")
	command.Flags().BoolVar(&options.Manual, "manual", false, "have later upgrades wait for approval")
	return s.setAction(command, func(ctx context.Context, _ []string) error {
		if options.Catalog == "" {
			return newUsageError("give --catalog: make publish pushes one to your registry")
		}
		found, err := s.readInstallation(ctx)
		if err != nil {
			return err
		}
		options.Namespace = s.namespace
		if err := s.applySubscription(ctx, options, found, command.Flags().Changed); err != nil {
			return err
		}
		isFirstInstall, state, since := len(found.csvs) == 0, "", time.Now()
		err = s.waitUntilReady(ctx, func(ctx context.Context) (status.Outcome, error) {
			found, err = s.readInstallation(ctx)
			if err != nil {
				return status.Outcome{}, err
			}
			outcome, err := s.evaluateInstallation(ctx, found, isFirstInstall)
			if outcome.State != state {
				state, since = outcome.State, time.Now()
			}
			if !isFirstInstall && state != v1.Reconciling && time.Since(since) < stabilizationPeriod {
				outcome = status.Reconciling(v1.ReasonProgressing, "waiting for OLM to read the catalog")
			}
			return outcome, err
		})
		if err != nil {
			return err
		}
		return s.printResult(found.Versions, func(w io.Writer) {
			for _, name := range v1.Operators {
				printLine(w, "%s %s\t%s", formatStateIcon(v1.Ready), name, found.Versions[name])
			}
		})
	})
}

func (s *session) applySubscription(ctx context.Context, options install.Options, found *installation,
	isSet func(flag string) bool,
) error {
	var subscriptions olm.SubscriptionList
	var groups olmv1.OperatorGroupList
	if err := errors.Join(s.List(ctx, &subscriptions), s.List(ctx, &groups, client.InNamespace(s.namespace))); err != nil {
		return err
	}
	for _, other := range subscriptions.Items {
		if other.Spec != nil && other.Spec.Package == v1.StackOperator &&
			(other.Namespace != s.namespace || other.Name != install.Name) {
			return fmt.Errorf("the cluster has Brolly already, from Subscription %s in namespace %s", other.Name,
				other.Namespace)
		}
	}
	for _, previous := range found.Subscriptions {
		if previous.Name == install.Name && !isSet("channel") {
			options.Channel = previous.Spec.Channel
		}
		if previous.Name == install.Name && !isSet("manual") {
			options.Manual = previous.Spec.InstallPlanApproval == olm.ApprovalManual
		}
	}
	// OLM pulls a tag again only for a new pod.
	if len(found.csvs) > 0 && !strings.Contains(options.Catalog, "@") {
		if err := s.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(s.namespace), catalogPods); err != nil {
			return err
		}
	}
	for _, object := range install.Objects(options) {
		var err error
		switch object.(type) {
		case *corev1.Namespace: // One that exists keeps its labels.
			err = client.IgnoreAlreadyExists(s.Create(ctx, object))
		case *olmv1.OperatorGroup: // OLM fails if a namespace has two.
			if len(groups.Items) == 0 {
				err = s.Create(ctx, object)
			}
		default:
			err = s.Patch(ctx, object, client.RawPatch(types.ApplyPatchType, digest.Marshal(install.Fields(object))),
				client.ForceOwnership)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

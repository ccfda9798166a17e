package cli

import (
	"context"
	"io"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/install"
	"brolly.dev/brolly/internal/status"
)

func (s *session) newUninstallCommand() *cobra.Command {
	command := s.addWaitFlags(&cobra.Command{
		Use: "uninstall", Short: "Remove the four operators, and leave applications and data running", Args: cobra.NoArgs,
		Long: "Removes the four operators and their catalog. The CRDs, the applications and their data stay, and continue serving,\n" +
			"failing over and taking backups. Delete unwanted Stacks first, as that needs the operators.",
	})
	return s.setAction(command, func(ctx context.Context, _ []string) error {
		removed := sets.New[string]()
		remove := func(ctx context.Context) (status.Outcome, error) {
			found, err := s.readInstallation(ctx)
			if err != nil {
				return status.Outcome{}, status.Failed("%v", err).Err()
			}
			// The Subscriptions first, or OLM would install again.
			toDelete := slices.Concat(toObjects(found.Subscriptions), toObjects(found.Plans), toObjects(found.csvs))
			for _, object := range toDelete {
				if object.GetDeletionTimestamp() != nil {
					continue // Deleting it again would restore the finalizer that the garbage collector has removed.
				}
				if err := s.Delete(ctx, object,
					client.PropagationPolicy(metav1.DeletePropagationForeground)); client.IgnoreNotFound(err) != nil {
					return status.Outcome{}, err
				}
			}
			for _, csv := range found.csvs {
				removed.Insert(csv.Name)
			}
			// OLM's owner references do not hold a CSV until its Deployment has gone.
			var running appsv1.DeploymentList
			err = s.List(ctx, &running, client.InNamespace(s.namespace), client.HasLabels{"olm.owner"})
			if err != nil || len(toDelete) > 0 ||
				slices.ContainsFunc(running.Items, func(item appsv1.Deployment) bool {
					return slices.Contains(v1.Operators, item.Name)
				}) {
				return status.Reconciling(v1.ReasonDeleting, "removing the operators"), err
			}
			return status.Ready(""), client.IgnoreNotFound(s.Delete(ctx,
				&olm.CatalogSource{Namespace: s.namespace, Name: install.Name}))
		}
		if err := s.waitUntilReady(ctx, remove); err != nil {
			return err
		}
		return s.printResult(sets.List(removed), func(w io.Writer) {
			if len(removed) == 0 {
				printLine(w, "Namespace %s has none of Brolly's operators.", s.namespace)
			} else {
				printLine(w, "Removed %s. Applications keep running, with their data.", joinNames(sets.List(removed)))
			}
		})
	})
}

func toObjects[T any](items []T) []client.Object {
	all := make([]client.Object, len(items))
	for i := range items {
		all[i] = any(&items[i]).(client.Object)
	}
	return all
}

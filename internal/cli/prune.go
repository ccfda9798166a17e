package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/operators/database/retained"
)

// prunable is one row of what prune deletes.
type prunable struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Size   string `json:"size,omitempty"`
	Reason string `json:"reason"`
	// Error is why a bucket cannot be read. Its backups then stay.
	Error string `json:"error,omitempty"`

	// id distinguishes an object from a later one of its name.
	id string
}

const bucketKind = "Backups"

func (s *session) newPruneCommand() *cobra.Command {
	command := s.addOutputFlag(&cobra.Command{
		Use: "prune NAME", Short: "Delete the volumes and backups that no longer serve a Stack", Args: cobra.ExactArgs(1),
		Long: "Lists what no longer serves a Stack, asks, and deletes it: volumes that a restore or an upgrade has replaced, volumes and\n" +
			"databases that the spec has dropped, earlier repositories, and all that a deleted Stack has retained. It never selects\n" +
			"what is in use. NAME can also be a Database that is in no Stack. A bucket is read by a short-lived pod in the namespace.",
	})
	yes := command.Flags().BoolP("yes", "y", false, "do not ask for confirmation")
	dryRun := command.Flags().Bool("dry-run", false, "only list what would be deleted")
	return s.setAction(command, func(ctx context.Context, args []string) error {
		name := strings.TrimPrefix(args[0], "stack/")
		if name == "" {
			return newUsageError("name a Stack")
		}
		if err := s.connect(); err != nil {
			return err
		}
		unused, err := s.findUnused(ctx, name)
		if err != nil {
			return err
		}
		rows := s.listPrunable(ctx, unused)
		printText := func(w io.Writer) { printPrunable(w, name, s.namespace, rows) }
		if err := cmp.Or(ctx.Err(), s.printResult(rows, printText)); err != nil {
			return err
		}
		if len(rows) > 0 && !*dryRun {
			if !*yes {
				printLine(os.Stderr, "This deletes all of that, and cannot be undone.")
				err = askConfirmation(ctx)
			}
			if err == nil {
				err = s.deleteUnused(ctx, name, rows)
			}
		}
		i := slices.IndexFunc(rows, func(row prunable) bool { return row.Error != "" })
		if err == nil && i >= 0 {
			return fmt.Errorf("the backups in %s stay: %s", rows[i].Name, rows[i].Error)
		}
		return err
	})
}

func (s *session) listPrunable(ctx context.Context, unused *retained.Unused) []prunable {
	rows := []prunable{}
	for _, claim := range unused.Claims {
		size := claim.Status.Capacity.Storage()
		if size.IsZero() {
			size = claim.Spec.Resources.Requests.Storage()
		}
		rows = append(rows, prunable{
			Kind: kube.KindName(claim.PersistentVolumeClaim), Name: claim.Name, Size: size.String(),
			Reason: claim.Reason, id: string(claim.UID),
		})
	}
	for _, bucket := range unused.Buckets {
		row := prunable{Kind: bucketKind, Name: bucket.Location, Reason: bucket.Reason, id: bucket.Location}
		const mebibyte = 1 << 20
		if size, err := s.runPrunePod(ctx, bucket, false); err != nil {
			row.Error, unused.Records = err.Error(), nil // Only a record has their location.
		} else if size == 0 {
			continue
		} else {
			row.Size = resource.NewQuantity((size+mebibyte-1)/mebibyte*mebibyte, resource.BinarySI).String()
		}
		rows = append(rows, row)
	}
	for _, object := range listState(unused) {
		reason := "retained from a deleted database"
		if object.GetLabels()[v1.LabelManagedBy] == v1.StackOperator {
			reason = "retained from a deleted Stack"
		}
		rows = append(rows, prunable{Kind: kube.KindName(object), Name: object.GetName(), Reason: reason, id: string(object.GetUID())})
	}
	return rows
}

// listState has the records last, so that a prune which is interrupted can be repeated.
func listState(unused *retained.Unused) []client.Object {
	return slices.Concat(unused.State, unused.Records)
}

func printPrunable(w io.Writer, name, namespace string, rows []prunable) {
	if len(rows) == 0 {
		printLine(w, "There is nothing to prune for %s in namespace %s.", name, namespace)
		return
	}
	printLine(w, "KIND\tNAME\tSIZE\tREASON")
	for _, row := range rows {
		if row.Error != "" {
			row.Size, row.Reason = "unknown", "they cannot be read, and so stay"
		}
		printLine(w, "%s\t%s\t%s\t%s", row.Kind, row.Name, row.Size, row.Reason)
	}
}

// deleteUnused deletes what was listed and is still unused. The confirmation and each bucket take long enough for that
// to change.
func (s *session) deleteUnused(ctx context.Context, name string, listed []prunable) error {
	isListed := func(id string) bool {
		return slices.ContainsFunc(listed, func(row prunable) bool { return row.id == id && row.Error == "" })
	}
	unused, err := s.findUnused(ctx, name)
	deleted := 0
	for _, row := range listed {
		if err != nil {
			return err
		}
		i := slices.IndexFunc(unused.Buckets, func(bucket retained.UnusedBucket) bool { return bucket.Location == row.id })
		if i >= 0 && isListed(row.id) {
			if _, err := s.runPrunePod(ctx, unused.Buckets[i], true); err != nil {
				return fmt.Errorf("deleting the backups in %s: %w", row.Name, err)
			}
			deleted++
			unused, err = s.findUnused(ctx, name)
		}
	}
	if err != nil {
		return err
	}
	var objects []client.Object
	for _, claim := range unused.Claims {
		objects = append(objects, claim.PersistentVolumeClaim)
	}
	for _, object := range append(objects, listState(unused)...) {
		if !isListed(string(object.GetUID())) {
			continue
		}
		// An undo changes a claim's labels before it uses the claim.
		unchanged := client.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())}
		if err := client.IgnoreNotFound(s.Delete(ctx, object, unchanged)); err != nil {
			return err
		}
		deleted++
	}
	printLine(os.Stderr, "Deleted %d of %d.", deleted, len(listed))
	return nil
}

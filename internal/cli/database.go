package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
	databasespecs "brolly.dev/brolly/operators/database/specs"
)

func (s *session) getDatabase(ctx context.Context, target subject) (*v1.Database, error) {
	database := target.database
	if stack := target.stack; stack != nil {
		database = &v1.Database{}
		if found, err := kube.Find(ctx, s, stack.Namespace, v1.ComponentName(stack.Name, v1.DatabaseComponent), database); !found {
			return nil, cmp.Or(err, fmt.Errorf("%s has no database", stack.Name))
		}
	}
	switch {
	case database.Spec.External != nil:
		return nil, fmt.Errorf("the database of %s is external: to reach it, use kubectl brolly run", target.getResource().GetName())
	case database.Status.Primary == "":
		return nil, fmt.Errorf("the database has no primary: %s", status.FromConditions(database).Message)
	}
	return database, nil
}

func (s *session) newSwitchoverCommand() *cobra.Command {
	command := s.addWaitFlags(&cobra.Command{Use: "switchover NAME", Short: "Make a replica the database's primary"})
	to := command.Flags().String("to", "any", "the instance, such as shop-database-1")
	return s.setSubjectAction(command, func(ctx context.Context, target subject, _ []string) error {
		database, err := s.getDatabase(ctx, target)
		if err != nil {
			return err
		}
		previous, replicas := database.Status.Primary, []string{}
		for _, member := range database.Status.Members {
			if member.State == "streaming" {
				replicas = append(replicas, member.Name)
			}
		}
		switch {
		case *to == previous:
		case len(replicas) == 0:
			return fmt.Errorf("no replica is following %s", previous)
		case *to != "any" && !slices.Contains(replicas, *to):
			return fmt.Errorf("no replica %q is following %s%s", *to, previous, formatChoices(replicas))
		default:
			err = s.setAnnotation(ctx, database, v1.RequestSwitchover, *to)
			if err == nil {
				err = s.waitUntilReady(ctx, s.newSwitchoverCheck(database, previous))
			}
		}
		if err != nil {
			return err
		}
		if outcome := status.FromConditions(database); !outcome.IsReady() {
			printLine(os.Stderr, "The database is not ready: %s", outcome.Message)
		}
		return s.printResult(database, func(w io.Writer) { printLine(w, "%s is the primary.", database.Status.Primary) })
	})
}

// newSwitchoverCheck returns a check that is Ready when another instance accepts writes. A database that was ready
// also gets time to become ready again: until the old primary is a replica, there may be no standby.
func (s *session) newSwitchoverCheck(database *v1.Database, from string) func(context.Context) (status.Outcome, error) {
	// Patroni abandons a switchover well within this timeout.
	const timeout = 90 * time.Second
	requestTime, wasReady := time.Now(), status.FromConditions(database).IsReady()
	return func(ctx context.Context) (status.Outcome, error) {
		err := s.refreshObject(ctx, database)
		primary, outcome := database.Status.Primary, status.FromConditions(database)
		settled := !wasReady || outcome.State != v1.Reconciling || time.Since(requestTime) > timeout
		switch _, pending := database.Annotations[v1.RequestSwitchover]; {
		case pending:
			requestTime = time.Now()
		case primary != from && settled && meta.IsStatusConditionTrue(database.Status.Conditions, v1.Available):
			return status.Ready(""), err
		case primary == from && time.Since(requestTime) > timeout:
			return status.Failed("%s is still the primary: see kubectl describe database %s", from, database.Name), err
		case !outcome.IsReady():
			return status.Reconciling("Switchover", "%s", outcome.Message), err
		}
		return status.Reconciling("Switchover", "moving the primary"), err
	}
}

var databaseNamePattern = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

func (s *session) newPsqlCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "psql NAME [-- ARGUMENT...]", Short: "Open a prompt on the database's primary", Args: cobra.ArbitraryArgs,
		Example: "  kubectl brolly psql shop\n  kubectl brolly psql shop -- -c 'SELECT now()'\n  kubectl brolly psql shop < seed.sql",
	}
	name := command.Flags().String("database", v1.DefaultDatabase, "one of database.databases, to connect to as its owner")
	superuser := command.Flags().Bool("superuser", false, "connect as postgres, and not as the application")
	return s.setSubjectAction(command, func(ctx context.Context, target subject, args []string) error {
		database, err := s.getDatabase(ctx, target)
		if err != nil {
			return err
		}
		known := []string{v1.DefaultDatabase}
		for _, extra := range database.Spec.Databases {
			known = append(known, extra.Name)
		}
		if !databaseNamePattern.MatchString(*name) { // psql would take one with an equals sign for a connection string.
			return newUsageError("--database takes the name of a database%s", formatChoices(known))
		}
		user := *name
		if *superuser {
			user = "postgres"
		}
		return runKubectl(command, os.Stdout, append([]string{
			"exec", "--stdin", "--tty=" + strconv.FormatBool(isTerminal()), "--container=" + databasespecs.ContainerName,
			database.Status.Primary, "--",
			"psql", "--pset=pager=off", "--dbname=" + *name, "--username=" + user,
		}, args...)...)
	})
}

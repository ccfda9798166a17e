package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
)

// subject is what a command for data acts on. One of its fields is set.
type subject struct {
	stack *v1.Stack
	// database is in no Stack.
	database *v1.Database
}

func (s subject) getResource() v1.Resource {
	if s.stack != nil {
		return s.stack
	}
	return s.database
}

// setSubjectAction is setStackAction for a command that also takes a Database that is in no Stack. If both have the name, the
// prefix database/ selects the Database.
func (s *session) setSubjectAction(command *cobra.Command, run func(ctx context.Context, target subject, args []string) error) *cobra.Command {
	command.Long = strings.TrimSpace(cmp.Or(command.Long, command.Short+".") + "\n\nNAME is a Stack, or a Database that is in no Stack.")
	return s.setNamedAction(command, func(ctx context.Context, name string, args []string) error {
		name, isDatabase := strings.CutPrefix(name, "database/")
		stackErr := fmt.Errorf("namespace %s has no Database %q", s.namespace, name)
		if !isDatabase {
			var stack *v1.Stack
			if stack, stackErr = s.getStack(ctx, name); stackErr == nil {
				return run(ctx, subject{stack: stack}, args)
			}
			if _, isMissing := errors.AsType[missingStackError](stackErr); !isMissing || strings.HasPrefix(name, "stack/") {
				return stackErr
			}
		}
		database := &v1.Database{}
		switch found, err := kube.Find(ctx, s, s.namespace, name, database); {
		case err != nil && isDatabase:
			return err
		case !found:
			return stackErr
		case database.Labels[v1.LabelManagedBy] == v1.StackOperator && len(database.OwnerReferences) > 0:
			return fmt.Errorf("%s is part of a Stack: name that, which is %s", name, database.Labels[v1.LabelStack])
		}
		return run(ctx, subject{database: database}, args)
	})
}

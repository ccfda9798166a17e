package controller

import (
	"context"
	"fmt"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/generated"
	"brolly.dev/brolly/internal/generated/secretstore"
)

// reconcileGeneratedSecrets stores a Stack's generated secrets in the database, and gives their Secret those that it
// lacks. It returns nil if it has not read the database. It precedes the repository host's phase, so that a value leaves
// the database before the backups move to a bucket that must not hold it.
func (r *databaseReconciler) reconcileGeneratedSecrets(ctx context.Context, c cluster) (*v1.StoredSecrets, error) {
	stack, includesValues := getStackName(c.Database), v1.AllowsSecrets(c.Spec.Backup.IncludeSecrets, c.Spec.Backup.S3)
	hasSecret := stack != "" && c.Annotations[v1.AnnotationGeneratedSecrets] != ""
	if c.primary == nil || (!hasSecret && includesValues) {
		return nil, nil
	}
	server := c.newServer(c.primary)
	stored, err := server.ReadSecrets(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the generated secrets: %w", err)
	}
	if !hasSecret { // The data can have values of an earlier spec, or of the source of its bootstrap.
		if cleared := generated.PlanMerge(nil, stored, false).Stored; cleared != nil {
			err = server.WriteSecrets(ctx, cleared)
		}
		return nil, err
	}
	secret, err := secretstore.ReadSecret(ctx, r.Client.Client, c.Namespace, stack)
	if err != nil {
		return nil, err
	}
	merge := generated.PlanMerge(secret.Data, stored, includesValues)
	if err := secretstore.AddValues(ctx, r.Client.Client, stack, secret, merge.Recovered); err != nil {
		return nil, err
	}
	if len(merge.Recovered) > 0 {
		r.RecordEvent(c.Database, "SecretsRecovered", "Secret %s has the values that are stored with the data", secret.Name)
	}
	if merge.Stored != nil {
		if err := server.WriteSecrets(ctx, merge.Stored); err != nil {
			return nil, fmt.Errorf("storing the generated secrets: %w", err)
		}
	}
	return &merge.Status, nil
}

package controller

import (
	"cmp"
	"context"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/archive"
	"brolly.dev/brolly/operators/database/patroni"
	"brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/operators/database/volumeset"
)

// resolveBootstrapSource returns where the operation's data comes from. requested is false if the request is gone.
func (r *databaseReconciler) resolveBootstrapSource(ctx context.Context, c cluster, restore *v1.DatabaseRestore,
) (source specs.BootstrapSource, requested bool, err error) {
	operation, bootstrap := c.state.Operation, c.Spec.Bootstrap
	var target v1.RestoreTarget
	switch isBootstrap := operation.Kind == volumeset.Bootstrap && bootstrap != nil; {
	case operation.Kind == volumeset.Upgrade:
		primary := cmp.Or(c.state.Find(operation.From).Quorum[patroni.LeaderKey], c.getInstanceName(0))
		source.UpgradeClaim = specs.GetClaimName(operation.From, primary)
	case isBootstrap && bootstrap.S3 != nil:
		source.Bucket, target = bootstrap.S3, bootstrap.RestoreTarget
	case isBootstrap && bootstrap.Postgres != nil:
		source, err = r.resolveImportSource(ctx, c)
	case isBootstrap:
		target = bootstrap.RestoreTarget
		source.Database, err = r.resolveSourceDatabase(ctx, c)
	case restore != nil && operation.Fallback > 0:
		target = restore.Spec.RestoreTarget
		source, err = r.getFallbackSource(ctx, c, target)
	case restore != nil:
		source.Database, target = c.Name, restore.Spec.RestoreTarget
	default:
		return source, false, nil
	}
	if err != nil {
		return source, true, err
	}
	if missing, err := r.checkSecretsExist(ctx, c.Namespace, "s3", source.Bucket.ListSecrets()); missing.IsSet() {
		return source, true, cmp.Or(err, missing.Err())
	}
	timestamp, err := target.Time.Parse()
	if err != nil {
		return source, true, status.Stalled(v1.ReasonInvalidSpec, "time: %v", err).Err()
	}
	source.Target = archive.Target{Backup: target.Backup, Time: timestamp.UTC()}
	return source, true, nil
}

func (r *databaseReconciler) resolveImportSource(ctx context.Context, c cluster) (specs.BootstrapSource, error) {
	source := specs.BootstrapSource{ImportSecret: c.Name + "-import", FurtherImports: map[string]string{}}
	if err := specs.CheckImport(&c.Spec.Postgres); err != nil {
		return source, status.Stalled(v1.ReasonInvalidSpec, "%v", err).Err()
	}
	for _, database := range c.Spec.Bootstrap.Postgres.Databases {
		name := v1.FormatCredentialsName(source.ImportSecret, database.Name)
		if err := r.applyImportSecret(ctx, c, name, "postgres.databases: "+database.Name, database.SecretName); err != nil {
			return source, err
		}
		source.FurtherImports[database.Name] = name
	}
	return source, r.applyImportSecret(ctx, c, source.ImportSecret, "postgres", c.Spec.Bootstrap.Postgres.SecretName)
}

// applyImportSecret normalizes the user's Secret, which field names, for the bootstrap pod. The result is pruned when the
// instances start.
func (r *databaseReconciler) applyImportSecret(ctx context.Context, c cluster, name, field, original string) error {
	binding, err := r.readBinding(ctx, c.Namespace, field, original)
	if err != nil {
		return err
	}
	secret := binding.BuildSecret(name, "")
	secret.Data[agentapi.KeyRootCertificate] = []byte(binding.RootCertificate)
	return r.Apply(ctx, c.Database, secret)
}

// resolveSourceDatabase returns the name of the Database whose backups spec.bootstrap starts from.
func (r *databaseReconciler) resolveSourceDatabase(ctx context.Context, c cluster) (string, error) {
	bootstrap := c.Spec.Bootstrap
	name, missing := bootstrap.Database, "database: there is no Database "+bootstrap.Database
	if name == "" {
		name, missing = v1.ComponentName(bootstrap.Stack, v1.DatabaseComponent), "stack: there is no Stack "+bootstrap.Stack+" with a database"
	}
	var source v1.Database
	found, err := kube.Find(ctx, r.Client, c.Namespace, name, &source)
	switch {
	case err != nil:
		return "", err
	case !found || name == c.Name:
		return "", status.Stalled(v1.ReasonReferenceMissing, "%s in this namespace to copy", missing).Err()
	case source.Spec.External != nil || !source.Spec.Backup.IsEnabled():
		return "", status.Stalled(v1.ReasonReferenceMissing, "Database %s has no backups to start from: copy it by bootstrap.postgres", name).Err()
	case len(c.bootstrapPods) == 0 && (source.Status.Backups == nil || source.Status.Backups.Last == nil):
		return "", status.Reconciling(v1.ReasonProgressing, "waiting for the first backup of %s", name).Err()
	}
	return name, nil
}

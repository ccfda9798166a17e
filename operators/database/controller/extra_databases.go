package controller

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// reconcileExtraDatabases gives each further database its owner, its Secret and its extensions. That includes those
// which the data has and the spec does not, as a restored revision may be wired to one. It reports whether the owners can
// sign in.
func (r *databaseReconciler) reconcileExtraDatabases(ctx context.Context, c cluster, rotate bool) (bool, status.Outcome, error) {
	if c.primary == nil {
		return true, status.Outcome{}, nil
	}
	databases := map[string]v1.ExtraDatabase{}
	for name, owner := range c.primary.report.Owners {
		if owner.HasDatabase {
			databases[name] = v1.ExtraDatabase{Name: name}
		}
	}
	for _, database := range c.Spec.Databases {
		databases[database.Name] = database
	}
	var phases status.Phases
	isProvisioned := true
	for _, name := range slices.Sorted(maps.Keys(databases)) {
		outcome, err := r.reconcileExtraDatabase(ctx, c, databases[name], rotate)
		phases.RecordOutcome(outcome, err)
		if _, isPermanent := status.ClassifyError(err); err != nil && !isPermanent && c.primary.report.Owners[name].Verifier == "" {
			isProvisioned = false
		}
	}
	outcome, err := phases.Result()
	return isProvisioned, outcome, err
}

func (r *databaseReconciler) reconcileExtraDatabase(ctx context.Context, c cluster, database v1.ExtraDatabase, rotate bool) (status.Outcome, error) {
	server, name := c.newServer(c.primary), database.Name
	owner, exists := c.primary.report.Owners[name]
	if owner.IsDatabaseDropped() {
		return status.Stalled("DatabaseDropped", "the database %s has been dropped: %s; to start empty, have the superuser run DROP ROLE %[1]q",
			name, getRestoreAdvice(c.Database, true)), nil
	}
	if !exists {
		created, err := server.CreateOwner(ctx, name)
		if err != nil {
			return status.Outcome{}, err
		}
		if !created {
			return status.Stalled(v1.ReasonConflict,
				"databases: the server has a role or a database %s that Brolly did not create: rename that, or choose another name", name), nil
		}
	}
	var live corev1.Secret
	secretName := v1.FormatCredentialsName(c.Name, name)
	if _, err := r.findOwned(ctx, c.Database, secretName, &live); err != nil {
		return status.Outcome{}, err
	}
	password := string(live.Data[v1.KeyPassword])
	if password == "" || rotate {
		password = rand.Text()
	}
	if err := r.ApplyRetained(ctx, c.Database, c.buildBinding(name, password).BuildSecret(secretName, live.ResourceVersion)); err != nil {
		return status.Outcome{}, err // The role gets only a password that is in the Secret.
	}
	if err := server.ProvisionOwner(ctx, name, owner, password); err != nil {
		return status.Outcome{}, err
	}
	failure, err := server.CreateExtensions(ctx, name, database.Extensions)
	if failure != "" {
		return status.Stalled("ExtensionFailed", "databases: %s: %s", name, failure), err
	}
	return status.Outcome{}, err
}

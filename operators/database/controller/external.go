package controller

import (
	"context"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/specs"
)

// reconcileExternal converts the user's Secret into the one that workloads are wired to. The operator never connects
// to the server: the user chooses its address, and must not reach the operator's network by that.
func (r *databaseReconciler) reconcileExternal(ctx context.Context, database *v1.Database) (status.Outcome, error) {
	outcome, err := r.applyExternalBinding(ctx, database)
	if err == nil {
		status.SetCondition(database, v1.Available, outcome.IsReady(), "External", outcome.Message)
	}
	return outcome, err
}

func (r *databaseReconciler) applyExternalBinding(ctx context.Context, database *v1.Database) (status.Outcome, error) {
	name := database.Spec.External.SecretName
	if err := specs.CheckExternal(&database.Spec.Postgres); err != nil {
		return status.Stalled(v1.ReasonInvalidSpec, "%v", err), nil
	}
	if name == database.Name {
		return status.Stalled(v1.ReasonInvalidSpec, "external.secretName: %s is the name of the Secret that Brolly writes; give yours another", name), nil
	}
	binding, err := r.readBinding(ctx, database.Namespace, "external", name)
	if err != nil {
		return status.SplitError(err)
	}
	return status.Ready("uses the external server of Secret %s", name), r.ApplyRetained(ctx, database, binding.BuildSecret(database.Name, ""))
}

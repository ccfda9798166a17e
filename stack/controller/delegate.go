package controller

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
)

// A StackBackup or a StackRestore is a request. The DatabaseBackup or DatabaseRestore that does its work is its
// delegate.

// listRequestReferences returns the objects whose changes reconcile a request.
func listRequestReferences(request client.Object, stackName, delegateKind string) []objectmeta.Reference {
	return []objectmeta.Reference{
		{Kind: "Stack", Name: stackName},
		{Kind: "Database", Name: v1.ComponentName(stackName, v1.DatabaseComponent)},
		{Kind: delegateKind, Name: request.GetName()},
	}
}

// checkHasDatabase returns an error unless a Stack has a database, and delegateKind is installed.
func (c stackClient) checkHasDatabase(ctx context.Context, stack *v1.Stack, delegateKind client.Object) error {
	if stack.Spec.Database == nil {
		return status.Failed("stack: %s has no database, and no volume that is backed up", stack.Name).Err()
	}
	installed, err := c.IsInstalled(ctx, delegateKind)
	if err == nil && !installed {
		waiting := status.Reconciling(v1.ReasonWaiting, "waiting for the operator %s to be installed", v1.DatabaseOperator)
		return waiting.WithRequeueAfter(status.RecheckInterval).Err()
	}
	return err
}

// failIfStalled ends a request for a cause that would not resolve by itself.
func failIfStalled(outcome status.Outcome) status.Outcome {
	if outcome.IsStalled() {
		return status.Failed("%s", outcome.Message)
	}
	return outcome
}

func buildDelegateMeta(request client.Object, stackName string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:   request.GetName(),
		Labels: map[string]string{v1.LabelStack: stackName, v1.LabelPartOf: stackName},
	}
}

// getDelegateOutcome returns a delegate's result, or its progress if it has not ended.
func getDelegateOutcome(delegate v1.Resource) status.Outcome {
	if outcome, ended := status.GetResult(delegate); ended {
		return outcome
	}
	return status.FromConditions(delegate)
}

// getOrCreate reads an immutable child from the cache, or creates it.
func getOrCreate(ctx context.Context, c *reconciler.Client, owner, child client.Object) error {
	found, err := kube.Find(ctx, c, owner.GetNamespace(), child.GetName(), child)
	if found || err != nil {
		return err
	}
	return c.CreateOwned(ctx, owner, child)
}

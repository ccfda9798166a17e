package controller

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/revision"
)

// listConfigMapReferences returns the ConfigMaps whose changes can begin a release.
func listConfigMapReferences(stack *v1.Stack) []objectmeta.Reference {
	app, err := compose.Compose(stack.Name, &stack.Spec)
	if err != nil {
		return nil // Its reconcile reports that.
	}
	var references []objectmeta.Reference
	for _, reader := range app.ListReaders() {
		for _, use := range reader.ListConfigMapUses() {
			references = append(references, use.Reference)
		}
	}
	return references
}

// reconcileConfigCopies creates the ConfigMaps that a revision's pods read, and makes the revision one of their
// owners. The garbage collector deletes each with its last revision. stored may be nil.
func (r *stackReconciler) reconcileConfigCopies(ctx context.Context, s observe.Snapshot,
	stored *revision.Revision,
) (status.Outcome, error) {
	if stored == nil {
		return status.Outcome{}, nil
	}
	record, _, err := stored.Read()
	config, _ := stored.ReadConfig() // Read has decoded it.
	// A pending revision of the spec may yet be replaced.
	if err != nil || config == nil || (record.Pending && record.From == 0) {
		return status.Outcome{}, err
	}
	owner := metav1.OwnerReference{
		APIVersion: "apps/v1", Kind: "ControllerRevision", Name: stored.Object.Name, UID: stored.Object.UID,
	}
	var desired map[string]*corev1.ConfigMap
	for _, id := range slices.Sorted(maps.Keys(config.CopyKeys)) {
		live := kube.NewMetadata(workload.ConfigMapKind)
		found, err := r.Lookup(ctx, s.Stack.Namespace, compose.FormatCopyName(s.Stack.Name, id), live)
		if err == nil && !found && desired == nil {
			desired, err = config.BuildCopies(s.Stack.Name)
		}
		switch {
		case err != nil:
		case !found:
			configMap := desired[id]
			configMap.OwnerReferences = []metav1.OwnerReference{owner}
			r.SetMetadata(s.Stack, configMap)
			err = r.Create(ctx, configMap)
		case !r.Owns(s.Stack, live):
			err = apply.NewConflict(s.Stack, live).Err()
		case !slices.ContainsFunc(live.OwnerReferences, func(other metav1.OwnerReference) bool { return other.UID == owner.UID }):
			live.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(workload.ConfigMapKind))
			err = r.PatchWithLock(ctx, live, func() { live.OwnerReferences = append(live.OwnerReferences, owner) })
		}
		if err != nil {
			return status.SplitError(err)
		}
	}
	return status.Outcome{}, nil
}

package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/manifest"
)

// dryRunApply returns an object as it is, or nil, and as it would be after the document is applied by the same
// method as last time.
func (s *session) dryRunApply(ctx context.Context, d document) (live, next client.Object, err error) {
	desired, found := d.DeepCopy(), &unstructured.Unstructured{}
	if namespace := desired.GetNamespace(); namespace == "" {
		desired.SetNamespace(s.namespace)
	} else if s.namespaceFromFlag && namespace != s.namespace {
		return nil, nil, fmt.Errorf("it is in namespace %s, and --namespace is %s", namespace, s.namespace)
	}
	found.SetGroupVersionKind(desired.GroupVersionKind())
	exists, err := kube.Find(ctx, s, desired.GetNamespace(), desired.GetName(), found)
	if err != nil {
		return nil, nil, err
	}
	last := found.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	applierIndex := slices.IndexFunc(found.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == ""
	})
	switch {
	case !exists:
		err = s.Create(ctx, desired, client.DryRunAll)
	case applierIndex >= 0:
		err = s.Apply(ctx, client.ApplyConfigurationFromUnstructured(desired), client.DryRunAll, client.ForceOwnership,
			client.FieldOwner(found.GetManagedFields()[applierIndex].Manager))
	default:
		if last == "" { // kubectl create or Helm has created it, so fields that the document omits are removed.
			last = string(digest.Marshal(withoutNil(map[string]any{
				"spec": found.Object["spec"], "data": found.Object["data"],
			})))
		}
		var patch []byte
		patch, err = jsonmergepatch.CreateThreeWayJSONMergePatch([]byte(last), digest.Marshal(desired),
			digest.Marshal(found))
		if err == nil {
			err = s.Patch(ctx, desired, client.RawPatch(types.MergePatchType, patch), client.DryRunAll)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	next, err = manifest.ConvertToTyped(desired)
	if exists && err == nil {
		live, err = manifest.ConvertToTyped(found)
	}
	return live, next, err
}

func withoutNil(fields map[string]any) map[string]any {
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	return fields
}

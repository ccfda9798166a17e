package main

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/patroni"
)

// leafKinds lists the kinds of the objects that a stack expands to.
var leafKinds = []string{
	"v1/Secret", "v1/ConfigMap", "v1/ServiceAccount", "rbac.authorization.k8s.io/v1/Role", "rbac.authorization.k8s.io/v1/RoleBinding", "networking.k8s.io/v1/NetworkPolicy",
	"v1/Service", "v1/Endpoints", "v1/PersistentVolumeClaim", "apps/v1/StatefulSet", "apps/v1/Deployment",
}

// leafObject is one of those objects as it was applied, in JSON, with the names of stack 0.
type leafObject struct{ kind, component, json string }

// instantiate gives it another stack's names, and another image.
func (l leafObject) instantiate(name, namespace, image string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	must(object.UnmarshalJSON([]byte(strings.NewReplacer(getStackName(0), name, getNamespaceName(0), namespace, firstImage, image).Replace(l.json))))
	return object
}

// listObjects returns what the cluster has for all stacks, but what Kubernetes makes by itself for a Service.
func (p *controlPlane) listObjects(options ...client.ListOption) (all []unstructured.Unstructured) {
	for _, kind := range leafKinds {
		list := &unstructured.UnstructuredList{}
		list.SetAPIVersion(path.Dir(kind))
		list.SetKind(path.Base(kind) + "List")
		must(p.List(p.ctx, list, append(options, client.HasLabels{v1.LabelStack})...))
		all = append(all, slices.DeleteFunc(list.Items, func(object unstructured.Unstructured) bool {
			return kind == "v1/Endpoints" && object.GetLabels()[agentapi.LabelMember] == ""
		})...)
	}
	return all
}

// extractAppliedFields strips an object of all that its creator did not write.
func extractAppliedFields(object unstructured.Unstructured) map[string]any {
	fields := object.DeepCopy().Object
	own := map[string]any{}
	for key, value := range object.GetLabels() {
		if strings.HasPrefix(key, "brolly.dev/") || (strings.HasPrefix(key, "app.kubernetes.io/") && key != v1.LabelManagedBy) {
			own[key] = value
		}
	}
	metadata := map[string]any{"name": object.GetName(), "namespace": object.GetNamespace(), "labels": own}
	if configuration, has := object.GetAnnotations()[patroni.ConfigKey]; has {
		metadata["annotations"] = map[string]any{patroni.ConfigKey: configuration}
	}
	fields["metadata"] = metadata
	delete(fields, "status")
	delete(fields, "subsets")
	if spec, _ := fields["spec"].(map[string]any); spec != nil {
		delete(spec, "volumeName")
		if delete(spec, "clusterIPs"); spec["clusterIP"] != corev1.ClusterIPNone {
			delete(spec, "clusterIP")
		}
	}
	return fields
}

// extractTemplates returns the objects of stack 0.
func extractTemplates(all []unstructured.Unstructured) (found []leafObject) {
	for _, object := range all {
		if labels := object.GetLabels(); labels[v1.LabelStack] == getStackName(0) {
			component, _, _ := strings.Cut(labels[v1.LabelComponent], "-")
			found = append(found, leafObject{object.GetKind(), component, string(digest.Marshal(extractAppliedFields(object)))})
		}
	}
	return found
}

// perDatabaseValues matches what differs from one database to the next in Brolly, and is copied from the first for the others.
var perDatabaseValues = regexp.MustCompile(`"brolly.dev/(contents|template)":"[^"]*"|"name":"BROLLY_TASK","value":"(\\.|[^"])*"`)

// buildInventory names each object, with its labels and its spec.
func buildInventory(all []unstructured.Unstructured) map[string]string {
	found := map[string]string{}
	for _, object := range all {
		fields := extractAppliedFields(object)
		unstructured.RemoveNestedField(fields, "metadata", "annotations")
		if data, has := fields["data"].(map[string]any); has {
			fields["data"] = slices.Sorted(maps.Keys(data))
		}
		found[path.Join(object.GetKind(), object.GetNamespace(), object.GetName())] = perDatabaseValues.ReplaceAllString(string(digest.Marshal(fields)), "")
	}
	return found
}

// newBaselineContender creates the objects directly, and all at once.
func newBaselineContender(count int, objects []leafObject) *contender {
	p := newControlPlane("config/crd", count)
	return &contender{p, "Floor", nil, func(i int, image string) (err error) {
		for _, l := range objects {
			if object := l.instantiate(getStackName(i), getNamespaceName(i), image); image == firstImage {
				err = errors.Join(err, p.Create(p.ctx, object))
			} else if strings.Contains(l.json, firstImage) {
				err = errors.Join(err, p.Patch(p.ctx, object, client.RawPatch(types.MergePatchType, digest.Marshal(object))))
			}
		}
		return err
	}, func() int { return count }}
}

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
)

type fields = map[string]any

// kro has no Go types here: they would bring its whole module.
func buildDefinition(kind string, spec fields, resources []fields) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	must(object.UnmarshalJSON(digest.Marshal(fields{
		"apiVersion": "kro.run/v1alpha1", "kind": "ResourceGraphDefinition", "metadata": fields{"name": strings.ToLower(kind)},
		"spec": fields{"schema": fields{"apiVersion": "v1alpha1", "kind": kind, "spec": spec}, "resources": resources},
	})))
	return object
}

// addDependencies orders a resource, which kro does by references.
func addDependencies(template *unstructured.Unstructured, ids []string) {
	for _, id := range ids {
		template.SetAnnotations(labels.Merge(template.GetAnnotations(), labels.Set{"after-" + strings.ToLower(id): "${" + id + ".metadata.name}"}))
	}
}

// componentDependencies is Brolly's order: the database, the services, the server.
var componentDependencies = map[string][]string{"cart": {"database"}, "catalog": {"database"}, "payments": {"database"}, "server": {"cart", "catalog", "payments"}}

// buildGraph returns a component's objects as kro's resources. Its workload has the id component+"Pods".
func buildGraph(objects []leafObject, component, stack string, waits []string) (resources []fields) {
	for i, l := range objects {
		if l.component != component {
			continue
		}
		template, id := l.instantiate(stack, "${schema.metadata.namespace}", "${schema.spec.image}"), fmt.Sprint("object", i)
		node := fields{"template": template}
		if l.kind == "PersistentVolumeClaim" { // Else the StatefulSet's controller may make it first, with other labels.
			waits = append(waits, id)
		}
		if l.kind == "StatefulSet" || (l.kind == "Deployment" && component != v1.DatabaseComponent) {
			id = component + "Pods"
			node["readyWhen"] = []string{"${" + buildReadyExpression(id) + "}"}
			addDependencies(template, waits)
		}
		node["id"], resources = id, append(resources, node)
	}
	return resources
}

func buildReadyExpression(id string) string {
	return strings.ReplaceAll("ID.status.?observedGeneration.orValue(0) == ID.metadata.generation && ID.status.?updatedReplicas.orValue(0) == 1 && "+
		"ID.status.?replicas.orValue(0) == 1 && ID.status.?readyReplicas.orValue(0) == 1", "ID", id)
}

var components = []string{"database", "cart", "catalog", "payments", "server"}

func buildOneGraph(objects []leafObject) []*unstructured.Unstructured {
	var resources []fields
	for _, component := range components {
		var waits []string
		for _, need := range componentDependencies[component] {
			waits = append(waits, need+"Pods")
		}
		resources = append(resources, buildGraph(objects, component, "${schema.metadata.name}", waits)...)
	}
	return []*unstructured.Unstructured{buildDefinition("App", fields{"image": "string"}, resources)}
}

// buildTwoLevels has a kind for the database, one for the server and one for services, as Brolly does.
func buildTwoLevels(objects []leafObject) (definitions []*unstructured.Unstructured) {
	kinds := map[string]string{"database": "Store", "cart": "Backend", "catalog": "Backend", "payments": "Backend", "server": "Frontend"}
	var resources []fields
	for _, component := range components {
		spec, types := fields{"stack": "${schema.metadata.name}"}, fields{"stack": "string"}
		if component != v1.DatabaseComponent {
			spec["image"], spec["component"], types["image"], types["component"] = "${schema.spec.image}", component, "string", "string"
		}
		template := &unstructured.Unstructured{Object: fields{
			"apiVersion": "kro.run/v1alpha1", "kind": kinds[component], "metadata": fields{"name": "${schema.metadata.name}-" + component}, "spec": spec,
		}}
		addDependencies(template, componentDependencies[component])
		resources = append(resources, fields{"id": component, "template": template, "readyWhen": []string{strings.ReplaceAll(
			"${ID.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' && c.observedGeneration == ID.metadata.generation)}", "ID", component)}})
		if component == "catalog" || component == "payments" {
			continue
		}
		own := slices.Clone(objects)
		for i := range own {
			if own[i].component == "cart" {
				own[i].json = strings.NewReplacer(`"cart"`, `"${schema.spec.component}"`, `-cart"`, `-${schema.spec.component}"`).Replace(own[i].json)
			}
		}
		definitions = append(definitions, buildDefinition(kinds[component], types, buildGraph(own, component, "${schema.spec.stack}", nil)))
	}
	return append(definitions, buildDefinition("App", fields{"image": "string"}, resources))
}

func isReady(object *unstructured.Unstructured) bool {
	conditions, _, _ := unstructured.NestedFieldNoCopy(object.Object, "status", "conditions")
	all, _ := conditions.([]any)
	return slices.ContainsFunc(all, func(item any) bool {
		condition := item.(fields)
		return condition["type"] == "Ready" && condition["status"] == "True" && condition["observedGeneration"] == object.GetGeneration()
	})
}

// newKroContender runs it tuned: with sixteen workers, and no limit that it would reach.
func newKroContender(name string, count int, objects []leafObject, define func([]leafObject) []*unstructured.Unstructured) *contender {
	p := newControlPlane(findModuleDir("kro", "github.com/kubernetes-sigs/kro")+"/helm/crds", count)
	// With any Endpoints in its graph, kro prunes without end those that Kubernetes makes for its Services.
	p.databaseStub.state = slices.DeleteFunc(slices.Clone(objects), func(l leafObject) bool { return l.kind != "Endpoints" })
	definitions := define(slices.DeleteFunc(slices.Clone(objects), func(l leafObject) bool { return l.kind == "Endpoints" }))
	p.startProcess("kro", "kro", p.writeKubeconfig("kro", ""), "--metrics-bind-address=0", "--health-probe-bind-address=0", "--dynamic-controller-concurrent-reconciles=16",
		"--zap-log-level=error", "--client-qps=5000", "--client-burst=10000", "--dynamic-controller-rate-limiter-rate-limit=5000", "--dynamic-controller-rate-limiter-burst-limit=10000")
	for _, object := range definitions {
		must(p.Create(p.ctx, object))
		if err := wait.PollUntilContextTimeout(p.ctx, 250*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
			err := p.Get(ctx, client.ObjectKeyFromObject(object), object)
			return isReady(object), err
		}); err != nil {
			must(fmt.Errorf("kro does not take %s: %s", object.GetName(), digest.Marshal(object.Object["status"])))
		}
	}
	return &contender{p, name, []string{"kro"}, func(i int, image string) error {
		return p.apply(&unstructured.Unstructured{Object: fields{
			"apiVersion": "kro.run/v1alpha1", "kind": "App", "metadata": fields{"name": getStackName(i), "namespace": getNamespaceName(i)}, "spec": fields{"image": image},
		}})
	}, func() (count int) {
		all := &unstructured.UnstructuredList{Object: fields{"apiVersion": "kro.run/v1alpha1", "kind": "AppList"}}
		must(p.cache.List(p.ctx, all, client.UnsafeDisableDeepCopy))
		for i := range all.Items {
			if isReady(&all.Items[i]) {
				count++
			}
		}
		return count
	}}
}

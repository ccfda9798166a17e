package packaging

import (
	"bytes"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/install"
)

func marshalManifest(objects []client.Object) ([]byte, error) {
	var documents [][]byte
	for _, object := range objects {
		document, err := yaml.Marshal(install.Fields(object))
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return bytes.Join(documents, []byte("---\n")), nil
}

// buildClusterExtensions returns what OLM v1 needs. Its Go types cannot be had without its whole module.
func buildClusterExtensions(catalog, channel string) []client.Object {
	type fields = map[string]any
	object := func(kind, name string, spec fields) client.Object {
		return &unstructured.Unstructured{
			Object: fields{
				"apiVersion": "olm.operatorframework.io/v1", "kind": kind, "metadata": fields{"name": name}, "spec": spec,
			},
		}
	}
	objects := []client.Object{
		install.Objects(install.Options{})[0], object("ClusterCatalog", install.Name, fields{
			"source": fields{"type": "Image", "image": fields{"ref": catalog}},
		}),
	}
	for _, pkg := range v1.Operators {
		objects = append(objects, object("ClusterExtension", pkg,
			fields{"namespace": install.Namespace, "source": fields{"sourceType": "Catalog", "catalog": fields{
				"packageName": pkg, "channels": []any{channel}, "selector": fields{
					"matchLabels": fields{"olm.operatorframework.io/metadata.name": install.Name},
				},
			}}}))
	}
	return objects
}

// renderOverlay gives config/default the working tree's images.
func (t *Tree) renderOverlay(references map[string]string) []byte {
	next := t.Next()
	file := []byte("resources: [../../config/default]\nimages:\n")
	for _, pkg := range v1.Operators {
		file = fmt.Appendf(file, "  - {name: %s, newName: %q}\n", placeholderRegistry+pkg,
			references[next.placeholderImage(pkg)])
	}
	file = append(file, "patches:\n"...)
	for _, related := range []struct{ operator, variable, image string }{
		{v1.StackOperator, "RELATED_IMAGE_VOLUMES", volumesImage}, {v1.DatabaseOperator, "RELATED_IMAGE_POSTGRESQL", postgresImage},
	} {
		file = fmt.Appendf(file, `  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: %s, namespace: %s}
      spec: {template: {spec: {containers: [{name: operator, env: [{name: %s, value: %q}]}]}}}
`, related.operator, install.Namespace, related.variable, references[next.placeholderImage(related.image)])
	}
	return file
}

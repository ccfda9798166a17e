package apply

import (
	"hash/maphash"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/kube"
)

// desiredObject is an object that is to be applied.
type desiredObject struct {
	client.Object
	// precondition is the resource version that the live object must have, if it is not empty.
	precondition string

	// Each of these is computed when it is first needed.
	encoded []byte
	fields  *unstructured.Unstructured
	digest  string
}

// computeFields finds the fields that the object sets, and their digest.
func (d *desiredObject) computeFields() {
	if d.fields != nil {
		return
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(d.Object)
	utilruntime.Must(err) // Every API type converts.
	delete(fields, "status")
	dropNulls(fields)
	d.fields = &unstructured.Unstructured{Object: fields}
	d.fields.SetGroupVersionKind(kube.GetKind(d.Object))
	d.digest = digest.Compute(fields)
	d.fields.SetAnnotations(labels.Merge(d.fields.GetAnnotations(), labels.Set{DigestAnnotation: d.digest}))
}

// marshal returns the body of an apply that is conditional on a resource version.
func (d *desiredObject) marshal(version string) []byte {
	d.computeFields()
	d.fields.SetResourceVersion(version)
	defer d.fields.SetResourceVersion("")
	return digest.Marshal(d.fields.Object)
}

// isUpToDate reports whether a live object needs no write. That is computed once for each fingerprint.
func (c *Client) isUpToDate(live client.Object, desired *desiredObject) bool {
	fingerprint := c.computeFingerprint(live, desired)
	if c.upToDate.has(fingerprint) {
		return true
	}
	desired.computeFields()
	if live.GetAnnotations()[DigestAnnotation] != desired.digest || !c.ownsAllFields(live, desired.fields) {
		return false
	}
	c.upToDate.add(fingerprint)
	return true
}

var seed = maphash.MakeSeed()

// computeFingerprint hashes all that isUpToDate depends on.
func (c *Client) computeFingerprint(live client.Object, desired *desiredObject) uint64 {
	if desired.encoded == nil {
		desired.encoded = digest.Marshal(desired.Object)
	}
	return maphash.Comparable(seed, [3]uint64{
		maphash.Bytes(seed, desired.encoded),
		maphash.String(seed, live.GetAnnotations()[DigestAnnotation]),
		maphash.Bytes(seed, c.getOwnEntry(live)),
	})
}

func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			dropNulls(child)
			if child == nil {
				delete(value, key)
			}
		}
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}

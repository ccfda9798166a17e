package dryrun

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/objectmeta"
)

// overlayClient gets each object from the API server at most once, and never one that was added to it.
type overlayClient struct {
	client.Client

	encoded map[objectmeta.Reference][]byte
}

func newOverlayClient(c client.Client) *overlayClient {
	return &overlayClient{Client: c, encoded: map[objectmeta.Reference][]byte{}}
}

func (c *overlayClient) add(object client.Object) {
	c.encoded[objectmeta.Reference{Kind: kube.KindName(object), Name: object.GetName()}] = digest.Marshal(object)
}

func (c *overlayClient) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	reference := objectmeta.Reference{Kind: kube.KindName(into), Name: key.Name}
	if c.encoded[reference] == nil {
		complete := &unstructured.Unstructured{} // into may hold only metadata.
		complete.SetGroupVersionKind(kube.GetKind(into))
		if err := c.Client.Get(ctx, key, complete); err != nil {
			return err
		}
		c.add(complete)
	}
	return json.Unmarshal(c.encoded[reference], into)
}

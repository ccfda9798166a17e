package retained

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/operators/database/stored"
)

// FindFunc reads an object into the given one, and reports whether it exists.
type FindFunc func(ctx context.Context, namespace, name string, into client.Object) (bool, error)

// ReadState reads a Database's stored state by find. It is empty if there is none.
func ReadState(ctx context.Context, c *reconciler.Client, database *v1.Database, find FindFunc) (*stored.State, error) {
	object := &corev1.ConfigMap{}
	found, err := find(ctx, database.Namespace, database.Name+stored.Suffix, object)
	if err != nil {
		return nil, err
	}
	if found && !c.Owns(database, object) {
		return nil, apply.NewConflict(database, object).Err()
	}
	return stored.Decode(object)
}

// ListStateKinds returns the kinds that are retained with the claims.
func ListStateKinds() []client.Object {
	return []client.Object{&corev1.Endpoints{}, &corev1.Service{}, &corev1.ConfigMap{}, kube.NewMetadata("Secret")}
}

// IsBindingSecret reports whether an object is the Secret with the application's credentials.
func IsBindingSecret(database *v1.Database, object client.Object) bool {
	return kube.KindName(object) == "Secret" && object.GetName() == database.Name
}

package kube

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Find reads an object into the given one, and reports whether it exists.
func Find(ctx context.Context, reader client.Reader, namespace, name string, into client.Object) (bool, error) {
	err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, into)
	return err == nil, client.IgnoreNotFound(err)
}

// List returns the objects that have the same type as kind.
func List(ctx context.Context, reader client.Reader, kind client.Object, options ...client.ListOption) ([]client.Object, error) {
	list, err := newList(kind)
	if err != nil {
		return nil, err
	}
	if err := reader.List(ctx, list, options...); err != nil {
		return nil, err
	}
	var objects []client.Object
	err = meta.EachListItem(list, func(item runtime.Object) error {
		objects = append(objects, item.(client.Object))
		return nil
	})
	return objects, err
}

func newList(object client.Object) (client.ObjectList, error) {
	kind := GetKind(object)
	kind.Kind += "List"
	if IsMetadata(object) {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(kind)
		return list, nil
	}
	list, err := Scheme.New(kind)
	if err != nil {
		return nil, err
	}
	return list.(client.ObjectList), nil
}

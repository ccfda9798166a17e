// Package kube reads Kubernetes objects of any kind, and holds the scheme that maps their types to kinds.
package kube

import (
	"maps"
	"reflect"
	"slices"

	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	olmv2 "github.com/operator-framework/api/pkg/operators/v2"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	v1 "brolly.dev/brolly/api/v1"
)

// Scheme has every kind that an operator or the plugin reads or writes.
var Scheme = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	utilruntime.Must(gatewayv1.Install(scheme))
	utilruntime.Must(olm.AddToScheme(scheme))
	utilruntime.Must(olmv1.AddToScheme(scheme))
	utilruntime.Must(olmv2.AddToScheme(scheme))
	utilruntime.Must(monitoringv1.AddToScheme(scheme))
	utilruntime.Must(v1.AddToScheme(scheme))
	return scheme
}()

// GetKind returns an object's group, version and kind. It panics for a type that Scheme lacks.
func GetKind(object client.Object) schema.GroupVersionKind {
	kind, err := apiutil.GVKForObject(object, Scheme)
	utilruntime.Must(err)
	return kind
}

// KindName returns the name of an object's kind, such as Deployment.
func KindName(object client.Object) string { return GetKind(object).Kind }

// NewMetadata returns an empty object of a core kind of which only the metadata is watched and cached.
func NewMetadata(kind string) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{APIVersion: "v1", Kind: kind}
}

// IsMetadata reports whether an object holds only metadata.
func IsMetadata(object client.Object) bool {
	_, isMetadata := object.(*metav1.PartialObjectMetadata)
	return isMetadata
}

// NewEmpty returns an empty object of the same kind, in the form in which that kind is cached.
func NewEmpty(object client.Object) client.Object {
	kind := GetKind(object)
	if kind.Kind == "Secret" || IsMetadata(object) {
		return NewMetadata(kind.Kind)
	}
	return reflect.New(reflect.TypeOf(object).Elem()).Interface().(client.Object)
}

// IsStatusOnlyUpdate reports whether an update has left a cached object's spec and metadata unchanged.
// It is for kinds that have a generation.
func IsStatusOnlyUpdate(before, after client.Object) bool {
	return before.GetUID() == after.GetUID() &&
		before.GetGeneration() == after.GetGeneration() &&
		before.GetDeletionTimestamp().Equal(after.GetDeletionTimestamp()) &&
		maps.Equal(before.GetLabels(), after.GetLabels()) &&
		maps.Equal(before.GetAnnotations(), after.GetAnnotations()) &&
		slices.Equal(before.GetFinalizers(), after.GetFinalizers()) &&
		reflect.DeepEqual(before.GetOwnerReferences(), after.GetOwnerReferences()) &&
		reflect.DeepEqual(before.GetManagedFields(), after.GetManagedFields())
}

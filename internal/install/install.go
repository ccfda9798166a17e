// Package install builds the objects that a cluster with OLM needs in order to run Brolly.
package install

import (
	"cmp"

	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
)

// Namespace is the default one of the operators, and Name is that of the catalog and the Subscription.
const (
	Namespace = "brolly-system"
	Name      = "brolly"
)

// Options configures an installation.
type Options struct {
	Namespace string
	// Catalog is the catalog's image.
	Catalog string
	Channel string
	// Manual has each upgrade, and the first install, wait for approval.
	Manual bool
}

// Objects returns a namespace, an OperatorGroup, a catalog and one Subscription.
func Objects(options Options) []client.Object {
	objectMeta := metav1.ObjectMeta{Namespace: cmp.Or(options.Namespace, Namespace), Name: Name}
	kind := func(apiVersion, kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}
	}
	subscription := &olm.SubscriptionSpec{
		Package: v1.StackOperator, Channel: options.Channel, CatalogSource: Name,
		CatalogSourceNamespace: objectMeta.Namespace,
	}
	if options.Manual {
		subscription.InstallPlanApproval = olm.ApprovalManual
	}
	return []client.Object{
		&corev1.Namespace{TypeMeta: kind("v1", "Namespace"), ObjectMeta: metav1.ObjectMeta{
			Name: objectMeta.Namespace, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
		}},
		&olmv1.OperatorGroup{TypeMeta: kind(olmv1.GroupVersion.String(), olmv1.OperatorGroupKind), ObjectMeta: objectMeta},
		&olm.CatalogSource{TypeMeta: kind(olm.SchemeGroupVersion.String(), olm.CatalogSourceKind),
			ObjectMeta: objectMeta, Spec: olm.CatalogSourceSpec{
				SourceType: olm.SourceTypeGrpc, Image: options.Catalog, DisplayName: "Brolly",
				GrpcPodConfig: &olm.GrpcPodConfig{
					SecurityContextConfig: olm.Restricted, ExtractContent: &olm.ExtractContentConfig{CatalogDir: "/configs"},
				},
			}},
		&olm.Subscription{
			TypeMeta: kind(olm.SchemeGroupVersion.String(), olm.SubscriptionKind), ObjectMeta: objectMeta,
			Spec: subscription,
		},
	}
}

// Fields returns what a manifest of an object has.
func Fields(object client.Object) map[string]any {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	utilruntime.Must(err) // Any kind's type converts.
	delete(fields, "status")
	unstructured.RemoveNestedField(fields, "spec", "icon") // A CatalogSource cannot leave an empty one out.
	return fields
}

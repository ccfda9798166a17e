package controller

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"brolly.dev/brolly/internal/workload"
)

// +kubebuilder:rbac:groups=discovery.k8s.io,resources=endpointslices,verbs=list;create;delete

// bridgeEndpoints keeps an adopted Service's requests flowing while its one port is given a name. kube-proxy
// would see the name before any endpoint has it, and refuse connections for a second. So the
// endpoints are copied under that name first, until the function that this returns is called.
func (r *Reconciler) bridgeEndpoints(ctx context.Context, namespace string, desired *corev1.Service) (remove func(), err error) {
	service := &corev1.Service{}
	if desired == nil || desired.Spec.Ports[0].Name != workload.AdoptedPortName {
		return func() {}, nil
	}
	if found, err := r.Lookup(ctx, namespace, desired.Name, service); !found || len(service.Spec.Ports) != 1 || service.Spec.Ports[0].Name != "" {
		return func() {}, err
	}
	own := func(ctx context.Context) ([]discoveryv1.EndpointSlice, error) {
		var all discoveryv1.EndpointSliceList
		err := r.Live.List(ctx, &all, client.InNamespace(service.Namespace),
			client.MatchingLabels{discoveryv1.LabelServiceName: service.Name, discoveryv1.LabelManagedBy: "endpointslice-controller.k8s.io"})
		return slices.DeleteFunc(all.Items, func(slice discoveryv1.EndpointSlice) bool {
			return len(slice.Ports) != 1 || ptr.Deref(slice.Ports[0].Name, "") != "" || len(slice.Endpoints) == 0 || slice.Endpoints[0].TargetRef == nil
		}), err
	}
	var copies []client.Object
	unnamed, err := own(ctx)
	for _, slice := range unnamed {
		pod := slice.Endpoints[0].TargetRef
		slice.Ports[0].Name = new(workload.AdoptedPortName)
		slice.ObjectMeta = metav1.ObjectMeta{
			Namespace: slice.Namespace, GenerateName: slice.GenerateName, Labels: map[string]string{discoveryv1.LabelServiceName: service.Name, discoveryv1.LabelManagedBy: r.Operator},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID}}, // In case the operator stops here.
		}
		if err = cmp.Or(err, r.Create(ctx, &slice)); err == nil {
			copies = append(copies, &slice)
		}
	}
	return func() {
		_ = wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 3*time.Second, true, func(ctx context.Context) (bool, error) {
			unnamed, err := own(ctx)
			return len(unnamed) == 0, err
		})
		for _, slice := range copies {
			_ = r.Remove(context.WithoutCancel(ctx), slice) // Else it goes with its pod.
		}
	}, err
}

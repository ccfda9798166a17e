package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Finalizer keeps an object until its operator has cleaned up.
const Finalizer = "brolly.dev/cleanup"

// Resource is an object of one of Brolly's kinds.
//
// +kubebuilder:object:generate=false
type Resource interface {
	metav1.Object
	runtime.Object
	Common() (*Lifecycle, *Status)
}

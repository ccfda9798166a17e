// Package claims builds PersistentVolumeClaims.
package claims

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// New returns a claim.
func New(name string, size resource.Quantity, class *string, mode corev1.PersistentVolumeAccessMode) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		Name: name,
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes:      []corev1.PersistentVolumeAccessMode{mode},
			StorageClassName: class,
			Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: size}},
		},
	}
}

// GetRequestedSize returns the size that a claim asks for.
func GetRequestedSize(claim *corev1.PersistentVolumeClaim) resource.Quantity {
	return *claim.Spec.Resources.Requests.Storage()
}

// RoundSize rounds up to KiB, or from 10 MiB to MiB, so that the quantity is easy to read.
func RoundSize(byteCount int64) resource.Quantity {
	unit := int64(1 << 10)
	if byteCount >= 10<<20 {
		unit = 1 << 20
	}
	return *resource.NewQuantity((byteCount+unit-1)/unit*unit, resource.BinarySI)
}

package operator

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// buildCacheOptions keeps the operator's memory independent of the size of the cluster.
func (d Definition) buildCacheOptions() cache.Options {
	byObject := map[client.Object]cache.ByObject{}
	for _, kind := range append([]client.Object{&corev1.Pod{}}, d.Owns...) {
		if selector := d.GetCacheSelector(kind); !selector.Empty() {
			byObject[kind] = cache.ByObject{Label: selector}
		}
	}
	return cache.Options{
		ByObject:         byObject,
		DefaultTransform: d.trimObject,
		// A Get of a kind that is not watched must not start to cache it, as that could be every Secret.
		ReaderFailOnMissingInformer: true,
	}
}

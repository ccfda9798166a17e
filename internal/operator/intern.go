package operator

import (
	"hash/maphash"
	"maps"
	"unique"

	lru "github.com/hashicorp/golang-lru/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/reconciler"
)

// These pools intern the values that many cached objects have in common. Nothing mutates a cached object.
var (
	managedFieldsPool = reconciler.NewLRU[string, []metav1.ManagedFieldsEntry](4096)
	resourceListPool  = reconciler.NewLRU[string, corev1.ResourceList](1024)
	labelsPool        = reconciler.NewLRU[uint64, map[string]string](16384)

	seed = maphash.MakeSeed()
)

// intern returns the first value that was given with a key.
func intern[V any](pool *lru.Cache[string, V], key string, value V) V {
	if known, ok := pool.Get(key); ok {
		return known
	}
	pool.Add(key, value)
	return value
}

func internClaim(claim *corev1.PersistentVolumeClaim) {
	claim.Labels, claim.Annotations = internLabels(claim.Labels), internLabels(claim.Annotations)
	for _, list := range []*corev1.ResourceList{&claim.Spec.Resources.Requests, &claim.Status.Capacity} {
		*list = intern(resourceListPool, string(digest.Marshal(*list)), *list)
	}
}

// internLabels is intern for labels and annotations. Their text would double their size, so its key is a hash.
func internLabels(set map[string]string) map[string]string {
	if len(set) == 0 {
		return nil
	}
	key := maphash.String(seed, labels.Set(set).String())
	if known, ok := labelsPool.Get(key); ok && maps.Equal(known, set) {
		return known
	}
	interned := make(map[string]string, len(set))
	for name, value := range set {
		interned[unique.Make(name).Value()] = unique.Make(value).Value()
	}
	labelsPool.Add(key, interned)
	return interned
}

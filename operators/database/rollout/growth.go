package rollout

import (
	"k8s.io/apimachinery/pkg/api/resource"

	"brolly.dev/brolly/operators/database/agentapi"
)

// IsFull reports whether a volume is full enough to grow.
func IsFull(usage agentapi.Usage) bool { return usage.Used > 0 && usage.Used/4 >= usage.Free }

// GetNextSize returns the next size of a full volume: 50% larger, in whole mebibytes, up to the limit.
func GetNextSize(size, limit resource.Quantity) resource.Quantity {
	const mebibyte = 1 << 20
	next := *resource.NewQuantity((size.Value()+size.Value()/2+mebibyte-1)/mebibyte*mebibyte, resource.BinarySI)
	switch {
	case limit.Cmp(size) <= 0:
		return size
	case limit.Cmp(next) < 0:
		return limit
	}
	return next
}

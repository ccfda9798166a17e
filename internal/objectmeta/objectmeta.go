// Package objectmeta holds the labels of the objects that operators create, and references between objects.
package objectmeta

import (
	"cmp"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
)

// Reference names an object that a resource reads, in its namespace or in the whole cluster.
type Reference struct{ Kind, Name string }

func (r Reference) String() string { return r.Kind + "/" + r.Name }

// ShortenCronJobName returns name, or if that is too long for a CronJob, its start and a digest of it.
func ShortenCronJobName(name string) string {
	const maxLength, digestLength = 52, 6
	if len(name) <= maxLength {
		return name
	}
	return name[:maxLength-digestLength-1] + "-" + digest.Compute(name)[:digestLength]
}

// BuildLabels returns the labels of every object that an operator creates for owner, which is a pointer to an API type.
// A component that is in no Stack counts as a stack of its own.
func BuildLabels(operator string, owner metav1.Object) map[string]string {
	stack, component := owner.GetName(), strings.ToLower(reflect.TypeOf(owner).Elem().Name())
	inherited := owner.GetLabels()
	if inherited[v1.LabelManagedBy] == v1.StackOperator && operator != v1.StackOperator {
		stack, component = cmp.Or(inherited[v1.LabelStack], stack), cmp.Or(inherited[v1.LabelComponent], component)
	}
	return map[string]string{
		v1.LabelStack:     stack,
		v1.LabelComponent: component,
		v1.LabelName:      component,
		v1.LabelPartOf:    stack,
		v1.LabelInstance:  owner.GetName(),
		v1.LabelManagedBy: operator,
	}
}

package apply

import (
	"bytes"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/structured-merge-diff/v7/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v7/value"

	"brolly.dev/brolly/internal/kube"
)

// OwnerUIDPlaceholder replaces the first owner's UID in cached managed fields, so that objects of one shape can share them.
const OwnerUIDPlaceholder = "<first owner>"

// IsApplyEntry reports whether an entry records a manager's server-side apply to the main resource.
func IsApplyEntry(entry metav1.ManagedFieldsEntry, manager string) bool {
	return entry.Manager == manager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == ""
}

// parseFields reads an entry's fields. One that cannot be read owns nothing, which at worst costs a write.
func parseFields(raw []byte) *fieldpath.Set {
	set := fieldpath.NewSet()
	if set.FromJSON(bytes.NewReader(raw)) != nil {
		return fieldpath.NewSet()
	}
	return set
}

// getOwnEntry returns the operator's fields in a live object, whether that is from the cache or not.
func (c *Client) getOwnEntry(live client.Object) []byte {
	for _, entry := range live.GetManagedFields() {
		if !IsApplyEntry(entry, c.Operator) {
			continue
		}
		if owners := live.GetOwnerReferences(); len(owners) > 0 {
			return bytes.Replace(entry.FieldsV1.GetRawBytes(), []byte(OwnerUIDPlaceholder), []byte(owners[0].UID), 1)
		}
		return entry.FieldsV1.GetRawBytes()
	}
	return nil
}

func (c *Client) getOwnFields(live client.Object) *fieldpath.Set {
	return parseFields(c.getOwnEntry(live))
}

// ownsAllFields reports whether the operator still owns every desired field. Whoever changes or removes a field
// takes it from its owner, so this finds drift without knowing defaults or comparing values, and
// from metadata alone.
func (c *Client) ownsAllFields(live client.Object, desired *unstructured.Unstructured) bool {
	owned := c.getOwnFields(live)
	// The API server records no owner for these.
	for _, path := range [][]any{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		owned.Insert(fieldpath.MakePathOrDie(path...))
	}
	return coversValue(owned, desired.Object)
}

// coversValue reports whether the set has every field and item below a value.
func coversValue(set *fieldpath.Set, desired any) bool {
	switch desired := desired.(type) {
	case map[string]any:
		for name, child := range desired {
			if !coversElement(set, fieldpath.FieldNameElement(name), child) {
				return false
			}
		}
	case []any:
		elements := slices.AppendSeq(slices.Collect(set.Children.All()), set.Members.All())
		for _, item := range desired {
			if !coversElement(set, findElement(elements, item), item) {
				return false
			}
		}
	}
	return true
}

func coversElement(set *fieldpath.Set, element fieldpath.PathElement, desired any) bool {
	if below, ok := set.Children.Get(element); ok {
		return coversValue(below, desired)
	}
	// A leaf or an atomic value is owned whole, and an empty one sets no field.
	return set.Members.Has(element) || isEmpty(desired)
}

func isEmpty(desired any) bool {
	switch desired := desired.(type) {
	case map[string]any:
		for _, child := range desired {
			if !isEmpty(child) {
				return false
			}
		}
		return true
	case []any:
		return len(desired) == 0
	}
	return false
}

// findElement finds how a set names a list's item: by its keys, or by its value.
func findElement(elements []fieldpath.PathElement, item any) fieldpath.PathElement {
	fields, _ := item.(map[string]any)
	for _, element := range elements {
		differs := func(key value.Field) bool {
			field, given := fields[key.Name] // A key that is not given has its default.
			return given && !value.Equals(key.Value, value.NewValueInterface(field))
		}
		if element.Key != nil && !slices.ContainsFunc(*element.Key, differs) {
			return element
		}
	}
	return fieldpath.ValueElement(value.NewValueInterface(item))
}

// OwnsField reports whether the operator owns the field at a path of a live object.
func (c *Client) OwnsField(live client.Object, path ...any) bool {
	return c.getOwnFields(live).Has(fieldpath.MakePathOrDie(path...))
}

// IsDeclared reports whether anyone's server-side apply names the field, as opposed to leaving it at its default.
func IsDeclared(live client.Object, path ...any) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return IsApplyEntry(entry, entry.Manager) && parseFields(entry.FieldsV1.GetRawBytes()).Has(fieldpath.MakePathOrDie(path...))
	})
}

// TakeOver makes the operator the one owner of a live object's spec, so that the next apply removes
// from it all that is not desired. What came through a subresource, such as an autoscaler's count,
// stays its owner's. The object must come from the API server: the cache drops others' fields.
func (c *Client) TakeOver(ctx context.Context, live client.Object) error {
	spec := fieldpath.NewSet(fieldpath.MakePathOrDie("spec"))
	ours := c.getOwnFields(live)
	var entries []metav1.ManagedFieldsEntry
	add := func(entry metav1.ManagedFieldsEntry, fields *fieldpath.Set) error {
		raw, err := fields.ToJSON()
		entry.FieldsType, entry.FieldsV1 = "FieldsV1", metav1.NewFieldsV1(string(raw))
		entries = append(entries, entry)
		return err
	}
	for _, entry := range live.GetManagedFields() {
		if IsApplyEntry(entry, c.Operator) {
			continue
		}
		theirs := parseFields(entry.FieldsV1.GetRawBytes())
		if entry.Subresource == "" {
			rest := theirs.RecursiveDifference(spec)
			ours, theirs = ours.Union(theirs.Difference(rest)), rest
		}
		if err := add(entry, theirs); err != nil {
			return err
		}
	}
	own := metav1.ManagedFieldsEntry{Manager: c.Operator, Operation: metav1.ManagedFieldsOperationApply, APIVersion: kube.GetKind(live).GroupVersion().String()}
	if err := add(own, ours); err != nil {
		return err
	}
	return c.PatchWithLock(ctx, live, func() { live.SetManagedFields(entries) })
}

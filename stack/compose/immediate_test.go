package compose

import (
	"reflect"
	"slices"
	"testing"

	v1 "brolly.dev/brolly/api/v1"
)

const specWithEveryPart = `
volumes: [{name: owned, size: 1Gi}, {name: existing, claimName: mine}]
database: {}
server: {image: i, port: 80, needs: [cart], mounts: [{name: owned, path: /o}, {name: existing, path: /e}]}
services: [{name: worker, image: i, needs: [cart]}, {name: cart, image: i, port: 80}, {name: search, image: i, port: 80}]
migration: {args: [migrate]}
verify: {args: [verify]}
postMigration: {args: [clean]}`

// The operator would ignore a change to a field that is in neither.
func TestEveryFieldIsInTheDigestOrAppliesImmediately(t *testing.T) {
	checkFields(t, func(spec *v1.StackSpec) *v1.StackSpec { return spec })
	checkFields(t, func(spec *v1.StackSpec) *v1.StackServer { return spec.Server })
	checkFields(t, func(spec *v1.StackSpec) *v1.StackService { return &spec.Services[0] })
	checkFields(t, func(spec *v1.StackSpec) *v1.StackVolume { return &spec.Volumes[1] })
	checkFields(t, func(spec *v1.StackSpec) *v1.Task { return spec.Migration })
}

// checkFields changes, one at a time, each field of the part of the spec that getOwner returns.
func checkFields[Owner any](t *testing.T, getOwner func(*v1.StackSpec) *Owner) {
	t.Helper()
	original := composeSpec(t, specWithEveryPart)
	owner := reflect.TypeFor[Owner]()
	for _, field := range reflect.VisibleFields(owner) {
		isImmediate := slices.ContainsFunc(immediateFields, func(row immediateField) bool {
			return row.owner == owner && row.field.Name == field.Name
		})
		if field.Anonymous || isImmediate {
			continue
		}
		spec := original.Spec.DeepCopy()
		toggleValue(reflect.ValueOf(getOwner(spec)).Elem().FieldByIndex(field.Index))
		if spec.Server != nil && spec.Services == nil {
			spec.Server.Needs = nil
		}
		changed, err := Compose("shop", spec)
		if err != nil {
			t.Errorf("%s.%s: %v", owner.Name(), field.Name, err)
		} else if changed.Digest() == original.Digest() {
			t.Errorf("%s.%s does not change the digest, and is not in immediateFields", owner.Name(), field.Name)
		}
	}
}

// toggleValue clears a value that is set, and sets one that is not.
func toggleValue(value reflect.Value) {
	switch {
	case !value.IsZero():
		value.SetZero()
	case value.Kind() == reflect.String:
		value.SetString("changed")
	case value.Kind() == reflect.Bool:
		value.SetBool(true)
	case value.CanInt():
		value.SetInt(1)
	case value.Kind() == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
	case value.Kind() == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
	case value.Kind() == reflect.Map:
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(reflect.Zero(value.Type().Key()), reflect.Zero(value.Type().Elem()))
	default:
		toggleValue(value.Field(0))
	}
}

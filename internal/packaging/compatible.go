package packaging

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	v1 "brolly.dev/brolly/api/v1"
)

type schema = apiextensionsv1.JSONSchemaProps

// checkCompatibility returns each way in which a bundle's CRDs could reject or change what was stored under an earlier
// one's.
func checkCompatibility(old, next *Bundle) error {
	var errs []error
	for _, path := range slices.Sorted(maps.Keys(old.Files)) {
		if !strings.HasPrefix(path, "manifests/"+v1.GroupVersion.Group+"_") {
			continue
		}
		var before, after apiextensionsv1.CustomResourceDefinition
		if err := errors.Join(yaml.Unmarshal(old.Files[path], &before),
			yaml.Unmarshal(next.Files[path], &after)); err != nil {
			return err
		}
		for _, version := range before.Spec.Versions {
			findings := []string{"is gone"}
			if i := slices.IndexFunc(after.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
				return v.Name == version.Name && v.Served
			}); i >= 0 {
				findings = findBreakingChanges("", *version.Schema.OpenAPIV3Schema,
					*after.Spec.Versions[i].Schema.OpenAPIV3Schema)
			}
			for _, finding := range findings {
				errs = append(errs, fmt.Errorf("%s would break what %s stored: %s %s", next.Version, old.Version,
					before.Spec.Names.Kind, finding))
			}
		}
	}
	return errors.Join(errs...)
}

// findBreakingChanges treats a schema change as breaking unless it is known to be compatible.
func findBreakingChanges(path string, old, next schema) []string {
	var found []string
	reportIf := func(narrower bool, what string) {
		if narrower {
			found = append(found, cmp.Or(strings.TrimPrefix(path, "."), "itself")+" "+what)
		}
	}
	reportIf(!reflect.DeepEqual(old.Default, next.Default), "has another default")
	reportIf(slices.ContainsFunc(next.Required, func(name string) bool { return !slices.Contains(old.Required, name) }),
		"requires another field")
	reportIf(next.Enum != nil && (old.Enum == nil || slices.ContainsFunc(old.Enum, func(value apiextensionsv1.JSON) bool {
		return !slices.ContainsFunc(next.Enum, func(kept apiextensionsv1.JSON) bool {
			return reflect.DeepEqual(kept, value)
		})
	})), "allows fewer values")
	reportIf(isLower(next.Maximum, old.Maximum) || isLower(next.MaxLength, old.MaxLength) ||
		isLower(next.MaxItems, old.MaxItems) || isLower(next.MaxProperties, old.MaxProperties) ||
		isHigher(next.Minimum, old.Minimum) || isHigher(next.MinLength, old.MinLength) ||
		isHigher(next.MinItems, old.MinItems), "has a tighter limit")
	reportIf(next.Pattern != "" && next.Pattern != old.Pattern, "has another pattern")
	for _, rule := range next.XValidations {
		known := slices.ContainsFunc(old.XValidations,
			func(was apiextensionsv1.ValidationRule) bool { return was.Rule == rule.Rule })
		// No stored resource has a new field, so a rule that starts by asking for one passes them all.
		field, _, guarded := strings.Cut(strings.TrimPrefix(rule.Rule, "!has(self."), ") || ")
		_, had := old.Properties[field]
		added, has := next.Properties[field]
		reportIf(!known && (!guarded || had || !has || added.Default != nil), "has a new rule: "+rule.Rule)
	}
	for _, name := range slices.Sorted(maps.Keys(old.Properties)) {
		if field, kept := next.Properties[name]; kept {
			found = append(found, findBreakingChanges(path+"."+name, old.Properties[name], field)...)
		} else {
			reportIf(true, "has lost the field "+name)
		}
	}
	if old.Items != nil && next.Items != nil {
		found = append(found, findBreakingChanges(path+"[]", *old.Items.Schema, *next.Items.Schema)...)
	}
	if old.AdditionalProperties != nil && next.AdditionalProperties != nil {
		found = append(found,
			findBreakingChanges(path+".*", *old.AdditionalProperties.Schema, *next.AdditionalProperties.Schema)...)
	}
	omitCheckedFields := func(s schema) schema {
		s.Description, s.Default, s.Required, s.Enum, s.Pattern = "", nil, nil, nil, ""
		s.XValidations, s.Properties, s.Items, s.AdditionalProperties = nil, nil, nil, nil
		s.Maximum, s.MaxLength, s.MaxItems, s.MaxProperties = nil, nil, nil, nil
		s.Minimum, s.MinLength, s.MinItems = nil, nil, nil
		return s
	}
	reportIf(!reflect.DeepEqual(omitCheckedFields(old), omitCheckedFields(next)), "has another type or format")
	return found
}

func isLower[N cmp.Ordered](next, old *N) bool  { return next != nil && (old == nil || *next < *old) }
func isHigher[N cmp.Ordered](next, old *N) bool { return next != nil && (old == nil || *next > *old) }

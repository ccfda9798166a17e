package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	conversion "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/config"
	"brolly.dev/brolly/internal/hint"
	"brolly.dev/brolly/internal/kube"
)

// IsBrollyObject reports whether an object is meant to be one of Brolly's, even with a typo in its apiVersion.
func IsBrollyObject(object *unstructured.Unstructured) bool {
	return strings.HasPrefix(object.GetAPIVersion(), "brolly")
}

// Admitter validates objects by the CRDs that this program was built with. Its zero value is ready for use.
type Admitter struct{ kinds map[string]*kind }

type kind struct {
	structure *structural.Structural
	types     validation.SchemaValidator
	// rules holds a validator for each set of fields that objects have used.
	rules map[string]*cel.Validator
}

// Admit returns the resource that the API server would create, with its defaults, or each reason why it would reject
// it.
func (a *Admitter) Admit(ctx context.Context, given *unstructured.Unstructured) (v1.Resource, []error) {
	if given.GetAPIVersion() != v1.GroupVersion.String() {
		return nil, []error{fmt.Errorf("apiVersion: %q is not %s", given.GetAPIVersion(), v1.GroupVersion)}
	}
	k, err := a.loadKind(given.GetKind())
	if err != nil {
		return nil, []error{err}
	}
	object := given.DeepCopy().Object
	delete(object, "status")
	metadata, _, unknown, err := objectmeta.GetObjectMetaWithOptions(object,
		objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return nil, []error{fmt.Errorf("metadata: %w", err)}
	}
	var errs []error
	for _, path := range append(unknown, pruning.PruneWithOptions(object, k.structure, true,
		structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...) {
		errs = append(errs, fmt.Errorf("%s: unknown field%s", path, k.suggestField(path)))
	}
	metadata = cmp.Or(metadata, &metav1.ObjectMeta{})
	if metadata.Name == "" && metadata.GenerateName != "" {
		metadata.Name = metadata.GenerateName + "xxxxx"
		object["metadata"].(map[string]any)["name"] = metadata.Name
	}
	if mistakes := findCommonMistakes(object); mistakes != nil { // The schema's own errors for these are less specific.
		return nil, append(errs, mistakes...)
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object, k.structure)
	defaulting.Default(object, k.structure)
	invalid := slices.Concat(
		apivalidation.ValidateObjectMeta(metadata, metadata.Namespace != "", apivalidation.NameIsDNSSubdomain,
			field.NewPath("metadata")),
		validation.ValidateCustomResource(nil, object, k.types), listtype.ValidateListSetsAndMaps(nil, k.structure, object))
	if len(invalid) == 0 { // The rules trust the types.
		invalid, _ = k.compileRules(object).Validate(ctx, nil, k.structure, object, nil, celconfig.RuntimeCELCostBudget)
	}
	for _, fieldErr := range invalid {
		if fieldErr.Field == "<nil>" { // A rule of the whole object names its field itself.
			errs = append(errs, errors.New(fieldErr.Detail))
		} else {
			errs = append(errs, fieldErr)
		}
	}
	if errs != nil {
		return nil, errs
	}
	typed, err := ConvertToTyped(&unstructured.Unstructured{Object: object})
	if err != nil {
		return nil, []error{err}
	}
	return typed.(v1.Resource), nil
}

// ConvertToTyped returns an object as its kind's type.
func ConvertToTyped(object *unstructured.Unstructured) (client.Object, error) {
	result, err := kube.Scheme.New(object.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	return result.(client.Object), runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, result)
}

func (a *Admitter) loadKind(name string) (*kind, error) {
	if known := a.kinds[name]; known != nil {
		return known, nil
	}
	go environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()) // It is slow to build, and cached.
	text, err := config.CRDs.ReadFile(fmt.Sprintf("crd/%s_%ss.yaml", v1.GroupVersion.Group, strings.ToLower(name)))
	if all := kube.Scheme.KnownTypes(v1.GroupVersion); err != nil || all[name] == nil {
		return nil, fmt.Errorf("kind: Brolly has no %q%s", name, hint.SuggestClosest(name, slices.Sorted(maps.Keys(all))))
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal(text, &crd); err != nil {
		return nil, err
	}
	var schema apiextensions.JSONSchemaProps
	if err := conversion.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, &schema, nil); err != nil {
		return nil, err
	}
	k := &kind{rules: map[string]*cel.Validator{}}
	if k.structure, err = structural.NewStructural(&schema); err != nil {
		return nil, err
	}
	if k.types, _, err = validation.NewSchemaValidator(&schema); err != nil {
		return nil, err
	}
	if a.kinds == nil {
		a.kinds = map[string]*kind{}
	}
	a.kinds[name] = k
	return k, nil
}

// compileRules compiles only the rules of the fields that an object has, as to compile takes longer than all the rest.
func (k *kind) compileRules(object map[string]any) *cel.Validator {
	var used strings.Builder
	var narrow func(structural.Structural, []any) structural.Structural
	narrow = func(node structural.Structural, values []any) structural.Structural {
		if len(values) == 0 {
			node.XValidations = nil
		}
		used.WriteString(strconv.Itoa(len(node.XValidations)))
		items, fields := []any{}, map[string][]any{}
		for _, value := range values {
			list, _ := value.([]any)
			named, _ := value.(map[string]any)
			items = append(items, list...)
			for name, field := range named {
				fields[name] = append(fields[name], field)
			}
		}
		if node.Items != nil {
			node.Items = new(narrow(*node.Items, items))
		}
		node.Properties = maps.Clone(node.Properties)
		for _, name := range slices.Sorted(maps.Keys(node.Properties)) {
			node.Properties[name] = narrow(node.Properties[name], fields[name])
		}
		return node
	}
	narrowed := narrow(*k.structure, []any{object})
	if k.rules[used.String()] == nil {
		k.rules[used.String()] = cel.NewValidator(&narrowed, true, celconfig.PerCallLimit)
	}
	return k.rules[used.String()]
}

// suggestField ends the message about an unknown field.
func (k *kind) suggestField(path string) string {
	names, parent := strings.Split(path, "."), *k.structure
	for _, name := range names[:len(names)-1] {
		name, _, _ = strings.Cut(name, "[")
		parent = parent.Properties[name]
		if parent.Items != nil {
			parent = *parent.Items
		}
	}
	return hint.SuggestClosest(names[len(names)-1], slices.Sorted(maps.Keys(parent.Properties)))
}

package packaging

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
)

// widgets holds what a console should show for a field, by its name or else its type.
var widgets = map[string]string{
	"conditions": "urn:alm:descriptor:io.kubernetes.conditions",
	"url":        "urn:alm:descriptor:org.w3:link",
	"resources":  "urn:alm:descriptor:com.tectonic.ui:resourceRequirements",
	"replicas":   "urn:alm:descriptor:com.tectonic.ui:podCount",
	"instances":  "urn:alm:descriptor:com.tectonic.ui:podCount",
	"boolean":    "urn:alm:descriptor:com.tectonic.ui:booleanSwitch",
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// addDescriptors gives a kind a descriptor for each field of its spec and its status.
func addDescriptors(owned *olm.CRDDescription, root *apiextensionsv1.JSONSchemaProps) {
	fields := func(part string, add func(path, name, description string, widget []string)) {
		properties := root.Properties[part].Properties
		for _, path := range slices.Sorted(maps.Keys(properties)) {
			var widget []string
			for _, key := range []string{path, properties[path].Type} {
				// Those of the console's own are for forms.
				if found := widgets[key]; found != "" && (part == "spec" || !strings.Contains(found, "tectonic")) {
					widget = []string{found}
				}
			}
			name := wordStart.ReplaceAllString(path, "$1 $2")
			add(path, strings.ToUpper(name[:1])+name[1:], strings.ReplaceAll(properties[path].Description, "\n", " "),
				widget)
		}
	}
	fields("spec", func(path, name, description string, widget []string) {
		owned.SpecDescriptors = append(owned.SpecDescriptors, olm.SpecDescriptor{
			Path: path, DisplayName: name, Description: description, XDescriptors: widget,
		})
	})
	fields("status", func(path, name, description string, widget []string) {
		owned.StatusDescriptors = append(owned.StatusDescriptors, olm.StatusDescriptor{
			Path: path, DisplayName: name, Description: description, XDescriptors: widget,
		})
	})
}

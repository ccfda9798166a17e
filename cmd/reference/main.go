// Command reference prints the API reference, from the CRDs in a directory.
package main

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

type schema = apiextensionsv1.JSONSchemaProps

// upstreamFields holds the fields whose subfields Kubernetes documents.
var upstreamFields = []string{
	"env", "envFrom", "imagePullSecrets", "resources", "capabilities", "tolerations", "allowFrom", "conditions", "binding",
}

// page records the section that describes each field, so that kinds which share fields repeat none.
type page struct{ described map[string]string }

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: reference DIRECTORY")
	}
	fmt.Print("# API reference\n\nThe kinds of `brolly.dev/v1`, generated from their types by `make generate`. `kubectl explain` has the same text.\n")
	p := page{map[string]string{}}
	for _, plural := range []string{"stacks", "stackbackups", "stackrestores", "servers", "appservices", "databases",
		"databasebackups", "databaserestores"} {
		var crd apiextensionsv1.CustomResourceDefinition
		content, err := os.ReadFile(filepath.Join(os.Args[1], "brolly.dev_"+plural+".yaml"))
		if err := cmp.Or(err, yaml.Unmarshal(content, &crd)); err != nil {
			log.Fatal(err)
		}
		root, kind := crd.Spec.Versions[0].Schema.OpenAPIV3Schema, crd.Spec.Names.Kind
		fmt.Printf("\n## %s\n\n%s\n", kind, escapeLine(root.Description))
		p.printSection(kind+" spec", root.Properties["spec"])
		p.printSection(kind+" status", root.Properties["status"])
	}
}

func (p page) printSection(title string, object schema) {
	var rows, shared []string
	var subsections []func()
	sharedFields := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		field := object.Properties[name]
		key := name + describeField(field)
		if firstSection, known := p.described[key]; known && len(object.Properties) > 6 {
			if sharedFields[firstSection] == nil {
				shared = append(shared, firstSection)
			}
			sharedFields[firstSection] = append(sharedFields[firstSection], "`"+name+"`")
			continue
		}
		p.described[key] = cmp.Or(p.described[key], title)
		inner, kind := field, formatType(field)
		if field.Items != nil {
			inner = *field.Items.Schema
		}
		if len(inner.Properties) > 0 && !slices.Contains(upstreamFields, name) {
			kind = formatLink(kind, title+"."+name)
			subsections = append(subsections, func() { p.printSection(title+"."+name, inner) })
		}
		if slices.Contains(object.Required, name) {
			kind += ", required"
		}
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s |", name, kind, describeField(field)))
	}
	fmt.Printf("\n### %s\n", title)
	if rows != nil {
		fmt.Printf("\n| Field | Type | Meaning |\n|---|---|---|\n%s\n", strings.Join(rows, "\n"))
	}
	for _, firstSection := range shared {
		fmt.Printf("\nAs in %s: %s.\n", formatLink(firstSection, firstSection),
			strings.Join(sharedFields[firstSection], ", "))
	}
	for _, printSubsection := range subsections {
		printSubsection()
	}
}

func describeField(field schema) string {
	text := escapeLine(field.Description)
	if field.Default != nil && string(field.Default.Raw) != "{}" {
		text += " Default: `" + strings.Trim(string(field.Default.Raw), `"`) + "`."
	}
	if field.Minimum != nil && field.Maximum != nil {
		text += fmt.Sprintf(" From %v to %v.", *field.Minimum, *field.Maximum)
	}
	if maxCount := cmp.Or(field.MaxItems, field.MaxProperties); maxCount != nil {
		text += fmt.Sprintf(" At most %d.", *maxCount)
	}
	return text
}

func formatType(field schema) string {
	switch {
	case field.Enum != nil:
		var values []string
		for _, value := range field.Enum {
			values = append(values, "`"+strings.Trim(string(value.Raw), `"`)+"`")
		}
		return strings.Join(values, ", ")
	case field.Items != nil:
		return "list"
	case field.AdditionalProperties != nil:
		return "map"
	}
	return cmp.Or(field.Type, "number or string")
}

func formatLink(text, title string) string {
	return "[" + text + "](#" + strings.NewReplacer(" ", "-", ".", "").Replace(strings.ToLower(title)) + ")"
}

func escapeLine(text string) string {
	return strings.NewReplacer("\n", " ", "<", "&lt;", "|", `\|`).Replace(text)
}

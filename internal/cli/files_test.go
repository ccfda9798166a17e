package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"brolly.dev/brolly/internal/manifest"
)

const shop = `apiVersion: brolly.dev/v1
kind: Stack
metadata: {name: shop}
spec:
  server: &web {image: i, port: 80}
  services:
    - {<<: *web, name: cart, port: 81}
  database: {version: 17}
`

// checkText returns one wired variable of each Stack in a text, or else the errors.
func checkText(t *testing.T, text string) string {
	objects, err := manifest.Read("file", strings.NewReader(text))
	if err != nil {
		return err.Error()
	}
	var admitter manifest.Admitter
	result := ""
	for _, object := range objects {
		if !manifest.IsBrollyObject(object) {
			continue
		}
		if app, problems := validateDocument(t.Context(), &admitter, document{"file", object}); problems != nil {
			result += errors.Join(problems...).Error()
		} else if app != nil {
			result += fmt.Sprint(listWiring(app)[1].Variables[8].Value)
		}
	}
	return result
}

func TestFilesAreReadInEveryEncoding(t *testing.T) {
	asJSON, err := yaml.YAMLToJSON([]byte(shop))
	wide, wideErr := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(shop)
	var indented bytes.Buffer
	if err := errors.Join(err, wideErr, json.Indent(&indented, asJSON, "", "\t")); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"plain": shop, "CRLF": strings.ReplaceAll(shop, "\n", "\r\n"), "a BOM": "\ufeff" + shop, "UTF-16": wide,
		"JSON": string(asJSON), "JSON with tabs and a BOM": "\ufeff" + indented.String(),
		"quoted":      strings.Replace(shop, "17", `"17"`, 1),
		"a List":      `{"apiVersion": "v1", "kind": "List", "items": [` + string(asJSON) + `]}`,
		"among kinds": "# note\n---\n---\napiVersion: other.dev/v1\nkind: Stack\nmetadata: {name: a}\n--- # next\n" + shop + "status: {ready: yes}\n---\n",
	} {
		if actual := checkText(t, text); actual != "http://shop-cart:81" {
			t.Errorf("%s: %s", name, actual)
		}
	}
}

func TestValidationErrorsNameTheField(t *testing.T) {
	for _, test := range [][3]string{
		{"name: cart", "name: cart, imgae: j", `spec.services[0].imgae: unknown field; did you mean "image"?`},
		{"{name: shop}", "{name: shop, lables: {}}", "metadata.lables: unknown field"},
		{"{name: shop}", "{name: 1shop}", "metadata.name must have at most 40 characters"},
		{"version: 17", "version: 15", "spec.database.version: Invalid value: 15: the supported"},
		{"version: 17", "storage: {size: 10}", "a size needs a unit"},
		{"version: 17", `backup: {schedule: "61 * * * *"}`, "spec.database.backup.schedule"},
		{"version: 17", "parameters: {port: 1}", "spec.database.parameters"},
		{
			"version: 17", "resources: {requests: {memory: 512m}}",
			"spec.database.resources.requests.memory: 512m counts thousandths of a byte: write 512Mi",
		},
		{
			"port: 81", "port: 81, resources: {limits: {memory: 512}}",
			"spec.services[0].resources.limits.memory: 512 is less than a mebibyte: write a unit, as in 512Mi",
		},
		{
			"version: 17", "resources: {requests: {cpu: 0.5}}",
			`spec.database.resources.requests.cpu: a fraction needs quotes: write "0.5" or 500m`,
		},
		{"version: 17", "storage: {size: 1.5}", `spec.database.storage.size: 1.5 needs a unit: write 1.5Gi`},
		{
			"database: {version: 17}", "database:",
			"spec.database: it has no value, which means no database: write database: {} for one",
		},
		{"port: 81", `port: "81"`, "spec.services[0].port"},
		{"port: 81", "needs: [crat]", `spec.services[0].needs: no service "crat"; did you mean "cart"?`},
		{"  database:", "  server: {}\n  database:", `line 8: mapping key "server" already defined at line 5`},
		{"kind: Stack", "kind: stack", `did you mean "Stack"?`},
		{"brolly.dev/v1", "brolly.io/v1", "is not brolly.dev/v1"},
		{"  services:", "\tservices:", "line 6"},
		{"spec:", "#" + strings.Repeat(" ", 16<<20), "over the limit of 16 MiB"},
	} {
		if actual := checkText(t, strings.Replace(shop, test[0], test[1], 1)); !strings.Contains(actual, test[2]) {
			t.Errorf("%.40q: got %q, expected %q", test[1], actual, test[2])
		}
	}
}

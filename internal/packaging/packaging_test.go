package packaging

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/property"
	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, 500) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func loadBundles() []*Bundle { return must(must(Open("../..")).Bundles()) }

func TestValidatorsPassTheBundlesAndFailABrokenOne(t *testing.T) {
	for _, bundle := range loadBundles() {
		if err := bundle.validate(); err != nil {
			t.Error(err)
		}
		if must(bundle.replaceImages(strings.NewReplacer("capabilities: ", "capabilities: No "))).validate() == nil {
			t.Errorf("%s passes with a capability that does not exist", bundle.CSV.Name)
		}
	}
}

func TestNoOperatorHasMoreThanLeastPrivilegeAllows(t *testing.T) {
	for _, bundle := range loadBundles() {
		install := bundle.CSV.Spec.InstallStrategy.StrategySpec
		if len(install.Permissions) > 0 {
			t.Errorf("%s: OLM would make its permissions cluster-wide", bundle.Package)
		}
		for _, rule := range install.ClusterPermissions[0].Rules {
			for _, word := range slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs) {
				if slices.Contains([]string{"*", "pods/exec", "leases", "subscriptions", "escalate", "bind",
					"impersonate"}, word) {
					t.Errorf("%s has %s in the whole cluster", bundle.Package, word)
				}
			}
		}
	}
}

func TestOperatorsLeaveALostNode(t *testing.T) {
	all := loadBundles()
	for _, bundle := range all[len(all)-len(v1.Operators):] {
		tolerations := bundle.CSV.Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0].Spec.Template.Spec.Tolerations
		if !slices.ContainsFunc(tolerations, func(toleration corev1.Toleration) bool {
			return toleration.Key == corev1.TaintNodeUnreachable && *toleration.TolerationSeconds <= 30
		}) {
			t.Errorf("%s has %v", bundle.CSV.Name, tolerations)
		}
	}
}

func TestCRDChanges(t *testing.T) {
	const old = `{type: object, required: [a], properties: {
		a: {type: string, maxLength: 9, enum: [x, y], default: x, x-kubernetes-validations: [{rule: "self != ''", message: m}]},
		b: {type: array, items: {type: integer, minimum: 1}}}}`
	for change, expected := range map[[2]string]string{
		{"maxLength: 9", "maxLength: 10, description: d"}: "[]",
		{"[x, y]", "[x, y, z]"}:                           "[]",
		{"message: m", "message: other"}:                  "[]",
		{"required: [a], ", ""}:                           "[]",
		{"properties: {", `x-kubernetes-validations: [{rule: "!has(self.c) || has(self.b)"}], properties: {c: {type: string}, `}: "[]",

		{"properties: {", `x-kubernetes-validations: [{rule: "!has(self.a) || has(self.b)"}], properties: {`}: "itself has a new rule",
		{"maxLength: 9", "maxLength: 8"}:       "a has a tighter limit",
		{"minimum: 1", "minimum: 2"}:           "b[] has a tighter limit",
		{"[x, y]", "[x]"}:                      "a allows fewer values",
		{"default: x", "default: y"}:           "a has another default",
		{"minimum: 1", "default: 1"}:           "b[] has another default",
		{"[a]", "[a, b]"}:                      "requires another field",
		{"self != ''", "self != 'x'"}:          "a has a new rule",
		{"type: integer", "type: string"}:      "b[] has another type",
		{"type: string", "pattern: x"}:         "a has another pattern",
		{"b: {type: array", "c: {type: array"}: "has lost the field b",
	} {
		decode := func(text string) schema {
			return *testkit.Decode[schema](t, strings.NewReplacer("\t", " ", " y", ` "y"`).Replace(text))
		}
		actual := fmt.Sprint(findBreakingChanges("", decode(old),
			decode(strings.Replace(old, change[0], change[1], 1))))
		if !strings.Contains(actual, expected) {
			t.Errorf("%q: got %s, expected %s", change, actual, expected)
		}
	}
}

// The rules are those of OLM v1's page on its limitations, and of its checks of a registry+v1 bundle.
func TestBundlesMeetTheRulesOfOLMv1(t *testing.T) {
	for _, bundle := range loadBundles() {
		spec := bundle.CSV.Spec
		if len(spec.WebhookDefinitions)+len(spec.APIServiceDefinitions.Owned)+len(spec.CustomResourceDefinitions.Required) > 0 ||
			spec.InstallModes[0].Type != "AllNamespaces" || !spec.InstallModes[0].Supported {
			t.Errorf("%s asks for what OLM v1 lacks", bundle.CSV.Name)
		}
		for path := range maps.Keys(bundle.Files) {
			known := []string{
				".role.", ".rolebinding.", ".clusterrole.", ".service.", ".clusterserviceversion.",
				"manifests/brolly.dev_", "metadata/",
			}
			if !slices.ContainsFunc(known, func(part string) bool { return strings.Contains(path, part) }) {
				t.Errorf("%s has %s", bundle.CSV.Name, path)
			}
		}
		requires := slices.ContainsFunc(must(bundle.entry("i")).Properties, func(p property.Property) bool {
			return p.Type == property.TypePackageRequired
		})
		if requires != (bundle.Package == v1.Operators[0]) {
			t.Errorf("%s requires other packages: %v", bundle.CSV.Name, requires)
		}
	}
}

package wiring

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// expand returns each variable as the kubelet would, which knows only those before it.
func expand(variables []corev1.EnvVar) map[string]string {
	values := map[string]string{}
	for _, variable := range variables {
		values[variable.Name] = referencePattern.ReplaceAllStringFunc(variable.Value, func(match string) string {
			if value, known := values[strings.Trim(match, "$()")]; known {
				return value
			}
			return strings.Replace(match, "$$", "$", 1)
		})
		if variable.ValueFrom != nil {
			values[variable.Name] = "secret"
		}
	}
	return values
}

func TestMerge(t *testing.T) {
	parse := func(text string) (variables []corev1.EnvVar) {
		for pair := range strings.FieldsSeq(text) {
			name, value, _ := strings.Cut(pair, "=")
			variable := corev1.EnvVar{Name: name, Value: value}
			if value == "secret" {
				variable = corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{}}
			}
			variables = append(variables, variable)
		}
		return variables
	}
	for _, test := range []struct{ wired, stack, own, expected string }{
		{"X=wired", "", "X=own", "own"},
		{"X=wired", "X=stack", "", "stack"},
		{"HOST=db", "", "X=at-$(HOST)", "at-db"},
		{"X=wired", "", "A=a X=$(A)", "a"},
		{"", "HOST=a X=$(HOST)", "HOST=$(NAME).test NAME=b", "b.test"},
		{"X=url", "", "X=$(X)&pool=5", "url&pool=5"},
		{"X=url", "X=$(X)&a", "X=$(X)&b", "url&a&b"},
		{"X=secret", "X=$(X)&a", "X=$(X)&b", "secret&a&b"},
		{"X=url", "", "X=$$(X)", "$(X)"},
		{"", "", "X=$(Y) Y=$(X)", "$(Y)"},
	} {
		merged := Merge(parse(test.wired), Merge(parse(test.stack), parse(test.own)))
		if values := expand(merged); values["X"] != test.expected || len(values) != len(merged) {
			t.Errorf("%+v: got %q from %v", test, values["X"], merged)
		}
	}
}

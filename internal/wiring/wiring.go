// Package wiring makes the environment variables by which a workload finds what it needs.
package wiring

import (
	"cmp"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
)

// Variables returns the wired variables.
func Variables(wiring *v1.Wiring) []corev1.EnvVar {
	if wiring == nil {
		return nil
	}
	var variables []corev1.EnvVar
	if wiring.Database != "" {
		for _, pair := range [][2]string{
			{"DATABASE_URL", v1.KeyWorkloadURI}, {"PGHOST", v1.KeyHost}, {"PGPORT", v1.KeyPort},
			{"PGDATABASE", v1.KeyDatabase}, {"PGUSER", v1.KeyUsername}, {"PGPASSWORD", v1.KeyPassword},
			{"PGSSLMODE", v1.KeySSLMode}, {"PGSSLROOTCERT", v1.KeyWorkloadCA},
		} {
			key := &corev1.SecretKeySelector{Name: v1.FormatCredentialsName(wiring.Database, wiring.DatabaseName), Key: pair[1]}
			if pair[1] == v1.KeyWorkloadCA {
				key.Optional = new(true) // An external database may have no CA.
			}
			variables = append(variables, corev1.EnvVar{Name: pair[0], ValueFrom: &corev1.EnvVarSource{SecretKeyRef: key}})
		}
	}
	for _, link := range wiring.Links {
		prefix, port := strings.ToUpper(strings.ReplaceAll(link.Name, "-", "_")), strconv.Itoa(int(link.Port))
		variables = append(variables,
			corev1.EnvVar{Name: prefix + "_URL", Value: URL(link)},
			corev1.EnvVar{Name: prefix + "_HOST", Value: link.Host},
			corev1.EnvVar{Name: prefix + "_PORT", Value: port},
		)
	}
	return variables
}

// URL returns the address of a service.
func URL(link v1.Link) string {
	return cmp.Or(link.Scheme, "http") + "://" + net.JoinHostPort(link.Host, strconv.Itoa(int(link.Port)))
}

// referencePattern matches $(NAME) as the kubelet does, for which $$ is a plain dollar sign.
var referencePattern = regexp.MustCompile(`\$\$|\$\(([^)]*)\)`)

// IsReferenced reports whether one of the texts has $(name).
func IsReferenced(name string, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return slices.Contains(findReferences(text), name) })
}

// Merge returns the variables of both lists, where one of the second replaces one of the first by
// name. The kubelet expands only references to earlier variables, so each follows those that it
// refers to. One that refers to its own name, as in DATABASE_URL=$(DATABASE_URL)&pool=5, extends
// the one that it replaces.
func Merge(base, overrides []corev1.EnvVar) []corev1.EnvVar {
	all := slices.Clone(base)
	indexByName := make(map[string]int, len(base)+len(overrides))
	for i, variable := range all {
		indexByName[variable.Name] = i
	}
	for _, variable := range overrides {
		i, replaces := indexByName[variable.Name]
		if replaces && slices.Contains(findReferences(variable.Value), variable.Name) {
			old := all[i].Value
			if all[i].ValueFrom != nil { // Only the kubelet knows its value, so it stays under another name.
				all[i].Name, replaces = "BROLLY_"+variable.Name, false
				old, indexByName[all[i].Name] = "$("+all[i].Name+")", i
			}
			variable.Value = referencePattern.ReplaceAllStringFunc(variable.Value, func(match string) string {
				if match == "$("+variable.Name+")" {
					return old
				}
				return match
			})
		}
		if replaces {
			all[i] = variable
			continue
		}
		indexByName[variable.Name] = len(all)
		all = append(all, variable)
	}

	var ordered []corev1.EnvVar
	visited := make([]bool, len(all))
	var visit func(int)
	visit = func(i int) {
		if visited[i] {
			return
		}
		visited[i] = true
		for _, name := range findReferences(all[i].Value) {
			if earlier, ok := indexByName[name]; ok {
				visit(earlier)
			}
		}
		ordered = append(ordered, all[i])
	}
	for i := range all {
		visit(i)
	}
	return ordered
}

func findReferences(value string) []string {
	var names []string
	for _, match := range referencePattern.FindAllStringSubmatch(value, -1) {
		names = append(names, match[1])
	}
	return names
}

package controller

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/workload"
)

// Redact takes out of a pod's output the values of the Secrets that the pod can read.
func (r *ReferenceResolver) Redact(ctx context.Context, namespace string, pod *corev1.PodSpec, output string) (string, error) {
	var values []string
	seen := map[string]bool{}
	for _, use := range workload.ListUses(pod) {
		if use.Kind != workload.SecretKind || seen[use.Name] {
			continue
		}
		seen[use.Name] = true
		var secret corev1.Secret
		if _, err := kube.Find(ctx, r.client.Live, namespace, use.Name, &secret); err != nil {
			return "", err
		}
		for key, value := range secret.Data {
			// An error that names the host or the role is of little use without them.
			if secret.Labels[v1.LabelManagedBy] != v1.DatabaseOperator || key == v1.KeyPassword {
				values = append(values, string(value))
			}
		}
	}
	return redact(output, values), nil
}

func redact(text string, values []string) string {
	const shortest = 4 // Anything shorter would blank out ordinary words, and show itself by that.
	var forms []string
	for _, value := range values {
		if address, err := url.Parse(value); err == nil {
			password, _ := address.User.Password()
			forms = append(forms, password)
		}
		query := url.QueryEscape(value)
		forms = append(forms, query, strings.ReplaceAll(query, "+", "%20"), url.User(value).String())
		for line := range strings.Lines(value) {
			forms = append(forms, strings.TrimSpace(line))
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, form := range forms {
		if len(form) >= shortest {
			pairs = append(pairs, form, "[secret]")
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Package secretstore reads and extends the Secret that holds a Stack's generated secrets.
package secretstore

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/generated"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/objectmeta"
)

// ReadSecret returns a Stack's Secret, which has no resource version if it does not exist.
func ReadSecret(ctx context.Context, c *apply.Client, namespace, stack string) (*corev1.Secret, error) {
	secret := &corev1.Secret{Namespace: namespace, Name: v1.FormatGeneratedSecretName(stack)}
	_, err := kube.Find(ctx, c.Live, namespace, secret.Name, secret)
	return secret, err
}

// AddValues adds values to a result of ReadSecret, unless that has changed since. The Secret has no owner reference, as it
// is retained with the data. One that a user has created is read, and never written.
func AddValues(ctx context.Context, c *apply.Client, stackName string, secret *corev1.Secret, values generated.Values) error {
	stack := &v1.Stack{Name: stackName}
	switch {
	case len(values) == 0:
		return nil
	case secret.ResourceVersion == "":
		secret.Labels, secret.Annotations = objectmeta.BuildLabels(v1.StackOperator, stack), maps.Clone(apply.ArgoCDAnnotations)
		secret.Data = maps.Clone(values)
		return c.Create(ctx, secret)
	case secret.Labels[v1.LabelManagedBy] != v1.StackOperator || secret.Labels[v1.LabelInstance] != stackName:
		conflict := apply.NewConflict(stack, secret)
		conflict.Message = "Secret " + secret.Name + " was not created by this Stack, and has no key " +
			slices.Min(slices.Collect(maps.Keys(values))) + ": add that key to it"
		return conflict.Err()
	}
	return c.PatchWithLock(ctx, secret, func() {
		merged := generated.Values{}
		maps.Copy(merged, secret.Data)
		maps.Copy(merged, values)
		secret.Data = merged
	})
}

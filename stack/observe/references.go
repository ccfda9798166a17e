package observe

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/specs"
)

// UsesRecreate reports whether a workload's old pods stop before its new ones start.
func (o *Observer) UsesRecreate(ctx context.Context, namespace string, spec *v1.Workload) (bool, error) {
	w := workload.Workload{Spec: spec}
	for _, volume := range spec.Volumes {
		if volume.ClaimName == "" {
			continue
		}
		var claim corev1.PersistentVolumeClaim
		if _, err := o.client.Lookup(ctx, namespace, volume.ClaimName, &claim); err != nil {
			return false, err
		}
		if workload.IsNodeBound(&claim) {
			w.NodeBoundClaims = append(w.NodeBoundClaims, volume.ClaimName)
		}
	}
	return w.Recreates(), nil
}

// ResolveTaskTemplate returns the template of a pod of app that runs to completion.
func (o *Observer) ResolveTaskTemplate(ctx context.Context, s Snapshot, app *compose.Application, task string,
	taskPods compose.Pods,
) (corev1.PodTemplateSpec, error) {
	w := specs.BuildTaskWorkload(s.Stack, task, taskPods.SubstituteClaims(s.Volumes.Substitutes))
	w.ConfigMapCopies = app.ListCopyKeys()
	if err := o.Resolver.Resolve(ctx, s.Stack.Namespace, &w); err != nil {
		return corev1.PodTemplateSpec{}, err
	}
	template, err := w.BuildTemplate()
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return template, err
}

// ResolveContentDigest returns the digest of the user's Secrets and ConfigMaps that pods of app read. If one is
// missing, the error stands for a Stalled outcome.
func (o *Observer) ResolveContentDigest(ctx context.Context, s Snapshot, app *compose.Application,
	readers compose.Pods,
) (string, error) {
	spec := readers.SubstituteClaims(s.Volumes.Substitutes).Workload(v1.Scaling{})
	spec.Env = slices.DeleteFunc(slices.Clone(spec.Env), app.IsGeneratedSecret)
	spec.Wiring = nil // The database operator creates the database's Secret.
	w := workload.Workload{Spec: &spec, Label: v1.LabelServer, ConfigMapCopies: app.ListCopyKeys()}
	err := o.Resolver.Resolve(ctx, s.Stack.Namespace, &w)
	return w.ContentDigest, err
}

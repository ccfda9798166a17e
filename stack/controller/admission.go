package controller

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/admission"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
)

// checkComponentAdmission is checkPodAdmission for a component's pod.
func (c stackClient) checkComponentAdmission(ctx context.Context, s observe.Snapshot,
	app *compose.Application, component *compose.Component, replaced []string,
) (status.Outcome, error) {
	template, err := c.observer.ResolveTaskTemplate(ctx, s, app, component.Name, component.Pods)
	if err != nil {
		return status.SplitError(err)
	}
	return checkPodAdmission(ctx, c.Client, s.Stack, v1.ComponentName(s.Stack.Name, component.Name), template, replaced)
}

// checkPodAdmission returns why admission would reject a pod that starts after the replaced components have stopped.
func checkPodAdmission(ctx context.Context, c *reconciler.Client, stack *v1.Stack, name string,
	template corev1.PodTemplateSpec, replaced []string,
) (status.Outcome, error) {
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.Name = stack.Namespace, name
	if len(replaced) == 0 {
		return admission.CheckPod(ctx, c, pod, nil)
	}
	components, err := labels.NewRequirement(v1.LabelComponent, selection.In, replaced)
	if err != nil {
		return status.Outcome{}, err
	}
	replacedPods := labels.SelectorFromSet(labels.Set{v1.LabelStack: stack.Name}).Add(*components)
	return admission.CheckPod(ctx, c, pod, replacedPods)
}

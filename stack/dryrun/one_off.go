package dryrun

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/stack/compose"
)

// OneOff returns a pod that runs a task as a release's Job would, with the last successful revision, or before there
// is one, with the spec.
func OneOff(ctx context.Context, c client.Client, stack *v1.Stack, task *v1.Task) (*corev1.Pod, error) {
	observer := newObserver(c)
	s, err := observer.ReadLive(ctx, stack)
	if err != nil {
		return nil, err
	}
	if s.Volumes, err = observer.ReadVolumeState(ctx, s); err != nil {
		return nil, err
	}
	var app *compose.Application
	if lastSuccessful := s.Revisions.FindLastSuccessful(); lastSuccessful != nil {
		app, err = lastSuccessful.Compose()
	} else {
		app, err = compose.Checked(stack)
	}
	if err != nil {
		return nil, err
	}
	taskPods := app.OneOffTask(task).Pods
	if taskPods.Program.Image == "" {
		return nil, errors.New("the Stack has no server to take the image from: give --image")
	}
	template, err := observer.ResolveTaskTemplate(ctx, s, app, "run", taskPods)
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.GenerateName = stack.Namespace, stack.Name+"-run-"
	pod.OwnerReferences = []metav1.OwnerReference{
		{APIVersion: v1.GroupVersion.String(), Kind: "Stack", Name: stack.Name, UID: stack.UID},
	}
	return pod, err
}

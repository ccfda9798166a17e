package controller

import (
	"context"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/observe"
)

// Each function here returns the redacted end of a log, or why it cannot be read. The release fails in either case.

const unreadableLogPrefix = "the log cannot be read: "

func (r *stackReconciler) readJobLog(ctx context.Context, s observe.Snapshot, name string) string {
	i := slices.IndexFunc(s.Jobs, func(job *batchv1.Job) bool { return job.Name == name })
	if i < 0 {
		return ""
	}
	cached := s.FindPod(s.Jobs[i])
	if cached == nil || !pods.HasStarted(cached) {
		return ""
	}
	pod := &corev1.Pod{ObjectMeta: cached.ObjectMeta, Spec: s.Jobs[i].Spec.Template.Spec}
	return r.readLog(ctx, pod, corev1.PodLogOptions{Container: workload.ContainerName})
}

// readCrashLog reads the container that crashed last among a component's pods.
func (r *stackReconciler) readCrashLog(ctx context.Context, stack *v1.Stack, component string) string {
	var all corev1.PodList
	err := r.Live.List(ctx, &all, client.InNamespace(stack.Namespace),
		client.MatchingLabels{v1.LabelStack: stack.Name, v1.LabelComponent: component})
	if err != nil {
		return unreadableLogPrefix + err.Error()
	}
	if len(all.Items) == 0 {
		return ""
	}
	pod := slices.MaxFunc(all.Items, func(a, b corev1.Pod) int {
		return pods.GetLastRepeatedCrash(&a).Compare(pods.GetLastRepeatedCrash(&b))
	})
	container, exit := pods.FindLastCrash(&pod)
	if exit == nil {
		return ""
	}
	return r.readLog(ctx, &pod, corev1.PodLogOptions{Container: container.Name, Previous: container.State.Terminated == nil})
}

func (r *stackReconciler) readLog(ctx context.Context, pod *corev1.Pod, options corev1.PodLogOptions) string {
	const lineCount, maxLength, timeout = 20, 4096, 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	options.TailLines, options.LimitBytes = new(int64(lineCount)), new(int64(1<<20))
	raw, err := r.podLogs.Pods(pod.Namespace).GetLogs(pod.Name, &options).DoRaw(ctx)
	// The kubelet keeps only the last container that exited, and answers with success for one that it has deleted.
	if err == nil && options.Previous && strings.HasPrefix(string(raw), "unable to retrieve container logs") {
		options.Previous = false
		raw, err = r.podLogs.Pods(pod.Namespace).GetLogs(pod.Name, &options).DoRaw(ctx)
	}
	var text string
	if err == nil {
		text, err = r.observer.Resolver.Redact(ctx, pod.Namespace, &pod.Spec, string(raw))
	}
	if err != nil {
		return unreadableLogPrefix + err.Error()
	}
	return strings.ToValidUTF8(strings.TrimSpace(text[max(0, len(text)-maxLength):]), "")
}

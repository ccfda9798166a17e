package specs

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/wiring"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/release"
)

// The labels of a Job. Its task is its component label.
const (
	RevisionLabel = "brolly.dev/revision"
	AttemptLabel  = "brolly.dev/attempt"
)

// InterruptedAnnotation marks a Job whose pod was deleted before it ended. Many programs exit with 0 on SIGTERM, with
// their work incomplete, and the Job is then Complete.
const InterruptedAnnotation = "brolly.dev/interrupted"

// BuildJob returns the Job for one task of a revision. Only a verify Job has more than one attempt.
func BuildJob(stack *v1.Stack, task release.Task, number int64, attempt int, template corev1.PodTemplateSpec) *batchv1.Job {
	if task != release.Verify {
		attempt = 0
	}
	name := fmt.Sprintf("%s-%s-%d", stack.Name, strings.ToLower(string(task)), number)
	if attempt > 0 {
		name += fmt.Sprintf("-%d", attempt+1)
	}
	identity := labels.Set{RevisionLabel: strconv.FormatInt(number, 10), AttemptLabel: strconv.Itoa(attempt)}
	// This keeps a deleted pod until the operator has seen whether it was interrupted.
	template.Finalizers = append(template.Finalizers, v1.Finalizer)
	return &batchv1.Job{
		Name:   name,
		Labels: labels.Merge(buildTaskLabels(stack, string(task)), identity),
		// The finalizer keeps a Job until its result is recorded, so one that neither exists nor is recorded never ran.
		Finalizers: []string{v1.Finalizer},
		Spec:       batchv1.JobSpec{BackoffLimit: new(int32(0)), Template: template},
	}
}

// AddLockTimeout makes PostgreSQL enforce a timeout, if that is not 0, for every driver that reads PGOPTIONS.
func AddLockTimeout(taskPods compose.Pods, timeout time.Duration) compose.Pods {
	if timeout == 0 {
		return taskPods
	}
	const name = "PGOPTIONS"
	option := corev1.EnvVar{Name: name, Value: fmt.Sprintf("-c lock_timeout=%d", min(timeout.Milliseconds(), math.MaxInt32))}
	if slices.ContainsFunc(taskPods.Program.Env, func(variable corev1.EnvVar) bool { return variable.Name == name }) {
		option.Value = "$(" + name + ") " + option.Value
	}
	taskPods.Program.Env = wiring.Merge(taskPods.Program.Env, []corev1.EnvVar{option})
	return taskPods
}

// BuildTaskWorkload returns the workload of a pod that runs to completion. Its references are not resolved yet.
func BuildTaskWorkload(stack *v1.Stack, task string, taskPods compose.Pods) workload.Workload {
	return workload.Workload{
		Name:   stack.Name,
		Spec:   new(taskPods.Workload(v1.Scaling{})),
		Label:  v1.LabelStackJob,
		Labels: buildTaskLabels(stack, task),
	}
}

func buildTaskLabels(stack *v1.Stack, task string) map[string]string {
	taskLabels := labels.Set{v1.LabelComponent: task, v1.LabelName: task}
	return labels.Merge(objectmeta.BuildLabels(v1.StackOperator, stack), taskLabels)
}

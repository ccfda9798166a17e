package controller

import (
	"context"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/specs"
)

// buildJob returns the Job for one of the latest revision's tasks.
func (r *stackReconciler) buildJob(ctx context.Context, s observe.Snapshot, desired *compose.Application,
	task release.Task,
) (*batchv1.Job, error) {
	target := s.Revisions.Latest()
	record, app, err := target.Read()
	if err != nil {
		return nil, err
	}
	name := string(task)
	taskPods := specs.AddLockTimeout(app.Tasks()[name].Pods, compose.ParseDuration(desired.GetLockTimeout(name)))
	template, err := r.observer.ResolveTaskTemplate(ctx, s, app, name, taskPods)
	if err != nil {
		return nil, err
	}
	return specs.BuildJob(s.Stack, task, target.Number(), record.Attempt, template), nil
}

// reconcileJobs ensures that the Job of task exists, unless task is empty, and that no other Job runs.
func (r *stackReconciler) reconcileJobs(ctx context.Context, s observe.Snapshot, desired *compose.Application,
	task release.Task,
) error {
	target := s.Revisions.Latest()
	record, err := target.ReadRecord()
	if err != nil {
		return err
	}
	exists := false
	for _, job := range s.Jobs {
		state := s.DescribeJob(job)
		isCurrent := state.BelongsTo(target.Number(), record.Attempt)
		switch {
		case isCurrent && state.Task == task:
			exists = true
		case state.Ended.IsZero():
			err = r.stopJob(ctx, job)
		case !isCurrent || state.Succeeded || record.Failure != "":
			err = r.removeFinalizer(ctx, job) // reconcileRelease has recorded its result.
		}
		if err != nil {
			return err
		}
	}
	if exists || task == "" {
		return nil
	}
	job, err := r.buildJob(ctx, s, desired, task)
	if err != nil {
		return err
	}
	if err := r.CreateOwned(ctx, s.Stack, job); err != nil {
		return err
	}
	r.RecordEvent(s.Stack, "JobStarted", "Job %s started", job.Name)
	return nil
}

// releaseJobPods removes the finalizer of each Job's pod that has ended or is being deleted, after it has stored on the
// Job whether the pod was interrupted.
func (r *stackReconciler) releaseJobPods(ctx context.Context, s observe.Snapshot) error {
	for i := range s.Pods {
		pod := &s.Pods[i]
		jobIndex := slices.IndexFunc(s.Jobs, func(job *batchv1.Job) bool { return metav1.IsControlledBy(pod, job) })
		if jobIndex >= 0 && pods.WasInterrupted(pod) {
			if err := r.markInterrupted(ctx, s.Jobs[jobIndex]); err != nil {
				return err
			}
		}
		if pod.DeletionTimestamp == nil && !pods.IsFinished(pod) && s.Stack.DeletionTimestamp == nil {
			continue
		}
		if err := r.removeFinalizer(ctx, pod); err != nil {
			return err
		}
	}
	return nil
}

func (r *stackReconciler) markInterrupted(ctx context.Context, job *batchv1.Job) error {
	if metav1.HasAnnotation(job.ObjectMeta, specs.InterruptedAnnotation) {
		return nil
	}
	return client.IgnoreNotFound(r.PatchWithLock(ctx, job, func() {
		metav1.SetMetaDataAnnotation(&job.ObjectMeta, specs.InterruptedAnnotation, "true")
	}))
}

// stopJob makes the Job controller end a Job, which then remains until its pod has ended.
func (r *stackReconciler) stopJob(ctx context.Context, job *batchv1.Job) error {
	if job.Spec.ActiveDeadlineSeconds != nil {
		return nil
	}
	return r.PatchWithLock(ctx, job, func() { job.Spec.ActiveDeadlineSeconds = new(int64(1)) })
}

// pruneJobs deletes the ended Jobs of deleted revisions, and the verify Jobs of earlier attempts.
func (r *stackReconciler) pruneJobs(ctx context.Context, s observe.Snapshot) error {
	for _, job := range s.Jobs {
		state := s.DescribeJob(job)
		isRetained := slices.ContainsFunc(s.Revisions, func(stored *revision.Revision) bool {
			record, _ := stored.ReadRecord() // An unreadable record keeps the Jobs of its first attempt.
			return state.BelongsTo(stored.Number(), record.Attempt)
		})
		if isRetained || state.Ended.IsZero() {
			continue
		}
		if err := r.Remove(ctx, job); err != nil {
			return err
		}
	}
	return nil
}

// findRunningMigration returns what the database needs to watch the locks of a running Job, or nil.
func findRunningMigration(s observe.Snapshot, desired *compose.Application) *v1.RunningMigration {
	for _, job := range s.Jobs {
		if pod := s.FindPod(job); pod != nil && pod.Status.Phase == corev1.PodRunning && pod.Status.PodIP != "" {
			task := job.Labels[v1.LabelComponent]
			return &v1.RunningMigration{Address: pod.Status.PodIP, Database: desired.GetTaskDatabase(task), LockTimeout: desired.GetLockTimeout(task)}
		}
	}
	return nil
}

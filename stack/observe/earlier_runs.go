package observe

import (
	"context"
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
)

// mayDifferFromEarlierRun reports whether a task that last ran under 0.1.0 or 0.2.0 may have other inputs in a release,
// even if its spec is the same. Those versions recorded neither digests nor ConfigMaps.
func (o *Observer) mayDifferFromEarlierRun(ctx context.Context, s Snapshot, stored *revision.Revision,
	task release.Task,
) (bool, error) {
	record, app, err := stored.Read()
	if err != nil || !app.IsResolved() || record.Phase != release.Releasing || task == release.Verify {
		return false, err
	}
	declared := app.Declared()
	if record.ForcePull && stored.IsPulledAgain(declared.GetTaskInputs(string(task)).Images) {
		return true, nil
	}
	if !revision.IsEarlierIdentity(record.Ran[task]) || len(app.GetTaskInputs(string(task)).CopyIDs) == 0 {
		return false, nil
	}
	// The template of the last Job has a digest of all the Secrets and ConfigMaps that it read.
	jobs := slices.DeleteFunc(slices.Clone(s.Jobs), func(job *batchv1.Job) bool { return s.DescribeJob(job).Task != task })
	if len(jobs) == 0 {
		return true, nil
	}
	last := slices.MaxFunc(jobs, func(a, b *batchv1.Job) int { return int(s.DescribeJob(a).Revision - s.DescribeJob(b).Revision) })
	if state := s.DescribeJob(last); !state.Succeeded || state.Revision == stored.Number() {
		return true, nil
	}
	template, err := o.ResolveTaskTemplate(ctx, s, declared, string(task), declared.Tasks()[string(task)].Pods)
	_, err = status.SplitError(err) // If something is missing, the digests differ.
	return workload.GetContents(&template) != workload.GetContents(&last.Spec.Template), err
}

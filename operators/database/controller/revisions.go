package controller

import (
	"context"
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/postgres"
)

// storeRevisions has the repository host store the next of a Stack's revisions. The result is Done when it has them all.
func (c databaseClient) storeRevisions(ctx context.Context, database *v1.Database, host agentapi.Client, report *agentapi.Report) (agentapi.Progress, error) {
	var references []v1.RevisionRef
	_ = json.Unmarshal([]byte(database.Annotations[v1.AnnotationRevisions]), &references) // The stack operator rewrites an invalid annotation.
	for i, reference := range slices.Backward(references) {
		if i+1 < len(references) && len(report.Windows) > 0 && references[i+1].Since.Time.Before(report.Windows[0].From) {
			break // It had been replaced by the first timestamp that can be restored.
		}
		id := digest.Compute(reference)
		if slices.Contains(report.RevisionFiles, id) {
			continue
		}
		var revision appsv1.ControllerRevision
		if _, err := kube.Find(ctx, c.Live, database.Namespace, reference.Name, &revision); err != nil {
			return agentapi.Progress{}, err
		} else if revision.Labels[v1.LabelManagedBy] != v1.StackOperator {
			continue
		}
		revision.ObjectMeta = metav1.ObjectMeta{Name: revision.Name, Annotations: revision.Annotations}
		if reference.Tasks != "" {
			metav1.SetMetaDataAnnotation(&revision.ObjectMeta, v1.AnnotationTasks, reference.Tasks)
		}
		file := &agentapi.RevisionFile{Since: reference.Since.Time, Content: digest.Marshal(revision)}
		progress, err := host.SendRequest(ctx, agentapi.Request{ID: id, Kind: agentapi.StoreRevisionFile, RevisionFile: file})
		if err != nil {
			progress.Failure = "the repository does not answer: " + postgres.DescribeError(err)
		}
		if !progress.Done {
			return progress, nil
		}
	}
	return agentapi.Progress{Done: true}, nil
}

package controller

import (
	"context"
	"errors"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/rollout"
	"brolly.dev/brolly/operators/database/stored"
)

// podClient has one pod, and checks the precondition of its deletion as the API server does.
type podClient struct {
	client.Client
	pod     *corev1.Pod
	deleted bool
}

func (c *podClient) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	c.pod.DeepCopyInto(into.(*corev1.Pod))
	return nil
}

func (c *podClient) Delete(_ context.Context, pod client.Object, _ ...client.DeleteOption) error {
	if pod.GetResourceVersion() != c.pod.ResourceVersion {
		return apierrors.NewConflict(corev1.Resource("pods"), pod.GetName(), errors.New("it has been modified"))
	}
	c.deleted = true
	return nil
}

func newInstancePod(resourceVersion, patroniStatus string) *corev1.Pod {
	return &corev1.Pod{Name: "db-1", ResourceVersion: resourceVersion, Annotations: map[string]string{"status": patroniStatus}}
}

func newReconcilerWithPod(pod *corev1.Pod) (*databaseReconciler, *podClient) {
	api := &podClient{pod: pod}
	return newDatabaseReconciler(newDatabaseClient(reconciler.NewUncachedClient(v1.DatabaseOperator, api)), "image", false), api
}

func TestAHeartbeatDoesNotPreventAReplacement(t *testing.T) {
	r, api := newReconcilerWithPod(newInstancePod("2", `{"role": "replica", "xlog_location": 2}`))
	err := r.removeInstancePod(t.Context(), newInstancePod("1", `{"role": "replica", "xlog_location": 1}`))
	if err != nil || !api.deleted {
		t.Errorf("expected the pod to be deleted, actual %t (%v)", api.deleted, err)
	}
}

func TestAReplacementThatConflictsCountsAsNoAttempt(t *testing.T) {
	r, api := newReconcilerWithPod(newInstancePod("2", `{"role": "primary"}`))
	in := rolloutInput{
		Database: &v1.Database{}, state: &stored.State{}, statefulSet: &appsv1.StatefulSet{}, identity: &identity{},
		instances: []*instance{{Name: "db-1", pod: newInstancePod("1", `{"role": "replica"}`)}},
	}
	_, err := r.runStepWithBackoff(t.Context(), in, rollout.Step{Action: rollout.Replace})
	if !status.IsStale(err) || api.deleted || len(in.state.Attempts) != 0 {
		t.Errorf("expected a conflict and no attempt, actual error %v, deleted %t, attempts %v", err, api.deleted, in.state.Attempts)
	}
}

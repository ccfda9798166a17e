package pods

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
)

func newExit(code int32, second int64) corev1.ContainerState {
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code, FinishedAt: metav1.Unix(second, 0)}}
}

func TestAPodIsInterruptedIfItsDeletionMayHaveEndedIt(t *testing.T) {
	for name, test := range map[string]struct {
		deleted      int64
		hasFinalizer bool
		expected     bool
	}{
		"deleted before its exit":                     {deleted: 99, expected: true},
		"deleted again by the kubelet":                {deleted: 102, hasFinalizer: true, expected: true},
		"deleted after the operator has seen it end":  {deleted: 102},
		"deleted much later, while no operator looks": {deleted: 200, hasFinalizer: true},
	} {
		pod := &corev1.Pod{DeletionTimestamp: new(metav1.Unix(test.deleted, 0))}
		pod.Status = corev1.PodStatus{Phase: corev1.PodSucceeded, ContainerStatuses: []corev1.ContainerStatus{{State: newExit(0, 100)}}}
		if test.hasFinalizer {
			pod.Finalizers = []string{v1.Finalizer}
		}
		if WasInterrupted(pod) != test.expected {
			t.Errorf("%s: expected %v", name, test.expected)
		}
	}
}

func TestOnlyASecondExitIsARepeatedCrash(t *testing.T) {
	running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	for name, test := range map[string]struct {
		status           corev1.ContainerStatus
		isInit, expected bool
	}{
		"restarted once":      {status: corev1.ContainerStatus{RestartCount: 1, State: running, LastTerminationState: newExit(1, 5)}},
		"exited again":        {status: corev1.ContainerStatus{RestartCount: 1, State: newExit(0, 9)}, expected: true},
		"restarted twice":     {status: corev1.ContainerStatus{RestartCount: 2, State: running, LastTerminationState: newExit(1, 9)}, expected: true},
		"init, then complete": {status: corev1.ContainerStatus{RestartCount: 1, State: newExit(0, 9)}, isInit: true},
	} {
		pod := &corev1.Pod{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{test.status}}}
		if test.isInit {
			pod.Status = corev1.PodStatus{InitContainerStatuses: pod.Status.ContainerStatuses}
		}
		if GetLastRepeatedCrash(pod).IsZero() == test.expected {
			t.Errorf("%s: expected %v", name, test.expected)
		}
	}
}

package controller

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"brolly.dev/brolly/operators/database/postgres"
)

func TestAReplicaThatCannotBeReachedIsNotStuck(t *testing.T) {
	c := cluster{identity: &identity{}, primary: &instance{report: &postgres.Report{}}}
	replica := &instance{Name: "db-1", Up: true, pod: &corev1.Pod{Status: corev1.PodStatus{PodIP: "127.0.0.1"}}}
	unreachable, cancel := context.WithCancel(t.Context())
	cancel()
	if stuck, _ := c.isStuck(unreachable, replica); stuck {
		t.Error("it is stuck, though nothing in its pod answers")
	}
	replica.report = &postgres.Report{Replica: true}
	if stuck, _ := c.isStuck(unreachable, replica); !stuck {
		t.Error("it is not stuck, though it answers and does not stream")
	}
}

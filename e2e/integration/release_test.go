package integration

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
)

func annotateStack(s *harness.TestNamespace, key, value string) {
	harness.Patch[v1.Stack](s, "shop", fmt.Sprintf(`metadata: {annotations: {%s: %q}}`, key, value))
}

func waitForStep(s *harness.TestNamespace, revision int64, step string) *v1.Stack {
	s.Helper()
	return harness.WaitForObject(s, "shop", fmt.Sprintf("be at step %s of revision %d", step, revision), func(stack *v1.Stack) bool {
		release := stack.Status.Release
		return release != nil && release.Revision == revision && release.Step == step && stack.Status.ObservedGeneration == stack.Generation
	})
}

func TestReleaseGoesStepByStep(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`{version: one, server: {image: i, port: 80}, services: [{name: old, image: i}, {name: same, image: i}]}`)
	same := s.GetPodIDs("same")
	s.Apply(harness.BuildStack(`{version: two, server: {image: slow, port: 80}, services: [{name: same, image: i}], release: {observationPeriod: 3s},
		migration: {args: [a]}, verify: {args: [b]}, postMigration: {args: [c]}}`))

	harness.ExpectEqual(t, "version", waitForStep(s, 2, "Migration").Status.Version, "one")
	harness.ExpectEqual(t, "image during the migration", getContainer(s, "shop-server").Image, "i")
	unblockSlowPod(s, "migration")
	waitForStep(s, 2, "Components")
	unblockSlowPod(s, "server")
	status := waitForStep(s, 2, "Verify").Status
	harness.ExpectEqual(t, "components", fmt.Sprint(status.Components),
		"[{same AppService one i true true } {server Server two slow true true } {old AppService one i true true }]")
	unblockSlowPod(s, "verify")
	waitForStep(s, 2, "PostMigration")
	harness.ExpectEqual(t, "the dropped service exists", harness.Find[v1.AppService](s, "shop-old") != nil, false)
	unblockSlowPod(s, "postMigration")
	harness.ExpectEqual(t, "version", s.WaitForStackReady().Status.Version, "two")
	harness.ExpectEqual(t, "pods of the unchanged service", s.GetPodIDs("same"), same)
	s.WaitForEvent("JobSucceeded", "shop-postmigration-2")
	for reason, count := range map[string]int{"ReleaseStarted": 2, "Released": 2, "JobStarted": 3, "JobSucceeded": 3} {
		harness.ExpectEqual(t, "events "+reason, len(s.WaitForEvents(reason, count)), count)
	}
}

func TestFailedReleaseRollsBackAndCanBeRetried(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`{version: one, server: {image: i, port: 80}, services: [{name: cart, image: i, port: 80}, {name: old, image: i}]}`)
	s.Apply(harness.BuildStack(`{version: two, server: {image: j, port: 80, envFrom: [{secretRef: {name: late}}]},
		services: [{name: cart, image: j, port: 80}, {name: added, image: j}], migration: {image: m}}`))
	// The migration inherits the server's envFrom, so it is the first to miss the Secret.
	s.WaitForStackStalled("migration: Secret late does not exist; rolled back to revision 1")

	s.Apply(harness.BuildStack(`{version: two, server: {image: j, port: 80, podTemplate: {spec: {volumes: [{name: v, secret: {secretName: late}}]}}},
		services: [{name: cart, image: j, port: 80}, {name: added, image: j}], migration: {image: m}}`))
	stack := s.WaitForStackStalled("server: Secret late does not exist; rolled back to revision 1")
	harness.ExpectEqual(t, "version and generation", fmt.Sprint(stack.Status.Version, stack.Generation), "one3")
	harness.ExpectEqual(t, "cart's image", getContainer(s, "shop-cart").Image, "i")
	harness.ExpectEqual(t, "the added service exists", harness.Find[v1.AppService](s, "shop-added") != nil, false)
	harness.WaitForState[v1.AppService](s, "shop-old", v1.Ready, "")

	// Scaling applies at once, and does not start the failed release again.
	harness.Patch[v1.Stack](s, "shop", `spec: {server: {replicas: 2}}`)
	harness.WaitForState[v1.Server](s, "shop-server", v1.Ready, "2 pods")
	waitForStep(s, 3, "RolledBack")

	s.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: late}}`)
	annotateStack(s, v1.RequestRetry, "1")
	harness.ExpectEqual(t, "revision", s.WaitForStackReady().Status.Revision, 4)
	s.WaitForEvents("Released", 2) // Every Job has started before the second of these.
	harness.ExpectEqual(t, "migrations", strings.Join(s.WaitForEvents("JobStarted", 1), ", "), "Job shop-migration-3 started")

	annotateStack(s, v1.RequestRollback, "3")
	s.WaitForEvent("RequestRefused", "names no revision that is kept and has succeeded")
	annotateStack(s, v1.RequestRollback, "1")
	harness.ExpectEqual(t, "version", s.WaitForStackStalled("running revision 1 again").Status.Version, "one")
	harness.WaitForDeletion[v1.AppService](s, "shop-added")
	harness.WaitForState[v1.AppService](s, "shop-old", v1.Ready, "")
}

func TestMigrationRunsOnceEvenIfItsJobIsDeleted(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`server: {image: i, port: 80}`)
	s.Apply(harness.BuildStack(`{server: {image: j, port: 80}, migration: {image: slow}}`))
	waitForSlowPod(s, "migration")
	harness.Delete[batchv1.Job](s, "shop-migration-2", client.PropagationPolicy("Background"))
	// A newer spec waits for the migration, and then does not repeat it.
	s.Apply(harness.BuildStack(`{server: {image: j, args: [newer], port: 80}, migration: {image: slow}}`))
	waitForStep(s, 2, "Migration")
	unblockSlowPod(s, "migration")
	harness.ExpectEqual(t, "revision", s.WaitForStackReady().Status.Revision, 3)
	harness.WaitForDeletion[batchv1.Job](s, "shop-migration-2")
	harness.ExpectEqual(t, "args", fmt.Sprint(getContainer(s, "shop-server").Args), "[newer]")
	s.WaitForEvents("Released", 2) // Every Job has started before the second of these.
	harness.ExpectEqual(t, "migrations", len(s.WaitForEvents("JobStarted", 1)), 1)
}

func TestInterruptedMigrationIsNoSuccess(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`server: {image: i, port: 80}`)
	s.Apply(harness.BuildStack(`{server: {image: j, port: 80}, migration: {image: slow-and-graceful}}`))
	pod := waitForSlowPod(s, "migration")
	// It has no node, and would else be gone at once.
	harness.Patch[corev1.Pod](s, pod, `metadata: {finalizers: [batch.kubernetes.io/job-tracking, brolly.dev/cleanup, test/kubelet]}`)
	harness.Delete[corev1.Pod](s, pod)
	harness.WaitForObject(s, pod, "exit with 0", func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodSucceeded })
	s.WaitForStackStalled("migration: failed: its pod was stopped; rolled back to revision 1")
	harness.Patch[corev1.Pod](s, pod, `metadata: {finalizers: []}`)
	harness.ExpectEqual(t, "image", getContainer(s, "shop-server").Image, "i")
}

func TestOldCodeDoesNotRestartOnAChangedSchema(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(externalSecret)
	spec := func(image, policy string) string {
		return `{release: {` + policy + `}, database: {external: {secretName: outside}}, server: {image: ` + image + `, port: 80, strategy: Recreate}, migration: {args: [x]}}`
	}
	s.RunStack(spec("i", ""))
	pods := s.GetPodIDs("server")
	s.Apply(harness.BuildStack(spec("missing", "")))
	s.WaitForStackStalled("server: cannot pull image missing; rolled back")
	harness.ExpectEqual(t, "pods after a mistyped tag", s.GetPodIDs("server"), pods)

	s.Apply(harness.BuildStack(spec("crash", "")))
	s.WaitForStackStalled("migration: failed: exit code 1; held, as the old code of server may not know the changed schema")
	harness.ExpectEqual(t, "the server's pods", len(s.ListPods(v1.LabelComponent, "server")), 0)

	s.Apply(harness.BuildStack(spec("crash:2", "onFailure: Rollback")))
	s.WaitForStackStalled("rolled back to revision 1")
	harness.WaitForState[v1.Server](s, "shop-server", v1.Ready, "1 pod")
}

func TestHoldLeavesAFailedReleaseWhereItIs(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`server: {image: i, port: 80}`)
	s.Apply(harness.BuildStack(`{release: {onFailure: Hold, timeout: 2s}, server: {image: slow, port: 80}}`))
	s.WaitForStackStalled("server: not ready within 2s")
	harness.ExpectEqual(t, "image", getContainer(s, "shop-server").Image, "slow")
}

func TestSlowStartWithinStartupSecondsIsNoFailure(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`server: {image: i, port: 80}`)
	s.Apply(harness.BuildStack(`{release: {timeout: 1s}, server: {image: slow, port: 80, health: {startupSeconds: 600}}}`))
	waitForSlowPod(s, "server")
	// A second Stack shows when the same timeout has passed.
	s.Apply(`{kind: Stack, metadata: {name: clock}, spec: {release: {timeout: 3s}, server: {image: slow, port: 80}}}`)
	harness.WaitForState[v1.Stack](s, "clock", v1.Stalled, "not ready within")
	harness.Delete[v1.Stack](s, "clock")
	harness.WaitForDeletion[v1.Stack](s, "clock")
	unblockSlowPod(s, "server")
	harness.ExpectEqual(t, "revision", s.WaitForStackReady().Status.Revision, 2)
}

func TestDeadlinesPauseWhileTheDatabaseIsUnavailable(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(externalSecret)
	s.RunStack(`{database: {external: {secretName: outside}}, server: {image: i, port: 80}}`)
	s.Apply(harness.BuildStack(`{database: {external: {secretName: outside}}, server: {image: slow, port: 80}}`))
	waitForSlowPod(s, "server")
	harness.Delete[corev1.Secret](s, "outside")
	s.WaitForStackStalled("database: external: Secret outside does not exist")
	harness.WaitForState[v1.Server](s, "shop-server", v1.Reconciling, "database shop-database is unavailable")
	harness.Patch[v1.Stack](s, "shop", `spec: {release: {timeout: 1s}}`)
	s.Apply(`{kind: Stack, metadata: {name: clock}, spec: {release: {timeout: 3s}, services: [{name: a, image: slow}]}}`)
	harness.WaitForState[v1.Stack](s, "clock", v1.Stalled, "not ready within")
	harness.Patch[v1.Stack](s, "shop", `spec: {release: {timeout: 1m}}`)
	s.Apply(externalSecret)
	unblockSlowPod(s, "server")
	harness.ExpectEqual(t, "revision", s.WaitForStackReady().Status.Revision, 2)
}

func TestHistoryIsBounded(t *testing.T) {
	s := newParallelNamespace(t)
	spec := func(image string) string {
		return `{release: {historyLimit: 2}, server: {image: ` + image + `, port: 80}, migration: {args: [x]}}`
	}
	s.RunStack(spec("a"))
	s.RunStack(spec("b"))
	for _, image := range []string{"crash:1", "crash:2", "crash:3"} {
		s.Apply(harness.BuildStack(spec(image)))
		s.WaitForStackStalled("rolled back to revision 2")
	}
	harness.WaitForDeletion[batchv1.Job](s, "shop-migration-1")
	harness.WaitForDeletion[appsv1.ControllerRevision](s, "shop-revision-3")
	var revisions appsv1.ControllerRevisionList
	s.Must(s.Client.List(t.Context(), &revisions))
	var numbers []int64
	for _, revision := range revisions.Items {
		numbers = append(numbers, revision.Revision)
	}
	harness.ExpectEqual(t, "revisions", fmt.Sprint(numbers), "[2 4 5]")
}

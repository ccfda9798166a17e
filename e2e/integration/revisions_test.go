package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/status"
)

func applyConfigMap(s *harness.TestNamespace, name, data string) {
	s.Helper()
	s.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: ` + name + `}, data: {` + data + `}}`)
}

// getServerConfig returns the ConfigMap that the server's Deployment reads.
func getServerConfig(s *harness.TestNamespace) *corev1.ConfigMap {
	s.Helper()
	return harness.Get[corev1.ConfigMap](s, getContainer(s, "shop-server").EnvFrom[0].ConfigMapRef.Name)
}

func waitForRevision(s *harness.TestNamespace, number int64) {
	s.Helper()
	harness.WaitForObject(s, "shop", fmt.Sprint("be ready at revision ", number), func(stack *v1.Stack) bool {
		return stack.Status.Revision == number && status.FromConditions(stack).IsReady()
	})
}

func listJobNames(s *harness.TestNamespace) string {
	s.Helper()
	var jobs batchv1.JobList
	s.Must(s.Client.List(s.Context(), &jobs))
	var names []string
	for _, job := range jobs.Items {
		names = append(names, job.Name)
	}
	return strings.Join(names, " ")
}

func TestABadConfigMapValueIsRolledBack(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(externalSecret)
	applyConfigMap(s, "settings", "BEHAVIOR: works, OTHER: x")
	s.RunStack(`{database: {external: {secretName: outside}}, migration: {args: [x]}, release: {historyLimit: 1},
		server: {image: "i:1", port: 80, strategy: Recreate, envFrom: [{configMapRef: {name: settings}}]},
		services: [{name: worker, image: "i:1", env: [{name: OTHER, valueFrom: {configMapKeyRef: {name: settings, key: OTHER}}}]}]}`)
	worker, first := s.GetPodIDs("worker"), getServerConfig(s)
	harness.ExpectEqual(t, "the copy is immutable", *first.Immutable, true)

	applyConfigMap(s, "settings", "BEHAVIOR: crash, OTHER: x")
	s.WaitForStackStalled("server: container app is in CrashLoopBackOff (exit code 1); rolled back to revision 1")
	harness.ExpectEqual(t, "the copy after the rollback", getServerConfig(s).UID, first.UID)

	harness.Delete[corev1.ConfigMap](s, first.Name)
	harness.ExpectEqual(t, "a deleted copy's value", getServerConfig(s).Data[behaviorKey], "works")

	harness.Patch[v1.Stack](s, "shop", `spec: {release: {observationPeriod: 0s}}`)
	applyConfigMap(s, "settings", "BEHAVIOR: fixed, OTHER: x")
	waitForRevision(s, 3)
	harness.WaitForDeletion[corev1.ConfigMap](s, first.Name)
	harness.ExpectEqual(t, "pods that read no changed key", s.GetPodIDs("worker"), worker)
	harness.ExpectEqual(t, "Jobs after the first was pruned", listJobNames(s), "")
	harness.ExpectEqual(t, "migrations", len(s.WaitForEvents("JobStarted", 1)), 1)

	// A tool that replaces the ConfigMap with an equal one starts nothing.
	harness.Delete[corev1.ConfigMap](s, "settings")
	s.WaitForStackStalled("ConfigMap settings does not exist; the pods keep their copy")
	applyConfigMap(s, "settings", "BEHAVIOR: fixed, OTHER: x")
	harness.ExpectEqual(t, "revision", s.WaitForStackReady().Status.Revision, 3)
}

func TestAStackAndItsConfigMapMakeOneRelease(t *testing.T) {
	s := newParallelNamespace(t)
	spec := func(image, configMap string) string {
		return harness.BuildStack(`server: {image: "` + image + `", port: 80, envFrom: [{configMapRef: {name: ` + configMap + `}}]}`)
	}
	s.Apply(spec("i:1", "settings"))
	s.WaitForStackStalled("server: ConfigMap settings does not exist")
	applyConfigMap(s, "settings", "BEHAVIOR: one")
	waitForRevision(s, 1)

	applyConfigMap(s, "settings", "BEHAVIOR: two")
	waitForStep(s, 2, "Waiting")
	s.Apply(spec("i:2", "settings"))
	waitForRevision(s, 2)
	harness.ExpectEqual(t, "image and value", getContainer(s, "shop-server").Image+" "+getServerConfig(s).Data[behaviorKey], "i:2 two")

	// A generator gives the ConfigMap a new name, and the old one is pruned.
	s.Apply(spec("i:3", "settings-5f7d"))
	applyConfigMap(s, "settings-5f7d", "BEHAVIOR: crash")
	harness.Delete[corev1.ConfigMap](s, "settings")
	harness.ExpectEqual(t, "failed revision", s.WaitForStackStalled("rolled back to revision 2").Status.Release.Revision, 3)
	harness.ExpectEqual(t, "image and value", getContainer(s, "shop-server").Image+" "+getServerConfig(s).Data[behaviorKey], "i:2 two")
}

func TestAReloadedConfigMapIsNeitherCopiedNorReleased(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: flags, annotations: {brolly.dev/reload: "true"}}, data: {a: "1"}}`)
	spec := `volumes: [{name: flags, configMap: flags}], server: {image: "i:1", port: 80, mounts: [{name: flags, path: /flags}]}`
	s.RunStack(`{` + spec + `}`)
	pods := s.GetPodIDs("server")
	harness.ExpectEqual(t, "mounted ConfigMap", harness.Get[appsv1.Deployment](s, "shop-server").Spec.Template.Spec.Volumes[0].ConfigMap.Name, "flags")
	harness.Patch[corev1.ConfigMap](s, "flags", `data: {a: "2", b: "3"}`)
	// The release of a new version shows that the operators have seen the edit.
	harness.ExpectEqual(t, "revision", s.RunStack(`{version: two, `+spec+`}`).Status.Revision, 2)
	harness.ExpectEqual(t, "pods", s.GetPodIDs("server"), pods)
}

func TestAMovedTagIsResolvedOncePerRelease(t *testing.T) {
	s := newParallelNamespace(t)
	repository := "example.com/" + s.Namespace
	floating, fixed := repository+":latest", repository+":8"
	first, firstFixed := pushImage(floating, s.Namespace+" one"), pushImage(fixed, s.Namespace+" eight")
	spec := func(version string) string {
		return `{version: ` + version + `, server: {image: "` + floating + `", port: 80}, services: [{name: cache, image: "` + fixed + `"}], migration: {args: [x]}}`
	}
	s.RunStack(spec("one"))
	cache := s.GetPodIDs("cache")
	second, secondFixed := pushImage(floating, s.Namespace+" two"), pushImage(fixed, s.Namespace+" eight again")

	components := s.RunStack(spec("two")).Status.Components
	harness.ExpectEqual(t, "components", fmt.Sprint(components),
		fmt.Sprintf("[{cache AppService one %s@%s false true } {server Server two %s@%s false true }]", fixed, firstFixed, repository, second))
	harness.ExpectEqual(t, "pods of the fixed tag", s.GetPodIDs("cache"), cache)
	harness.ExpectEqual(t, "Jobs", listJobNames(s), "shop-migration-1 shop-migration-2")

	annotateStack(s, v1.RequestPull, "1/cache")
	waitForRevision(s, 3)
	harness.ExpectEqual(t, "image after a pull", getContainer(s, "shop-cache").Image, fixed+"@"+secondFixed)
	harness.ExpectEqual(t, "Jobs", listJobNames(s), "shop-migration-1 shop-migration-2")

	annotateStack(s, v1.RequestRollback, "1")
	stack := s.WaitForStackStalled("running revision 1 again, as a rollback requested")
	harness.ExpectEqual(t, "reason", status.FromConditions(stack).Reason, v1.ReasonRollbackRequested)
	harness.ExpectEqual(t, "image after a rollback", getContainer(s, "shop-server").Image, repository+"@"+first)

	// The registry has deleted the image of revision 2.
	pods := s.GetPodIDs("server")
	registryStub.Store(second, "missing")
	annotateStack(s, v1.RequestRollback, "2")
	s.WaitForStackStalled("server: cannot pull image " + repository + "@" + second)
	harness.ExpectEqual(t, "pods", s.GetPodIDs("server"), pods)
	s.WaitFor("the pull pods to be deleted", func() bool { return len(s.ListPods(v1.LabelComponent, v1.PullComponent)) == 0 })
}

func TestACrashInTheObservationPeriodRollsBack(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`{version: one, server: {image: "i:1", port: 80}, services: [{name: old, image: "i:1"}, {name: same, image: "i:1"}]}`)
	old := s.GetPodIDs("old")
	stack := s.RunStack(`{version: two, server: {image: "i:2", port: 80}, services: [{name: same, image: "i:1"}],
		postMigration: {args: [x]}, release: {observationPeriod: 1h, historyLimit: 1}}`)
	harness.ExpectEqual(t, "version and step", stack.Status.Version+" "+stack.Status.Release.Step, "two Observing")
	crash := func(component string) {
		timestamp := time.Now().Add(time.Second).UTC().Format(time.RFC3339)
		harness.Patch[corev1.Pod](s, s.ListPods(v1.LabelComponent, component)[0].Name, `metadata: {annotations: {`+crashAnnotation+`: "`+timestamp+`"}}`)
	}
	crash("same")
	harness.ExpectEqual(t, "version after an unchanged component's crash", s.WaitForStackStalled("same: container app").Status.Version, "two")

	crash("server")
	stack = s.WaitForStackStalled("rolled back to revision 1")
	harness.ExpectEqual(t, "cause", strings.HasPrefix(stack.Status.Release.Failure, "server: crashed repeatedly"), true)
	harness.ExpectEqual(t, "version and image", stack.Status.Version+" "+getContainer(s, "shop-server").Image, "one i:1")
	harness.ExpectEqual(t, "pods of the dropped service", s.GetPodIDs("old"), old)
	harness.ExpectEqual(t, "Jobs", listJobNames(s), "")
}

func TestASecretRestartsItsReadersInOrder(t *testing.T) {
	s := newParallelNamespace(t)
	applySecret := func(behavior string) {
		s.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {BEHAVIOR: ` + behavior + `}}`)
	}
	applySecret("works")
	s.RunStack(`{envFrom: [{secretRef: {name: keys}}], server: {image: "i:1", port: 80}, services: [{name: cart, image: "i:1", port: 80}]}`)
	server := s.GetPodIDs("server")

	applySecret("crash")
	s.WaitForStackStalled("cart: container app is in CrashLoopBackOff")
	harness.WaitForObject(s, "shop-server", "wait to restart", func(server *v1.Server) bool { return server.Status.PendingContents != "" })
	harness.ExpectEqual(t, "the server's pods", s.GetPodIDs("server"), server)

	applySecret("fixed")
	harness.ExpectEqual(t, "revision", s.WaitForStackReady().Status.Revision, 1)
	s.WaitFor("the server to restart", func() bool { return !strings.Contains(s.GetPodIDs("server"), strings.Trim(server, "[]")) })
}

func TestHistoryIsRetainedWithTheData(t *testing.T) {
	for _, cascade := range []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground} {
		t.Run(string(cascade), func(t *testing.T) {
			s := newParallelNamespace(t)
			applyConfigMap(s, "settings", "a: b")
			const spec = `{volumes: [{name: data, size: 1Gi, storageClassName: ""}], migration: {args: [x]},
				server: {image: "i:1", port: 80, envFrom: [{configMapRef: {name: settings}}]}, services: [{name: cart, image: "slow:1", port: 80}]}`
			install := func() int64 {
				s.Apply(harness.BuildStack(spec))
				waitForSlowPod(s, "cart")
				harness.ExpectEqual(t, "the server exists before what it needs is ready", harness.Find[v1.Server](s, "shop-server") != nil, false)
				unblockSlowPod(s, "cart")
				return s.WaitForStackReady().Status.Revision
			}
			deleteStack := func() {
				harness.Delete[v1.Stack](s, "shop", client.PropagationPolicy(cascade))
				harness.WaitForDeletion[v1.Stack](s, "shop")
			}
			install()
			deleteStack()
			harness.ExpectEqual(t, "revision on the retained data", install(), 2)
			harness.ExpectEqual(t, "Jobs", listJobNames(s), "")

			deleteStack()
			harness.Delete[corev1.PersistentVolumeClaim](s, "shop-data")
			harness.WaitForDeletion[corev1.PersistentVolumeClaim](s, "shop-data")
			harness.ExpectEqual(t, "revision on new data", install(), 1)
			harness.ExpectEqual(t, "Jobs", listJobNames(s), "shop-migration-1")
		})
	}
}

func TestAMigrationThatIsEvictedWhileTheOperatorIsDownIsNoSuccess(t *testing.T) {
	s := newSerialNamespace(t)
	s.RunStack(`server: {image: i, port: 80}`)
	s.Apply(harness.BuildStack(`{server: {image: j, port: 80}, migration: {image: slow-and-graceful}}`))
	name := waitForSlowPod(s, "migration")
	operators.stop()
	harness.Delete[corev1.Pod](s, name)
	harness.WaitForObject(s, name, "exit with 0, and be released by the Job controller", func(pod *corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodSucceeded && len(pod.Finalizers) == 1
	})
	// The Job controller counts a success if it sees the deletion and the exit together.
	s.Must(operators.start())
	s.WaitForStackStalled("migration: failed: its pod was stopped; rolled back to revision 1")
	harness.ExpectEqual(t, "the Job is marked", harness.Get[batchv1.Job](s, "shop-migration-2").Annotations["brolly.dev/interrupted"], "true")
	harness.WaitForDeletion[corev1.Pod](s, name)
}

func TestImagesArePulledUnderAFullQuota(t *testing.T) {
	s := newParallelNamespace(t)
	spec := func(image string) string {
		return `server: {image: "` + image + `", port: 80, strategy: Recreate, resources: {limits: {cpu: 100m, memory: 64Mi}}}`
	}
	applyQuota := func(hard string) {
		s.Apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: limits}, spec: {hard: {` + hard + `}}}`)
		harness.WaitForObject(s, "limits", "be enforced", func(quota *corev1.ResourceQuota) bool { return len(quota.Status.Used) == len(quota.Spec.Hard) })
	}
	applyQuota("requests.cpu: 100m, limits.memory: 64Mi")
	s.RunStack(spec("i:1"))
	s.RunStack(spec("i:2"))

	pods := s.GetPodIDs("server")
	applyQuota(`pods: "1"`)
	s.Apply(harness.BuildStack(spec("i:3")))
	s.WaitForStackStalled("exceeded quota: limits, requested: pods=1")
	harness.ExpectEqual(t, "pods", s.GetPodIDs("server"), pods)

	applyQuota(`pods: "5"`)
	s.Apply(`{apiVersion: v1, kind: LimitRange, metadata: {name: minimum}, spec: {limits: [{type: Container, min: {cpu: 50m}}]}}`)
	harness.ExpectEqual(t, "revision", s.RunStack(spec("i:4")).Status.Revision, 4)
}

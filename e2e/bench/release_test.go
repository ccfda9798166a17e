//go:build e2e

package bench

import (
	"cmp"
	"fmt"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/kube"
)

// watchTimeline records when a watch first shows each Job and Deployment to have started and to be done.
// Kubernetes' own objects mark both ends, so the gaps hold all that the operators do.
func watchTimeline(s *harness.TestNamespace, generation int64) *sync.Map {
	watcher, err := client.NewWithWatch(framework.RESTConfig, client.Options{Scheme: kube.Scheme})
	s.Must(err)
	var seen sync.Map
	record := func(object runtime.Object) {
		var name string
		var done bool
		switch object := object.(type) {
		case *batchv1.Job:
			name, done = object.Name, object.Status.CompletionTime != nil
		case *appsv1.Deployment:
			if status := object.Status; object.Generation == generation {
				name, done = object.Name, status.ObservedGeneration == generation && status.Replicas == 1 && status.UpdatedReplicas == 1 && status.AvailableReplicas == 1
			}
		}
		if seen.LoadOrStore("start "+name, time.Now()); done {
			seen.LoadOrStore("end "+name, time.Now())
		}
	}
	for _, list := range []client.ObjectList{&batchv1.JobList{}, &appsv1.DeploymentList{}} {
		watch, err := watcher.Watch(s.Context(), list, client.InNamespace(s.Namespace))
		s.Must(err)
		go func() {
			for event := range watch.ResultChan() {
				record(event.Object)
			}
		}()
	}
	return &seen
}

// buildReleaseSpec returns a Stack at a version. server, if set, replaces the server's image and args.
func buildReleaseSpec(version int, server string) string {
	image := fmt.Sprintf(`image: "testapp:%d"`, version)
	return `{database: {}, server: {port: 8080, ` + cmp.Or(server, image+", args: [serve]") + `},
		services: [{name: a, port: 8080, args: [serve], ` + image + `}, {name: b, port: 8080, args: [serve], needs: [a], ` + image + `}],
		migration: {args: [say, done], ` + image + `}, verify: {args: [say, done], ` + image + `}}`
}

// BenchmarkRelease times good releases beside the last stable version, and rollbacks.
func BenchmarkRelease(b *testing.B) {
	results := newResults(b, "release")
	s := framework.NewSerialNamespace(b)
	stable, next := framework.ListStableReleases(s)
	last := stable[len(stable)-1]
	framework.UninstallOperators(s)
	framework.Subscribe(s, "../../dist/install.yaml", last.Series())
	framework.WaitForOperatorVersion(s, last.Version.String(), nil)
	s.RunStack(buildReleaseSpec(1, ""))
	measureGoodReleases(results, s, last.Version.String())

	framework.RunKubectl(s, "-n", framework.SystemNamespace, "patch", "subscription", "brolly", "--type=merge", "--patch", `{"spec": {"channel": "fast"}}`)
	framework.WaitForOperatorVersion(s, next, nil)
	s.RunStack(buildReleaseSpec(1, ""))
	measureGoodReleases(results, s, "Brolly")
	for run := range 3 {
		framework.WaitForPodTermination(s)
		results.add("Rolled back from a crash loop", "Brolly", measureSeconds(func() {
			s.Apply(harness.BuildStack(buildReleaseSpec(3, fmt.Sprintf(`image: "testapp:3", args: [exit, "1%d"]`, run))))
			s.WaitForStackStalled("rolled back")
		}))
	}
	measureRecreate(results, framework.NewSerialNamespace(b))
}

// measureGoodReleases goes from version 1 to version 3, in five releases.
func measureGoodReleases(results *results, s *harness.TestNamespace, subject string) {
	framework.NewDatabase(s, "shop-database").WaitForRestorable()
	for _, version := range []int{2, 3, 1, 2, 3} {
		framework.WaitForPodTermination(s)
		seen := watchTimeline(s, harness.Get[appsv1.Deployment](s, "shop-a").Generation+1)
		var revision int64
		results.add("A good release", subject, measureSeconds(func() { revision = s.RunStack(buildReleaseSpec(version, "")).Status.Revision }))
		steps := []string{fmt.Sprint("shop-migration-", revision), "shop-a", "shop-b", "shop-server", fmt.Sprint("shop-verify-", revision)}
		for i, step := range steps[1:] {
			end, ended := seen.Load("end " + steps[i])
			start, started := seen.Load("start " + step)
			if !ended || !started {
				s.Fatalf("the watch did not show %s ending and %s starting", steps[i], step)
			}
			results.add("Gap between steps", subject, start.(time.Time).Sub(end.(time.Time)).Seconds())
		}
	}
}

// measureRecreate times the failures of a server that has one replica and a volume, and so stops before it restarts.
func measureRecreate(results *results, s *harness.TestNamespace) {
	applyDelay := func(value string) {
		s.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {DELAY: ` + value + `}}`)
	}
	spec := func(tag string) string {
		return `{volumes: [{name: data, size: 1Gi}], server: {image: "testapp:` + tag + `", args: [sleep, "$(DELAY)", serve], port: 8080,
			mounts: [{name: data, path: /data}], envFrom: [{configMapRef: {name: settings}}]}}`
	}
	applyDelay("1ms")
	for run := range 3 {
		s.RunStack(spec("1"))
		stopLoad, began := framework.NewServiceEndpoint(s, "shop-server").StartLoad("/"), time.Now()
		s.Apply(harness.BuildStack(spec(fmt.Sprint("mistyped-", run))))
		s.WaitForStackStalled("cannot pull image")
		results.add("A mistyped tag with Recreate", "Brolly", time.Since(began).Seconds())
		stopLoad()

		s.RunStack(spec("1"))
		began = time.Now()
		applyDelay(fmt.Sprint("invalid-", run))
		s.WaitForStackStalled("rolled back")
		results.add("Rolled back from a bad ConfigMap value", "Brolly", time.Since(began).Seconds())
		applyDelay("1ms")
		s.WaitForStackReady()
	}
}

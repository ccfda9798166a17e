//go:build e2e && full

package cluster

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/kube"
)

func TestReleasesDropNoRequest(t *testing.T) {
	s := newLongParallelNamespace(t)
	s.RunStack(shopRelease{version: "1.0.0"}.buildSpec())
	defer framework.NewServiceEndpoint(s, "shop-server").StartLoad("/")()
	server, payments := s.GetPodIDs("server"), s.GetPodIDs("payments")
	expectRollback := func(release shopRelease, cause string) *v1.ReleaseStatus {
		t.Helper()
		s.Apply(harness.BuildStack(release.buildSpec()))
		status := s.WaitForStackStalled(cause + "; rolled back to revision 1").Status
		harness.ExpectEqual(t, "version", status.Version, "1.0.0")
		expectPageVersion(s, "1.0.0")
		return status.Release
	}

	failed := expectRollback(shopRelease{version: "2.0.0", migration: `image: "testapp:1", args: [say, "using $(DATABASE_URL)", sql, "DROP TABLE absent"]`}, "migration: failed: exit code 1")
	password := string(harness.Get[corev1.Secret](s, "shop-database").Data["password"])
	if !strings.Contains(failed.Log, `table "absent" does not exist`) || !strings.Contains(failed.Log, "app:[secret]@") || strings.Contains(failed.Log, password) {
		t.Errorf("the log should have the error, and not the password: %s", failed.Log)
	}
	failed = expectRollback(shopRelease{version: "2.0.0", migration: `image: "testapp:1", args: [say, "still going", sleep, 1h], timeout: 15s`}, "migration: did not end within 15s")
	harness.ExpectEqual(t, "log", failed.Log, "still going")

	expectRollback(shopRelease{version: "2.0.0", server: `image: "testapp:1", args: [exit, "3"]`}, "server: container app is in CrashLoopBackOff (exit code 3)")
	harness.ExpectEqual(t, "the server's pods, which never stopped serving", s.GetPodIDs("server"), server)
	expectRollback(shopRelease{version: "2.0.0", extraFields: `verify: {image: "testapp:1", args: [get, "$(SERVER_URL)/absent"]}`}, "verify: failed: exit code 1")

	status := s.RunStack(shopRelease{version: "2.0.0", migration: `image: "testapp:1", args: [sql, "ALTER TABLE visits ADD note text"]`,
		extraFields: `verify: {image: "testapp:1", args: [sql, "SELECT note FROM visits", get, "$(SERVER_URL)/"]}`}.buildSpec()).Status
	harness.ExpectEqual(t, "version and revision", fmt.Sprint(status.Version, " ", status.Revision), "2.0.0 6")
	expectPageVersion(s, "2.0.0")
	harness.ExpectEqual(t, "pods of the unchanged service", s.GetPodIDs("payments"), payments)
}

func TestReleaseSurvivesItsOperatorBeingKilledAtEachStep(t *testing.T) {
	s := framework.NewSerialNamespace(t)
	spec := func(version, extraFields string) string {
		return `{database: {}, server: {image: "testapp:` + version + `", args: [serve], port: 8080}, release: {observationPeriod: 5s}, ` + extraFields + `}`
	}
	s.RunStack(spec("1", `migration: {args: [sql, "CREATE TABLE runs (task text); CREATE TABLE finished_steps (step text)"]},
		services: [{name: dropped, image: "testapp:1", args: [serve], port: 8080}, {name: worker, image: "testapp:1", args: [serve], port: 8080, strategy: Recreate}]`))
	server := framework.NewServiceEndpoint(s, "shop-server")
	defer server.StartLoad("/sql?q=SELECT+1")()
	// Each Job runs until the test has killed the operator at its step.
	task := func(name, step string) string {
		waitForRow := "DO $$$$ BEGIN WHILE NOT EXISTS (SELECT FROM finished_steps WHERE step = '" + step + "') LOOP PERFORM pg_sleep(0.1); END LOOP; END $$$$"
		return fmt.Sprintf(`%[1]s: {args: [sql, "INSERT INTO runs VALUES ('%[1]s')", sql, %[2]q]}`, name, waitForRow)
	}
	waitForStep := watchReleaseSteps(s, 2)
	s.Apply(harness.BuildStack(spec("2", task("migration", "Migration")+", "+task("verify", "Verify")+", "+task("postMigration", "PostMigration")+`,
		services: [{name: worker, image: "testapp:2", args: [serve], port: 8080, strategy: Recreate}]`)))

	for _, step := range []string{"Stopping", "Migration", "Components", "Verify", "Observing", "Removing", "PostMigration"} {
		waitForStep(step)
		s.Must(framework.AdminClient.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(framework.SystemNamespace), client.MatchingLabels{v1.LabelName: v1.StackOperator}, client.GracePeriodSeconds(0)))
		framework.NewDatabase(s, "shop-database").RunAsApp("INSERT INTO finished_steps SELECT '" + step + "' EXCEPT SELECT step FROM finished_steps")
	}
	framework.RunShell(s, "B wait shop", 0, "shop runs revision 2")
	server.WaitForResponse("migration verify postMigration", "/sql", "SELECT string_agg(task, ' ') FROM runs")
	server.WaitForResponse("2", "/")
}

func expectPageVersion(s *harness.TestNamespace, version string) {
	s.Helper()
	framework.WaitForPodTermination(s)
	page := framework.NewServiceEndpoint(s, "shop-server").Get("/")
	for _, part := range []string{"server", "catalog", "cart"} {
		if !strings.Contains(page, part+"</td><td>"+version) {
			s.Errorf("%s is not at %s:\n%s", part, version, page)
		}
	}
}

// watchReleaseSteps returns a function that waits for the Stack shop to report a step of revision.
// Unlike polling, the watch sees every status that is written, however briefly it lasts.
func watchReleaseSteps(s *harness.TestNamespace, revision int64) (waitForStep func(step string)) {
	watchClient, err := client.NewWithWatch(framework.RESTConfig, client.Options{Scheme: kube.Scheme})
	s.Must(err)
	watcher, err := watchClient.Watch(s.Context(), &v1.StackList{}, client.InNamespace(s.Namespace))
	s.Must(err)
	s.Cleanup(watcher.Stop)
	return func(step string) {
		s.Helper()
		timeout := time.After(s.Timeout)
		for {
			select {
			case <-timeout:
				s.Fatalf("timed out after %s waiting for step %s of revision %d", s.Timeout, step, revision)
			case event := <-watcher.ResultChan():
				stack, ok := event.Object.(*v1.Stack)
				if !ok {
					s.Fatalf("the watch ended before step %s: %v", step, event.Object)
				}
				if release := stack.Status.Release; release != nil && release.Revision == revision && release.Step == step {
					return
				}
			}
		}
	}
}

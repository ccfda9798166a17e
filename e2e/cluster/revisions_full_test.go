//go:build e2e && full

package cluster

import (
	"fmt"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func TestAMovedTagIsReleasedAndRolledBack(t *testing.T) {
	s := newLongParallelNamespace(t)
	moveLatest := func(tag string) {
		framework.RunCommand(s, "crane", "tag", framework.Registry+"/testapp:"+tag, "latest")
	}
	spec := func(version, extraFields string) string {
		return `{version: "` + version + `", release: {observationPeriod: 2s}, volumes: [{name: scripts, configMap: scripts}], ` + extraFields + `
			server: {image: "testapp:latest", args: [serve], port: 8080, replicas: 2, envFrom: [{secretRef: {name: keys}}]},
			services: [{name: cart, image: "testapp:1", args: [sleep, "$(DELAY)", serve], port: 8080, envFrom: [{secretRef: {name: keys}}]}],
			migration: {image: "testapp:1", args: [say, migrated], mounts: [{name: scripts, path: /scripts}]}}`
	}
	applyScripts := func(text string) {
		s.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: scripts}, data: {up.sql: "` + text + `"}}`)
	}
	applyDelay := func(value string) {
		s.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {DELAY: ` + value + `}}`)
	}
	expectState := func(response, migrations string) {
		t.Helper()
		framework.WaitForPodTermination(s)
		framework.NewServiceEndpoint(s, "shop-server").WaitForResponse(response, "/")
		image := harness.Get[v1.Stack](s, "shop").Status.Components[1].Image
		for _, pod := range s.ListPods(v1.LabelComponent, "server") {
			harness.ExpectEqual(t, "the image that runs", pod.Status.ContainerStatuses[0].ImageID, image)
		}
		jobs := framework.RunKubectl(s, "get", "jobs", "-l", v1.LabelComponent+"=migration", "-o", "name")
		harness.ExpectEqual(t, "migrations", strings.Join(strings.Fields(strings.ReplaceAll(jobs, "job.batch/shop-migration-", "")), " "), migrations)
	}
	moveLatest("1")
	applyScripts(`SELECT 1;\n`)
	applyDelay("1ms")
	s.RunStack(spec("a", ""))
	defer framework.NewServiceEndpoint(s, "shop-server").StartLoad("/")()
	cart := s.GetPodIDs("cart")

	moveLatest("2")
	s.Apply(harness.BuildStack(spec("b", `verify: {image: "testapp:1", args: [exit, "1"]},`)))
	framework.RunShell(s, "B wait shop", 1, "rolled back to revision 1")
	expectState("1", "1 2")
	framework.RunShell(s, "B restart shop --pull", 1, "retry shop --pull")

	s.Apply(harness.BuildStack(spec("c", "")))
	framework.RunShell(s, "B wait shop", 0, "shop runs c (revision 3)")
	expectState("2", "1 2")
	framework.RunShell(s, "B status shop", 0, "cart a 1/1", "server c 2/2")

	applyScripts(`SELECT 1;\nSELECT 2;\n`)
	framework.RunShell(s, "B wait shop", 0, "(revision 4)")
	framework.RunShell(s, "B history shop --revision 4", 0, "migration Job: ConfigMap scripts key up.sql:", "+SELECT 2;")
	expectState("2", "1 2 4")

	moveLatest("3")
	framework.RunShell(s, "B restart shop server --pull", 0, "Restarted server. shop runs c (revision 5)")
	expectState("3", "1 2 4 5")
	harness.ExpectEqual(t, "the unchanged service's pods", s.GetPodIDs("cart"), cart)

	framework.RunShell(s, "B restart shop crat", 2, `did you mean "cart"?`)
	server := s.GetPodIDs("server")
	framework.RunShell(s, "B restart shop", 0, "Restarted cart, server. shop runs c (revision 5)")
	expectState("3", "1 2 4 5")
	harness.ExpectEqual(t, "both have new pods", s.GetPodIDs("cart") != cart && s.GetPodIDs("server") != server, true)

	server = s.GetPodIDs("server")
	applyDelay("never")
	s.WaitForStackStalled("cart: container app is in CrashLoopBackOff")
	harness.ExpectEqual(t, "the server's pods after a Secret broke what it needs", s.GetPodIDs("server"), server)
	applyDelay("2ms")
	s.WaitForStackReady()
	framework.NewServiceEndpoint(s, "shop-server").WaitForResponse("2ms", "/env", "DELAY")
}

func TestAMigrationsLockWaitIsReportedAndBounded(t *testing.T) {
	framework.RequireSandbox(t)
	s := newLongParallelNamespace(t)
	spec := func(migration string) string {
		return `{database: {}, server: {image: "testapp:1", args: [serve], port: 8080}, migration: {` + migration + `}}`
	}
	s.RunStack(spec(`args: [sql, "CREATE TABLE orders (id int)"]`))
	db := framework.NewDatabase(s, "shop-database")
	config := db.GetConnConfig(db.ResourceName)
	config.RuntimeParams["application_name"] = "report"
	holder := framework.Connect(s, config)
	_, err := holder.Exec(t.Context(), "BEGIN; SELECT 'confidential' FROM orders")
	s.Must(err)

	const alter = `args: [sql, "ALTER TABLE orders ADD note text"]`
	s.Apply(harness.BuildStack(spec(alter)))
	blocker := fmt.Sprintf(`migration: waiting for a lock on public.orders that is held by session %d (user "app", application "report"`, holder.PgConn().PID())
	harness.WaitForState[v1.Stack](s, "shop", v1.Reconciling, blocker)
	readers := make(chan error)
	for range 2 {
		reader := framework.Connect(s, config)
		go func() { _, err := reader.Exec(t.Context(), "SELECT FROM orders"); readers <- err }()
	}
	harness.WaitForState[v1.Stack](s, "shop", v1.Reconciling, "with 2 sessions queued behind the migration")

	// The Job has started without the timeout, as with a driver that ignores PGOPTIONS.
	s.Apply(harness.BuildStack(spec(alter + ", lockTimeout: 2s")))
	framework.RunShell(s, "B wait shop", 1, "canceling statement due to user request", "rolled back to revision 1")
	s.Must(<-readers)
	s.Must(<-readers)
	framework.RunShell(s, "B retry shop || B status shop", 1, "canceling statement due to lock timeout")

	_, err = holder.Exec(t.Context(), "COMMIT")
	s.Must(err)
	framework.RunShell(s, "B retry shop", 0, "shop runs revision 4")
}

func TestRevisionsFollowTheData(t *testing.T) {
	s := newLongParallelNamespace(t)
	const spec = `{database: {}, release: {historyLimit: 1, observationPeriod: 0s}, migration: {args: [sql, "CREATE TABLE once (i int)"]},
		server: {image: "testapp:1", args: [serve], port: 8080, envFrom: [{configMapRef: {name: settings}}]}}`
	applySettings(s, "MODE: one")
	s.RunStack(spec)
	framework.RunShell(s, "B backup shop --name first", 0)
	first := s.ListPods(v1.LabelComponent, "server")[0].Spec.Containers[0]
	applySettings(s, "MODE: two")
	framework.RunShell(s, "B wait shop", 0, "revision 2")
	harness.WaitForDeletion[corev1.ConfigMap](s, first.EnvFrom[0].ConfigMapRef.Name)

	// Only the repository has the first value now.
	framework.RunShell(s, "B clone shop copy --backup first", 0)
	framework.NewServiceEndpoint(s, "copy-server").WaitForResponse("one", "/env", "MODE")
	harness.ExpectEqual(t, "the clone's image", harness.Get[v1.Server](s, "copy-server").Spec.Image, first.Image)
	harness.Delete[v1.Stack](s, "copy")
	framework.RestoreStack(s, "back", "backup: first")
	framework.NewServiceEndpoint(s, "shop-server").WaitForResponse("one", "/env", "MODE")

	harness.Delete[corev1.ConfigMap](s, "settings")
	framework.RunShell(s, "B export shop | kubectl -n "+s.Namespace+" apply -f - && B wait shop", 0, "configmap/settings created", "shop runs revision 4")
	harness.ExpectEqual(t, "the exported value", harness.Get[corev1.ConfigMap](s, "settings").Data["MODE"], "one")

	// The migration would fail if it ran again.
	applySettings(s, "MODE: two")
	framework.RunShell(s, "B wait shop", 0, "shop runs revision 5")
	harness.Delete[v1.Stack](s, "shop")
	harness.WaitForDeletion[v1.Stack](s, "shop")
	harness.ExpectEqual(t, "revision of the recreated Stack", s.RunStack(spec).Status.Revision, 6)
	framework.NewServiceEndpoint(s, "shop-server").WaitForResponse("two", "/env", "MODE")

	harness.Delete[v1.Stack](s, "shop")
	harness.WaitForDeletion[v1.Stack](s, "shop")
	s.WaitFor("the repository host to release its claim", func() bool {
		return framework.RunKubectl(s, "get", "deployments,pods", "-l", v1.LabelStack+"=shop", "-o", "name") == ""
	})
	framework.RunShell(s, "B prune shop --yes", 0, "ControllerRevision shop-revision-6", "Deleted ")
	harness.WaitForDeletion[corev1.PersistentVolumeClaim](s, "backup-shop-database")
	harness.ExpectEqual(t, "revision after prune", s.RunStack(spec).Status.Revision, 1)
	framework.NewServiceEndpoint(s, "shop-server").WaitForResponse("0", "/sql", "SELECT count(*) FROM once")
}

func TestAMigrationThatIsEvictedWhileTheOperatorsAreDownFails(t *testing.T) {
	s := framework.NewSerialNamespace(t)
	s.RunStack(`server: {image: "testapp:1", args: [serve], port: 8080}`)
	s.Apply(harness.BuildStack(`{server: {image: "testapp:2", args: [serve], port: 8080}, migration: {args: [exit-on-term, "0"]}}`))
	var pod corev1.Pod
	s.WaitFor("the migration to run", func() bool {
		pod = append(s.ListPods(v1.LabelComponent, "migration"), corev1.Pod{})[0]
		return pod.Status.Phase == corev1.PodRunning
	})
	startOperators := stopOperators(s)
	s.Must(framework.AdminClient.SubResource("eviction").Create(t.Context(), &pod, &policyv1.Eviction{}))
	harness.WaitForObject(s, pod.Name, "exit with 0, and be deleted by its kubelet", func(pod *corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodSucceeded && *pod.DeletionGracePeriodSeconds == 0 && len(pod.Finalizers) == 1
	})
	startOperators()
	s.WaitForStackStalled("migration: failed: its pod was stopped; rolled back to revision 1")
	// The Job controller counts a success or a failure, by whether it saw the deletion before the exit.
	harness.ExpectEqual(t, "the Job is marked", harness.Get[batchv1.Job](s, "shop-migration-2").Annotations["brolly.dev/interrupted"], "true")
	harness.WaitForDeletion[corev1.Pod](s, pod.Name)
}

func TestAPrunedConfigMapAndABadArgumentAreRolledBack(t *testing.T) {
	s := newParallelNamespace(t)
	spec := func(configMap, args string) string {
		return `{database: {}, volumes: [{name: data, size: 1Gi}], server: {image: "testapp:1", args: [` + args + `], port: 8080,
			mounts: [{name: data, path: /data}], envFrom: [{configMapRef: {name: ` + configMap + `}}]}}`
	}
	applySettings(s, "MODE: one")
	s.RunStack(spec("settings", "serve"))

	// The server stops first and uses the database, but neither a new image nor a migration can have changed the schema.
	s.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings-5f7d}, data: {MODE: two}}`)
	s.Apply(harness.BuildStack(spec("settings-5f7d", "mistyped, argument")))
	harness.Delete[corev1.ConfigMap](s, "settings")
	framework.RunShell(s, "B wait shop", 1, `| `, `no step "mistyped"`, "rolled back to revision 1")
	framework.NewServiceEndpoint(s, "shop-server").WaitForResponse("one", "/env", "MODE")
}

//go:build e2e

package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

// BenchmarkSize times what depends on the amount of data or the number of services, at a small size and at ten times that.
func BenchmarkSize(b *testing.B) {
	results := newResults(b, "size")
	at := func(size int, unit string, measure func(s *harness.TestNamespace, size int, record func(string, float64))) {
		subject := fmt.Sprint(size, " ", unit)
		b.Run(subject, func(b *testing.B) {
			s := framework.NewSerialNamespace(b)
			s.Timeout = 2 * framework.Timeout
			measure(s, size, func(description string, seconds float64) { results.add(description, subject, seconds) })
		})
	}
	at(2, "services", measureServices)
	at(20, "services", measureServices)
	at(100, "MB", measureData)
	at(1000, "MB", measureData)
}

func measureServices(s *harness.TestNamespace, count int, record func(string, float64)) {
	spec := func(version int, server string) string {
		var services []string
		for i := range count {
			services = append(services, fmt.Sprintf(`{name: s%d, image: "testapp:%d", args: [serve], port: 8080}`, i, version))
		}
		return fmt.Sprintf(`{deletionPolicy: Delete, database: {}, server: {image: "testapp:%s", args: [serve], port: 8080}, services: [%s]}`, server, strings.Join(services, ", "))
	}
	step := func(description string, work func()) {
		framework.WaitForPodTermination(s)
		record(description, measureSeconds(work))
	}
	s.RunStack(spec(1, "1"))
	step("A release", func() { s.RunStack(spec(2, "2")) })
	step("A password rotation", func() {
		old := harness.Get[corev1.Secret](s, "shop-database").Data["password"]
		framework.NewDatabase(s, "shop-database").Annotate(v1.RequestRotatePassword, "now")
		secret := harness.WaitForObject(s, "shop-database", "have a new password", func(secret *corev1.Secret) bool { return !slices.Equal(secret.Data["password"], old) })
		for i := range count {
			framework.NewServiceEndpoint(s, fmt.Sprint("shop-s", i)).WaitForResponse(string(secret.Data["password"]), "/env", "PGPASSWORD")
		}
		s.WaitForStackReady()
	})
	step("A rollback by the plugin", func() {
		framework.RunCommand(s, "kubectl", "brolly", "rollback", "shop", "-n", s.Namespace)
		s.WaitForStackStalled("as was asked")
	})
	step("A release that fails at its last step, and rolls back", func() {
		s.Apply(harness.BuildStack(spec(3, "absent")))
		s.WaitForStackStalled("rolled back")
	})
	step("Deletion", func() { harness.Delete[v1.Stack](s, "shop"); harness.WaitForDeletion[v1.Stack](s, "shop") })
}

func measureData(s *harness.TestNamespace, megabytes int, record func(string, float64)) {
	db := framework.NewDatabase(s, "shop-database")
	s.RunStack(`{deletionPolicy: Delete, database: {version: 16}}`)
	db.CreateItems()
	db.FillItems(megabytes)
	const count = "SELECT count(*) FROM items"
	rows := db.RunAsApp(count)
	framework.RunRequest[v1.StackBackup](s, "filled", "stack: shop", v1.Ready, "")

	for name, bootstrap := range map[string]string{"A clone": "stack: shop", "An import by pg_dump": "postgres: {secretName: shop-database}"} {
		record(name, measureSeconds(func() {
			s.Apply(`{kind: Database, metadata: {name: copy}, spec: {version: 16, deletionPolicy: Delete, backup: {enabled: false}, bootstrap: {` + bootstrap + `}}}`)
			framework.NewDatabase(s, "copy").WaitForReady()
		}))
		harness.ExpectEqual(s, "rows of the copy", framework.NewDatabase(s, "copy").RunAsApp(count), rows)
		harness.Delete[v1.Database](s, "copy")
		harness.WaitForDeletion[v1.Database](s, "copy")
		harness.WaitForDeletion[corev1.PersistentVolumeClaim](s, "data-copy-0")
	}

	change := func(description, fields string) {
		record(description, measureSeconds(func() { harness.Patch[v1.Stack](s, "shop", `spec: {database: {`+fields+`}}`); s.WaitForStackReady() }))
	}
	change("From one instance to three", "instances: 3")
	c, writer := newDatabaseContender(db), framework.StartCommitWriter(s, db.GetConnConfig(db.ResourceName))
	record("Write pause: switchover", c.measureWritePause(writer, func(*corev1.Pod) func() { c.stepDown(); return func() {} }))
	record("Write pause: power cut", c.measureWritePause(writer, func(primary *corev1.Pod) func() { return framework.PowerOffNode(s, primary.Spec.NodeName) }))
	change("A setting that restarts all three", `parameters: {max_connections: "150"}`)
	writer.ExpectNoLostCommits()
	writer.Stop()
	change("A major upgrade of all three", "version: 17")
	harness.ExpectEqual(s, "version and rows", db.RunAsApp("SHOW server_version_num")[:2]+" "+db.RunAsApp(count), "17 "+rows)
}

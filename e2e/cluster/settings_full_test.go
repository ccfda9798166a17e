//go:build e2e && full

package cluster

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func TestParameterChangesRestartOnlyWhenRequired(t *testing.T) {
	framework.RequireSandbox(t)
	s := newParallelNamespace(t)
	db := framework.StartDatabase(s, "instances: 2, resources: {requests: {memory: 1Gi}, limits: {memory: 1Gi}}")
	writer := framework.StartCommitWriter(s, db.GetConnConfig("db"))
	primary := db.GetLeader()
	started := db.GetStartTime(primary)
	const specialCharacters = `it's \ "$(HOME)" # %m `
	status := db.UpdateSpec(fmt.Sprintf(`parameters: {work_mem: 7MB, random_page_cost: 1.5, log_checkpoints: false, log_line_prefix: %q}`, specialCharacters)).Status
	harness.ExpectEqual(t, "status", status.Parameters["work_mem"]+" "+status.Parameters["shared_buffers"], "7MB 256MB")
	show := func(instance string, names ...string) string {
		return db.RunAsSuperuser(instance, "SELECT current_setting('"+strings.Join(names, "'), current_setting('")+"')")
	}
	harness.ExpectEqual(t, "settings", show(primary, "log_line_prefix", "work_mem", "random_page_cost", "log_checkpoints", "shared_buffers"), specialCharacters+"|7MB|1.5|off|256MB")

	for name, value := range map[string]string{"shared_preload_libraries": "absent", "shared_buffers": "2GB", "work_memm": "1MB"} {
		harness.Patch[v1.Database](s, "db", fmt.Sprintf(`spec: {parameters: {%s: %s}}`, name, value))
		conditions := db.WaitForStalled(`parameters["` + name + `"]: PostgreSQL does not work with`).Status.Conditions
		harness.ExpectEqual(t, "available", meta.IsStatusConditionTrue(conditions, v1.Available), true)
		db.UpdateSpec(`parameters: {` + name + `: null}`)
	}
	harness.Patch[v1.Database](s, "db", `spec: {extensions: [vectr]}`)
	db.WaitForStalled(`extensions: the image has no "vectr"; did you mean "vector"?`)
	harness.ExpectEqual(t, "the primary's start", db.GetStartTime(primary), started)

	db.UpdateSpec(`extensions: null, parameters: {max_connections: 250}`)
	successor := db.GetLeader()
	harness.ExpectEqual(t, "the primary has moved", successor != primary, true)
	harness.ExpectEqual(t, "the replica restarted first", db.GetStartTime(successor) < db.GetStartTime(primary), true)
	harness.ExpectEqual(t, "switchovers", len(s.WaitForEvents("Switchover", 1)), 1)
	db.UpdateSpec(`parameters: {max_connections: 50, work_mem: null}`)
	for _, instance := range []string{primary, successor} {
		harness.ExpectEqual(t, "settings of "+instance, show(instance, "max_connections", "work_mem"), "50|4MB")
	}
	writer.ExpectNoLostCommits()
}

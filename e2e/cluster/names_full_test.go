//go:build e2e && full

package cluster

import (
	"strings"
	"testing"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func TestBackupsRestoresAndClonesUnderTheLongestNames(t *testing.T) {
	s := newLongParallelNamespace(t)
	stack, copied, request := strings.Repeat("a", 40), strings.Repeat("b", 40), strings.Repeat("c", 63)
	s.Apply(`{kind: Stack, metadata: {name: ` + stack + `}, spec: {database: {parameters: {work_mem: 8MB}}, server: {image: "testapp:1", args: [serve], port: 8080}}}`)
	harness.WaitForState[v1.Stack](s, stack, v1.Ready, "")
	db := framework.NewDatabase(s, stack+"-database")
	db.CreateItems()
	backedUp, _ := db.AddItems()
	framework.RunRequest[v1.StackBackup](s, request, "stack: "+stack, v1.Ready, "")
	db.AddItems()

	framework.RunShell(s, "B clone "+stack+" "+copied+" --stopped --backup "+request, 0, "is a copy of")
	harness.ExpectEqual(t, "the copy", framework.NewDatabase(s, copied+"-database").GetChecksum(), backedUp)
	harness.ExpectEqual(t, "the stopped copy's servers", len(s.ListPods(v1.LabelServer, copied+"-server")), 0)
	harness.Delete[v1.Stack](s, copied)

	framework.RunRequest[v1.StackRestore](s, request, "stack: "+stack+", backup: "+request, v1.Ready, "")
	harness.ExpectEqual(t, "after the restore", db.GetChecksum(), backedUp)
}

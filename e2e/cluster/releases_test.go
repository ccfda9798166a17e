//go:build e2e

package cluster

import (
	"cmp"
	"testing"

	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

// shopRelease is the demo application, at a version. The other fields, where set, replace or add a part of its spec.
type shopRelease struct{ version, server, migration, extraFields string }

func (s shopRelease) buildSpec() string {
	image := `image: "example.com/shop:` + s.version + `"`
	return `
		version: "` + s.version + `"
		database: {}
		server: {port: 8080, health: {path: /healthz}, ` + cmp.Or(s.server, image+", args: [server]") + `}
		services:
		- {name: catalog, ` + image + `, args: [service], port: 8080}
		- {name: cart, ` + image + `, args: [service], port: 8080, needs: [catalog]}
		- {name: payments, image: "example.com/shop:1.0.0", args: [service], port: 8080}
		migration: {` + cmp.Or(s.migration, image+", args: [migrate]") + `}
		` + s.extraFields
}

func TestAFailedReleaseRollsBackUnderLoad(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`{version: "1", server: {image: "testapp:1", args: [serve], port: 8080}}`)
	server := framework.NewServiceEndpoint(s, "shop-server")
	defer server.StartLoad("/")()

	s.Apply(harness.BuildStack(`{version: "2", server: {image: "testapp:2", args: [serve], port: 8080}, verify: {args: [exit, "1"]}}`))
	harness.ExpectEqual(t, "version", s.WaitForStackStalled("rolled back to revision 1").Status.Version, "1")
	framework.WaitForPodTermination(s)
	server.WaitForResponse("1", "/")
}

func applySettings(s *harness.TestNamespace, data string) {
	s.Helper()
	s.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {` + data + `}}`)
}

func TestARollbackCoversImagesAndConfiguration(t *testing.T) {
	s := newParallelNamespace(t)
	spec := func(image, args string) string {
		return `server: {image: "testapp:` + image + `", args: [say, "key $(KEY)", sleep, "$(DELAY)", ` + args + `], port: 8080, strategy: Recreate,
			envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: keys}}]}`
	}
	s.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {KEY: hunter2hunter2}}`)
	applySettings(s, "DELAY: 1ms")
	s.RunStack(`{` + spec("1", "serve") + `}`)
	server := framework.NewServiceEndpoint(s, "shop-server")

	stopLoad := server.StartLoad("/")
	s.Apply(harness.BuildStack(`{` + spec("mistyped", "serve") + `}`))
	framework.RunShell(s, "B wait shop", 1, "server: cannot pull image ", "testapp:mistyped; rolled back to revision 1")
	stopLoad()

	applySettings(s, "DELAY: soon")
	s.Apply(harness.BuildStack(`{` + spec("2", "serve") + `}`))
	framework.RunShell(s, "B wait shop", 1, "| key [secret]", `invalid duration "soon"`, "rolled back to revision 1")
	framework.RunShell(s, "B status shop", 1, "testapp:1@sha256:", "revision 3 began", "server: ConfigMap settings key DELAY: 1ms -> soon")
	server.WaitForResponse("1ms", "/env", "DELAY")
	server.WaitForResponse("1", "/")

	applySettings(s, "DELAY: 1ms")
	s.Apply(harness.BuildStack(`{` + spec("2", `listen, 3s, say, "giving up", exit, "1"`) + `}`))
	framework.RunShell(s, "B wait shop", 1, "| giving up", "rolled back to revision 1")
	server.WaitForResponse("1", "/")
}

package specs

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/testkit"
	"brolly.dev/brolly/operators/database/volumeset"
)

func TestTemplateAndSelectorAreStable(t *testing.T) {
	database := testkit.Decode[v1.Database](t, `{metadata: {name: db}, spec: {instances: 3, storage: {size: 1Gi}}}`)
	builder, settings := Builder{Database: database}, GetPodSettings(&database.Spec, "i")
	set := &volumeset.Set{Number: 1, Version: 17, Stanza: "l-1"}
	testkit.Golden(t, "statefulset.yaml", builder.BuildStatefulSet(settings, set, *database.Spec.Storage.Size, 3))

	withClaim := builder.BuildRepositoryHost(settings, "l")
	database.Spec.Backup.S3 = testkit.Decode[v1.S3](t, `{bucket: b, path: p/, region: r, secretName: s, caSecretName: c, encryptionSecretName: e}`)
	testkit.Golden(t, "repository_hosts.yaml", []*appsv1.Deployment{withClaim, builder.BuildRepositoryHost(settings, "l")})
}

package integration

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
)

func TestADeletedDatabaseReturnsWithItsData(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(harness.BuildStack(`{deletionPolicy: Delete, database: {storage: {storageClassName: ""}}}`))
	harness.Get[appsv1.StatefulSet](s, "shop-database")
	getClaims := func() string {
		return string(harness.Get[corev1.PersistentVolumeClaim](s, "data-shop-database-0").UID + harness.Get[corev1.PersistentVolumeClaim](s, "backup-shop-database").UID)
	}
	claims, deleted := getClaims(), harness.Get[v1.Database](s, "shop-database").UID

	harness.Delete[v1.Database](s, "shop-database")
	harness.WaitForObject(s, "shop-database", "return", func(database *v1.Database) bool { return database.UID != deleted })
	harness.Get[appsv1.StatefulSet](s, "shop-database")
	harness.ExpectEqual(t, "claims", getClaims(), claims)

	// The garbage collector deletes the Database before the Stack's finalizer does.
	harness.Delete[v1.Stack](s, "shop", client.PropagationPolicy(metav1.DeletePropagationForeground))
	harness.WaitForDeletion[corev1.PersistentVolumeClaim](s, "data-shop-database-0")
}

func TestOrphanHoldsUnderForegroundDeletion(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(externalSecret)
	s.RunStack(`{deletionPolicy: Orphan, ` + specWithData + `}`)
	pods := s.GetPodIDs("server") + s.GetPodIDs("cart")

	harness.Delete[v1.Stack](s, "shop", client.PropagationPolicy(metav1.DeletePropagationForeground))
	harness.WaitForDeletion[v1.Stack](s, "shop")
	for _, object := range []client.Object{
		&v1.Server{Name: "shop-server"}, &v1.AppService{Name: "shop-cart"}, &v1.Database{Name: "shop-database"}, &appsv1.ControllerRevision{Name: "shop-revision-1"},
	} {
		s.Must(s.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object))
		harness.ExpectEqual(t, object.GetName()+" is being deleted", object.GetDeletionTimestamp() != nil, false)
		harness.ExpectEqual(t, "owners of "+object.GetName(), len(object.GetOwnerReferences()), 0)
	}
	harness.ExpectEqual(t, "pods", s.GetPodIDs("server")+s.GetPodIDs("cart"), pods)
}

// buildExclusiveSpec returns a Stack whose server stops for a migration, and so is held if its release fails.
func buildExclusiveSpec(image, extraFields string) string {
	return `{database: {external: {secretName: outside}}, migration: {image: migrate, args: [` + image + `]},
		server: {image: ` + image + `, port: 80, strategy: Recreate}, ` + extraFields + `}`
}

func TestTheRevisionToRestoreBeforeIsKept(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(externalSecret)
	const policy = "release: {historyLimit: 1, onFailure: Hold}, verify: {image: crash}"
	s.RunStack(buildExclusiveSpec("a", ""))
	for _, image := range []string{"b", "c", "d"} {
		s.Apply(harness.BuildStack(buildExclusiveSpec(image, policy)))
		s.WaitForStackStalled("held")
	}
	harness.WaitForDeletion[appsv1.ControllerRevision](s, "shop-revision-3")
	harness.ExpectEqual(t, "the revision that first changed the schema is kept", harness.Find[appsv1.ControllerRevision](s, "shop-revision-2") != nil, true)
}

func TestARollbackFromHeldEndsWhenTheServerIsReady(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(externalSecret)
	s.Apply(harness.BuildStack(buildExclusiveSpec("slow", "")))
	unblockSlowPod(s, "server")
	s.WaitForStackReady()
	s.Apply(harness.BuildStack(buildExclusiveSpec("b", "verify: {image: crash}")))
	s.WaitForStackStalled("held")

	harness.Patch[v1.Stack](s, "shop", `metadata: {annotations: {brolly.dev/rollback: "1"}}`)
	waitForSlowPod(s, "server")
	status := harness.WaitForObject(s, "shop", "report revision 3", func(stack *v1.Stack) bool { return stack.Status.Release.Revision == 3 }).Status
	harness.ExpectEqual(t, "step while the server starts", status.Release.Step, "RollingBack")
	unblockSlowPod(s, "server")
	harness.ExpectEqual(t, "revision", s.WaitForStackStalled("running revision 1 again").Status.Revision, 3)
}

func TestASizeThatNoClaimReachedCanBeLowered(t *testing.T) {
	s := newParallelNamespace(t)
	spec := func(size string) string {
		return harness.BuildStack(`{volumes: [{name: files, size: ` + size + `, storageClassName: ""}],
			database: {storage: {size: ` + size + `, storageClassName: ""}, backup: {storage: {size: ` + size + `}}}}`)
	}
	claims := []string{"shop-files", "data-shop-database-0", "backup-shop-database"}
	s.Apply(spec("1Gi"))
	for _, name := range claims {
		harness.Get[corev1.PersistentVolumeClaim](s, name)
		harness.Patch[corev1.PersistentVolumeClaim](s, name, `spec: {volumeName: `+s.Namespace+name+`}`)
		claim := harness.Get[corev1.PersistentVolumeClaim](s, name)
		claim.Status.Phase = corev1.ClaimBound
		s.Must(s.Client.Status().Update(t.Context(), claim))
	}
	s.Apply(spec("2Gi"))
	s.WaitForStackStalled("cannot grow claim")
	harness.WaitForState[v1.Database](s, "shop-database", v1.Stalled, "cannot grow claim")

	s.Apply(spec("1Gi"))
	harness.WaitForState[v1.Database](s, "shop-database", v1.Reconciling, "no primary")
	harness.WaitForState[v1.Stack](s, "shop", v1.Reconciling, "no primary")
	harness.ExpectEqual(t, "a claim was deleted", slices.ContainsFunc(claims, func(name string) bool {
		return harness.Get[corev1.PersistentVolumeClaim](s, name).Spec.VolumeName == ""
	}), false)
}

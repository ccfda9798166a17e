package integration

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
)

func TestPausedStopsRepairAndSaysSo(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`server: {image: i, port: 80}`)
	s.Apply(harness.BuildStack(`{paused: true, server: {image: j, port: 80}}`))
	harness.WaitForObject(s, "shop", "be paused", func(stack *v1.Stack) bool { return meta.IsStatusConditionTrue(stack.Status.Conditions, v1.Paused) })
	harness.WaitForObject(s, "shop-server", "be paused", func(server *v1.Server) bool { return meta.IsStatusConditionTrue(server.Status.Conditions, v1.Paused) })
	harness.Delete[corev1.Service](s, "shop-server")
	harness.Patch[v1.Server](s, "shop-server", `spec: {replicas: 2}`) // Its status then shows that the operator has reconciled it.
	harness.WaitForObject(s, "shop-server", "be seen", func(server *v1.Server) bool { return server.Status.ObservedGeneration == server.Generation })
	harness.ExpectEqual(t, "the Service was recreated", harness.Find[corev1.Service](s, "shop-server") != nil, false)
	harness.ExpectEqual(t, "image", getContainer(s, "shop-server").Image, "i")

	s.RunStack(`server: {image: j, port: 80}`)
	harness.Get[corev1.Service](s, "shop-server")
	harness.ExpectEqual(t, "image", getContainer(s, "shop-server").Image, "j")
}

func TestStoppedTurnsWorkloadsOff(t *testing.T) {
	s := newParallelNamespace(t)
	const rest = `services: [{name: sweep, image: i, schedule: "@daily"}], database: {external: {secretName: outside}}}`
	s.Apply(externalSecret)
	s.RunStack(`{server: {image: i, port: 80, autoscale: {min: 2, max: 3}}, ` + rest)
	s.Apply(harness.BuildStack(`{stopped: true, server: {image: j, port: 80, autoscale: {min: 2, max: 3}}, ` + rest))
	status := harness.WaitForState[v1.Stack](s, "shop", v1.Ready, "stopped").Status
	harness.ExpectEqual(t, "pods", len(s.ListPods(v1.LabelStack, "shop")), 0)
	harness.ExpectEqual(t, "suspended", *harness.Get[batchv1.CronJob](s, "shop-sweep").Spec.Suspend, true)
	harness.ExpectEqual(t, "the last good revision, as no pod has run the new one", status.Revision, 1)
	harness.WaitForState[v1.Database](s, "shop-database", v1.Ready, "")

	harness.ExpectEqual(t, "revision", s.RunStack(`{server: {image: j, port: 80, autoscale: {min: 2, max: 3}}, `+rest).Status.Revision, 2)
	harness.WaitForState[v1.Server](s, "shop-server", v1.Ready, "2 pods")
}

const specWithData = `volumes: [{name: data, size: 1Gi, storageClassName: ""}], server: {image: i, port: 80}, migration: {args: [x]},
	services: [{name: cart, image: i, port: 80}], database: {external: {secretName: outside}}`

func TestDeletionRunsInReverseDependencyOrder(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(externalSecret)
	s.RunStack(`{` + specWithData + `}`)
	addFinalizer := func(component string) func() {
		name := s.ListPods(v1.LabelComponent, component)[0].Name
		harness.Patch[corev1.Pod](s, name, `metadata: {finalizers: [test/hold]}`)
		return func() { harness.Patch[corev1.Pod](s, name, `metadata: {finalizers: null}`) }
	}
	removeServerFinalizer, removeCartFinalizer := addFinalizer("server"), addFinalizer("cart")
	harness.Delete[corev1.Secret](s, "outside")
	harness.Patch[v1.Stack](s, "shop", `spec: {server: {needs: [nothing]}}`)
	s.WaitForStackStalled("no service")
	harness.Delete[v1.Stack](s, "shop")

	waitForDeletionOf := func(component string) {
		harness.WaitForObject(s, "shop", "wait for "+component, func(stack *v1.Stack) bool {
			return meta.FindStatusCondition(stack.Status.Conditions, v1.Ready).Message == component+": being deleted"
		})
	}
	waitForDeletionOf("server")
	harness.ExpectEqual(t, "cart is being deleted", harness.Get[v1.AppService](s, "shop-cart").DeletionTimestamp != nil, false)
	removeServerFinalizer()
	waitForDeletionOf("cart")
	harness.ExpectEqual(t, "the database is being deleted", harness.Get[v1.Database](s, "shop-database").DeletionTimestamp != nil, false)
	removeCartFinalizer()
	harness.WaitForDeletion[v1.Stack](s, "shop")
	harness.ExpectEqual(t, "owners of the retained revision", len(harness.Get[appsv1.ControllerRevision](s, "shop-revision-1").OwnerReferences), 0)
	harness.ExpectEqual(t, "the claim is being deleted", harness.Get[corev1.PersistentVolumeClaim](s, "shop-data").DeletionTimestamp != nil, false)
	harness.Get[corev1.Secret](s, "shop-database")
}

func TestDeletePolicyDeletesDataOnlyWithTheStack(t *testing.T) {
	s := newParallelNamespace(t)
	const whole = `{deletionPolicy: Delete, volumes: [{name: data, size: 1Gi}], database: {}}`
	s.Apply(harness.BuildStack(whole))
	claim := harness.Get[corev1.PersistentVolumeClaim](s, "data-shop-database-0").UID
	password := string(harness.Get[corev1.Secret](s, "shop-database").Data["password"])
	s.RunStack(`deletionPolicy: Delete`)
	harness.WaitForDeletion[v1.Database](s, "shop-database")

	s.Apply(harness.BuildStack(whole))
	harness.Get[appsv1.StatefulSet](s, "shop-database")
	harness.ExpectEqual(t, "claim after an edit", harness.Get[corev1.PersistentVolumeClaim](s, "data-shop-database-0").UID, claim)
	harness.ExpectEqual(t, "password after an edit", string(harness.Get[corev1.Secret](s, "shop-database").Data["password"]), password)
	harness.Delete[v1.Stack](s, "shop")
	harness.WaitForDeletion[v1.Stack](s, "shop")
	harness.ExpectEqual(t, "the operator deleted the revision, before any new Stack could find it",
		slices.Contains(operators.listWrites(s.Namespace), "DELETE /apis/apps/v1/namespaces/"+s.Namespace+"/controllerrevisions/shop-revision-1"), true)
	harness.WaitForDeletion[corev1.PersistentVolumeClaim](s, "shop-data")
	harness.WaitForDeletion[corev1.PersistentVolumeClaim](s, "data-shop-database-0")
	harness.WaitForDeletion[corev1.Secret](s, "shop-database")
	harness.WaitForDeletion[corev1.Secret](s, "shop-database-tls")
	harness.WaitForDeletion[corev1.Service](s, "shop-database-config")
}

func TestOrphanLeavesEverythingRunning(t *testing.T) {
	for policy, cascade := range map[string]metav1.DeletionPropagation{"Orphan": metav1.DeletePropagationBackground, "Delete": metav1.DeletePropagationOrphan} {
		t.Run(policy, func(t *testing.T) {
			s := newParallelNamespace(t)
			s.Apply(externalSecret)
			spec := `{deletionPolicy: ` + policy + `, ` + specWithData + `}`
			s.RunStack(spec)
			pods, job := s.GetPodIDs("server"), harness.Get[batchv1.Job](s, "shop-migration-1").UID
			harness.Delete[v1.Stack](s, "shop", client.PropagationPolicy(cascade))
			harness.WaitForDeletion[v1.Stack](s, "shop")
			harness.ExpectEqual(t, "owners of the Server", len(harness.Get[v1.Server](s, "shop-server").OwnerReferences), 0)
			harness.ExpectEqual(t, "the claim is being deleted", harness.Get[corev1.PersistentVolumeClaim](s, "shop-data").DeletionTimestamp != nil, false)

			harness.ExpectEqual(t, "revision", s.RunStack(spec).Status.Revision, 1)
			harness.ExpectEqual(t, "pods", s.GetPodIDs("server"), pods)
			harness.ExpectEqual(t, "the migration's Job", harness.Get[batchv1.Job](s, "shop-migration-1").UID, job)
			harness.ExpectEqual(t, "the Stack controls the Server", metav1.IsControlledBy(harness.Get[v1.Server](s, "shop-server"), s.WaitForStackReady()), true)
		})
	}
}

func TestNamespaceDeletionFinishes(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(`{kind: Database, metadata: {name: db}, spec: {deletionPolicy: Delete}}`)
	s.Apply(harness.BuildStack(`{server: {image: i, port: 80}, migration: {image: slow}}`))
	waitForSlowPod(s, "migration")
	harness.Delete[corev1.Namespace](s, s.Namespace)
	harness.WaitForDeletion[corev1.Namespace](s, s.Namespace)
}

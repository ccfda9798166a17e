//go:build e2e && full

package cluster

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/pods"
)

// The sandbox's volumes have no size and cannot grow. So this volume is a tmpfs on a node, and the
// test acts as the resizer.
func TestVolumesGrowEvenWhenFull(t *testing.T) {
	framework.RequireSandbox(t)
	s := newParallelNamespace(t, "privileged")
	path := "/opt/" + s.Namespace
	s.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: disk}, spec: {nodeName: node1, terminationGracePeriodSeconds: 0,
		volumes: [{name: opt, hostPath: {path: /opt}}],
		containers: [{name: disk, image: "example.com/busybox:1", command: [sleep, inf], securityContext: {capabilities: {add: [SYS_ADMIN]}, privileged: true},
		  volumeMounts: [{name: opt, mountPath: /opt, mountPropagation: Bidirectional}]}]}}`)
	harness.WaitForObject(s, "disk", "run", pods.IsReady)
	disk := func(args ...string) { framework.RunKubectl(s, append([]string{"exec", "disk", "--"}, args...)...) }
	disk("mkdir", path)
	disk("mount", "-t", "tmpfs", "-o", "size=256m", "tmpfs", path)
	s.Apply(`
		{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: ` + s.Namespace + `}, provisioner: test, volumeBindingMode: WaitForFirstConsumer}
		---
		{apiVersion: v1, kind: PersistentVolume, metadata: {name: ` + s.Namespace + `}, spec: {storageClassName: ` + s.Namespace + `, capacity: {storage: 256Mi},
		 accessModes: [ReadWriteOnce], local: {path: ` + path + `},
		 nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node1]}]}]}}}}`)
	t.Cleanup(func() {
		framework.RunKubectl(s, "delete", "storageclass,pv", s.Namespace, "--wait=false")
		disk("umount", "-l", path)
	})
	db := framework.StartDatabase(s, "nodeSelector: {kubernetes.io/hostname: node1}, storage: {size: 256Mi, storageClassName: "+s.Namespace+"}")
	pod := s.GetPodIDs("database")
	resize := func(size string) {
		t.Helper()
		claim := harness.WaitForObject(s, "data-db-0", "ask for "+size, func(claim *corev1.PersistentVolumeClaim) bool {
			return claim.Spec.Resources.Requests.Storage().String() == size
		})
		disk("mount", "-o", "remount,size="+size[:len(size)-1], path)
		framework.RunKubectl(s, "patch", "pvc", claim.Name, "--subresource=status", "-p", `{"status": {"capacity": {"storage": "`+size+`"}}}`)
	}
	fill := func(name string) { disk("sh", "-c", "cat /dev/zero >"+path+"/"+name+" || true") }

	fill("first")
	_, err := framework.TryCommand("kubectl", "-n", s.Namespace, "exec", "db-0", "--", "psql", "-c", "DO $$ BEGIN FOR i IN 1..9 LOOP PERFORM pg_logical_emit_message(false, '', ''), pg_switch_wal(); END LOOP; END $$")
	harness.ExpectEqual(t, "writing to a full disk fails", err != nil, true)
	harness.WaitForObject(s, "db", "be unavailable", func(database *v1.Database) bool {
		return meta.IsStatusConditionFalse(database.Status.Conditions, v1.Available)
	})
	harness.Patch[v1.Database](s, "db", `spec: {storage: {size: 400Mi}}`)
	db.WaitForStalled("cannot grow claim data-db-0 to 400Mi")
	framework.RunKubectl(s, "patch", "storageclass", s.Namespace, "-p", `{"allowVolumeExpansion": true}`)
	resize("400Mi")
	db.WaitForReady()

	fill("second")
	harness.Patch[v1.Database](s, "db", `spec: {storage: {autoGrow: {limit: 700Mi}}}`)
	resize("600Mi")
	harness.ExpectEqual(t, "size", db.WaitForReady().Status.Size.String(), "600Mi")
	fill("third")
	resize("700Mi")
	db.WaitForStalled("raise storage.autoGrow.limit")
	harness.ExpectEqual(t, "pod", s.GetPodIDs("database"), pod)
}

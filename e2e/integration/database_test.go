package integration

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
)

const threeInstances = `{kind: Database, metadata: {name: db}, spec: {instances: 3, storage: {storageClassName: ""}}}`

// createRetainedState leaves what a database that has run leaves when it is deleted.
func createRetainedState(s *harness.TestNamespace) {
	s.Apply(threeInstances)
	harness.Get[appsv1.StatefulSet](s, "db")
	harness.Patch[corev1.Endpoints](s, "db-config", `metadata: {annotations: {initialize: "7000000000000000000"}}`)
	harness.WaitForObject(s, "db-state", "know of the data", func(state *corev1.ConfigMap) bool { return strings.Contains(state.Data["state.json"], "hasData") })
	harness.Delete[v1.Database](s, "db")
	harness.WaitForDeletion[v1.Database](s, "db")
}

func TestAllRetainedVolumesStartUntilALeaderIsElected(t *testing.T) {
	s := newParallelNamespace(t)
	createRetainedState(s)
	s.Apply(strings.Replace(threeInstances, "3", "1", 1))
	harness.ExpectEqual(t, "replicas", *harness.Get[appsv1.StatefulSet](s, "db").Spec.Replicas, 3)
	harness.ExpectEqual(t, "initialize", harness.Get[corev1.Endpoints](s, "db-config").Annotations["initialize"], "7000000000000000000")
}

func TestAQuorumOfAnEarlierReleaseKeepsItsRulesUntilAPrimaryRewritesIt(t *testing.T) {
	s := newParallelNamespace(t)
	createRetainedState(s)
	waitForMode := func(mode string) {
		harness.WaitForObject(s, "db-config", "have the mode "+mode, func(config *corev1.Endpoints) bool {
			return strings.Contains(config.Annotations["config"], `"synchronous_mode":"`+mode+`"`)
		})
	}
	harness.Patch[corev1.Endpoints](s, "db-sync", `metadata: {annotations: {leader: db-0, sync_standby: "db-1,db-2", quorum: "1"}}`)
	s.Apply(threeInstances)
	waitForMode("quorum")
	harness.Patch[corev1.Endpoints](s, "db-sync", `metadata: {annotations: {sync_standby: db-1, quorum: "0"}}`)
	waitForMode("on")
}

func TestASelectorOfAnEarlierReleaseIsNarrowed(t *testing.T) {
	s := newParallelNamespace(t)
	restore := &v1.DatabaseRestore{Name: "back", Annotations: map[string]string{"brolly.dev/ended": `{"state": "Ready", "reason": "Ready"}`}, Spec: v1.DatabaseRestoreSpec{Database: "db"}}
	s.Must(s.Client.Create(t.Context(), restore))
	s.Must(s.Client.Status().Patch(t.Context(), restore, client.RawPatch(types.MergePatchType, []byte(`{"status": {"oldVolumes": "brolly.dev/volumes=db.1"}}`))))
	harness.WaitForObject(s, "back", "select only replaced claims", func(restore *v1.DatabaseRestore) bool {
		return restore.Status.OldVolumes == "brolly.dev/volumes=db.1,brolly.dev/replaced=true"
	})
}

func TestLostStateIsNeverGuessed(t *testing.T) {
	s := newParallelNamespace(t)
	createRetainedState(s)
	for _, name := range []string{"db", "db-config", "db-sync", "db-failover"} {
		harness.Delete[corev1.Endpoints](s, name)
	}
	s.Apply(threeInstances)
	harness.WaitForState[v1.Database](s, "db", v1.Stalled, "which of 3 volumes is newest")
	harness.ExpectEqual(t, "instances run", harness.Find[appsv1.StatefulSet](s, "db") != nil, false)

	harness.Patch[v1.Database](s, "db", `metadata: {annotations: {brolly.dev/promote: db-7}}`)
	s.WaitForEvent("RequestRefused", "there is no instance db-7")
	harness.Patch[v1.Database](s, "db", `metadata: {annotations: {brolly.dev/promote: db-1}}`)
	harness.Get[appsv1.StatefulSet](s, "db")
	config := harness.Get[corev1.Endpoints](s, "db-config").Annotations
	harness.ExpectEqual(t, "initdb is ruled out", config["initialize"] != "", true)
	harness.ExpectEqual(t, "rewinding is ruled out", strings.Contains(config["config"], `"use_pg_rewind":false`), true)
	harness.ExpectEqual(t, "last leader", harness.Get[corev1.Endpoints](s, "db-sync").Annotations["leader"], "db-1")
}

func TestStateWithoutVolumesIsReinitialized(t *testing.T) {
	s := newParallelNamespace(t)
	createRetainedState(s)
	for _, name := range []string{"data-db-0", "data-db-1", "data-db-2"} {
		harness.Delete[corev1.PersistentVolumeClaim](s, name)
		harness.WaitForDeletion[corev1.PersistentVolumeClaim](s, name)
	}
	s.Apply(threeInstances)
	harness.Get[appsv1.StatefulSet](s, "db")
	_, initialized := harness.Get[corev1.Endpoints](s, "db-config").Annotations["initialize"]
	harness.ExpectEqual(t, "initialized", initialized, false)
}

func TestInitdbWaitsForARepositoryThatMayHoldBackups(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(`{kind: Database, metadata: {name: db}, spec: {backup: {s3: {bucket: bb, secretName: keys}}}}`)
	harness.WaitForState[v1.Database](s, "db", v1.Stalled, "shows no earlier backups: backup.s3: Secret keys does not exist")
	harness.ExpectEqual(t, "instances run", harness.Find[appsv1.StatefulSet](s, "db") != nil, false)
}

func TestLostVolumeSetStateIsRebuiltButNeverGuessed(t *testing.T) {
	s := newParallelNamespace(t)
	createRetainedState(s)
	harness.Delete[corev1.ConfigMap](s, "db-state")
	s.Apply(`{apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}, metadata: {name: data2-db-0,
		labels: {app.kubernetes.io/managed-by: brolly-database, app.kubernetes.io/instance: db, brolly.dev/volumes: db.2}}}`)
	s.Apply(strings.Replace(threeInstances, "instances", "version: 16, instances", 1))
	harness.WaitForState[v1.Database](s, "db", v1.Stalled, "only it knew which claims are in use")
	harness.Patch[v1.Database](s, "db", `metadata: {annotations: {brolly.dev/use-volumes: "1"}}`)
	old := harness.WaitForState[v1.Database](s, "db", v1.Stalled, "the volumes hold PostgreSQL 17").Status.OldVolumes
	harness.ExpectEqual(t, "old volumes", old[0].Selector, v1.LabelVolumes+"=db.2"+v1.ReplacedSuffix)
	harness.ExpectEqual(t, "initialize", harness.Get[corev1.Endpoints](s, "db-config").Annotations["initialize"], "7000000000000000000")
}

func TestWrongScheduleIsNamed(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(`{kind: Database, metadata: {name: db}, spec: {backup: {schedule: "61 * * * *"}}}`)
	harness.WaitForState[v1.Database](s, "db", v1.Stalled, `backup.schedule: "61 * * * *" is no cron schedule`)
}

// A tool that copies resources drops their status, and gives them new UIDs.
func TestRestoreThatHasEndedIsNeverDoneAgain(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(threeInstances)
	s.Apply(`{kind: DatabaseRestore, metadata: {name: back}, spec: {database: db, undo: absent}}`)
	first := harness.WaitForObject(s, "back", "have its end on record", func(restore *v1.DatabaseRestore) bool { return len(restore.Annotations) > 0 })
	s.Must(s.Client.Create(t.Context(), &v1.DatabaseRestore{
		Name: "copied", Annotations: first.Annotations, Spec: v1.DatabaseRestoreSpec{Database: "db"},
	}))
	harness.WaitForState[v1.DatabaseRestore](s, "copied", v1.Stalled, `no volumes that "absent" replaced are kept`)
	s.Apply(`{kind: DatabaseRestore, metadata: {name: later}, spec: {database: db}}`)
	harness.WaitForState[v1.DatabaseRestore](s, "later", v1.Reconciling, "cannot pull image")
	harness.ExpectEqual(t, "restores that started", strings.Join(s.WaitForEvents("RestoreStarted", 1), ", "), "restore later has started")

	// Deleting an unfinished restore deletes its new claim.
	harness.Delete[v1.DatabaseRestore](s, "later")
	harness.WaitForDeletion[corev1.PersistentVolumeClaim](s, "data2-db-0")
	harness.Get[corev1.PersistentVolumeClaim](s, "data-db-0")
}

func TestAnUnownedClaimIsNeverMounted(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-db-2}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	s.Apply(threeInstances)
	harness.WaitForState[v1.Database](s, "db", v1.Stalled, "PersistentVolumeClaim data-db-2 exists and does not belong")
	harness.ExpectEqual(t, "instances run", harness.Find[appsv1.StatefulSet](s, "db") != nil, false)
}

func TestParameterThatIsNotTextIsRefusedByName(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(`{kind: Database, metadata: {name: db}, spec: {parameters: {search_path: "a'\nfsync = off"}}}`)
	harness.WaitForState[v1.Database](s, "db", v1.Stalled, `parameters["search_path"]: must be one line`)
}

func TestMistypedStorageClassCanBeCorrected(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(`{kind: Database, metadata: {name: db}, spec: {storage: {storageClassName: typo}}}`)
	harness.WaitForState[v1.Database](s, "db", v1.Stalled, "StorageClass typo does not exist")
	harness.Patch[v1.Database](s, "db", `spec: {storage: {storageClassName: right}}`)
	harness.WaitForObject(s, "data-db-0", "have the new class", func(claim *corev1.PersistentVolumeClaim) bool { return *claim.Spec.StorageClassName == "right" })
	harness.WaitForObject(s, "db", "have the new class", func(set *appsv1.StatefulSet) bool {
		return *set.Spec.VolumeClaimTemplates[0].Spec.StorageClassName == "right"
	})
}

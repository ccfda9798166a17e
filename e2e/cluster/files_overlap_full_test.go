//go:build e2e && full

package cluster

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/stack/volumebackup"
)

// replaceUploads deletes all uploads and adds one, so that the rows of any other time do not match the files.
func replaceUploads(files framework.Files) (checksum string) {
	files.Namespace.Helper()
	files.Call("/sql", "TRUNCATE uploads")
	files.Call("/files/remove", "uploads")
	files.Call("/upload")
	return files.GetUploadsChecksum()
}

// holdPodDeletion keeps a pod terminating. Its function waits until that pod is deleted, calls meanwhile, and releases the pod.
func holdPodDeletion(s *harness.TestNamespace, name string) (release func(meanwhile func())) {
	harness.Patch[corev1.Pod](s, name, `metadata: {finalizers: [test/hold]}`)
	return func(meanwhile func()) {
		defer harness.Patch[corev1.Pod](s, name, `metadata: {finalizers: null}`)
		harness.WaitForObject(s, name, "be deleted", func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil })
		meanwhile()
	}
}

func TestRowsAndFilesStayTogetherWhenARestoreOverlapsOtherOperations(t *testing.T) {
	s := newLongParallelNamespace(t)
	files := startUploads(s, "")
	files.Call("/upload")
	checksums := map[string]string{}
	for _, name := range []string{"first", "second"} {
		checksums[name] = replaceUploads(files)
		framework.RunRequest[v1.StackBackup](s, name, "stack: shop", v1.Ready, "")
	}
	applyRestore := func(s *harness.TestNamespace, name, backup string) {
		s.Apply(`{kind: StackRestore, metadata: {name: ` + name + `}, spec: {stack: shop, backup: ` + backup + `}}`)
	}
	waitForNoPendingClaim := func(s *harness.TestNamespace) {
		s.WaitFor("no claim to be pending", func() bool { return listClaims(s, "-l", volumebackup.PendingLabel) == "" })
	}
	expectEither := func(s *harness.TestNamespace, expected ...string) {
		s.Helper()
		s.WaitForStackReady()
		waitForNoPendingClaim(s)
		if actual := framework.NewFiles(s, "shop").GetUploadsChecksum(); !slices.Contains(expected, actual) {
			s.Errorf("expected one of %q, actual %q", expected, actual)
		}
	}

	s.RunSubtest("its deletion while it copies the files", func(s *harness.TestNamespace) {
		server := s.GetPodIDs("server")
		applyRestore(s, "abandoned", "first")
		s.WaitFor("its claim", func() bool { return listClaims(s, "-l", volumebackup.PendingLabel) != "" })
		harness.Delete[v1.StackRestore](s, "abandoned")
		expectEither(s, checksums["second"])
		harness.ExpectEqual(s, "the server's pods", s.GetPodIDs("server"), server)
	})
	s.RunSubtest("another restore, a backup and a release", func(s *harness.TestNamespace) {
		replaceUploads(files)
		applyRestore(s, "first", "first")
		applyRestore(s, "second", "second")
		s.WaitFor("a claim", func() bool { return listClaims(s, "-l", volumebackup.PendingLabel) != "" })
		s.Apply(`{kind: StackBackup, metadata: {name: during}, spec: {stack: shop}}`)
		s.Apply(harness.BuildStack(buildUploadsSpec("2", "SELECT 1", "")))
		var last *v1.StackRestore
		for name := range checksums {
			restore, outcome := framework.WaitForEnd[v1.StackRestore](s, name)
			if s.Logf("%s: %+v", name, outcome); outcome.IsReady() && (last == nil || getEndTime(restore).After(getEndTime(last))) {
				last = restore
			}
		}
		if last == nil {
			s.Fatal("both restores have failed")
		}
		harness.ExpectEqual(s, "rows and files", files.GetUploadsChecksum(), checksums[last.Name])
		_, outcome := framework.WaitForEnd[v1.StackBackup](s, "during")
		s.Logf("during: %+v", outcome)
		s.RunStack(buildUploadsSpec("3", "SELECT 1", ""))
		if outcome.IsReady() {
			framework.RestoreStack(s, "during", "backup: during")
			files.GetUploadsChecksum()
			s.RunStack(buildUploadsSpec("2", "SELECT 2", ""))
		}
	})
	s.RunSubtest("its deletion while the database switches", func(s *harness.TestNamespace) {
		latest := replaceUploads(files)
		release := holdPodDeletion(s, "shop-database-0")
		applyRestore(s, "interrupted", "first")
		release(func() { harness.Delete[v1.StackRestore](s, "interrupted") })
		harness.WaitForDeletion[v1.DatabaseRestore](s, "interrupted")
		s.RunStack(buildUploadsSpec("3", "SELECT 3", ""))
		expectEither(s, latest, checksums["first"])
	})
	s.RunSubtest("the Stack's deletion while the database switches", func(s *harness.TestNamespace) {
		framework.WaitForBackupsHealthy(s, "shop")
		latest := replaceUploads(files)
		release := holdPodDeletion(s, "shop-database-0")
		applyRestore(s, "orphaned", "second")
		release(func() { harness.Delete[v1.Stack](s, "shop") })
		harness.WaitForDeletion[v1.Stack](s, "shop")
		_, outcome := framework.WaitForEnd[v1.StackRestore](s, "orphaned")
		if s.Logf("orphaned: %+v", outcome); outcome.IsReady() {
			latest = checksums["second"]
		}
		s.RunStack(buildUploadsSpec("1", "SELECT 1", ""))
		expectEither(s, latest)
	})
}

func getEndTime(restore *v1.StackRestore) time.Time {
	return meta.FindStatusCondition(restore.Status.Conditions, v1.Ready).LastTransitionTime.Time
}

func TestSeveralVolumesAreRestoredTogetherOrAlone(t *testing.T) {
	s := newLongParallelNamespace(t)
	s.Apply(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: mine}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	s.RunStack(`{volumes: [{name: files, size: 1Gi}, {name: legacy, claimName: mine, backup: true}, {name: cache, size: 1Gi, backup: false}],
		server: {image: "testapp:1", args: [serve], port: 8080, mounts: [{name: files, path: /files}, {name: cache, path: /cache}]},
		services: [{name: store, standalone: true, image: "testapp:1", args: [serve], port: 8080, mounts: [{name: legacy, path: /files}]}]}`)
	files, legacy := framework.NewFiles(s, "shop"), framework.Files{Endpoint: framework.NewServiceEndpoint(s, "shop-store")}
	getChecksums := func() string { return files.GetChecksum() + ", " + legacy.GetChecksum() }
	fill := func(count string) string {
		files.Call("/files/fill", count+" 100")
		legacy.Call("/files/fill", count+" 100")
		return getChecksums()
	}
	first := fill("1")
	framework.WaitForBackupsHealthy(s, "shop")
	framework.RunShell(s, "B backup shop --name first", 0, "Volume files has ", "Volume legacy has ")
	second := fill("2")
	files.Call("/touch", "/cache/kept")

	server := s.GetPodIDs("server")
	framework.RestoreStack(s, "legacy", "backup: first, components: [legacy]")
	harness.ExpectEqual(t, "the other volume is unchanged", strings.HasPrefix(second, files.GetChecksum()), true)
	harness.ExpectEqual(t, "the selected volume is restored", strings.HasSuffix(first, legacy.GetChecksum()), true)
	harness.ExpectEqual(t, "the pods of the server, which does not mount it", s.GetPodIDs("server"), server)
	framework.RestoreStack(s, "undo", "undo: legacy")
	harness.ExpectEqual(t, "after the undo", getChecksums(), second)
	framework.RestoreStack(s, "both", "backup: first")
	harness.ExpectEqual(t, "after a restore of both", getChecksums(), first)
	harness.ExpectEqual(t, "the volume that has no backup", files.Call("/read", "/cache/kept"), "touched")
	framework.RunShell(s, "B prune shop --yes", 0)
	harness.ExpectEqual(t, "the user's claim is not deleted", harness.Get[corev1.PersistentVolumeClaim](s, "mine").DeletionTimestamp == nil, true)

	s.RunSubtest("a lost claim", func(s *harness.TestNamespace) {
		files.Call("/files/fill", "3 100")
		expected, lost := files.GetChecksum(), framework.GetVolumeStatus(harness.Get[v1.Stack](s, "shop"), "files").Claim
		framework.RunRequest[v1.StackBackup](s, "last", "stack: shop", v1.Ready, "")
		harness.Delete[corev1.PersistentVolumeClaim](s, lost)
		framework.WaitForVolumeBackups(s, "shop", "a problem", func(backups *v1.VolumeBackupsStatus) bool {
			return strings.Contains(backups.Message, "is being deleted")
		})
		harness.Delete[corev1.Pod](s, s.ListPods(v1.LabelComponent, v1.ServerComponent)[0].Name)
		s.WaitFor("an empty claim", func() bool { return strings.HasPrefix(files.GetChecksum(), "0 entries") })
		framework.RestoreStack(s, "latest", "components: [files]")
		harness.ExpectEqual(s, "the files", files.GetChecksum(), expected)
	})
}

//go:build e2e && full

package cluster

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/status"
)

func buildFilesSpec(tag, extraFields string) string {
	return `{volumes: [{name: files, size: 1Gi}], ` + framework.BuildFilesServer(tag) + `, ` + extraFields + `}`
}

func TestFilesFollowEachKindOfRestoreAndAClone(t *testing.T) {
	s := newLongParallelNamespace(t)
	files := startUploads(s, "")
	files.Call("/upload")
	stopUploads := files.StartUploads()
	framework.RunRequest[v1.StackBackup](s, "busy", "stack: shop", v1.Ready, "")
	stopUploads()
	files.Call("/upload")
	beforeMigration := files.GetUploadsChecksum()
	s.RunStack(buildUploadsSpec("2", "TRUNCATE uploads", ""))
	files.Call("/files/remove", "uploads")
	files.Call("/upload")

	s.RunSubtest("a clone", func(s *harness.TestNamespace) {
		framework.RunShell(s, "B clone shop copy", 0, "copy is a copy of shop")
		clone := framework.NewFiles(s, "copy")
		harness.ExpectEqual(s, "the clone", clone.GetUploadsChecksum(), files.GetUploadsChecksum())
		harness.ExpectEqual(s, "it has the source's key", clone.Call("/env", "KEY") == files.Call("/env", "KEY"), true)
		harness.Patch[v1.Stack](s, "copy", "spec: {deletionPolicy: Delete}")
		harness.Delete[v1.Stack](s, "copy")
		s.WaitFor("all of the clone to be deleted", func() bool {
			return framework.RunKubectl(s, "get", "stacks,pvc,secrets,configmaps,cronjobs,pods", "-l", v1.LabelStack+"=copy", "-o", "name") == ""
		})
	})
	s.RunSubtest("before a revision", func(s *harness.TestNamespace) {
		volume := framework.RestoreStack(s, "before", "beforeRevision: 2").Volumes[0]
		harness.ExpectEqual(s, "the restore point has a snapshot of its own", volume.NextSnapshot, "")
		harness.ExpectEqual(s, "rows and files", files.GetUploadsChecksum(), beforeMigration)
	})
	s.RunSubtest("a backup that was taken during uploads", func(s *harness.TestNamespace) {
		framework.RestoreStack(s, "busy", "backup: busy")
		harness.ExpectEqual(s, "it has no upload", strings.HasPrefix(files.GetUploadsChecksum(), "0 "), false)
	})
	s.RunSubtest("only the files", func(s *harness.TestNamespace) {
		framework.WaitForBackupsHealthy(s, "shop")
		expected, timestamp, database := files.GetUploadsChecksum(), files.GetTime(), s.GetPodIDs("database")
		files.Call("/files/remove", "uploads")
		framework.RunShell(s, "B restore shop --yes --components file", 1, `"file" is neither the database nor a volume`, "files")
		framework.RestoreStack(s, "only-files", `components: [files], time: "`+timestamp+`"`)
		harness.ExpectEqual(s, "rows and files", files.GetUploadsChecksum(), expected)
		harness.ExpectEqual(s, "the database's pods", s.GetPodIDs("database"), database)
	})
	s.RunSubtest("an undo needs all its claims", func(s *harness.TestNamespace) {
		harness.Delete[corev1.PersistentVolumeClaim](s, "shop-files")
		framework.RunRequest[v1.StackRestore](s, "partial", "stack: shop, undo: before", v1.Stalled, "claim shop-files, which had volume files, has been deleted")
		expected := files.GetUploadsChecksum()
		waitUntilPrunable(s, "replaced by only-files")
		framework.RunShell(s, "B prune shop --yes", 0, "replaced by only-files")
		framework.RunShell(s, "B restart shop server", 0)
		harness.ExpectEqual(s, "after prune", files.GetUploadsChecksum(), expected)
		framework.WaitForBackupsHealthy(s, "shop")
	})
}

func TestARestoreFromBeforeTheFirstSnapshotLeavesTheVolumes(t *testing.T) {
	s := newLongParallelNamespace(t)
	s.RunStack(strings.Replace(buildUploadsSpec("1", framework.CreateUploadsSQL, ""), "size: 1Gi", "size: 1Gi, backup: false", 1))
	files := framework.NewFiles(s, "shop")
	framework.NewDatabase(s, "shop-database").WaitForRestorable()
	files.Call("/upload")
	framework.RunRequest[v1.StackBackup](s, "early", "stack: shop", v1.Ready, "")
	startUploads(s, "")
	files.Call("/upload")
	expected := files.GetChecksum()

	framework.RunShell(s, "B restore shop --yes --backup early", 0, "volume files was left as it was, as ", " is before its first snapshot")
	harness.ExpectEqual(t, "the rows", files.Call("/sql", "SELECT count(*) FROM uploads"), "1")
	harness.ExpectEqual(t, "the files", files.GetChecksum(), expected)

	s.RunSubtest("a stopped Stack", func(s *harness.TestNamespace) {
		framework.WaitForBackupsHealthy(s, "shop")
		expected, timestamp := files.GetUploadsChecksum(), files.GetTime()
		files.Call("/upload")
		harness.Patch[v1.Stack](s, "shop", "spec: {stopped: true}")
		s.WaitFor("the server to stop", func() bool { return len(s.ListPods(v1.LabelComponent, v1.ServerComponent)) == 0 })
		framework.RestoreStack(s, "stopped", `time: "`+timestamp+`"`)
		harness.Patch[v1.Stack](s, "shop", "spec: {stopped: false}")
		harness.ExpectEqual(s, "rows and files", files.GetUploadsChecksum(), expected)
	})
}

func TestVolumesOfAStackWithoutADatabase(t *testing.T) {
	s := newLongParallelNamespace(t, "baseline")
	s.RunStack(buildFilesSpec("root", "volumeBackup: {enabled: false}"))
	files := framework.NewFiles(s, "shop")
	files.Call("/files/unusual")
	expected, early := files.GetChecksum(), files.GetTime()
	s.RunStack(buildFilesSpec("root", ""))
	framework.WaitForBackupsHealthy(s, "shop")
	framework.RunRequest[v1.StackRestore](s, "early", `stack: shop, time: "`+early+`"`, v1.Stalled, "is before its first snapshot")

	s.RunStack(buildFilesSpec("root", "stopped: true"))
	framework.RunRequest[v1.StackBackup](s, "stopped", "stack: shop", v1.Ready, "")
	s.RunStack(buildFilesSpec("root", "env: [{name: VERSION, value: newer}]"))
	files.Call("/files/remove", "unusual")

	s.RunSubtest("a quota stops nothing", func(s *harness.TestNamespace) {
		server := s.GetPodIDs("server")
		s.Apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: claims}, spec: {hard: {persistentvolumeclaims: 2}}}`)
		harness.WaitForObject(s, "claims", "be enforced", func(quota *corev1.ResourceQuota) bool { return quota.Status.Used != nil })
		framework.RunRequest[v1.StackRestore](s, "over-quota", "stack: shop, backup: stopped", v1.Stalled, "exceeded quota")
		harness.ExpectEqual(s, "the server's pods", s.GetPodIDs("server"), server)
		harness.Delete[corev1.ResourceQuota](s, "claims")
	})
	s.RunSubtest("another pod on the claim stops nothing", func(s *harness.TestNamespace) {
		s.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: reader}, spec: {terminationGracePeriodSeconds: 0,
			volumes: [{name: files, persistentVolumeClaim: {claimName: shop-files}}], containers: [{name: app, image: "testapp:1", args: [sleep, 1h]}]}}`)
		framework.RunRequest[v1.StackRestore](s, "shared", "stack: shop, backup: stopped", v1.Stalled, "pod reader is not part of the Stack")
		harness.Delete[corev1.Pod](s, "reader")
		s.WaitFor("the unused claim to be deleted", func() bool { return listClaims(s) == "shop-files snapshots-shop-files" })
	})

	framework.RestoreStack(s, "back", "backup: stopped")
	harness.ExpectEqual(t, "files and their owners", files.GetChecksum(), expected)
	files.WaitForResponse("root", "/")
	framework.RestoreStack(s, "undo", "undo: back")
	files.WaitForResponse("newer", "/")
	framework.RunRequest[v1.StackRestore](s, "twice", "stack: shop, undo: back", v1.Stalled, "")
	framework.RestoreStack(s, "redo", "undo: undo")

	// The restored claim stays in use for a Stack that is created again, also without its state.
	harness.Delete[v1.Stack](s, "shop")
	harness.WaitForDeletion[v1.Stack](s, "shop")
	harness.Delete[corev1.ConfigMap](s, "shop-volume-state")
	s.RunStack(buildFilesSpec("root", ""))
	harness.ExpectEqual(t, "after the Stack was created again", framework.NewFiles(s, "shop").GetChecksum(), expected)
}

func TestAStackWithoutADatabaseComesBackFromItsBucket(t *testing.T) {
	s := newLongParallelNamespace(t)
	spec := buildFilesSpec("1", "generatedSecrets: [{name: KEY, encoding: base64}], volumeBackup: {s3: "+framework.SetUpBucket(s, s.Namespace)+"}")
	s.RunStack(spec)
	files := framework.NewFiles(s, "shop")
	files.Call("/files/unusual")
	expected, key := files.GetChecksum(), files.Call("/env", "KEY")
	framework.RunRequest[v1.StackBackup](s, "first", "stack: shop", v1.Ready, "")

	harness.Delete[v1.Stack](s, "shop")
	harness.WaitForDeletion[v1.Stack](s, "shop")
	framework.RunShell(s, "B prune shop --dry-run", 0, "shop-files", "s3://backups/"+s.Namespace, "shop-generated", "shop-volume-state")
	framework.RunKubectl(s, "delete", "pvc,configmaps,secrets,controllerrevisions", "-l", v1.LabelStack+"=shop")
	s.RunStack(spec)
	files = framework.NewFiles(s, "shop")
	harness.ExpectEqual(t, "the key is the same", files.Call("/env", "KEY") == key, true)
	framework.WaitForBackupsHealthy(s, "shop") // That snapshot is of the empty claim.
	framework.RestoreStack(s, "latest", "")
	harness.ExpectEqual(t, "the files", files.GetChecksum(), expected)
	harness.ExpectEqual(t, "the key is in an event or a status", strings.Contains(framework.RunKubectl(s, "get", "events,brolly,pods,configmaps", "-o", "json"), key), false)

	harness.Patch[v1.Stack](s, "shop", "spec: {deletionPolicy: Delete}")
	harness.Delete[v1.Stack](s, "shop")
	s.WaitForEvent("BackupsLeft", "an earlier Stack of this name has snapshots there")
}

// buildResticArgs returns the arguments of kubectl that run restic in a snapshot's pod, whose repository is a claim.
func buildResticArgs(s *harness.TestNamespace, pod string, args ...string) []string {
	return append([]string{
		"-n", s.Namespace, "exec", pod, "--", "/brolly/run/restic", "--repo=/brolly/repository/restic", "--insecure-no-password", "--no-cache",
	}, args...)
}

func TestFailedSnapshotsAreReportedAndBlockNoLaterOne(t *testing.T) {
	s := newLongParallelNamespace(t)
	s.RunStack(buildFilesSpec("1", ""))
	files := framework.NewFiles(s, "shop")
	files.Call("/files/unusual")
	framework.WaitForBackupsHealthy(s, "shop")

	s.RunSubtest("a killed expiry", func(s *harness.TestNamespace) {
		// Like an expiry, this command takes the exclusive lock. It then reads a FIFO, until the container's first process exits.
		job := harness.Get[batchv1.CronJob](s, "shop-files-snapshot").Spec.JobTemplate
		job.Spec.Template.Spec.Containers[0].Command = []string{"/usr/bin/testapp", "exit-on-term", "1"}
		s.Must(s.Client.Create(s.Context(), &batchv1.Job{Name: "expiry", Labels: job.Labels, Spec: job.Spec}))
		s.WaitFor("its pod", func() bool { return len(s.ListPods(batchv1.JobNameLabel, "expiry")) > 0 })
		pod := s.ListPods(batchv1.JobNameLabel, "expiry")[0].Name
		harness.WaitForObject(s, pod, "run", func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning })
		holder := exec.CommandContext(s.Context(), "kubectl", buildResticArgs(s, pod, "key", "passwd", "--new-password-file=/data/unusual/fifo")...)
		s.Must(holder.Start())
		s.WaitFor("restic to hold its lock", func() bool {
			_, err := framework.TryCommand("kubectl", buildResticArgs(s, pod, "snapshots")...)
			return err != nil && strings.Contains(err.Error(), "already locked exclusively")
		})
		harness.Patch[corev1.Pod](s, pod, "spec: {activeDeadlineSeconds: 1}")
		harness.ExpectEqual(s, "restic was killed", holder.Wait() != nil, true)
		framework.RunRequest[v1.StackBackup](s, "after-expiry", "stack: shop", v1.Ready, "")
	})
	s.RunSubtest("a killed backup", func(s *harness.TestNamespace) {
		files.Call("/files/fill", "200 1000000")
		framework.RunKubectl(s, "create", "job", "killed", "--from=cronjob/shop-files-snapshot")
		s.WaitFor("restic to hold its lock", func() bool {
			running := s.ListPods(batchv1.JobNameLabel, "killed")
			if len(running) == 0 {
				return false
			}
			if pods.IsFinished(&running[0]) {
				s.Fatal("the backup has ended before it could be killed")
			}
			locks, _ := framework.TryCommand("kubectl", buildResticArgs(s, running[0].Name, "--no-lock", "list", "locks")...)
			return locks != ""
		})
		pod := s.ListPods(batchv1.JobNameLabel, "killed")[0]
		framework.RunKubectl(s, "exec", pod.Name, "--", "/usr/bin/testapp", "kill", "restic")
		framework.WaitForVolumeBackups(s, "shop", "a failure", func(backups *v1.VolumeBackupsStatus) bool { return backups.FailureCount > 0 })
		files.Call("/files/remove", "filled")
		framework.RunRequest[v1.StackBackup](s, "after-kill", "stack: shop", v1.Ready, "")
	})
	s.RunSubtest("files of another user", func(s *harness.TestNamespace) {
		s.RunStack(buildFilesSpec("1", "volumeBackup: {securityContext: {runAsUser: 4321}}"))
		framework.RunRequest[v1.StackBackup](s, "partial", "stack: shop", v1.Stalled, "the snapshot lacks files that user 4321 cannot read")
		framework.RunShell(s, "B status shop", 0, "volume files: the snapshot lacks files")
		s.RunStack(buildFilesSpec("1", ""))
		framework.WaitForBackupsHealthy(s, "shop")
	})
	s.RunSubtest("a bucket that does not exist", func(s *harness.TestNamespace) {
		s3Fields, expected, timestamp := framework.SetUpBucket(s, s.Namespace), files.GetChecksum(), files.GetTime()
		s.RunStack(buildFilesSpec("1", "volumeBackup: {s3: "+strings.Replace(s3Fields, "bucket: backups", "bucket: mistyped", 1)+"}"))
		framework.WaitForVolumeBackups(s, "shop", "a failure", func(backups *v1.VolumeBackupsStatus) bool {
			return backups.Reason == v1.ReasonRepositoryUnreadable && strings.Contains(backups.Message, "mistyped")
		})
		s.RunStack(buildFilesSpec("1", "volumeBackup: {s3: "+s3Fields+"}"))
		framework.WaitForBackupsHealthy(s, "shop")
		files.Call("/files/remove", "unusual")
		framework.RestoreStack(s, "from-the-claim", `time: "`+timestamp+`"`)
		harness.ExpectEqual(s, "the files from the earlier repository", files.GetChecksum(), expected)
	})
	s.RunSubtest("prune frees the name", func(s *harness.TestNamespace) {
		framework.WaitForBackupsHealthy(s, "shop")
		harness.Delete[v1.Stack](s, "shop")
		harness.WaitForDeletion[v1.Stack](s, "shop")
		framework.RunShell(s, "B prune shop --yes", 0, "s3://backups/")
		s.WaitFor("the claims to be deleted", func() bool { return listClaims(s) == "" })
		s.RunStack(buildFilesSpec("1", "volumeBackup: {s3: "+framework.SetUpBucket(s, s.Namespace)+"}"))
		harness.ExpectEqual(s, "snapshots", framework.WaitForBackupsHealthy(s, "shop").SnapshotCount, 1)
	})
}

func TestVolumeBackupsAndRestoresSurviveTheirOperator(t *testing.T) {
	s := framework.NewSerialNamespace(t)
	s.RunStack(buildFilesSpec("1", `volumeBackup: {schedule: "* * * * *"}`))
	files := framework.NewFiles(s, "shop")
	framework.WaitForBackupsHealthy(s, "shop")
	start := stopOperators(s)
	files.Call("/files/unusual")
	expected, written := files.GetChecksum(), files.GetTime()
	s.WaitFor("a scheduled snapshot with no operator", func() bool {
		reported := harness.Get[batchv1.CronJob](s, "shop-files-snapshot").Status
		return reported.LastSuccessfulTime != nil && len(reported.Active) == 0 && reported.LastScheduleTime.UTC().Format("2006-01-02T15:04:05Z") > written
	})
	harness.Patch[v1.Stack](s, "shop", `spec: {volumeBackup: {schedule: "@yearly"}}`)
	files.Call("/files/remove", "unusual")
	s.Apply(`{kind: StackRestore, metadata: {name: back}, spec: {stack: shop}}`)
	start()

	kills, last := 0, ""
	s.WaitFor("the restore to end", func() bool {
		restore := harness.Get[v1.StackRestore](s, "back")
		if step := fmt.Sprint(status.FromConditions(restore).Reason, len(restore.Status.Volumes), len(restore.Annotations), restore.Finalizers); step != last {
			kills, last = kills+1, step
			s.Must(framework.AdminClient.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(framework.SystemNamespace),
				client.MatchingLabels{v1.LabelName: v1.StackOperator}, client.GracePeriodSeconds(0)))
		}
		_, ended := status.GetResult(restore)
		return ended
	})
	framework.WaitForResult[v1.StackRestore](s, "back", v1.Ready, "")
	harness.ExpectEqual(t, "killed at three steps or more", kills >= 3, true)
	harness.ExpectEqual(t, "after the restore", files.GetChecksum(), expected)
	harness.ExpectEqual(t, "old claims", len(framework.GetVolumeStatus(s.WaitForStackReady(), "files").OldClaims), 1)
}

func TestVerificationRestoresTheDatabaseAndTheVolumes(t *testing.T) {
	s := newLongParallelNamespace(t)
	files := startUploads(s, `backup: {verify: {schedule: "@yearly"}}`)
	files.Call("/upload")
	framework.RunRequest[v1.StackBackup](s, "first", "stack: shop", v1.Ready, "")
	claims := listClaims(s)
	for _, name := range []string{"shop-database-verify", "shop-files-snapshot-verify"} {
		harness.Get[batchv1.CronJob](s, name)
		framework.RunKubectl(s, "create", "job", name, "--from=cronjob/"+name)
	}
	reported := harness.WaitForObject(s, "shop", "report both verifications", func(stack *v1.Stack) bool {
		return stack.Status.Backups.Verification != nil && stack.Status.Volumes[0].Backups.Verification != nil
	}).Status
	harness.ExpectEqual(t, "the failures", reported.Backups.Verification.Failure+reported.Volumes[0].Backups.Verification.Failure, "")
	s.WaitFor("the scratch claims to be deleted", func() bool { return listClaims(s) == claims })

	db := framework.NewDatabase(s, "shop-database")
	db.ExecInRepoHost("sh", "-c", "find /var/lib/pgbackrest/repository/backup -path '*/bundle/*' -type f -exec truncate -s 100 {} +")
	framework.RunKubectl(s, "create", "job", "damaged", "--from=cronjob/shop-database-verify")
	db.WaitForBackups(v1.ReasonVerificationFailed)
}

func TestAFullSnapshotRepositoryIsReportedAndCanBeRestored(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`{volumes: [{name: files, size: 1Gi}], volumeBackup: {storage: {size: 48Mi, storageClassName: ` + framework.CreateSmallVolume(s, "node2") + `}},
		server: {image: "testapp:1", args: [serve], port: 8080, mounts: [{name: files, path: /files}],
			podTemplate: {spec: {nodeSelector: {kubernetes.io/hostname: node2}}}}}`)
	defer func() {
		s.Apply(`{kind: Stack, metadata: {name: disk}, spec: {volumes: [{name: files, claimName: snapshots-shop-files}], ` + framework.BuildFilesServer("1") + `}}`)
		harness.WaitForState[v1.Stack](s, "disk", v1.Ready, "")
		framework.NewFiles(s, "disk").Call("/files/remove", "restic")
	}()
	files := framework.NewFiles(s, "shop")
	files.Call("/files/unusual")
	expected := files.GetChecksum()
	framework.RunRequest[v1.StackBackup](s, "small", "stack: shop", v1.Ready, "")

	files.Call("/files/fill", "100 1000000")
	framework.RunRequest[v1.StackBackup](s, "large", "stack: shop", v1.Stalled, "the repository is full: raise volumeBackup.storage.size")
	framework.WaitForVolumeBackups(s, "shop", "a full repository", func(backups *v1.VolumeBackupsStatus) bool { return backups.Reason == v1.ReasonRepositoryFull })
	s.WaitForStackReady()
	framework.RestoreStack(s, "back", "backup: small")
	harness.ExpectEqual(t, "after the restore", files.GetChecksum(), expected)
	framework.WaitForBackupsHealthy(s, "shop")
}

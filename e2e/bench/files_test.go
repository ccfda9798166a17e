//go:build e2e

package bench

import (
	"context"
	"fmt"
	"path"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
)

// startResticPod starts a pod like that of a scheduled snapshot, which only sleeps. It returns a function that runs restic there,
// with a repository on the same disk.
func startResticPod(s *harness.TestNamespace) (runRestic func(args ...string)) {
	s.Helper()
	pod := &corev1.Pod{Name: "restic", Spec: harness.Get[batchv1.CronJob](s, "shop-files-snapshot").Spec.JobTemplate.Spec.Template.Spec}
	pod.Spec.Affinity, pod.Spec.NodeName = nil, s.ListPods(v1.LabelComponent, v1.ServerComponent)[0].Spec.NodeName
	pod.Spec.Containers[0].Command, pod.Spec.Containers[0].Args = nil, []string{"sleep", "1h"}
	pod.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "TMPDIR", Value: agentapi.ProgramDir}}
	s.Must(s.Client.Create(s.Context(), pod))
	harness.WaitForObject(s, pod.Name, "run", func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning })
	return func(args ...string) {
		framework.RunKubectl(s, append([]string{"exec", pod.Name, "--", path.Join(agentapi.ProgramDir, agentapi.Restic), "--quiet", "--insecure-no-password",
			"--repo", agentapi.ProgramDir + "/bare", "--cache-dir", agentapi.ProgramDir + "/cache"}, args...)...)
	}
}

func callWithoutTimeout(files framework.Files, path string) string {
	files.Get("/")
	body, err := framework.ReadResponse(files.Client.Get(files.BaseURL + path))
	files.Namespace.Must(err)
	return body
}

// measureDowntime returns the longest time between two responses of a server while work runs, in seconds.
func measureDowntime(server framework.Endpoint, work func()) float64 {
	ctx, cancel := context.WithCancel(server.Namespace.Context())
	defer cancel()
	server.Client.Timeout = 500 * time.Millisecond // A request to a pod that is gone gets no answer.
	result := make(chan time.Duration, 1)
	go func() {
		var longest time.Duration
		for tick, last := time.Tick(100*time.Millisecond), time.Now(); ctx.Err() == nil; <-tick {
			_, err := server.TryGet("/")
			if longest = max(longest, time.Since(last)); err == nil {
				last = time.Now()
			}
		}
		result <- longest
	}()
	work()
	server.Get("/")
	cancel()
	return (<-result).Seconds()
}

// BenchmarkBackupOfFiles times a volume's first snapshot of its files, and their restore, beside restic alone.
func BenchmarkBackupOfFiles(b *testing.B) {
	const fileSize = 10_000
	results := newResults(b, "files")
	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			s := framework.NewSerialNamespace(b)
			s.RunStack(`{volumes: [{name: files, size: 2Gi}], volumeBackup: {schedule: "@yearly"}, ` + framework.BuildFilesServer("1") + `}`)
			framework.WaitForBackupsHealthy(s, "shop")
			files, size := framework.NewFiles(s, "shop"), fmt.Sprint(count, " files")
			callWithoutTimeout(files, fmt.Sprint("/files/fill?q=", count, "+", fileSize))
			expected := callWithoutTimeout(files, "/files/checksum") // This also puts the files in the page cache, for both subjects.

			runRestic := startResticPod(s)
			runRestic("init")
			results.add("Backup of "+size, "restic", measureSeconds(func() { runRestic("backup", "--no-scan", agentapi.VolumeDir) }))
			results.add("Restore of "+size, "restic", measureSeconds(func() {
				runRestic("restore", "latest:"+agentapi.VolumeDir, "--sparse", "--target", agentapi.ProgramDir+"/restored")
			}))
			harness.Delete[corev1.Pod](s, "restic")
			harness.WaitForDeletion[corev1.Pod](s, "restic")

			results.add("Backup of "+size, "Brolly", measureSeconds(func() { framework.RunRequest[v1.StackBackup](s, "all", "stack: shop", v1.Ready, "") }))
			files.Call("/files/remove", "filled/0")
			results.add("Downtime in a restore of "+size, "Brolly", measureDowntime(framework.NewServiceEndpoint(s, "shop-server"), func() {
				results.add("Restore of "+size, "Brolly", measureSeconds(func() { framework.RestoreStack(s, "all", "backup: all") }))
			}))
			harness.ExpectEqual(b, "files", callWithoutTimeout(files, "/files/checksum"), expected)
			results.add("MiB of "+v1.StackOperator+" after "+size, "Brolly", getOperatorMemory(s, v1.StackOperator))
		})
	}
}

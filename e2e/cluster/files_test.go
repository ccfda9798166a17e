//go:build e2e

package cluster

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

// buildUploadsSpec returns a Stack that keeps uploads in a volume, their rows in its database, and a generated key.
func buildUploadsSpec(tag, migration, database string) string {
	return `{volumes: [{name: files, size: 1Gi}], generatedSecrets: [{name: KEY}], database: {` + database + `},
		migration: {args: [sql, "` + migration + `"]}, ` + framework.BuildFilesServer(tag) + `}`
}

// startUploads runs a Stack of buildUploadsSpec, and waits until it can be restored.
func startUploads(s *harness.TestNamespace, database string) framework.Files {
	s.Helper()
	s.RunStack(buildUploadsSpec("1", framework.CreateUploadsSQL, database))
	files := framework.NewFiles(s, "shop")
	framework.WaitForBackupsHealthy(s, "shop")
	framework.NewDatabase(s, "shop-database").WaitForRestorable()
	return files
}

// waitUntilPrunable waits until prune lists a replaced claim, which it does once that has had its last snapshot.
func waitUntilPrunable(s *harness.TestNamespace, text string) {
	s.Helper()
	s.WaitFor("prune to list "+text, func() bool { return strings.Contains(framework.RunShell(s, "B prune shop --dry-run", 0), text) })
}

func TestARestoreAndItsUndoSwitchRowsAndFilesTogether(t *testing.T) {
	s := newLongParallelNamespace(t)
	files := startUploads(s, "")
	key := files.Call("/env", "KEY")
	harness.ExpectEqual(t, "the length of the key", len(key), 64)
	files.Call("/files/unusual")
	deleted := files.Call("/upload")
	stopUploads := files.StartUploads()
	framework.RunShell(s, "B backup shop --name first", 0, "Volume files has ")
	stopUploads()

	files.Call("/upload") // Only the snapshot after the timestamp has this one.
	expected, timestamp := files.GetUploadsChecksum(), files.GetTime()
	files.Call("/sql", "DELETE FROM uploads WHERE name = '"+deleted+"'")
	files.Call("/files/remove", deleted)
	files.Call("/upload")
	latest := files.GetUploadsChecksum()
	harness.Delete[corev1.Secret](s, "shop-generated")

	framework.RunShell(s, "B restore shop --yes --name back --time "+timestamp, 0, "Volume files is on claim shop-files-", "from the snapshots of ")
	harness.ExpectEqual(t, "after the restore", files.GetUploadsChecksum(), expected)
	harness.ExpectEqual(t, "the key, whose Secret was deleted", files.Call("/env", "KEY") == key, true)
	waitUntilPrunable(s, "shop-files 1Gi replaced by back")

	framework.RestoreStack(s, "undo", "undo: back")
	harness.ExpectEqual(t, "after the undo", files.GetUploadsChecksum(), latest)
	framework.WaitForBackupsHealthy(s, "shop")
	framework.RunShell(s, "B backups shop", 0, "database ", "files ", " snapshots ", "first ", "database, files")
}

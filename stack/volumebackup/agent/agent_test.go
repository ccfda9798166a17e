package agent

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
	"brolly.dev/brolly/stack/volumebackup/snapshots"
)

// fixture is a pod's volumes, with the restic that the image has.
type fixture struct {
	*testing.T
	dirs  directories
	epoch snapshots.Epoch
}

// buildRestic returns the path of restic in the build cache.
var buildRestic = sync.OnceValues(func() ([]byte, error) {
	return exec.CommandContext(context.Background(), "go", "tool", "-C", "../image", "-n", "restic").Output()
})

func newFixture(t *testing.T) fixture {
	t.Parallel()
	f := fixture{T: t, epoch: snapshots.Epoch{Lineage: "own", Since: time.Now().Add(-time.Hour).UTC()}, dirs: directories{
		program: t.TempDir(), volume: t.TempDir(), target: t.TempDir(), repository: t.TempDir(), secrets: t.TempDir(),
	}}
	restic, err := buildRestic()
	f.must(err)
	f.must(os.Symlink(strings.TrimSpace(string(restic)), filepath.Join(f.dirs.program, agentapi.Restic)))
	t.Cleanup(func() { f.must(emptyDirectory(f.dirs.volume)); f.must(emptyDirectory(f.dirs.target)) })
	return f
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) getPath(name string) string { return filepath.Join(f.dirs.volume, name) }

func (f fixture) writeFile(name, content string) {
	f.Helper()
	f.must(os.MkdirAll(filepath.Dir(f.getPath(name)), 0o755))
	f.must(os.WriteFile(f.getPath(name), []byte(content), 0o640))
}

func (f fixture) execute(task agentapi.Task) agentapi.Result {
	f.Helper()
	result := execute(f.Context(), f.dirs, task)
	if result.Reason != "" {
		f.Fatalf("%s: %s", result.Reason, result.Message)
	}
	return result
}

func (f fixture) backUp() agentapi.Result {
	f.Helper()
	return f.execute(agentapi.Task{Backup: &agentapi.Backup{Epoch: f.epoch, Initialize: true}})
}

// waitForClockTick returns a time that is after every change so far and before every later one. File times have a coarse clock.
func (f fixture) waitForClockTick() time.Time {
	now, probe := time.Now(), filepath.Join(f.dirs.program, "clock")
	for {
		f.must(os.WriteFile(probe, []byte("x"), 0o600))
		info, err := os.Stat(probe)
		if f.must(err); info.ModTime().After(now) {
			return now
		}
	}
}

// describeTree maps each path below root to its mode, its owner, and its content or its link's target.
func (f fixture) describeTree(root string) map[string]string {
	tree := map[string]string{}
	f.must(filepath.Walk(root, func(name string, info fs.FileInfo, err error) error {
		f.must(err)
		var content []byte
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(name)
		} else if info.Mode()&fs.ModeSymlink != 0 {
			var target string
			target, err = os.Readlink(name)
			content = []byte(target)
		}
		file := describeFile(info)
		tree[strings.TrimPrefix(name, root)] = fmt.Sprintf("%s %d:%d %q", info.Mode(), file.UID, file.GID, content)
		return err
	}))
	return tree
}

func (f fixture) expectTree(expected map[string]string) {
	f.Helper()
	if difference := cmp.Diff(expected, f.describeTree(f.dirs.target)); difference != "" {
		f.Errorf("the restored files differ (-expected +actual):\n%s", difference)
	}
}

func TestARestoreToATimeHasTheFilesOfThatTime(t *testing.T) {
	f := newFixture(t)
	const oddName = "odd/\xff\n*[a]$HOME "
	for _, name := range []string{"kept", "edited later", "deleted later", "backdated later", "quiet/deleted earlier", "quiet/kept", "was a directory[1]/file", oddName, "read-only/deleted later"} {
		f.writeFile(name, "first")
	}
	f.must(os.Symlink("kept", f.getPath("link")))
	f.must(os.Chmod(f.getPath("read-only"), 0o555))
	f.must(os.Chmod(f.dirs.volume, 0o751))
	f.backUp()

	f.writeFile("uploads/earlier", "second")
	f.writeFile("uploads/chmod later", "second")
	f.writeFile("future", "second")
	f.must(os.Chtimes(f.getPath("future"), time.Time{}, time.Now().Add(time.Hour)))
	f.must(os.Remove(f.getPath("quiet/deleted earlier")))
	f.must(os.Chmod(f.getPath("quiet"), 0o700))
	f.must(os.RemoveAll(f.getPath("was a directory[1]")))
	f.writeFile("was a directory[1]", "second")
	expected, timestamp := f.describeTree(f.dirs.volume), f.waitForClockTick()

	for _, name := range []string{"uploads/later", "new directory/later", "edited later", "backdated later", oddName} {
		f.writeFile(name, "third")
	}
	f.must(os.Chtimes(f.getPath("backdated later"), time.Time{}, time.Unix(1e9, 0)))
	f.must(os.Chmod(f.getPath("uploads/chmod later"), 0o640))
	f.must(os.Remove(f.getPath("deleted later")))
	f.must(os.Chmod(f.getPath("read-only"), 0o755))
	f.must(os.Remove(f.getPath("read-only/deleted later")))
	f.must(os.Chmod(f.getPath("read-only"), 0o555))
	f.must(os.WriteFile(filepath.Join(f.dirs.target, "left by an earlier pod"), nil, 0o600))

	plan := f.execute(agentapi.Task{Restore: &agentapi.Restore{Target: snapshots.Target{Time: timestamp}, Live: &f.epoch}}).Plan
	if plan.Base == nil || plan.Next == nil {
		t.Errorf("expected two snapshots, actual %+v", plan)
	}
	f.expectTree(expected)
}

func TestABackupIsRestoredExactly(t *testing.T) {
	f := newFixture(t)
	if result := execute(t.Context(), f.dirs, agentapi.Task{Backup: &agentapi.Backup{Epoch: f.epoch}}); result.Reason != v1.ReasonRepositoryUnreadable {
		t.Errorf("a scheduled backup must create no repository, and its result is %+v", result)
	}
	f.writeFile("a", "first")
	f.must(os.Link(f.getPath("a"), f.getPath("b")))
	f.must(unix.Setxattr(f.getPath("a"), "user.note", []byte("kept"), 0))
	f.writeFile("sparse", "")
	f.must(os.Truncate(f.getPath("sparse"), 8<<20))
	expected := f.describeTree(f.dirs.volume)
	f.writeFile(lostAndFound+"/inode", "")
	request := agentapi.Task{Backup: &agentapi.Backup{Epoch: f.epoch, Initialize: true, RequestID: "1", Tags: []string{snapshots.FormatBackupTag("sale")}}}
	first := f.execute(request)
	f.writeFile("a", "second")
	if again := f.execute(request); again.Snapshot.ID != first.Snapshot.ID || again.Catalog.Count != 1 {
		t.Errorf("a repeated request gave %+v after %+v", again, first)
	}

	f.execute(agentapi.Task{Restore: &agentapi.Restore{Target: snapshots.Target{Backup: "sale"}}})
	f.expectTree(expected)
	stat := func(name string) fs.FileInfo {
		info, err := os.Stat(filepath.Join(f.dirs.target, name))
		f.must(err)
		return info
	}
	if !os.SameFile(stat("a"), stat("b")) {
		t.Error("the hard links have become two files")
	}
	attribute := make([]byte, len("kept"))
	if _, err := unix.Getxattr(filepath.Join(f.dirs.target, "a"), "user.note", attribute); string(attribute) != "kept" {
		t.Errorf("the extended attribute is %q: %v", attribute, err)
	}
	if blockCount := stat("sparse").Sys().(*syscall.Stat_t).Blocks; blockCount > 64 {
		t.Errorf("the sparse file has %d blocks", blockCount)
	}
}

func TestFilesThatResticLinksByMistakeAreSeparated(t *testing.T) {
	f := newFixture(t)
	f.writeFile("a", "first")
	f.writeFile("b", "the second")
	snapshot := f.backUp().Snapshot
	r, err := openRepository(f.dirs, nil)
	f.must(err)
	tree, err := r.restoreSnapshot(t.Context(), snapshot, time.Time{})
	f.must(err)
	var files []node
	f.must(r.visitNodes(t.Context(), snapshot, func(current node) { files = append(files, current) }))
	f.must(os.Remove(filepath.Join(f.dirs.target, "b")))
	f.must(os.Link(filepath.Join(f.dirs.target, "a"), filepath.Join(f.dirs.target, "b")))

	f.must(r.separateFalseLinks(t.Context(), snapshot, [][2]node{[2]node(files[1:])}))
	f.must(tree.root.applyTo(f.dirs.target))
	f.expectTree(f.describeTree(f.dirs.volume))
}

func TestExpiryDeletesOnlyItsOwnLineage(t *testing.T) {
	f := newFixture(t)
	f.writeFile("a", "first")
	other := f
	other.epoch.Lineage, other.epoch.Since = "other", f.epoch.Since.Add(-time.Hour)
	kept := []string{other.backUp().Snapshot.ID}
	f.backUp()
	kept = append(kept, f.backUp().Snapshot.ID)
	r, err := openRepository(f.dirs, nil)
	f.must(err)
	list, err := r.listSnapshots(t.Context())
	f.must(err)
	// A negative retention puts the cutoff in the future.
	list, err = r.expire(t.Context(), list, agentapi.Backup{Epoch: f.epoch, RetentionDays: -2}, false)
	f.must(err)
	var actual []string
	for _, snapshot := range list {
		actual = append(actual, snapshot.ID)
	}
	if !cmp.Equal(actual, kept) {
		t.Errorf("expected %v, actual %v", kept, actual)
	}
}

func TestSecretsComeBackSealed(t *testing.T) {
	f := newFixture(t)
	key, err := agentapi.GenerateKey()
	f.must(err)
	r, err := openRepository(f.dirs, nil)
	f.must(err)
	var output bytes.Buffer
	task := agentapi.Secrets{IncludesValues: true, PublicKey: key.PublicKey().Bytes()}
	f.must(os.WriteFile(filepath.Join(f.dirs.secrets, "KEY"), []byte("hunter2"), 0o600))
	f.must(r.mergeSecrets(t.Context(), task, &output))
	f.must(os.Remove(filepath.Join(f.dirs.secrets, "KEY")))
	output.Reset()
	f.must(r.mergeSecrets(t.Context(), task, &output))
	merge, err := agentapi.OpenMerge(key, output.String())
	if f.must(err); string(merge.Recovered["KEY"]) != "hunter2" {
		t.Errorf("the result is %+v", merge)
	}
}

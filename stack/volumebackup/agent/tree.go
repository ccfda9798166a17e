package agent

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"brolly.dev/brolly/stack/volumebackup/snapshots"
)

// node is a file or a directory in a snapshot.
type node struct {
	// Path is relative to the volume, whose root is ".". It has U+FFFD for each byte that is not UTF-8.
	Path  string `json:"path"`
	Type  string `json:"type"`
	Inode uint64 `json:"inode"`
	Size  int64  `json:"size"`

	UID        int         `json:"uid"`
	GID        int         `json:"gid"`
	Mode       fs.FileMode `json:"mode"`
	ModTime    time.Time   `json:"mtime"`
	ChangeTime time.Time   `json:"ctime"`
}

// normalizePath returns the node.Path of a relative path.
func normalizePath(name string) string { return string([]rune(name)) }

func describeFile(info fs.FileInfo) node {
	owner := info.Sys().(*syscall.Stat_t)
	return node{UID: int(owner.Uid), GID: int(owner.Gid), Mode: info.Mode(), ModTime: info.ModTime()}
}

// applyTo gives a file or a directory the node's metadata. As with restic, only root restores another user's ownership.
func (n node) applyTo(name string) error {
	if err := os.Lchown(name, n.UID, n.GID); err != nil && os.Geteuid() == 0 {
		return err
	}
	return errors.Join(os.Chmod(name, n.Mode), os.Chtimes(name, time.Time{}, n.ModTime))
}

// visitNodes calls visit for each node of a snapshot.
func (r *repository) visitNodes(ctx context.Context, snapshot *snapshots.Snapshot, visit func(node)) error {
	reader, writer := io.Pipe()
	var work errgroup.Group
	work.Go(func() error {
		err := r.run(ctx, nil, writer, "ls", "--no-lock", snapshot.ID)
		return errors.Join(err, writer.Close())
	})
	for decoder := json.NewDecoder(reader); decoder.More(); {
		var current node
		if err := decoder.Decode(&current); err != nil {
			return errors.Join(err, reader.Close(), work.Wait())
		}
		if relative, isInVolume := strings.CutPrefix(current.Path+"/", r.dirs.volume+"/"); isInVolume {
			current.Path = path.Clean(relative)
			visit(current)
		}
	}
	return work.Wait()
}

// treeSummary is what a restore needs to know of a snapshot besides its contents.
type treeSummary struct {
	root node
	// changed holds the paths whose inodes have changed after a timestamp.
	changed map[string]bool
	// reusedInodes holds pairs of different files that had the same inode.
	reusedInodes [][2]node
}

// readTree leaves changed empty if timestamp is zero.
func (r *repository) readTree(ctx context.Context, snapshot *snapshots.Snapshot, timestamp time.Time) (treeSummary, error) {
	tree, byInode := treeSummary{changed: map[string]bool{}}, map[uint64]node{}
	err := r.visitNodes(ctx, snapshot, func(current node) {
		if current.Path == "." {
			tree.root = current
		}
		if !timestamp.IsZero() && current.ChangeTime.After(timestamp) {
			tree.changed[current.Path] = true
		}
		if first, isSeen := byInode[current.Inode]; current.Type == "file" && !isSeen {
			byInode[current.Inode] = current
		} else if current.Type == "file" && (first.Size != current.Size || !first.ModTime.Equal(current.ModTime)) {
			tree.reusedInodes = append(tree.reusedInodes, [2]node{first, current})
		}
	})
	return tree, err
}

// separateFalseLinks repairs a fault of restic 0.20.0: if an inode was reused during a backup, a restore links the second
// file to the first, and so gives it the wrong content.
func (r *repository) separateFalseLinks(ctx context.Context, snapshot *snapshots.Snapshot, pairs [][2]node) error {
	var linked []node
	for _, pair := range pairs {
		first, firstErr := os.Lstat(path.Join(r.dirs.target, pair[0].Path))
		second, secondErr := os.Lstat(path.Join(r.dirs.target, pair[1].Path))
		if firstErr == nil && secondErr == nil && os.SameFile(first, second) {
			linked = append(linked, pair[:]...)
		}
	}
	for _, file := range linked {
		name := path.Join(r.dirs.target, file.Path)
		if err := os.Remove(name); err != nil {
			return err
		}
		output, err := os.Create(name)
		if err != nil {
			return err
		}
		err = r.run(ctx, nil, output, "dump", "--no-lock", snapshot.ID, path.Join(r.dirs.volume, file.Path))
		if err := errors.Join(err, output.Close(), file.applyTo(name)); err != nil {
			return err
		}
	}
	return nil
}

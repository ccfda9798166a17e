package agent

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"brolly.dev/brolly/stack/volumebackup/snapshots"
)

// revertChanges takes the target directory, which has the first snapshot after timestamp, back to that timestamp. changed
// holds the paths that have changed since. base is the snapshot before it, or nil.
//
// It removes the files that were written after timestamp, and then restores from base whatever is missing. That needs no
// patterns, for which not every file name could be quoted.
func (r *repository) revertChanges(ctx context.Context, changed map[string]bool, base *snapshots.Snapshot, timestamp time.Time) error {
	baseTimes, baseDirectories := map[string]time.Time{}, map[string]bool{}
	if base != nil {
		err := r.visitNodes(ctx, base, func(current node) {
			if current.Mode.IsDir() {
				baseDirectories[current.Path] = true
			} else if changed[current.Path] {
				baseTimes[current.Path] = current.ModTime
			}
		})
		if err != nil {
			return err
		}
	}
	// An inode also changes by chmod, a link or a rename. And a program can give a new file an old time, as rsync does.
	isWrittenLater := func(name string, modified time.Time) bool {
		baseTime, isInBase := baseTimes[normalizePath(name)]
		isBackdated := isInBase && !modified.Equal(baseTime) && modified.Before(base.Start)
		return changed[normalizePath(name)] && (modified.After(timestamp) || isBackdated)
	}
	root := r.dirs.target
	existing, directories := map[string]bool{}, map[string]node{}
	var flags []string
	err := walkWritable(root, directories, func(name string, info fs.FileInfo) error {
		existing[name] = true
		switch {
		case info.IsDir():
		case isWrittenLater(name, info.ModTime()):
			return os.Remove(path.Join(root, name))
		case baseDirectories[normalizePath(name)]: // restic would replace the file with that directory.
			flags = append(flags, "--exclude=/"+patternEscaper.Replace(name))
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(directories))) {
		isNew := name != "." && isWrittenLater(name, directories[name].ModTime) && changed[normalizePath(path.Dir(name))]
		if !isNew {
			continue
		}
		if err := os.Remove(path.Join(root, name)); err == nil {
			delete(directories, name)
		} else if !errors.Is(err, syscall.ENOTEMPTY) {
			return err
		}
	}
	final := maps.Clone(directories)
	if base != nil {
		if err := r.runRestore(ctx, base, append(flags, "--overwrite=never")...); err != nil {
			return err
		}
		// A directory that has not changed since timestamp had exactly these entries then, and this metadata.
		isUnchanged := func(name string) bool { return existing[name] && !changed[normalizePath(name)] }
		if final, err = removeEntries(root, func(name string) bool { return !existing[name] && isUnchanged(path.Dir(name)) }); err != nil {
			return err
		}
		for name, metadata := range directories {
			if isUnchanged(name) || !baseDirectories[normalizePath(name)] {
				final[name] = metadata
			}
		}
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(final))) {
		if name != "." {
			err = errors.Join(err, final[name].applyTo(path.Join(root, name)))
		}
	}
	return err
}

var patternEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// walkWritable calls visit for each path below root, relative to it. It makes each directory writable, and records its
// earlier metadata in directories.
func walkWritable(root string, directories map[string]node, visit func(name string, info fs.FileInfo) error) error {
	return filepath.WalkDir(root, func(absolute string, entry fs.DirEntry, err error) error {
		name := path.Clean(strings.TrimPrefix(absolute+"/", root+"/"))
		if name == lostAndFound && entry.IsDir() {
			return fs.SkipDir
		}
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil && info.IsDir() {
			directories[name] = describeFile(info)
			if name != "." && info.Mode().Perm()&0o700 != 0o700 {
				err = os.Chmod(absolute, info.Mode()|0o700) //nolint:gosec // Only this pod has the directory.
			}
		}
		if err != nil {
			return err
		}
		return visit(name, info)
	})
}

// removeEntries removes the matching paths below root, with all below them. It returns the metadata of the directories
// that remain, and leaves them writable.
func removeEntries(root string, matches func(name string) bool) (map[string]node, error) {
	directories, isRemoved := map[string]node{}, map[string]bool{}
	var topmost []string
	err := walkWritable(root, directories, func(name string, _ fs.FileInfo) error {
		if isBelowMatch := isRemoved[path.Dir(name)]; name != "." && (isBelowMatch || matches(name)) {
			isRemoved[name] = true
			delete(directories, name)
			if !isBelowMatch {
				topmost = append(topmost, name)
			}
		}
		return nil
	})
	for _, name := range topmost {
		err = errors.Join(err, os.RemoveAll(path.Join(root, name)))
	}
	return directories, err
}

func emptyDirectory(root string) error {
	_, err := removeEntries(root, func(string) bool { return true })
	return err
}

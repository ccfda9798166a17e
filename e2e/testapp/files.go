package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// filesDir is where tests mount a volume.
const filesDir = "/files"

// writeFile writes random bytes, which only the program's own user can read, and returns their digest.
func writeFile(name string, size int) (string, error) {
	content, path := make([]byte, size), filepath.Join(filesDir, name)
	_, _ = rand.Read(content) // It never fails.
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600))
	return fmt.Sprintf("%x", sha256.Sum256(content)), err
}

// upload stores a file and then its row, as an application does with an attachment.
func upload(ctx context.Context) (string, error) {
	name := "uploads/" + rand.Text()
	digest, err := writeFile(name, 2048)
	if err == nil {
		_, err = runQuery(ctx, os.Getenv("DATABASE_URL"), fmt.Sprintf("INSERT INTO uploads VALUES ('%s', '%s')", name, digest))
	}
	return name, err
}

// checkUploads returns the number of uploads, and an error unless each row's file has its digest.
func checkUploads(ctx context.Context) (string, error) {
	rows, err := runQuery(ctx, os.Getenv("DATABASE_URL"), "SELECT string_agg(name || '=' || digest, ' ') FROM uploads")
	uploads := strings.Fields(rows)
	for _, row := range uploads {
		name, digest, _ := strings.Cut(row, "=")
		if content, err := os.ReadFile(filepath.Join(filesDir, name)); fmt.Sprintf("%x", sha256.Sum256(content)) != digest {
			return "", errors.Join(fmt.Errorf("%s differs from its row", name), err)
		}
	}
	return fmt.Sprint(len(uploads)), err
}

// fillFiles writes count files of size bytes, a hundred in each directory.
func fillFiles(count, size int) error {
	for i := range count {
		if _, err := writeFile(fmt.Sprintf("filled/%d/%d", i/100, i), size); err != nil {
			return err
		}
	}
	return nil
}

// writeUnusualFiles writes what a careless backup would change. As root, it also gives files to other users.
func writeUnusualFiles() error {
	getPath := func(name string) string { return filepath.Join(filesDir, "unusual", name) }
	var errs []error
	for _, name := range []string{"plain", "-\xff\n*[x] $HOME\\", "caf\u00e9", "cafe\u0301", strings.Repeat("n", 255), "read-only/file", "sparse"} {
		_, err := writeFile("unusual/"+name, 16)
		errs = append(errs, err)
	}
	errs = append(errs, os.Link(getPath("plain"), getPath("hard link")), os.Symlink("../absent", getPath("symlink")),
		syscall.Mkfifo(getPath("fifo"), 0o600), os.Mkdir(getPath("empty"), 0o750), os.Truncate(getPath("sparse"), 32<<20),
		os.Chmod(getPath("plain"), fs.ModeSetuid|0o751), os.Chmod(getPath("read-only"), 0o500))
	if os.Getuid() == 0 {
		errs = append(errs, os.Chown(getPath("read-only/file"), 1234, 5678), os.Chown(getPath("read-only"), 4321, 0))
	}
	return errors.Join(errs...)
}

// describeFiles returns the number of entries below filesDir, and a digest of their names, modes, owners, links and contents.
func describeFiles() (string, error) {
	hash, count := sha256.New(), 0
	err := filepath.Walk(filesDir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == filesDir {
			return err
		}
		count++
		stat := info.Sys().(*syscall.Stat_t)
		target, _ := os.Readlink(path) // Only a symbolic link has one.
		_, _ = fmt.Fprintf(hash, "%q %s %d:%d %q\n", path, info.Mode(), stat.Uid, stat.Gid, target)
		if !info.Mode().IsRegular() {
			return nil
		}
		isSparse := stat.Blocks*512 < info.Size()/2
		_, _ = fmt.Fprintln(hash, stat.Nlink, isSparse, info.ModTime().UnixNano())
		file, err := os.Open(path)
		if err == nil {
			_, err = io.Copy(hash, file)
			err = errors.Join(err, file.Close())
		}
		return err
	})
	return fmt.Sprintf("%d entries, %x", count, hash.Sum(nil)[:8]), err
}

// removeFiles also removes read-only directories.
func removeFiles(name string) error {
	root := filepath.Join(filesDir, name)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			err = os.Chmod(path, 0o700)
		}
		return err
	})
	return errors.Join(err, os.RemoveAll(root))
}

// waitForFileClock returns the time, once the kernel's coarse clock for files has passed it.
func waitForFileClock() string {
	const maxTick = 10 * time.Millisecond
	now := time.Now()
	time.Sleep(2 * maxTick)
	return now.UTC().Format("2006-01-02T15:04:05.000000Z")
}

// Package filesystem flushes a pod's volumes.
package filesystem

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Sync flushes all pending writes of the file system that contains dir.
func Sync(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(unix.Syncfs(int(file.Fd())), file.Close())
}

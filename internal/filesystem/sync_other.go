//go:build !linux

package filesystem

import "errors"

// Sync is not supported on this system. The agents run only on Linux.
func Sync(string) error { return errors.ErrUnsupported }

package disk

import (
	"golang.org/x/sys/unix"

	"brolly.dev/brolly/operators/database/agentapi"
)

// GetUsage returns the used and free bytes of a volume. It also works while a full volume keeps PostgreSQL down.
func GetUsage(dir string) (agentapi.Usage, error) {
	var volume unix.Statfs_t
	err := unix.Statfs(dir, &volume)
	block := uint64(volume.Bsize) //nolint:gosec // A size is not negative.
	return agentapi.Usage{Used: (volume.Blocks - volume.Bfree) * block, Free: volume.Bavail * block}, err
}

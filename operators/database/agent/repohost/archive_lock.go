package repohost

import (
	"context"
	"regexp"
	"slices"
	"time"

	"brolly.dev/brolly/operators/database/agent/supervisor"
)

var archiveLock = regexp.MustCompile(`-archive-\d+\.lock$`)

// unblockArchive kills the repository host's side of an archive-push that has stalled, as when the primary's node is
// lost. pgBackRest would hold the archive's lock for half an hour, and block every primary.
func unblockArchive(ctx context.Context) {
	supervisor.KillStalled(ctx, 20*time.Second, "Ending an attempt to archive that has fallen silent",
		func() (samples []supervisor.ProgressSample) {
			for _, process := range supervisor.FindBackrestProcesses("server") {
				files, _ := process.FileDescriptorTargets()
				if status, err := process.NewStatus(); err == nil && slices.ContainsFunc(files, archiveLock.MatchString) {
					samples = append(samples, supervisor.ProgressSample{PID: process.PID, Counter: status.TotalCtxtSwitches()})
				}
			}
			return samples
		})
}

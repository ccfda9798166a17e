package instance

import (
	"bytes"
	"context"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"brolly.dev/brolly/operators/database/agent/pgserver"
	"brolly.dev/brolly/operators/database/agent/supervisor"
)

// unblockShutdowns kills an archive-push that blocks a shutdown. PostgreSQL waits for its archiver, which would retry
// an unavailable repository for minutes. The WAL stays on the volume.
func unblockShutdowns(ctx context.Context) {
	supervisor.KillStalled(ctx, 5*time.Second, "Shutting down without archiving the last WAL",
		func() (samples []supervisor.ProgressSample) {
			if state, _ := os.ReadFile(pgserver.DataDir + "/postmaster.pid"); bytes.Contains(state, []byte("\nstopping")) {
				for _, process := range supervisor.FindBackrestProcesses("archive-push") {
					samples = append(samples, supervisor.ProgressSample{PID: process.PID})
				}
			}
			return samples
		})
}

var startupProcessTitle = regexp.MustCompile(`^postgres: .*startup (?:recovering|waiting for) ([0-9A-F]{24})`)

// findReplaySegment returns "" unless PostgreSQL's startup process has begun to replay WAL.
func findReplaySegment() string {
	all, _ := procfs.AllProcs() // The operator polls.
	for _, process := range all {
		arguments, _ := process.CmdLine()
		if match := startupProcessTitle.FindStringSubmatch(strings.Join(arguments, " ")); match != nil {
			return match[1]
		}
	}
	return ""
}

package supervisor

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/prometheus/procfs"
)

// ProgressSample identifies a process, with a counter that is constant while the process makes no progress.
type ProgressSample struct {
	PID     int
	Counter uint64
}

// KillStalled kills each process for which find returns the same sample for longer than timeout.
func KillStalled(ctx context.Context, timeout time.Duration, message string, find func() []ProgressSample) {
	for since := map[ProgressSample]time.Time{}; Sleep(ctx, timeout/5); {
		next := map[ProgressSample]time.Time{}
		for _, sample := range find() {
			next[sample] = since[sample]
			if next[sample].IsZero() {
				next[sample] = time.Now()
			} else if process, err := os.FindProcess(sample.PID); err == nil && time.Since(next[sample]) > timeout {
				slog.Warn(message, "error", process.Kill())
			}
		}
		since = next
	}
}

// FindBackrestProcesses returns the processes of one of pgBackRest's commands.
func FindBackrestProcesses(command string) procfs.Procs {
	all, _ := procfs.AllProcs() // The caller polls.
	return slices.DeleteFunc(all, func(process procfs.Proc) bool {
		arguments, _ := process.CmdLine()
		return len(arguments) < 2 || arguments[1] != command
	})
}

package release

import (
	"strings"
	"time"
)

const (
	// gracePeriod is how long an error may last before it fails a release. The kubelet retries a pull after ten
	// seconds, and a Secret is often applied just after the Stack that names it.
	gracePeriod = 15 * time.Second
	// pullGracePeriod is that for an image. The kubelet's second attempt starts ten seconds after its first has failed.
	pullGracePeriod = 14 * time.Second
	// specSettleTime and configSettleTime are how long a revision that reads ConfigMaps waits for further edits, after a
	// change to the spec and after a change to only a ConfigMap. The first mostly passes while images are pulled.
	specSettleTime   = 3 * time.Second
	configSettleTime = 5 * time.Second
	// recheckInterval is the delay between checks of a cause that no watch reports.
	recheckInterval = gracePeriod / 3
	// restorePointTimeout is how long workloads stay stopped for a restore point that is not confirmed.
	restorePointTimeout = time.Minute
	// routingDelay is how long a Job waits after the database has become available. Each node learns a Service's
	// endpoints a second or two late, and a migration that cannot connect is not retried.
	routingDelay = 4 * time.Second
)

// getVerifyBackoff returns the delay before a first install retries a verify Job that failed.
func getVerifyBackoff(attempt int) time.Duration { return 15 * time.Second << min(attempt, 5) }

// getRemainingTime returns what remains of a timeout that began at start. A timeout restarts after a database outage,
// and after the Stack was paused or stopped.
func (m *machine) getRemainingTime(start time.Time, timeout time.Duration) time.Duration {
	start = latestTime(start, m.record.Resumed)
	if m.Target.HasDatabase {
		start = latestTime(start, m.Database.Since)
	}
	return start.Add(timeout).Sub(m.Now)
}

// formatDuration formats a duration as a user would write it: 10m, not 10m0s.
func formatDuration(duration time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(duration.String())
}

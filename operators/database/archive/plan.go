package archive

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// Target is what to restore to. With neither field set, it is the latest timestamp.
type Target struct {
	// Backup is a backup's label, or the name of the request that caused it.
	Backup string    `json:"backup,omitempty"`
	Time   time.Time `json:"time,omitzero"`
}

// Plan names all that pgBackRest and PostgreSQL would otherwise choose by their defaults.
type Plan struct {
	Stanza  string `json:"stanza"`
	Version int    `json:"version"`
	Backup  Backup `json:"backup"`
	// Immediate stops at the backup's end. Otherwise recovery stops at Stop, or with none, at the end of the WAL.
	Immediate bool      `json:"immediate,omitempty"`
	Stop      time.Time `json:"stop,omitzero"`
	// Timeline is 0 for the backup's own.
	Timeline uint32 `json:"timeline,omitempty"`
	// End is the position that recovery must reach if no commit comes after Stop. It is 0 if WAL is
	// missing there, so that only such a commit shows that nothing is left out.
	End uint64 `json:"end,omitempty"`
	// Time is the timestamp that the data will show.
	Time time.Time `json:"time"`
}

// RefusalError describes why a target cannot be restored. A retry would not help.
type RefusalError string

func (e RefusalError) Error() string { return string(e) }

// Plan returns how to restore a target. A primary must have archived all its WAL up to now, or report ArchivingFailed.
func (c Catalog) Plan(target Target, now time.Time) (Plan, error) {
	windows := c.Windows()
	reject := func(format string, args ...any) (Plan, error) {
		return Plan{}, RefusalError(fmt.Sprintf(format, args...) + "; " + DescribeWindows(windows))
	}
	if len(windows) == 0 {
		return Plan{}, RefusalError("the repository has no backup yet")
	}
	if target.Backup != "" {
		if plan := planFromLatestBackup(windows, func(_ Window, backup Backup) bool {
			return backup.Label == target.Backup || backup.Name == target.Backup
		}); plan.Stanza != "" {
			plan.Immediate, plan.Timeline, plan.Time = true, 0, plan.Backup.Stop
			return plan, nil
		}
		return reject("backup: the repository has no backup %q", target.Backup)
	}

	// With no primary left, the end of the archive is the end of the data.
	newest := slices.MaxFunc(windows, func(a, b Window) int { return a.Until.Compare(b.Until) })
	extendsToNow := func(window Window) bool {
		return window.Open || (c.Primary == nil && window.final && window.stanza == newest.stanza)
	}
	timestamp := target.Time
	if timestamp.IsZero() {
		timestamp = now
	}
	var chosen Window
	candidates := slices.DeleteFunc(slices.Clone(windows), func(window Window) bool {
		return !target.Time.IsZero() && c.wasInterrupted(window, timestamp)
	})
	plan := planFromLatestBackup(candidates, func(window Window, backup Backup) bool {
		// A backup that ended within the last second has its start in the future.
		started := !backup.firstTimestamp().After(timestamp) || target.Time.IsZero()
		return started && (extendsToNow(window) || (!target.Time.IsZero() && !timestamp.After(window.Until)))
	})
	switch {
	case timestamp.After(now):
		return reject("time: %s is in the future", FormatTime(timestamp))
	case target.Time.IsZero() && plan.Stanza == "":
		return reject("the latest commits are not in the repository, so specify a time")
	case timestamp.Before(windows[0].From) && plan.Stanza == "":
		return reject("time: %s is before the first backup", FormatTime(timestamp))
	case plan.Stanza == "":
		return reject("time: %s is in a gap", FormatTime(timestamp))
	}
	for _, window := range windows {
		if window.stanza.Name == plan.Stanza && slices.Contains(window.backups, plan.Backup) {
			chosen = window
		}
	}
	plan.Stop, plan.Time = target.Time, timestamp
	if !chosen.Open && timestamp.After(chosen.Until) {
		plan.Time = chosen.Until
	}
	return plan, nil
}

// wasInterrupted reports whether a window's volumes may have been out of use at a timestamp. An undo of 0.1.0 or 0.2.0
// resumed its stanza, whose window then spans the time for which other volumes were in use.
func (c Catalog) wasInterrupted(window Window, timestamp time.Time) bool {
	previous, next := int64(0), int64(math.MaxInt64)
	if !window.Until.Before(timestamp) {
		next = window.Until.Unix()
	}
	for _, segment := range window.stanza.Segments {
		if time.Unix(segment.Archived, 0).Before(timestamp) {
			previous = max(previous, segment.Archived)
		} else {
			next = min(next, segment.Archived)
		}
	}
	if previous == 0 || next == timestamp.Unix() {
		return false // In a repository that was copied, every segment has the time of the copy.
	}
	lineage, _, _ := strings.Cut(window.stanza.Name, "-")
	return slices.ContainsFunc(c.Stanzas, func(other Stanza) bool {
		return other.Name != window.stanza.Name && strings.HasPrefix(other.Name, lineage+"-") &&
			slices.ContainsFunc(other.Segments, func(segment Segment) bool {
				return previous < segment.Archived && segment.Archived < next
			})
	})
}

// planFromLatestBackup plans from the latest backup that matches, and returns the zero Plan if none does.
func planFromLatestBackup(windows []Window, matches func(Window, Backup) bool) Plan {
	var plan Plan
	for _, window := range windows {
		for _, backup := range window.backups {
			if !matches(window, backup) || backup.Stop.Before(plan.Backup.Stop) {
				continue
			}
			plan = Plan{Stanza: window.stanza.Name, Version: window.stanza.Version, Backup: backup}
			if window.last.Timeline != backup.Last.Timeline {
				plan.Timeline = window.last.Timeline
			}
			if window.final {
				plan.End = window.last.Position
			}
		}
	}
	return plan
}

// DescribeWindows formats the last eight windows for a message.
func DescribeWindows(windows []Window) string {
	var parts []string
	for _, window := range windows[max(0, len(windows)-8):] {
		until := FormatTime(window.Until)
		if window.Open {
			until = "now"
		}
		parts = append(parts, FormatTime(window.From)+" to "+until)
	}
	return "what can be restored: " + strings.Join(parts, ", ")
}

// FormatTime formats a timestamp as a user would specify it.
func FormatTime(timestamp time.Time) string { return timestamp.UTC().Format(time.RFC3339Nano) }

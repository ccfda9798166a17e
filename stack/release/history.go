package release

import (
	"maps"
	"slices"
	"time"
)

// Change is one change to Record.Ran: a Job that succeeded, a restore, or a new form of the same identity. Users'
// clusters and repositories hold these, so fields may be added but never changed.
type Change struct {
	// Job is empty for any other change, which takes no time.
	Job string `json:"job,omitempty"`
	// The data changed at some time between Start and End.
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	// Before is what Ran was until then.
	Before map[Task]string `json:"before,omitempty"`
}

// TaskLog is the part of a Record that holds which migrations the data has seen, and since when.
type TaskLog struct {
	// Ran holds the identity of the migration and of the postMigration that last succeeded, in
	// this revision or before it.
	Ran map[Task]string `json:"ran,omitempty"`
	// Changes holds this revision's changes to Ran, oldest first.
	Changes []Change `json:"changes,omitempty"`
}

func (l *TaskLog) appendChange(change Change, ran map[Task]string) {
	change.Before = l.Ran
	l.Ran, l.Changes = ran, append(slices.Clip(l.Changes), change)
}

// GetRanAt returns what the data of a timestamp has seen. If a Job was running then, that cannot be known:
// the Job is returned too, and counts as done.
func (l TaskLog) GetRanAt(timestamp time.Time) (ran map[Task]string, running *Change) {
	for i, change := range l.Changes {
		switch {
		case !timestamp.Before(change.End):
		case !timestamp.After(change.Start):
			return change.Before, nil
		default:
			return l.truncate(i).Ran, &change
		}
	}
	return l.Ran, nil
}

// truncate returns the log as it was just after the change at an index, with no earlier change.
func (l TaskLog) truncate(index int) TaskLog {
	if index+1 < len(l.Changes) {
		l.Ran = l.Changes[index+1].Before
	}
	return TaskLog{Ran: l.Ran, Changes: l.Changes[index : index+1]}
}

// History holds the retained revisions, oldest first. Their plans are not needed.
type History []Revision

// FindLog returns the log of the revision that was the latest at a timestamp, unless that one may have been pruned.
func (h History) FindLog(timestamp time.Time) (TaskLog, bool) {
	for i, revision := range slices.Backward(h) {
		if !revision.Began.After(timestamp) {
			return h.getLog(i), i+1 == len(h) || h[i+1].Number == revision.Number+1
		}
	}
	return TaskLog{}, false
}

// getLog adds, from the revision before, the change that 0.1.0 and 0.2.0 did not record.
func (h History) getLog(index int) TaskLog {
	revision, log := h[index], h[index].TaskLog
	inherited, _ := log.GetRanAt(time.Time{})
	if index == 0 || h[index-1].Number != revision.Number-1 || maps.Equal(inherited, h[index-1].Ran) {
		return log
	}
	change := Change{Start: revision.Since, End: revision.Since, Before: h[index-1].Ran}
	if revision.Restore == "" && inherited[Migration] != change.Before[Migration] {
		change.Job, change.Start = string(Migration), latestTime(revision.Began, revision.RestorePoint)
		if change.End.IsZero() && revision.Failure != "" {
			change.End = revision.Resumed
		} else if change.End.IsZero() && index+1 < len(h) {
			change.End = h[index+1].Began
		}
		change.End = latestTime(change.End, change.Start.Add(time.Second))
	}
	log.Changes = append([]Change{change}, log.Changes...)
	return log
}

// RepositoryEntry is what a repository must store for the timestamps from Since until the next entry.
type RepositoryEntry struct {
	Since time.Time
	// Revision is the last successful one. Log, if set, replaces that of its record.
	Revision int64
	Log      *TaskLog
}

// ListRepositoryEntries returns an entry for each revision that succeeded, and for each migration that did. A repository
// orders them by whole seconds, so no migration's entry shares its second with another.
func (h History) ListRepositoryEntries() []RepositoryEntry {
	var entries []RepositoryEntry
	for index, revision := range h {
		log := h.getLog(index)
		addChanges := func(afterSuccess bool) {
			for i, change := range log.Changes {
				isAfterSuccess := revision.Phase == Succeeded && change.End.After(revision.Since)
				if change.Job == "" || len(entries) == 0 || afterSuccess != isAfterSuccess {
					continue
				}
				previous := entries[len(entries)-1]
				since := latestTime(change.Start.Truncate(time.Second),
					previous.Since.Truncate(time.Second).Add(time.Second))
				entries = append(entries, RepositoryEntry{
					Since: since, Revision: previous.Revision, Log: new(log.truncate(i)),
				})
			}
		}
		addChanges(false)
		if revision.Phase != Succeeded {
			// If it failed in its observation period, the repository has it as the one that runs.
			if !revision.ObservedUntil.IsZero() && len(entries) > 0 {
				since := latestTime(revision.ObservedUntil, revision.Since.Add(time.Second)).Truncate(time.Second)
				entries = append(entries, RepositoryEntry{since, entries[len(entries)-1].Revision, &TaskLog{Ran: log.Ran}})
			}
			continue
		}
		entries = slices.DeleteFunc(entries, func(entry RepositoryEntry) bool {
			return entry.Log != nil && !entry.Since.Before(revision.Since.Truncate(time.Second))
		})
		entries = append(entries, RepositoryEntry{Since: revision.Since, Revision: revision.Number})
		addChanges(true)
	}
	return entries
}

func latestTime(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

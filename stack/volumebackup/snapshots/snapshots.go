// Package snapshots decides which of a volume's snapshots restore a target, and which have expired. It is pure.
// Repositories hold the tags that it defines, so they may be extended but never changed.
package snapshots

import (
	"slices"
	"strings"
	"time"
)

// Epoch is the time for which one claim has held a volume. A restore, an undo and a lost claim each begin one, and
// snapshots of two epochs are never combined.
type Epoch struct {
	// Lineage identifies the Stack's data. Another lineage in a repository is that of an earlier Stack of the same name,
	// which may still run elsewhere, so its snapshots are never deleted.
	Lineage string    `json:"lineage"`
	Since   time.Time `json:"since"`
	// IsRestored is false if the claim began empty, or with files that came from no snapshot.
	IsRestored bool `json:"restored,omitempty"`
}

// Snapshot is one of restic's.
type Snapshot struct {
	ID    string    `json:"id"`
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	Tags  []string  `json:"-"`
	Epoch Epoch     `json:"epoch"`
	// IsIncomplete says that it lacks files that could not be read.
	IsIncomplete bool `json:"incomplete,omitempty"`

	AddedBytes int64 `json:"addedBytes"`
	TotalBytes int64 `json:"totalBytes"`
	FileCount  int64 `json:"fileCount"`
}

const (
	lineagePrefix    = "lineage="
	sincePrefix      = "since="
	incompletePrefix = "incomplete="
	restoredTag      = "restored"
	// firstTag marks the first snapshot of an epoch.
	firstTag = "first"
)

// FormatBackupTag returns the tag of the snapshots of a StackBackup, by its name or its database backup's label.
func FormatBackupTag(name string) string { return "backup=" + name }

// FormatTimeTag returns the tag of a snapshot that stands for exactly one timestamp, such as a restore point.
func FormatTimeTag(timestamp time.Time) string { return "at=" + formatTime(timestamp) }

// FormatRequestTag returns the tag by which a repeated request finds its snapshot.
func FormatRequestTag(id string) string { return "request=" + id }

// FormatIncompleteTag returns the tag that marks both its own snapshot and an earlier one as incomplete. A snapshot's
// tags cannot be changed without an exclusive lock.
func FormatIncompleteTag(earlierID string) string { return incompletePrefix + earlierID }

func formatTime(timestamp time.Time) string { return timestamp.UTC().Format(time.RFC3339Nano) }

// List holds a repository's snapshots, oldest first.
type List []Snapshot

// NewList sorts snapshots, and sets the fields that their tags determine. It omits those that Brolly has not taken.
func NewList(all []Snapshot) List {
	var list List
	incomplete := map[string]bool{}
	for _, snapshot := range all {
		for _, tag := range snapshot.Tags {
			if text, isSince := strings.CutPrefix(tag, sincePrefix); isSince {
				snapshot.Epoch.Since, _ = time.Parse(time.RFC3339, text) // Anything else is someone else's tag.
			} else if lineage, isLineage := strings.CutPrefix(tag, lineagePrefix); isLineage {
				snapshot.Epoch.Lineage = lineage
			} else if earlier, isIncomplete := strings.CutPrefix(tag, incompletePrefix); isIncomplete {
				incomplete[earlier], incomplete[snapshot.ID] = true, true
			}
		}
		snapshot.Epoch.IsRestored = slices.Contains(snapshot.Tags, restoredTag)
		if !snapshot.Epoch.Since.IsZero() {
			list = append(list, snapshot)
		}
	}
	for i := range list {
		list[i].IsIncomplete = incomplete[list[i].ID]
	}
	slices.SortStableFunc(list, func(a, b Snapshot) int { return a.Start.Compare(b.Start) })
	return list
}

// BuildTags returns the tags of an epoch's next snapshot.
func (l List) BuildTags(epoch Epoch) []string {
	tags := []string{lineagePrefix + epoch.Lineage, sincePrefix + formatTime(epoch.Since)}
	if epoch.IsRestored {
		tags = append(tags, restoredTag)
	}
	if len(l.SelectEpoch(epoch)) == 0 {
		tags = append(tags, firstTag)
	}
	return tags
}

func (l List) filter(matches func(Snapshot) bool) List {
	return slices.DeleteFunc(slices.Clone(l), func(snapshot Snapshot) bool { return !matches(snapshot) })
}

// SelectEpoch returns the snapshots of an epoch.
func (l List) SelectEpoch(epoch Epoch) List {
	return l.filter(func(snapshot Snapshot) bool { return snapshot.Epoch.Since.Equal(epoch.Since) })
}

// SelectLineage returns the snapshots of a lineage.
func (l List) SelectLineage(lineage string) List {
	return l.filter(func(snapshot Snapshot) bool { return snapshot.Epoch.Lineage == lineage })
}

// Last returns the latest snapshot, or nil.
func (l List) Last() *Snapshot {
	if len(l) == 0 {
		return nil
	}
	return &l[len(l)-1]
}

// FindByTags returns the latest snapshot that has the first of the tags that any has, or nil.
func (l List) FindByTags(tags ...string) *Snapshot {
	for _, tag := range tags {
		if found := l.filter(func(snapshot Snapshot) bool { return slices.Contains(snapshot.Tags, tag) }).Last(); found != nil {
			return found
		}
	}
	return nil
}

// listEpochs returns the epochs that have snapshots, oldest first.
func (l List) listEpochs() []Epoch {
	var epochs []Epoch
	for _, snapshot := range l {
		epochs = append(epochs, snapshot.Epoch)
	}
	slices.SortFunc(epochs, func(a, b Epoch) int { return a.Since.Compare(b.Since) })
	return slices.CompactFunc(epochs, func(a, b Epoch) bool { return a.Since.Equal(b.Since) })
}

// selectEpochAt returns the snapshots of the claim that was in use at a timestamp.
func (l List) selectEpochAt(timestamp time.Time) List {
	for _, epoch := range slices.Backward(l.listEpochs()) {
		if !epoch.Since.After(timestamp) {
			return l.SelectEpoch(epoch)
		}
	}
	return nil
}

// GetOldestRestorable returns the timestamp before which none can be restored, or the zero time.
func (l List) GetOldestRestorable() time.Time {
	if epochs := l.listEpochs(); len(epochs) > 0 {
		return l.SelectEpoch(epochs[0])[0].getFirstCovered()
	}
	return time.Time{}
}

// GetFirstRestorable returns the timestamp from which every later one can be restored, or the zero time.
func (l List) GetFirstRestorable() (first time.Time) {
	for _, epoch := range slices.Backward(l.listEpochs()) {
		oldest := l.SelectEpoch(epoch)[0]
		first = oldest.getFirstCovered()
		if !oldest.coversEpochStart() {
			break
		}
	}
	return first
}

func (s Snapshot) getFirstCovered() time.Time {
	if s.coversEpochStart() {
		return s.Epoch.Since
	}
	return s.End
}

// coversEpochStart reports whether a snapshot alone restores the time between its epoch's start and itself.
func (s Snapshot) coversEpochStart() bool {
	return s.Epoch.IsRestored && slices.Contains(s.Tags, firstTag)
}

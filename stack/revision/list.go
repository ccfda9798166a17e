package revision

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/stack/release"
)

// BootstrapRestoreID is the Record.Restore of a revision that came with the database's bootstrap.
const BootstrapRestoreID = "bootstrap"

// List holds a Stack's revisions, oldest first. Each method that returns a revision returns nil if there is none.
type List []*Revision

// NewList returns copies of the revisions, in order.
func NewList(revisions []*Revision) List {
	list := make(List, len(revisions))
	for i, stored := range revisions {
		list[i] = &Revision{Object: stored.Object, decodeOnce: stored.decodeOnce}
	}
	slices.SortFunc(list, func(a, b *Revision) int { return cmp.Compare(a.Number(), b.Number()) })
	for _, stored := range list {
		stored.latest = list.Latest()
	}
	return list
}

// Latest returns the target of the current release.
func (l List) Latest() *Revision {
	if len(l) == 0 {
		return nil
	}
	return l[len(l)-1]
}

// FindLastSuccessful returns the latest revision that succeeded.
func (l List) FindLastSuccessful() *Revision {
	return l.Find(func(_ *Revision, record release.Record) bool { return record.Phase == release.Succeeded })
}

// FindPrevious returns the latest revision that succeeded, other than the latest of all.
func (l List) FindPrevious() *Revision {
	if len(l) == 0 {
		return nil
	}
	return l[:len(l)-1].FindLastSuccessful()
}

// Find returns the latest revision that has a readable record and matches.
func (l List) Find(matches func(*Revision, release.Record) bool) *Revision {
	for _, candidate := range slices.Backward(l) {
		record, err := candidate.ReadRecord()
		if err == nil && matches(candidate, record) {
			return candidate
		}
	}
	return nil
}

// FindByNumber returns the revision of a number, if its record is readable.
func (l List) FindByNumber(number int64) *Revision {
	return l.Find(func(candidate *Revision, _ release.Record) bool { return candidate.Number() == number })
}

// FindByPods returns the latest revision that gives a component the pods of a digest.
func (l List) FindByPods(component, podsDigest string) *Revision {
	return l.Find(func(candidate *Revision, _ release.Record) bool { return candidate.HasPods(component, podsDigest) })
}

// FindRollbackSource returns the successful revision that the Stack's rollback annotation names. Any text may follow
// a slash, so that one revision can be requested twice.
func (l List) FindRollbackSource(stack *v1.Stack) *Revision {
	number, _, _ := strings.Cut(stack.Annotations[v1.RequestRollback], "/")
	for _, candidate := range l {
		if strconv.FormatInt(candidate.Number(), 10) == number && candidate.HasSucceeded() {
			return candidate
		}
	}
	return nil
}

// FindRunningAt returns the revision that was the last successful one at timestamp. If beforeNumber is not 0, only
// lower numbers count.
func (l List) FindRunningAt(timestamp time.Time, beforeNumber int64) *Revision {
	return l.Find(func(candidate *Revision, record release.Record) bool {
		// The timestamps of a backup, and of a repository's revision, are whole seconds.
		hadSucceeded := record.Phase == release.Succeeded && !record.Since.Truncate(time.Second).After(timestamp)
		return hadSucceeded && (beforeNumber == 0 || candidate.Number() < beforeNumber)
	})
}

// IsBootstrapped reports whether the content of candidate, which may be nil, came with the database's bootstrap.
func (l List) IsBootstrapped(candidate *Revision) bool {
	if candidate == nil {
		return false
	}
	record, err := candidate.ReadRecord()
	if err != nil || record.Restore == BootstrapRestoreID || record.From == 0 || record.From >= candidate.Number() {
		return record.Restore == BootstrapRestoreID
	}
	return l.IsBootstrapped(l.FindByNumber(record.From))
}

// ReadHistory returns the records that are readable.
func (l List) ReadHistory() release.History {
	var history release.History
	for _, stored := range l {
		if record, err := stored.ReadRecord(); err == nil {
			history = append(history, release.Revision{Number: stored.Number(), Record: record})
		}
	}
	return history
}

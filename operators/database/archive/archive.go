// Package archive computes, from a repository's contents, which timestamps can be restored and how. It is pure. The
// operator and released images exchange its types, so fields may be added but never changed.
package archive

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

// Stanza is the history of one set of volumes. Each initdb, restore, undo and upgrade starts a new one,
// so that its timelines come from failovers alone, and no two are in use at one time.
type Stanza struct {
	Name    string
	Version int
	// Own reports whether this database wrote it, and not an earlier one of its name.
	Own bool
	// Backups is in order, oldest first.
	Backups  []Backup
	Segments []Segment
	// Histories holds the timelines whose history files are archived.
	Histories []uint32
}

// Backup is one backup set.
type Backup struct {
	Label string `json:"label"`
	Full  bool   `json:"full,omitempty"`
	// Request and Name are the ID and the name of the request that caused it, if there was one.
	Request string    `json:"request,omitempty"`
	Name    string    `json:"name,omitempty"`
	Start   time.Time `json:"start"`
	Stop    time.Time `json:"stop"`
	// Size is what it added to the repository, and DatabaseSize what it restores.
	Size         int64 `json:"size"`
	DatabaseSize int64 `json:"databaseSize"`

	// First and Last are the WAL that it needs to become consistent.
	First Segment `json:"-"`
	Last  Segment `json:"-"`
}

// firstTimestamp returns the first timestamp that the backup can restore. Its stop time is truncated to whole seconds.
func (b Backup) firstTimestamp() time.Time { return b.Stop.Add(time.Second) }

// SegmentSize is that of a file of WAL, in bytes.
const SegmentSize = 16 << 20

// Segment is one file of WAL.
type Segment struct {
	Timeline uint32
	// Position counts segments of 16 MB. It continues across timelines.
	Position uint64
	// Archived is a Unix time, in seconds.
	Archived int64
}

// ParseSegment parses a segment's file name, and reports whether name is one.
func ParseSegment(name string) (Segment, bool) {
	if len(name) != 24 {
		return Segment{}, false
	}
	timeline, timelineErr := strconv.ParseUint(name[:8], 16, 32)
	location, locationErr := strconv.ParseUint(name[8:], 16, 64)
	segment := Segment{Timeline: uint32(timeline), Position: location>>32<<8 | location&0xff}
	return segment, timelineErr == nil && locationErr == nil
}

// Window is an interval in which any timestamp can be restored.
type Window struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
	// Open reports whether it is still growing, and so extends to the present.
	Open bool `json:"open,omitempty"`

	stanza  *Stanza
	backups []Backup
	last    Segment
	// final reports whether nothing was archived in its stanza after it.
	final bool
}

// findLatestHistory returns the segments that lead to the latest timeline, without those that a former primary wrote
// after a failover.
func (s *Stanza) findLatestHistory() []Segment {
	sorted := slices.SortedFunc(slices.Values(s.Segments), func(a, b Segment) int {
		return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(b.Timeline, a.Timeline))
	})
	var path []Segment
	for _, segment := range sorted {
		if n := len(path); n == 0 || (segment.Position > path[n-1].Position && segment.Timeline >= path[n-1].Timeline) {
			path = append(path, segment)
		}
	}
	return path
}

// computeWindows returns a window for each contiguous range of WAL that contains a complete backup.
func (s *Stanza) computeWindows() []Window {
	var windows []Window
	path, start := s.findLatestHistory(), 0
	for i, segment := range path {
		if i+1 < len(path) {
			next := path[i+1]
			if next.Position == segment.Position+1 &&
				(next.Timeline == segment.Timeline || slices.Contains(s.Histories, next.Timeline)) {
				continue
			}
		}
		contiguous := path[start : i+1]
		start = i + 1
		contains := func(needed Segment) bool {
			return needed.Position >= contiguous[0].Position && needed.Position <= segment.Position &&
				contiguous[needed.Position-contiguous[0].Position].Timeline == needed.Timeline
		}
		backups := slices.DeleteFunc(slices.Clone(s.Backups), func(backup Backup) bool {
			return !contains(backup.First) || !contains(backup.Last)
		})
		if len(backups) > 0 {
			until := slices.MaxFunc([]time.Time{time.Unix(segment.Archived, 0).UTC(),
				backups[len(backups)-1].firstTimestamp()}, time.Time.Compare)
			windows = append(windows, Window{
				From: backups[0].firstTimestamp(), Until: until, stanza: s, backups: backups, last: segment,
				final: start == len(path),
			})
		}
	}
	return windows
}

// Primary is the archiver status of the running database.
type Primary struct {
	Stanza string
	// ArchivedPosition is the position up to which it has archived its WAL, or dropped it.
	ArchivedPosition uint64
	// ArchivingFailed reports whether its last attempt to archive failed.
	ArchivingFailed bool
}

// Catalog is what a repository holds.
type Catalog struct {
	Stanzas []Stanza
	// Primary is nil if no primary can be queried.
	Primary *Primary
}

// Windows returns all that can be restored, oldest first.
func (c Catalog) Windows() []Window {
	var all []Window
	for i := range c.Stanzas {
		for _, window := range c.Stanzas[i].computeWindows() {
			window.Open = c.isCurrent(window) && !c.Primary.ArchivingFailed
			all = append(all, window)
		}
	}
	slices.SortFunc(all, func(a, b Window) int { return a.From.Compare(b.From) })
	// An earlier database of this name may still run elsewhere. Its history ends where this one's starts.
	if own := slices.IndexFunc(all, func(window Window) bool { return window.stanza.Own }); own >= 0 {
		for i, window := range all[:own] {
			if window.Until.After(all[own].From) {
				all[i].Until = all[own].From
			}
		}
		all = append(all[:own], slices.DeleteFunc(all[own:], func(window Window) bool { return !window.stanza.Own })...)
	}
	return all
}

func (c Catalog) isCurrent(window Window) bool {
	return c.Primary != nil && window.stanza.Name == c.Primary.Stanza && window.final &&
		window.last.Position >= c.Primary.ArchivedPosition
}

// Base returns the backups from which the primary's present can be reached, oldest first. With
// none, it needs a new one.
func (c Catalog) Base() []Backup {
	for _, window := range c.Windows() {
		if c.isCurrent(window) {
			return window.backups
		}
	}
	return nil
}

package backrest

import (
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"brolly.dev/brolly/operators/database/archive"
)

// Reader reads a repository. An archive has thousands of files for each day, so it lists again
// only the directories that may have grown.
type Reader struct {
	// Lineage starts the names of this database's own stanzas.
	Lineage string

	stanzas []stanzaInfo
	// listed holds the segments in each directory of each archive.
	listed    map[string]map[string][]archive.Segment
	histories map[string][]uint32
}

// ClearCache clears the cached listings, as is necessary after a backup or an expiry.
func (r *Reader) ClearCache() { r.listed = nil }

// Read returns the stanzas. activeStanza names the one that is being written to.
func (r *Reader) Read(ctx context.Context, activeStanza string) ([]archive.Stanza, error) {
	if r.listed == nil {
		stanzas, err := queryInfo(ctx)
		if err != nil {
			return nil, err
		}
		r.stanzas, r.listed, r.histories = stanzas, map[string]map[string][]archive.Segment{}, map[string][]uint32{}
	}
	var all []archive.Stanza
	for _, found := range r.stanzas {
		if len(found.Archive) == 0 || len(found.DB) == 0 {
			continue // Its creation was interrupted.
		}
		dir := path.Join("archive", found.Name, found.Archive[0].ID)
		if r.listed[dir] == nil || found.Name == activeStanza {
			if err := r.list(ctx, dir); err != nil {
				r.ClearCache()
				return nil, err
			}
		}
		stanza := found.toStanza()
		stanza.Own = r.Lineage != "" && strings.HasPrefix(found.Name, r.Lineage+"-")
		stanza.Segments, stanza.Histories = slices.Concat(slices.Collect(maps.Values(r.listed[dir]))...), r.histories[dir]
		all = append(all, stanza)
	}
	return all, nil
}

func (r *Reader) list(ctx context.Context, dir string) error {
	entries, err := List(ctx, dir)
	if err != nil {
		return err
	}
	newest := slices.Max(append(slices.Collect(maps.Keys(r.listed[dir])), ""))
	listed, histories := map[string][]archive.Segment{}, []uint32{}
	for name, entry := range entries {
		timeline, err := strconv.ParseUint(strings.TrimSuffix(name, ".history"), 16, 32)
		if err == nil && entry.Type == "file" {
			histories = append(histories, uint32(timeline))
		}
		if entry.Type != "path" {
			continue
		}
		listed[name] = r.listed[dir][name]
		if listed[name] == nil || name >= newest {
			if listed[name], err = listSegments(ctx, path.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	r.listed[dir], r.histories[dir] = listed, histories
	return nil
}

func listSegments(ctx context.Context, dir string) ([]archive.Segment, error) {
	files, err := List(ctx, dir)
	var all []archive.Segment
	for name, file := range files {
		// A checksum follows the name. A file that is still being written ends in .tmp.
		base, _, _ := strings.Cut(name, "-")
		if segment, ok := archive.ParseSegment(base); ok && !strings.HasSuffix(name, ".tmp") {
			segment.Archived = file.Time
			all = append(all, segment)
		}
	}
	return all, err
}

package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/stack/compose"
)

// groupImmediateFields returns the fields of a spec that apply at once, grouped by the prefix of their paths.
func groupImmediateFields(spec *v1.StackSpec) map[string]any {
	selected := compose.SelectImmediate(spec, compose.ForPlan)
	groups := map[string]any{"": selected}
	if selected.Database != nil {
		groups["database."] = selected.Database
	}
	if server := selected.Server; server != nil {
		groups["server."], groups["server.expose."] = server, server.Expose
		server.Expose = nil
	}
	for _, service := range selected.Services {
		groups["services["+service.Name+"]."] = service
	}
	for _, volume := range selected.Volumes {
		groups["volumes["+volume.Name+"]."] = volume
	}
	// Adding or removing one of these is a release.
	selected.Database, selected.Server, selected.Services, selected.Volumes = nil, nil, nil, nil
	selected.Migration, selected.Verify, selected.PostMigration = nil, nil, nil
	return groups
}

// listLoweredSizes returns a note for each lowered size, as claims do not shrink.
func listLoweredSizes(before, after *v1.StackSpec) []string {
	getSizes := func(spec *v1.StackSpec) map[string]*resource.Quantity {
		sizes := map[string]*resource.Quantity{}
		for _, volume := range spec.Volumes {
			sizes["volumes["+volume.Name+"].size"] = volume.Size
		}
		if database := spec.Database; database != nil {
			sizes["database.storage.size"] = database.Storage.Size
			sizes["database.backup.storage.size"] = ptr.Deref(database.Backup.Storage, v1.RepositoryStorage{}).Size
		}
		return sizes
	}
	var notes []string
	previous := getSizes(before)
	for path, size := range getSizes(after) {
		if size != nil && previous[path] != nil && size.Cmp(*previous[path]) < 0 {
			notes = append(notes, fmt.Sprintf("%s: a volume cannot shrink, so a claim that is larger than %s keeps its size", path, size))
		}
	}
	slices.Sort(notes)
	return notes
}

// listDifferences describes each field that differs, in the groups that both have.
func listDifferences(before, after map[string]any) []string {
	var found []string
	for path, part := range after {
		oldGroup, existed := before[path]
		var previous, current map[string]json.RawMessage
		err := errors.Join(json.Unmarshal(digest.Marshal(oldGroup), &previous),
			json.Unmarshal(digest.Marshal(part), &current))
		if !existed || err != nil {
			continue
		}
		for name := range sets.KeySet(previous).Union(sets.KeySet(current)) {
			if !bytes.Equal(previous[name], current[name]) {
				found = append(found, fmt.Sprintf("%s%s: %s -> %s", path, name, cmp.Or(string(previous[name]), "unset"),
					cmp.Or(string(current[name]), "unset")))
			}
		}
	}
	slices.Sort(found)
	return found
}

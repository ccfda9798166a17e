package repository

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/archive"
	"brolly.dev/brolly/operators/database/backrest"
)

// A revision file is named <since>_<id>.json in RevisionDir, so that names sort by time.
const (
	RevisionDir     = "revisions"
	timestampLayout = "20060102T150405Z"
)

// RevisionFiles holds the sorted names of the revision files in a repository.
type RevisionFiles []string

// ListRevisionFiles lists the revision files in the configured repository.
func ListRevisionFiles(ctx context.Context) (RevisionFiles, error) {
	entries, err := backrest.List(ctx, RevisionDir)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(entries)),
		func(name string) bool { return path.Ext(name) != ".json" }), err
}

// IDs returns the ID of each file.
func (f RevisionFiles) IDs() []string {
	var ids []string
	for _, name := range f {
		_, id, _ := strings.Cut(strings.TrimSuffix(name, ".json"), "_")
		ids = append(ids, id)
	}
	return ids
}

// Until returns the files whose revision had started at timestamp.
func (f RevisionFiles) Until(timestamp time.Time) RevisionFiles {
	end, _ := slices.BinarySearch(f, timestamp.Add(time.Second).UTC().Format(timestampLayout))
	return f[:end]
}

// StoreRevisionFile writes a revision file to the configured repository.
func StoreRevisionFile(ctx context.Context, id string, file *agentapi.RevisionFile) error {
	content, err := json.Marshal(file)
	if err != nil {
		return err
	}
	return backrest.Files{}.Put(ctx, path.Join(RevisionDir, file.Since.UTC().Format(timestampLayout)+"_"+id+".json"),
		content)
}

// PlanRestore returns the plan that restores target, and the revision file that applies to it.
func PlanRestore(ctx context.Context, catalog archive.Catalog, target archive.Target,
	now time.Time) (agentapi.PlanResponse, error) {
	chosen, err := catalog.Plan(target, now)
	if refusal, refused := errors.AsType[archive.RefusalError](err); refused {
		return agentapi.PlanResponse{Refusal: string(refusal)}, nil
	}
	result, timestamp := agentapi.PlanResponse{Plan: chosen}, chosen.Time
	// A revision file is stored only after all the WAL before it. So one that is later than the archive's end shows
	// that the data did not change until then.
	if !chosen.Immediate && chosen.Stop.IsZero() {
		timestamp = now
	} else if !chosen.Immediate {
		timestamp = chosen.Stop
	}
	all, err := ListRevisionFiles(ctx)
	all = all.Until(timestamp)
	if err != nil || len(all) == 0 {
		return result, err
	}
	content, err := backrest.Files{Passphrase: readPassphrase()}.Get(ctx, path.Join(RevisionDir, all[len(all)-1]))
	if err == nil {
		err = json.Unmarshal(content, &result.RevisionFile)
	}
	if err == nil && result.RevisionFile.Since.After(result.Time) {
		result.Time = result.RevisionFile.Since
	}
	return result, err
}

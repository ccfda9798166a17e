package repohost

import (
	"context"
	"errors"
	"path"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"

	"brolly.dev/brolly/operators/database/backrest"
)

// createStanza removes the stanza if it fails, so that a retry can succeed: pgBackRest permanently rejects a stanza
// whose creation was interrupted. A stanza that holds a backup is never removed.
func createStanza(ctx context.Context, name string, flags []string) error {
	// Each of the primary's attempts to archive holds a lock that stanza-create needs.
	_, err := backoff.Retry(ctx, func() ([]byte, error) {
		output, err := backrest.Run(ctx, append([]string{"stanza-create"}, flags...)...)
		if err != nil && !strings.Contains(err.Error(), "unable to acquire lock") {
			err = backoff.Permanent(err)
		}
		return output, err
	}, backoff.WithMaxElapsedTime(2*time.Minute))
	if err != nil {
		if backups, listErr := listDirectories(ctx, "backup/"+name); listErr == nil && len(backups) == 0 {
			_ = removeStanza(ctx, name) // On failure the next attempt fails too, and retries this.
		}
	}
	return backoff.LastError(err)
}

// removeStanza can be interrupted at any point. The stanza is listed until all its data has gone,
// and never has backup.info without archive.info, for which pgBackRest reports the repository as unreadable.
func removeStanza(ctx context.Context, name string) error {
	archives, archiveErr := listDirectories(ctx, "archive/"+name)
	backups, err := listDirectories(ctx, "backup/"+name)
	if err = errors.Join(err, archiveErr); err != nil {
		return err
	}
	for _, dir := range append(append(archives, backups...), "backup/"+name, "archive/"+name) {
		if err := backrest.Remove(ctx, dir); err != nil {
			return err
		}
	}
	return nil
}

func listDirectories(ctx context.Context, parent string) (found []string, err error) {
	entries, err := backrest.List(ctx, parent)
	for name, entry := range entries {
		if entry.Type == "path" {
			found = append(found, path.Join(parent, name))
		}
	}
	return found, err
}

package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
	"brolly.dev/brolly/stack/volumebackup/snapshots"
)

// lostAndFound belongs to the file system, and only root can read it.
const lostAndFound = "lost+found"

var (
	errNoRepository    = newReasonError(v1.ReasonRepositoryUnreadable, "the repository does not exist")
	errWrongPassphrase = newReasonError(v1.ReasonRepositoryUnreadable, "s3.encryptionSecretName: the repository has another passphrase")
)

// summary is restic's account of a snapshot.
type summary struct {
	ID         string    `json:"snapshot_id"`
	Start      time.Time `json:"backup_start"`
	End        time.Time `json:"backup_end"`
	AddedBytes int64     `json:"data_added_packed"`
	TotalBytes int64     `json:"total_bytes_processed"`
	FileCount  int64     `json:"total_files_processed"`
}

func (s summary) buildSnapshot(id string, tags []string) snapshots.Snapshot {
	return snapshots.Snapshot{
		ID: id, Start: s.Start, End: s.End, Tags: tags, AddedBytes: s.AddedBytes, TotalBytes: s.TotalBytes, FileCount: s.FileCount,
	}
}

// listSnapshots returns errNoRepository if there is none.
func (r *repository) listSnapshots(ctx context.Context) (snapshots.List, error) {
	if err := r.checkBucket(ctx); err != nil {
		return nil, err
	}
	var output bytes.Buffer
	switch err := r.run(ctx, nil, &output, "snapshots", "--no-lock"); {
	case hasExitCode(err, exitNoRepository):
		return nil, errNoRepository
	case hasExitCode(err, exitWrongPassword):
		return nil, errWrongPassphrase
	case err != nil:
		return nil, newReasonError(v1.ReasonRepositoryUnreadable, "cannot read the repository: %v", err)
	}
	var listed []struct {
		ID      string
		Tags    []string
		Summary summary
	}
	err := json.Unmarshal(output.Bytes(), &listed)
	var all []snapshots.Snapshot
	for _, snapshot := range listed {
		all = append(all, snapshot.Summary.buildSnapshot(snapshot.ID, snapshot.Tags))
	}
	return snapshots.NewList(all), err
}

func (r *repository) initialize(ctx context.Context) error {
	if err := r.run(ctx, nil, nil, "init"); err != nil || r.bucket != nil {
		return err
	}
	// restic gives the group access to new files if the repository's config file has that.
	return filepath.WalkDir(r.env["RESTIC_REPOSITORY"], func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		mode := fs.FileMode(0o440)
		if entry.IsDir() {
			mode = fs.ModeSetgid | 0o770
		}
		return os.Chmod(name, mode) //nolint:gosec // Only this pod has the directory.
	})
}

func (r *repository) backUp(ctx context.Context, task agentapi.Backup) (agentapi.Result, error) {
	list, err := r.listSnapshots(ctx)
	if errors.Is(err, errNoRepository) && task.Initialize {
		err = r.initialize(ctx)
	}
	if err != nil {
		return agentapi.Result{}, describeBackupError(err)
	}
	snapshot := list.FindByTags(snapshots.FormatRequestTag(task.RequestID))
	if snapshot == nil {
		snapshot, list, err = r.takeSnapshot(ctx, list, task)
	} else if snapshot.IsIncomplete {
		err = newReasonError(v1.ReasonFilesUnreadable, "the snapshot lacks files that could not be read")
	}
	if task.RetentionDays > 0 && ctx.Err() == nil {
		var expiryErr error
		list, expiryErr = r.expire(ctx, list, task, isDiskFull(err))
		if err == nil && expiryErr != nil {
			err = fmt.Errorf("deleting expired snapshots: %w", expiryErr)
		}
	}
	catalog := agentapi.Catalog{
		Count:           int32(len(list)), //nolint:gosec // It is far smaller.
		FirstRestorable: list.GetFirstRestorable(), OldestRestorable: list.GetOldestRestorable(),
	}
	return agentapi.Result{Snapshot: snapshot, Catalog: catalog}, describeBackupError(err)
}

func describeBackupError(err error) error {
	if isDiskFull(err) {
		return newReasonError(v1.ReasonRepositoryFull, "the repository is full: raise volumeBackup.storage.size")
	}
	return err
}

// takeSnapshot returns a new snapshot, and the list with it. It returns both with an error if files could not be read.
func (r *repository) takeSnapshot(ctx context.Context, list snapshots.List, task agentapi.Backup) (*snapshots.Snapshot, snapshots.List, error) {
	tags := slices.Concat(list.BuildTags(task.Epoch), task.Tags)
	if task.RequestID != "" {
		tags = append(tags, snapshots.FormatRequestTag(task.RequestID))
	}
	taken, err := r.runBackup(ctx, list.SelectEpoch(task.Epoch).Last(), tags)
	if hasExitCode(err, exitIncomplete) && taken != nil {
		list = append(list, *taken)
		unreadable := newReasonError(v1.ReasonFilesUnreadable,
			"the snapshot lacks files that user %d cannot read: set volumeBackup.securityContext.runAsUser; the first error: %v", os.Getuid(), err)
		if taken, err = r.runBackup(ctx, taken, append(tags, snapshots.FormatIncompleteTag(taken.ID))); taken != nil {
			err = unreadable
		}
	}
	if taken == nil {
		return nil, list, err
	}
	list = snapshots.NewList(append(list, *taken))
	return &list[slices.IndexFunc(list, func(snapshot snapshots.Snapshot) bool { return snapshot.ID == taken.ID })], list, err
}

// runBackup reads only the files that differ from parent, which may be nil.
func (r *repository) runBackup(ctx context.Context, parent *snapshots.Snapshot, tags []string) (*snapshots.Snapshot, error) {
	args := []string{"backup", r.dirs.volume, "--host=brolly", "--no-scan", "--exclude=" + path.Join(r.dirs.volume, lostAndFound)}
	if parent != nil {
		args = append(args, "--parent="+parent.ID)
	} else {
		args = append(args, "--force")
	}
	for _, tag := range tags {
		args = append(args, "--tag="+tag)
	}
	output, err := r.runLocked(ctx, nil, args...)
	var result summary
	if decodeErr := json.Unmarshal(output, &result); result.ID == "" {
		if err == nil {
			err = errors.Join(errors.New("restic has reported no snapshot"), decodeErr)
		}
		return nil, err
	}
	log.Printf("snapshot %.8s has %d files, and added %d bytes", result.ID, result.FileCount, result.AddedBytes)
	return new(result.buildSnapshot(result.ID, tags)), err
}

// expire deletes expired snapshots, and returns the others. Unless isFull is set, it does so once a day, as it needs the
// exclusive lock.
func (r *repository) expire(ctx context.Context, list snapshots.List, task agentapi.Backup, isFull bool) (snapshots.List, error) {
	const day = 24 * time.Hour
	cutoff, own := time.Now().Add(-time.Duration(task.RetentionDays)*day), list.SelectLineage(task.Epoch.Lineage)
	if !isFull && len(own.ListExpired(cutoff.Add(-day))) == 0 {
		return list, nil
	}
	expired := own.ListExpired(cutoff)
	args := []string{"prune"} // A backup that has filled the repository leaves data that no snapshot uses.
	if len(expired) > 0 {
		args = []string{"forget", "--prune"}
	}
	if isFull {
		args = append(args, "--max-repack-size=0")
	}
	for _, snapshot := range expired {
		args = append(args, snapshot.ID)
	}
	err := r.run(ctx, nil, nil, "unlock")
	if err == nil {
		err = r.run(ctx, nil, nil, args...)
	}
	if hasExitCode(err, exitLocked) {
		return list, nil // Another backup runs, or was killed less than 30 minutes ago. The next one tries again.
	} else if err != nil {
		return list, err
	}
	return r.listSnapshots(ctx)
}

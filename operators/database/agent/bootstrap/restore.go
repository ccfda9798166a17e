package bootstrap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/jackc/pgx/v5"

	"brolly.dev/brolly/operators/database/agent/disk"
	"brolly.dev/brolly/operators/database/agent/httpserver"
	"brolly.dev/brolly/operators/database/agent/pgserver"
	"brolly.dev/brolly/operators/database/agent/repository"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/archive"
	"brolly.dev/brolly/operators/database/backrest"
)

// stagingDir holds restored data of an older major version, until it is upgraded.
const stagingDir = agentapi.VolumeDir + "/staging"

func (b *bootstrapper) restore(ctx context.Context) (agentapi.Progress, error) {
	b.setStep("reading the repository")
	chosen, err := b.planRestore(ctx)
	switch {
	case err != nil:
		return agentapi.Progress{}, err
	case chosen.Refusal != "":
		return agentapi.Progress{}, errors.New(chosen.Refusal)
	case chosen.Version > pgserver.MajorVersion():
		return agentapi.Progress{}, fmt.Errorf("version: the backup is of PostgreSQL %d, which %d cannot read",
			chosen.Version, pgserver.MajorVersion())
	}
	volumeUsage, usageErr := disk.GetUsage(agentapi.VolumeDir)
	if usageErr == nil && volumeUsage.Free < uint64(max(chosen.Backup.DatabaseSize, 0)) {
		return agentapi.Progress{}, fmt.Errorf("storage.size: the backup needs %d MB, and the volume has %d MB",
			chosen.Backup.DatabaseSize>>20, volumeUsage.Free>>20)
	}
	dir := pgserver.DataDir
	if chosen.Version < pgserver.MajorVersion() {
		dir = stagingDir
	}
	if err := errors.Join(b.configure(), b.copyBackup(ctx, dir, chosen.Plan)); err != nil {
		return agentapi.Progress{}, err
	}
	replay := &recovery{dir: dir, plan: chosen.Plan}
	if err := replay.run(ctx); err != nil {
		return agentapi.Progress{}, err
	}
	if replay.hasInvalidDatabase && !chosen.Stop.IsZero() {
		if err := b.copyBackup(ctx, dir, chosen.Plan); err != nil {
			return agentapi.Progress{}, err
		}
		if err := replay.runToLastTransaction(ctx); err != nil {
			return agentapi.Progress{}, err
		}
	}
	if dir == stagingDir {
		err = errors.Join(b.upgrade(ctx, dir, "--link"), os.RemoveAll(dir))
	} else {
		// Patroni starts a server with the limits that it last ran with. Recovery's would cost a restart, once the
		// application is back.
		err = runOffline(ctx, pgserver.MajorVersion(), dir, nil, discardLogLine, func(*pgx.Conn) error { return nil })
	}
	result := agentapi.Progress{Time: chosen.Time, Backup: &chosen.Backup, RevisionFile: chosen.RevisionFile}
	if b.S3 != nil {
		result.Path = b.S3.Path
	}
	return result, err
}

// copyBackup replaces what is in dir with the plan's backup.
func (b *bootstrapper) copyBackup(ctx context.Context, dir string, plan archive.Plan) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	b.step.Store(new(func() string {
		return fmt.Sprintf("copying backup %s: %d%%", plan.Backup.Label,
			min(100*measureDirectory(dir)/max(plan.Backup.DatabaseSize, 1), 100))
	}))
	timeline := "current"
	if plan.Timeline != 0 {
		timeline = strconv.FormatUint(uint64(plan.Timeline), 10)
	}
	_, err := backrest.Run(ctx, "restore", "--stanza="+plan.Stanza, "--set="+plan.Backup.Label,
		"--target-timeline="+timeline, "--pg1-path="+dir, "--process-max=2")
	if err != nil {
		return fmt.Errorf("restoring backup %s: %w", plan.Backup.Label, err)
	}
	b.setStep("replaying WAL")
	return nil
}

// planRestore also configures pgBackRest for the source.
func (b *bootstrapper) planRestore(ctx context.Context) (chosen agentapi.PlanResponse, err error) {
	if b.S3 != nil || b.Volume {
		if b.Volume {
			options, _ := repository.BuildStorageOptions(nil) // Only a bucket's options can be wrong.
			err = backrest.Configure(repository.ConfigFile, options)
		} else {
			b.S3.Path, err = locateRepository(ctx, *b.S3)
		}
		var stanzas []archive.Stanza
		if err == nil {
			stanzas, err = (&backrest.Reader{Lineage: b.Lineage}).Read(ctx, "")
		}
		if err != nil {
			return chosen, fmt.Errorf("cannot read the repository: %w", err)
		}
		return repository.PlanRestore(ctx, archive.Catalog{Stanzas: stanzas}, b.Target, time.Now())
	}
	identity, err := httpserver.LoadTLS(agentapi.SourceDir)
	peerOptions := repository.BuildPeerOptions("repo1", b.RepositoryHost, agentapi.SourceDir)
	if err := errors.Join(err, backrest.Configure(repository.ConfigFile, peerOptions)); err != nil {
		return chosen, err
	}
	// The repository host may be starting.
	response, err := backoff.Retry(ctx, func() ([]byte, error) {
		return agentapi.Client{Address: b.RepositoryHost, TLS: identity}.Post(ctx, 10*time.Minute, agentapi.AgentPort,
			agentapi.PlanPath, b.Target)
	}, backoff.WithBackOff(backoff.NewConstantBackOff(time.Second)), backoff.WithMaxElapsedTime(time.Minute))
	if err != nil {
		return chosen, fmt.Errorf("the repository does not answer: %w", backoff.LastError(err))
	}
	return chosen, json.Unmarshal(response, &chosen)
}

// locateRepository configures pgBackRest for the repository at a path, or for the only one below it, and
// returns its path.
func locateRepository(ctx context.Context, s3 agentapi.S3) (string, error) {
	configure := func(dir string) error {
		location := s3
		location.Path = path.Join(s3.Path, dir)
		options, err := repository.BuildStorageOptions(&location)
		return errors.Join(err, backrest.Configure(repository.ConfigFile, options))
	}
	if err := configure(""); err != nil {
		return "", err
	}
	// A repository is at <path>/<namespace>/<database>, and has a directory named backup.
	const maxDepth, maxResults = 2, 20
	var found []string
	var search func(dir string, level int) error
	search = func(dir string, level int) error {
		entries, err := backrest.List(ctx, dir)
		if entries["backup"].Type == "path" && entries["archive"].Type == "path" {
			found = append(found, dir)
			return nil
		}
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if err == nil && entries[name].Type == "path" && level < maxDepth && len(found) < maxResults {
				err = search(path.Join(dir, name), level+1)
			}
		}
		return err
	}
	switch err := search("", 0); {
	case err != nil:
		return "", err
	case len(found) == 0:
		return "", fmt.Errorf("s3.path: there are no backups at %s", s3.Path)
	case len(found) > 1:
		return "", fmt.Errorf("s3.path: there are several below %s, so add one of these to it: %s", s3.Path,
			strings.Join(found, ", "))
	}
	return path.Join(s3.Path, found[0]), configure(found[0])
}

func measureDirectory(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil { // The restore may have removed the file.
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

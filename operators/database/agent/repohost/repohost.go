// Package repohost is the first process of the repository host, which receives WAL and takes backups, and of the pod
// that prunes a bucket.
package repohost

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/robfig/cron/v3"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/podenv"
	"brolly.dev/brolly/operators/database/agent/disk"
	"brolly.dev/brolly/operators/database/agent/httpserver"
	"brolly.dev/brolly/operators/database/agent/pgserver"
	"brolly.dev/brolly/operators/database/agent/repository"
	"brolly.dev/brolly/operators/database/agent/supervisor"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/archive"
	"brolly.dev/brolly/operators/database/backrest"
)

// host is the only process that accesses a database's repository. Instances send it their WAL, and it takes the
// backups, so neither needs an operator, and no instance knows the repository's location.
type host struct {
	agentapi.RepositoryHostTask
	schedule cron.Schedule
	report   atomic.Pointer[agentapi.Report]
	// operationMutex is held for a backup or a purge.
	operationMutex sync.Mutex
	tasks          tasks

	// mutex guards the rest.
	mutex         sync.Mutex
	reader        backrest.Reader
	catalog       archive.Catalog
	revisionFiles repository.RevisionFiles
	// lastRead is when the catalog was read. Before the first read, an empty catalog does not mean an empty repository.
	lastRead time.Time
	// readErr is the error of the last read, and backupErr that of the last backup.
	readErr, backupErr error
	backupFailureCount int
	// lastSample is the primary's latest archiver status. conflictCount counts its failures to archive a file that the
	// repository already has.
	lastSample    archiverStatus
	conflictCount int
}

// Run serves a repository until ctx is canceled.
func Run(ctx context.Context) error {
	task, err := podenv.DecodeVariable[agentapi.RepositoryHostTask](agentapi.EnvTask)
	if err != nil {
		return err
	}
	h := &host{RepositoryHostTask: task, reader: backrest.Reader{Lineage: task.Lineage}}
	h.schedule, err = cron.ParseStandard(task.Schedule)
	// Errors in the user's Secrets are reported, and can be fixed while this process runs.
	if err := errors.Join(err, pgserver.SetUpEnvironment(),
		backrest.Configure(repository.ConfigFile, repository.ServerOptions)); err != nil {
		return err
	}
	_ = h.configure()
	h.publishReport()
	go supervisor.Run(ctx, nil, "pgbackrest", "server")
	go unblockArchive(ctx)
	routes := http.NewServeMux()
	httpserver.Handle(routes, agentapi.ReportPath,
		func(context.Context, struct{}) (*agentapi.Report, error) { return h.report.Load(), nil })
	httpserver.Handle(routes, agentapi.RequestPath,
		func(_ context.Context, request agentapi.Request) (agentapi.Progress, error) {
			return h.handleRequest(ctx, request), nil
		})
	httpserver.Handle(routes, agentapi.PlanPath, h.planRestore)
	go httpserver.Serve(routes)
	go h.backUpWhenDue(ctx)
	for wait := time.Duration(0); supervisor.Sleep(ctx, wait); {
		if catalog, _ := h.refreshCatalog(ctx, false); catalog.Primary == nil {
			wait = time.Second
		} else {
			wait = 5 * time.Second
		}
	}
	return nil
}

func (h *host) configure() error {
	options, err := repository.BuildStorageOptions(h.S3)
	if err != nil {
		return err
	}
	return backrest.Configure(repository.ConfigFile, repository.ServerOptions, options, backrest.Options{
		"repo1-retention-full-type": "time", "repo1-retention-full": strconv.Itoa(h.RetentionDays),
		"repo1-retention-history": "0",
		"repo1-bundle":            "y", "repo1-block": "y", "start-fast": "y", "resume": "n", "process-max": "2",
	})
}

// refreshCatalog returns the repository's contents, and updates the report. Unless force is set, it reads the
// repository only when the primary's archiver status has changed, and once a minute.
func (h *host) refreshCatalog(ctx context.Context, force bool) (archive.Catalog, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	defer h.publishReport()
	// The sample comes first: what the primary had passed by then must be in the repository now.
	state, previous := h.queryArchiver(ctx), h.lastSample
	h.catalog.Primary = nil
	if state != nil {
		h.lastSample, h.catalog.Primary = *state, &state.Primary
	}
	if h.lastSample.Stanza != previous.Stanza || (len(h.catalog.Stanzas) == 0 && time.Since(h.lastRead) > 5*time.Second) {
		h.reader.ClearCache()
	} else if !force && h.lastSample == previous && h.readErr == nil && time.Since(h.lastRead) < time.Minute {
		return h.catalog, nil
	}
	// The primary's status must be published even if the repository is unavailable. But the WAL that it has passed
	// since the last read would look like a gap.
	if state != nil {
		h.catalog.Primary = &archive.Primary{Stanza: state.Stanza, ArchivedPosition: previous.ArchivedPosition, ArchivingFailed: state.ArchivingFailed}
	}
	h.publishReport()
	if state != nil {
		h.catalog.Primary = &state.Primary
	}
	readable := h.readErr == nil
	if h.readErr = h.readRepository(ctx); h.readErr != nil {
		return h.catalog, fmt.Errorf("cannot read the repository: %w", h.readErr)
	}
	if !readable || !h.lastSample.ArchivingFailed || h.lastSample.failedFile != previous.failedFile ||
		!h.hasWALFile(h.lastSample.failedFile) {
		h.conflictCount = 0
	} else if h.lastSample.failureCount > previous.failureCount {
		h.conflictCount++
	}
	return h.catalog, nil
}

func (h *host) readRepository(ctx context.Context) error {
	if err := h.configure(); err != nil {
		return err
	}
	stanzas, err := h.reader.Read(ctx, h.lastSample.Stanza)
	if err != nil {
		return err
	}
	stored, err := repository.ListRevisionFiles(ctx)
	if err == nil {
		h.catalog.Stanzas, h.revisionFiles, h.lastRead = stanzas, stored, time.Now()
	}
	return err
}

// reloadCatalog is refreshCatalog without the reader's cache, for use after something other than WAL has changed.
func (h *host) reloadCatalog(ctx context.Context) (archive.Catalog, error) {
	h.mutex.Lock()
	h.reader.ClearCache()
	h.mutex.Unlock()
	return h.refreshCatalog(ctx, true)
}

// hasWALFile reports whether the primary's stanza contains a WAL segment or a history file.
func (h *host) hasWALFile(file string) bool {
	expected, isSegment := archive.ParseSegment(file)
	timeline, _ := strconv.ParseUint(strings.TrimSuffix(file, ".history"), 16, 32)
	return slices.ContainsFunc(h.catalog.Stanzas, func(stanza archive.Stanza) bool {
		return stanza.Name == h.lastSample.Stanza && ((!isSegment && slices.Contains(stanza.Histories, uint32(timeline))) || //nolint:gosec // It has 32 bits.
			slices.ContainsFunc(stanza.Segments, func(segment archive.Segment) bool {
				return segment.Timeline == expected.Timeline && segment.Position == expected.Position
			}))
	})
}

func (h *host) publishReport() {
	report := &agentapi.Report{
		Readable: h.readErr == nil && !h.lastRead.IsZero(), Stanza: h.lastSample.Stanza, Windows: h.catalog.Windows(),
		RevisionFiles: h.revisionFiles.IDs(), FailureCount: h.backupFailureCount,
		// Two primaries took the same timeline in turn, as after a forced promotion.
		TimelineConflict: h.conflictCount >= 2,
	}
	hasBackup := false
	for _, stanza := range h.catalog.Stanzas {
		hasBackup = hasBackup || (stanza.Name == h.lastSample.Stanza && len(stanza.Backups) > 0)
		for _, backup := range stanza.Backups {
			if report.Last == nil || !backup.Stop.Before(report.Last.Stop) {
				report.Last = &backup
			}
		}
	}
	volumeUsage, err := disk.GetUsage(agentapi.RepositoryDir)
	full := h.S3 == nil && ((err == nil && volumeUsage.Free < archive.SegmentSize) ||
		strings.Contains(fmt.Sprint(h.backupErr), "No space left"))
	switch {
	case h.readErr != nil:
		report.Reason, report.Message = v1.ReasonRepositoryUnreadable, "cannot read the repository: "+h.readErr.Error()
	case !report.Readable:
		report.Reason, report.Message = v1.ReasonNoBackupYet, "reading the repository"
	case full:
		report.Reason, report.Message = v1.ReasonRepositoryFull, "the repository is full: raise backup.storage.size"
	case h.backupErr != nil:
		report.Reason, report.Message = v1.ReasonBackupFailed, "the last backup failed: "+h.backupErr.Error()
	case h.catalog.Primary == nil:
		report.Reason, report.Message = v1.ReasonNoPrimary, errNoPrimary.Error()
	case !hasBackup:
		report.Reason, report.Message = v1.ReasonNoBackupYet, "the first backup has not finished yet"
	case h.lastSample.ArchivingFailed:
		report.Reason, report.Message = "ArchivingFails", "the primary cannot archive its WAL; see its log for the cause"
	case h.catalog.Base() == nil:
		report.Reason, report.Message = "Gap", "WAL is missing from the archive, so a new backup is being taken"
	}
	h.report.Store(report)
}

// planRestore answers a bootstrap pod. The target may need WAL that the primary has not archived yet.
func (h *host) planRestore(ctx context.Context, target archive.Target) (agentapi.PlanResponse, error) {
	now, passed, flushErr := time.Now(), uint64(0), error(nil)
	if target.Backup == "" {
		var primaryTime time.Time
		primaryTime, passed, flushErr = h.flushWAL(ctx, false)
		if !primaryTime.IsZero() {
			now = primaryTime
		}
	}
	catalog, err := h.refreshCatalog(ctx, true)
	if err != nil {
		return agentapi.PlanResponse{}, err
	}
	if primary := catalog.Primary; primary != nil {
		catalog.Primary = &archive.Primary{
			Stanza: primary.Stanza, ArchivedPosition: max(passed, primary.ArchivedPosition), ArchivingFailed: flushErr != nil,
		}
	}
	return repository.PlanRestore(ctx, catalog, target, now)
}

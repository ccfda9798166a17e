package repohost

import (
	"context"
	"errors"
	"log/slog"
	"path"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v7"

	"brolly.dev/brolly/operators/database/agent/pgserver"
	"brolly.dev/brolly/operators/database/agent/repository"
	"brolly.dev/brolly/operators/database/agent/supervisor"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/archive"
	"brolly.dev/brolly/operators/database/backrest"
)

const day = 24 * time.Hour

// backUpWhenDue takes the first backup, one after a gap, and the scheduled ones. It decides from the repository's
// contents alone, so it catches up on a missed run.
func (h *host) backUpWhenDue(ctx context.Context) {
	retries := backoff.ExponentialBackOff{InitialInterval: 5 * time.Second, Multiplier: 2, MaxInterval: 5 * time.Minute}
	for wait := time.Duration(0); supervisor.Sleep(ctx, wait); {
		wait = 500 * time.Millisecond
		if !h.operationMutex.TryLock() {
			continue
		}
		h.mutex.Lock()
		catalog, readable, failed := h.catalog, h.readErr == nil, h.backupErr != nil
		h.mutex.Unlock()
		if catalog.Primary != nil && readable {
			if base := catalog.Base(); failed || base == nil || !h.schedule.Next(base[len(base)-1].Stop).After(time.Now()) {
				if _, err := h.backUp(ctx, agentapi.Request{}); err != nil {
					wait = retries.NextBackOff()
				}
			} else {
				wait = 2 * time.Second
				retries.Reset()
			}
		}
		h.operationMutex.Unlock()
	}
}

// backUp takes a backup, unless one exists for the request. The caller holds operationMutex.
func (h *host) backUp(ctx context.Context, request agentapi.Request) (*archive.Backup, error) {
	catalog, err := h.refreshCatalog(ctx, true)
	if backup := findBackup(catalog, request.ID); backup != nil || err != nil {
		return backup, err
	}
	if catalog.Primary == nil {
		return nil, errNoPrimary
	}
	stanza := catalog.Primary.Stanza
	flags := append(repository.BuildPeerOptions("pg1", h.Primary, agentapi.TLSDir).Flags(), "--stanza="+stanza,
		"--pg1-path="+pgserver.DataDir, "--pg1-socket-path="+agentapi.RunDir)
	if !slices.ContainsFunc(catalog.Stanzas, func(known archive.Stanza) bool { return known.Name == stanza }) {
		err = createStanza(ctx, stanza, flags)
	}
	if err == nil {
		flags = append(flags, "--type="+h.chooseBackupType(catalog, request))
		if request.ID != "" {
			flags = append(flags, "--annotation="+backrest.RequestKey+"="+request.ID,
				"--annotation="+backrest.NameKey+"="+request.Name)
		}
		_, err = backrest.Run(ctx, append([]string{"backup"}, flags...)...)
	}
	slog.Info("Backup finished", "stanza", stanza, "name", request.Name, "error", err)
	h.mutex.Lock()
	h.backupErr = err
	if err != nil {
		h.backupFailureCount++
	}
	h.mutex.Unlock()
	if err == nil {
		h.expire(ctx, catalog)
	} else {
		// pgBackRest expires backups only after a successful one, and a shorter retention may be what frees space.
		_, _ = backrest.Run(ctx, "expire", "--stanza="+stanza, "--io-timeout=10")
	}
	catalog, reloadErr := h.reloadCatalog(ctx)
	return findBackup(catalog, request.ID), errors.Join(err, reloadErr)
}

func findBackup(catalog archive.Catalog, request string) *archive.Backup {
	for _, stanza := range catalog.Stanzas {
		i := slices.IndexFunc(stanza.Backups, func(backup archive.Backup) bool { return backup.Request == request })
		if i >= 0 && request != "" {
			return &stanza.Backups[i]
		}
	}
	return nil
}

// chooseBackupType chooses a full backup each week, or more often if the retention is shorter: only a full backup lets
// older ones expire.
func (h *host) chooseBackupType(catalog archive.Catalog, request agentapi.Request) string {
	period := time.Duration(min(h.RetentionDays, 7))*day - time.Hour
	recent := slices.ContainsFunc(catalog.Stanzas, func(stanza archive.Stanza) bool {
		return stanza.Name == catalog.Primary.Stanza &&
			slices.ContainsFunc(stanza.Backups, func(backup archive.Backup) bool {
				return backup.Full && time.Since(backup.Start) < period
			})
	})
	if request.Kind == agentapi.FullBackup || (!recent && request.Kind != agentapi.IncrementalBackup) {
		return "full"
	}
	return "incr"
}

// expire deletes what pgBackRest's retention does not cover: the stanzas of earlier volumes, and revision files. A
// failed deletion is retried after the next backup.
func (h *host) expire(ctx context.Context, catalog archive.Catalog) {
	cutoff := time.Now().Add(-time.Duration(h.RetentionDays) * day)
	for _, stanza := range catalog.Stanzas {
		recent := slices.ContainsFunc(stanza.Segments, func(segment archive.Segment) bool {
			return segment.Archived > cutoff.Unix()
		})
		if stanza.Own && stanza.Name != catalog.Primary.Stanza && !recent {
			slog.Info("Deleting a stanza that has expired", "stanza", stanza.Name, "error", removeStanza(ctx, stanza.Name))
		}
	}
	if windows := catalog.Windows(); len(windows) > 0 {
		stored, _ := repository.ListRevisionFiles(ctx)
		old := stored.Until(windows[0].From.Add(-time.Second))
		for _, name := range old[:max(len(old)-1, 0)] {
			_ = backrest.Remove(ctx, path.Join(repository.RevisionDir, name))
		}
	}
}

// purge deletes all that this database has written.
func (h *host) purge(ctx context.Context) error {
	catalog, err := h.reloadCatalog(ctx)
	if err != nil {
		return err
	}
	return removeOwnStanzas(ctx, catalog.Stanzas)
}

// confirmArchived returns a timestamp up to which all WAL is in the repository.
func (h *host) confirmArchived(ctx context.Context, restorable bool) (time.Time, error) {
	now, passed, err := h.flushWAL(ctx, restorable)
	if err != nil {
		return now, err
	}
	catalog, err := h.refreshCatalog(ctx, true)
	if err != nil || catalog.Primary == nil {
		return now, errors.Join(err, errNoPrimary)
	}
	catalog.Primary = &archive.Primary{Stanza: catalog.Primary.Stanza, ArchivedPosition: passed}
	if base := catalog.Base(); base == nil || (restorable && now.Before(base[0].Stop.Add(time.Second))) {
		return now, errors.New("no backup can be recovered to the current time yet")
	}
	return now, nil
}

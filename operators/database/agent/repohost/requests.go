package repohost

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"brolly.dev/brolly/operators/database/agent/repository"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/backrest"
)

// tasks holds the requests that are running or have just finished, by ID.
type tasks struct{ sync.Map }

type task struct {
	done chan struct{}
	// result is set before done is closed.
	result agentapi.Progress
}

// handleRequest starts the request unless it is already running, and waits up to a second for its result.
func (h *host) handleRequest(ctx context.Context, request agentapi.Request) agentapi.Progress {
	stored, known := h.tasks.LoadOrStore(request.ID, &task{done: make(chan struct{})})
	work := stored.(*task)
	if !known {
		go func() {
			result, err := h.executeRequest(ctx, request)
			work.result = result
			work.result.Done = err == nil
			if err != nil {
				work.result.Failure, _, _ = strings.Cut(err.Error(), "\n")
			}
			close(work.done)
			time.AfterFunc(10*time.Minute, func() { h.tasks.CompareAndDelete(request.ID, work) })
		}()
	}
	select {
	case <-work.done:
		if !work.result.Done {
			h.tasks.CompareAndDelete(request.ID, work) // The next identical request is a retry.
		}
		return work.result
	case <-time.After(time.Second):
	}
	if request.Kind != agentapi.FullBackup && request.Kind != agentapi.IncrementalBackup {
		return agentapi.Progress{Step: "waiting for the archive"}
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return agentapi.Progress{Step: fmt.Sprintf("copying: %d%%", backrest.GetBackupPercent(ctx, h.report.Load().Stanza))}
}

func (h *host) executeRequest(ctx context.Context, request agentapi.Request) (result agentapi.Progress, err error) {
	switch request.Kind {
	case agentapi.FullBackup, agentapi.IncrementalBackup:
		h.operationMutex.Lock()
		defer h.operationMutex.Unlock()
		result.Backup, err = h.backUp(ctx, request)
		if result.Backup != nil {
			result.Time, err = result.Backup.Stop, nil
		}
	case agentapi.RestorePoint:
		result.Time, err = h.confirmArchived(ctx, true)
	case agentapi.StoreRevisionFile:
		// After the WAL, so that the repository never has a revision without the data that its migration made.
		if _, err = h.confirmArchived(ctx, false); err == nil {
			err = repository.StoreRevisionFile(ctx, request.ID, request.RevisionFile)
		}
		if err == nil {
			_, err = h.refreshCatalog(ctx, true)
		}
	case agentapi.Purge:
		h.operationMutex.Lock()
		defer h.operationMutex.Unlock()
		err = h.purge(ctx)
	default:
		err = fmt.Errorf("the database's image does not support request kind %q: update it", request.Kind)
	}
	return result, err
}

package repohost

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"brolly.dev/brolly/internal/podenv"
	"brolly.dev/brolly/operators/database/agent/pgserver"
	"brolly.dev/brolly/operators/database/agent/repository"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/archive"
	"brolly.dev/brolly/operators/database/backrest"
)

// Prune executes a PruneTask. Its termination message is the size, in bytes, that the database's backups had.
func Prune(ctx context.Context) error {
	task, err := podenv.DecodeVariable[agentapi.PruneTask](agentapi.EnvTask)
	if err := errors.Join(err, pgserver.SetUpEnvironment()); err != nil {
		return err
	}
	options, err := repository.BuildStorageOptions(&task.S3)
	if err := errors.Join(err, backrest.Configure(repository.ConfigFile, options)); err != nil {
		return err
	}
	stanzas, err := (&backrest.Reader{Lineage: task.Lineage}).Read(ctx, "")
	if err != nil {
		return fmt.Errorf("cannot read the repository: %w", err)
	}
	var total int64
	for _, stanza := range stanzas {
		if !stanza.Own {
			continue
		}
		for _, parent := range []string{"archive/", "backup/"} {
			size, err := backrest.MeasureDirectory(ctx, parent+stanza.Name)
			if err != nil {
				return err
			}
			total += size
		}
	}
	if task.Delete {
		if err := removeOwnStanzas(ctx, stanzas); err != nil {
			return err
		}
	}
	return os.WriteFile(agentapi.TerminationLog, []byte(strconv.FormatInt(total, 10)), 0o600)
}

// removeOwnStanzas deletes all that this database has written. The revision files remain as long as another database's
// stanzas do.
func removeOwnStanzas(ctx context.Context, stanzas []archive.Stanza) error {
	shared := false
	for _, stanza := range stanzas {
		if !stanza.Own {
			shared = true
		} else if err := removeStanza(ctx, stanza.Name); err != nil {
			return err
		}
	}
	if shared {
		return nil
	}
	return backrest.Remove(ctx, repository.RevisionDir)
}

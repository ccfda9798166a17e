package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"brolly.dev/brolly/internal/podenv"
	"brolly.dev/brolly/operators/database/agent/pgserver"
	"brolly.dev/brolly/operators/database/agentapi"
)

// upgrade makes the data directory from one of an older major version, which was shut down as a primary.
func (b *bootstrapper) upgrade(ctx context.Context, old, mode string) error {
	from, err := strconv.Atoi(podenv.ReadValue(old, "PG_VERSION"))
	if err != nil {
		return fmt.Errorf("the old volume has no database: %w", err)
	}
	b.setStep(fmt.Sprintf("upgrading from PostgreSQL %d to %d", from, pgserver.MajorVersion()))
	if err := errors.Join(pgserver.RestrictPermissions(old), b.configure(),
		pgserver.Initdb(ctx, pgserver.DataDir)); err != nil {
		return err
	}
	// With archiving on and no command, the old server keeps its WAL for the case that it runs again.
	const own = "-c config_file=" + offlineFile
	err = runTool(ctx, "pg_upgrade", mode, "--jobs=2", "--socketdir="+agentapi.RunDir,
		"--old-bindir="+pgserver.BinDir(from), "--new-bindir="+pgserver.BinDir(pgserver.MajorVersion()),
		"--old-datadir="+old, "--new-datadir="+pgserver.DataDir, "--old-options="+own+" -c archive_mode=on", "--new-options="+own)
	if err != nil {
		return errors.New(strings.Join(append([]string{err.Error()}, readUpgradeErrors()...), "; "))
	}
	b.setStep("gathering statistics") // pg_upgrade carries none over.
	return runOffline(ctx, pgserver.MajorVersion(), pgserver.DataDir, nil, discardLogLine, func(*pgx.Conn) error {
		if script := agentapi.RunDir + "/update_extensions.sql"; podenv.FileExists(script) {
			if err := runTool(ctx, "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file="+script); err != nil {
				return err
			}
		}
		return runTool(ctx, "vacuumdb", "--all", "--analyze-only", "--jobs=2")
	})
}

// readUpgradeErrors returns the details that pg_upgrade's message only refers to, as its files are deleted with the
// volume.
func readUpgradeErrors() []string {
	var found []string
	lists, _ := filepath.Glob(pgserver.DataDir + "/pg_upgrade_output.d/*/*.txt")
	for _, list := range lists {
		content, _ := os.ReadFile(list)
		found = append(found, truncateOutput(string(content)))
	}
	log, _ := filepath.Glob(pgserver.DataDir + "/pg_upgrade_output.d/*/log/pg_upgrade_server.log")
	for _, file := range log {
		content, _ := os.ReadFile(file)
		if match := pgserver.ErrorPattern.FindSubmatch(content); match != nil {
			found = append(found, string(match[1])+string(match[2]))
		}
	}
	return found
}

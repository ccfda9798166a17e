package bootstrap

import (
	"context"

	"github.com/jackc/pgx/v5"

	"brolly.dev/brolly/operators/database/agent/pgserver"
)

// Verify executes a BootstrapTask on a scratch volume, and checks every page's checksum, every table and every index.
func Verify(ctx context.Context) error {
	b, err := newBootstrapper()
	if err != nil {
		return err
	}
	if _, err := b.restore(ctx); err != nil {
		return err
	}
	b.setStep("checking the data")
	if err := runTool(ctx, "pg_checksums", "--check", "--pgdata="+pgserver.DataDir); err != nil {
		return err
	}
	return runOffline(ctx, pgserver.MajorVersion(), pgserver.DataDir, nil, discardLogLine, func(*pgx.Conn) error {
		return runTool(ctx, "pg_amcheck", "--all", "--install-missing", "--jobs=2")
	})
}

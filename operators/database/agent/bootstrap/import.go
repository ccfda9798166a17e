package bootstrap

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"time"

	"github.com/jackc/pgx/v5"

	"brolly.dev/brolly/operators/database/agent/pgserver"
	"brolly.dev/brolly/operators/database/agentapi"
)

// importDatabases creates each database from a dump of a running server. Its owner owns all imported objects.
func (b *bootstrapper) importDatabases(ctx context.Context) (agentapi.Progress, error) {
	b.setStep("copying the server")
	var targets []*importTarget
	owners := append([]string{agentapi.Application}, b.Databases...)
	for _, name := range owners {
		target, err := newImportTarget(ctx, name, owners)
		if err != nil {
			return agentapi.Progress{}, target.annotateError(err)
		}
		targets = append(targets, target)
	}
	if err := errors.Join(b.configure(), pgserver.Initdb(ctx, pgserver.DataDir)); err != nil {
		return agentapi.Progress{}, err
	}
	result := agentapi.Progress{Time: time.Now(), Databases: b.Databases}
	// The volume is synced at the end, and is discarded if the import stops earlier.
	flags := []string{"-c", "fsync=off", "-c", "full_page_writes=off"}
	err := runOffline(ctx, pgserver.MajorVersion(), pgserver.DataDir, flags, discardLogLine, func(conn *pgx.Conn) error {
		for _, target := range targets {
			if err := target.createOwner(ctx, conn); err != nil {
				return err
			}
		}
		for _, target := range targets {
			if err := b.importDatabase(ctx, conn, target); err != nil {
				return target.annotateError(err)
			}
			result.Warnings = append(result.Warnings, target.warnings...)
		}
		return nil
	})
	const maxWarnings = 50
	result.Warnings = result.Warnings[:min(len(result.Warnings), maxWarnings)]
	return result, err
}

func (b *bootstrapper) importDatabase(ctx context.Context, conn *pgx.Conn, target *importTarget) error {
	b.setStep("copying the database " + target.name)
	// The owner is a superuser for as long as it takes to create the source's extensions.
	if _, err := conn.Exec(ctx, "ALTER ROLE "+target.identifier+" SUPERUSER"); err != nil {
		return err
	}
	if err := errors.Join(target.createDatabase(ctx, conn), target.createRoles(ctx, conn)); err != nil {
		return err
	}
	if err := dumpAndRestore(ctx, target.connection, target.name); err != nil {
		return err
	}
	b.setStep("gathering statistics")
	_, err := conn.Exec(ctx, "ALTER ROLE "+target.identifier+" NOSUPERUSER")
	if err := errors.Join(err, runTool(ctx, "vacuumdb", "--dbname="+target.name, "--analyze-only", "--jobs=2")); err != nil {
		return err
	}
	// The CRD allows no character in a name that would need quoting here.
	imported, err := pgx.Connect(ctx, "host="+agentapi.RunDir+" user=postgres search_path=pg_catalog client_encoding=UTF8 dbname="+target.name)
	if err != nil {
		return err
	}
	return errors.Join(target.reassignPolicies(ctx, imported), target.applySettings(ctx, imported, b.parameters), imported.Close(ctx))
}

func dumpAndRestore(ctx context.Context, source sourceConnection, name string) error {
	dump := source.buildCommand(ctx, "pg_dump", "--format=custom", "--compress=0")
	load := exec.CommandContext(ctx, "pg_restore", "--username="+name, "--dbname="+name,
		"--exit-on-error", "--no-owner", "--no-acl", "--no-tablespaces", "--no-subscriptions", "--no-security-labels")
	var dumpLog, loadLog bytes.Buffer
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	dump.Stdout, dump.Stderr, load.Stdin, load.Stderr = writer, &dumpLog, reader, &loadLog
	if err := errors.Join(dump.Start(), load.Start(), writer.Close(), reader.Close()); err != nil {
		return err
	}
	loadErr, dumpErr := load.Wait(), dump.Wait()
	if err := cmp.Or(loadErr, dumpErr); err != nil {
		return describeCopyFailure(append(dumpLog.Bytes(), loadLog.Bytes()...), err)
	}
	return nil
}

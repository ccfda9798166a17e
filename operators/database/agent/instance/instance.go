// Package instance is the first process of an instance pod. It runs Patroni, pgBackRest's server and the exporter.
package instance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"time"

	"brolly.dev/brolly/internal/podenv"
	"brolly.dev/brolly/operators/database/agent/disk"
	"brolly.dev/brolly/operators/database/agent/httpserver"
	"brolly.dev/brolly/operators/database/agent/pgserver"
	"brolly.dev/brolly/operators/database/agent/repository"
	"brolly.dev/brolly/operators/database/agent/supervisor"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/backrest"
)

// Run runs Patroni until ctx is canceled.
func Run(ctx context.Context) error {
	settings, err := podenv.DecodeVariable[map[string]string](agentapi.EnvSettings)
	if err != nil {
		return err
	}
	repositoryHost := fmt.Sprintf("%s%s.%s.svc", os.Getenv(agentapi.EnvDatabase), agentapi.RepositoryHostSuffix,
		os.Getenv(agentapi.EnvNamespace))
	if err := errors.Join(pgserver.SetUpEnvironment(), pgserver.RestrictPermissions(pgserver.DataDir),
		removeLockFiles()); err != nil {
		return err
	}
	postgresProgram, err := prepareLauncher(ctx)
	peerOptions := repository.BuildPeerOptions("repo1", repositoryHost, agentapi.TLSDir)
	err = errors.Join(err, pgserver.WriteSettings(settingsFile, settings), writePatroniConfig(postgresProgram),
		backrest.Configure(repository.ConfigFile, repository.ServerOptions, peerOptions),
		os.Setenv("PGBACKREST_PG1_PATH", pgserver.DataDir))
	if err != nil {
		return err
	}
	patroni := exec.CommandContext(ctx, "patroni", patroniFile)
	patroni.Stdout, patroni.Stderr = os.Stdout, os.Stderr
	patroni.Cancel = func() error {
		stopPrimary(context.WithoutCancel(ctx))
		return patroni.Process.Signal(syscall.SIGTERM) // A primary then hands over to a replica.
	}
	loaded := supervisor.ReadCertificate()
	if err := patroni.Start(); err != nil {
		return err
	}
	go supervisor.ReloadOnRenewal(ctx, patroni.Process, loaded)
	go unblockShutdowns(context.WithoutCancel(ctx))
	go supervisor.Run(ctx, nil, "pgbackrest", "server")
	exporterEnv := []string{"DATA_SOURCE_NAME=host=" + agentapi.RunDir + " user=postgres sslmode=disable", "GOMAXPROCS=1"}
	// Settings can contain the user's text, and the number of tables is unbounded.
	go supervisor.Run(ctx, exporterEnv, "prometheus-postgres-exporter",
		fmt.Sprintf("--web.listen-address=:%d", agentapi.ExporterPort), "--log.level=error", "--config.file=",
		"--disable-settings-metrics", "--no-collector.stat_user_tables", "--no-collector.statio_user_tables")
	routes := http.NewServeMux()
	httpserver.Handle(routes, agentapi.UsagePath, func(context.Context, struct{}) (agentapi.Usage, error) {
		volume, err := disk.GetUsage(agentapi.VolumeDir)
		volume.ImageLevel, volume.ReplaySegment = agentapi.ImageLevel, findReplaySegment()
		return volume, err
	})
	go httpserver.Serve(routes)
	if err := patroni.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// removeLockFiles removes the lock files of a container that was killed. The next container reuses the same PIDs, and
// Patroni or PostgreSQL would mistake the process with that PID for a running server.
func removeLockFiles() error {
	return errors.Join(os.RemoveAll(pgserver.DataDir+"/postmaster.pid"),
		os.RemoveAll(fmt.Sprintf("%s/.s.PGSQL.%d.lock", agentapi.RunDir, agentapi.PostgresPort)))
}

// stopPrimary keeps the pause in writes short when a primary's pod is deleted. A checkpoint, while
// clients are still served, leaves the shutdown little to do. And Patroni gives up its lock at once
// if it finds PostgreSQL stopped, where it waits a second if it stops PostgreSQL itself. If any of
// this fails or is slow, Patroni's own shutdown stops PostgreSQL.
func stopPrimary(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	output, err := exec.CommandContext(ctx, "psql", "--no-psqlrc", "--quiet", "--tuples-only", "--command=CHECKPOINT",
		"--command=SELECT pg_is_in_recovery()").Output()
	if err != nil || string(bytes.TrimSpace(output)) != "f" {
		return
	}
	ctx, cancel = context.WithTimeout(ctx, 700*time.Millisecond)
	defer cancel()
	slog.Info("Stopped the primary", "error",
		exec.CommandContext(ctx, "pg_ctl", "stop", "--mode=fast", "--pgdata="+pgserver.DataDir).Run())
}

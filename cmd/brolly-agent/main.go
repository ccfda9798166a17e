// Command brolly-agent is the first process of every pod of the PostgreSQL image. Its argument selects the program:
// "run" for an instance, "try" for a preflight check, "keep" for a repository host, "fill" for a bootstrap pod,
// "verify" to check a backup, and "prune" to measure or delete the backups in a bucket.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"brolly.dev/brolly/operators/database/agent/bootstrap"
	"brolly.dev/brolly/operators/database/agent/instance"
	"brolly.dev/brolly/operators/database/agent/preflight"
	"brolly.dev/brolly/operators/database/agent/repohost"
	"brolly.dev/brolly/operators/database/agentapi"
)

func main() {
	err := run()
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, err)
	_ = os.WriteFile(agentapi.TerminationLog, []byte(err.Error()), 0o600) // It is in the log either way.
	if _, rejected := errors.AsType[preflight.RejectionError](err); rejected {
		os.Exit(agentapi.ExitCodeRejected)
	}
	os.Exit(1)
}

func run() error {
	if os.Args[0] == instance.LauncherPath {
		return instance.LaunchPostgres(os.Args[1:])
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	commands := map[string]func(context.Context) error{
		agentapi.CommandInstance:       instance.Run,
		agentapi.CommandPreflight:      preflight.Run,
		agentapi.CommandRepositoryHost: repohost.Run,
		agentapi.CommandBootstrap:      bootstrap.Run,
		agentapi.CommandVerify:         bootstrap.Verify,
		agentapi.CommandPrune:          repohost.Prune,
	}
	if len(os.Args) != 2 || commands[os.Args[1]] == nil {
		return errors.New("usage: brolly-agent run|try|keep|fill|verify|prune")
	}
	return commands[os.Args[1]](ctx)
}

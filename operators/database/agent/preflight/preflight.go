// Package preflight checks that PostgreSQL starts with an image and the user's parameters, before any instance uses
// them.
package preflight

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sort"
	"strconv"
	"strings"

	"brolly.dev/brolly/internal/podenv"
	"brolly.dev/brolly/operators/database/agent/pgserver"
	"brolly.dev/brolly/operators/database/agentapi"
)

// RejectionError describes why PostgreSQL does not work with the user's parameters.
type RejectionError string

func (e RejectionError) Error() string { return string(e) }

// Run starts a temporary server with the user's parameters, and connects to it.
func Run(ctx context.Context) error {
	base, baseErr := podenv.DecodeVariable[map[string]string](agentapi.EnvSettings)
	parameters, parametersErr := podenv.DecodeVariable[map[string]string](agentapi.EnvParameters)
	if err := errors.Join(baseErr, parametersErr, pgserver.SetUpEnvironment()); err != nil {
		return err
	}
	if err := pgserver.Initdb(ctx, pgserver.DataDir, "--no-sync"); err != nil {
		return err
	}
	cause := checkParameters(ctx, base, parameters)
	if cause == nil {
		return nil
	}
	if err := checkParameters(ctx, base, nil); err != nil {
		return fmt.Errorf("PostgreSQL does not start: %w", err)
	}
	// PostgreSQL does not always name the invalid parameter. It is the first that fails together with those before it.
	names := slices.Sorted(maps.Keys(parameters))
	first := sort.Search(len(names)-1, func(last int) bool {
		subset := maps.Clone(parameters)
		maps.DeleteFunc(subset, func(name, _ string) bool { return name > names[last] })
		err := checkParameters(ctx, base, subset)
		if err != nil {
			cause = err
		}
		return err != nil
	})
	return RejectionError(fmt.Sprintf("parameters[%q]: PostgreSQL does not work with %q: %v", names[first],
		parameters[names[first]], cause))
}

func checkParameters(ctx context.Context, base, parameters map[string]string) error {
	const logFile = agentapi.RunDir + "/trial.log"
	overrides := map[string]string{"unix_socket_directories": agentapi.RunDir, "listen_addresses": ""}
	if err := errors.Join(pgserver.WriteSettings(pgserver.DataDir+"/postgresql.conf", base, parameters, overrides),
		os.WriteFile(logFile, nil, 0o600)); err != nil {
		return err
	}
	run := func(program string, args ...string) (string, error) {
		output, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
		if err != nil {
			logged, _ := os.ReadFile(logFile) // Without it, the program's own output must do.
			if match := pgserver.ErrorPattern.FindStringSubmatch(string(logged) + string(output)); match != nil {
				err = errors.New(match[1] + match[2])
			}
		}
		return string(output), err
	}

	// A server would start with more shared memory than it may use, and be killed when it came to use it.
	output, err := run("postgres", "-D", pgserver.DataDir, "-C", "shared_memory_size")
	if err != nil {
		return err
	}
	fields := strings.Fields("0 " + output)
	needed, _ := strconv.ParseInt(fields[len(fields)-1], 10, 64)
	if limit, err := strconv.ParseInt(os.Getenv(agentapi.EnvMemoryLimit), 10, 64); err == nil && needed<<20 > limit {
		return fmt.Errorf("it needs %d MB of shared memory, and the instance may use %d MB", needed, limit>>20)
	}
	if _, err := run("pg_ctl", "start", "--wait", "--pgdata="+pgserver.DataDir, "--log="+logFile); err != nil {
		return err
	}
	_, err = run("psql", "--no-psqlrc", "--command=SELECT 1")
	_, stopErr := run("pg_ctl", "stop", "--wait", "--mode=fast", "--pgdata="+pgserver.DataDir)
	return errors.Join(err, stopErr)
}

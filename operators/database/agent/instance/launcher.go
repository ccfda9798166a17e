package instance

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v7"

	"brolly.dev/brolly/internal/podenv"
	"brolly.dev/brolly/operators/database/agent/pgserver"
	"brolly.dev/brolly/operators/database/agentapi"
)

// Patroni starts every server as a standby, and recovery empties unlogged tables. Where that would lose rows and no
// other instance can lead, Patroni is given this program in place of postgres, which starts the server as a primary
// once.
const (
	// LauncherPath is a link to this program.
	LauncherPath = agentapi.RunDir + "/launch-postgres"
	// skipRecoveryFile exists until the launcher has started a server.
	skipRecoveryFile = agentapi.RunDir + "/skip-recovery"
)

var cleanPrimaryShutdown = regexp.MustCompile(`(?m)^Database cluster state: +shut down$`)

// prepareLauncher returns the program by which Patroni is to start PostgreSQL.
func prepareLauncher(ctx context.Context) (string, error) {
	const defaultProgram = "postgres"
	initForks, err := filepath.Glob(pgserver.DataDir + "/base/*/*_init") // Only unlogged relations have one.
	if err != nil || len(initForks) == 0 {
		return defaultProgram, err
	}
	controlData, err := exec.CommandContext(ctx, "pg_controldata", pgserver.DataDir).Output()
	if err != nil || !cleanPrimaryShutdown.Match(controlData) {
		slog.Info("Unlogged tables are emptied, as the last shutdown was not a primary's clean one", "error", err)
		return defaultProgram, nil
	}
	// Patroni, too, would wait for the API server.
	soleCandidate, err := backoff.Retry(ctx, func() (bool, error) { return isSoleCandidate(ctx) },
		backoff.WithBackOff(backoff.NewConstantBackOff(time.Second)), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) { slog.Warn("Cannot read Patroni's state", "error", err) }))
	if err != nil || !soleCandidate {
		return defaultProgram, err
	}
	program, err := os.Executable()
	return LauncherPath, errors.Join(err, os.RemoveAll(LauncherPath), os.Symlink(program, LauncherPath),
		os.WriteFile(skipRecoveryFile, nil, 0o600))
}

// isSoleCandidate reports whether this instance was the last primary, no other can be promoted, and commits need no
// standby.
func isSoleCandidate(ctx context.Context) (bool, error) {
	state := map[string]map[string]string{}
	for _, suffix := range []string{"", "-config", "-failover", "-sync"} {
		annotations, err := getEndpointsAnnotations(ctx, os.Getenv(agentapi.EnvDatabase)+suffix)
		if err != nil {
			return false, err
		}
		state[suffix] = annotations
	}
	var config struct {
		Strict bool `json:"synchronous_mode_strict"`
	}
	if err := json.Unmarshal([]byte(state["-config"]["config"]), &config); err != nil {
		return false, fmt.Errorf("reading Patroni's configuration: %w", err)
	}
	self := os.Getenv(agentapi.EnvPod)
	wasLastPrimary := state["-sync"]["leader"] == self && slices.Contains([]string{"", self}, state[""]["leader"])
	return wasLastPrimary && state["-sync"]["sync_standby"] == "" && state["-failover"]["member"] == "" &&
		!config.Strict, nil
}

// getEndpointsAnnotations does without client-go, which every instance's agent would else load.
func getEndpointsAnnotations(ctx context.Context, name string) (map[string]string, error) {
	const accountDir = "/var/run/secrets/kubernetes.io/serviceaccount"
	server := net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT"))
	address := "https://" + server + "/api/v1/namespaces/" + os.Getenv(agentapi.EnvNamespace) + "/endpoints/" + name
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil) //nolint:gosec // The kubelet gives the address.
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+podenv.ReadValue(accountDir, "token"))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(podenv.ReadValue(accountDir, "ca.crt")))
	transport := &http.Transport{
		TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: roots}, DisableKeepAlives: true,
	}
	response, err := (&http.Client{Timeout: 10 * time.Second, Transport: transport}).Do(request) //nolint:gosec // The kubelet gives the address.
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("reading Endpoints %s: %s", name, response.Status)
	}
	var endpoints struct {
		Metadata struct{ Annotations map[string]string }
	}
	err = json.NewDecoder(response.Body).Decode(&endpoints)
	return endpoints.Metadata.Annotations, err
}

// LaunchPostgres replaces this process with postgres.
func LaunchPostgres(arguments []string) error {
	// Patroni also runs postgres to read its version and its settings. Only a server's start begins with -D.
	if len(arguments) > 0 && arguments[0] == "-D" && !slices.Contains(arguments, "-C") &&
		podenv.FileExists(skipRecoveryFile) {
		if err := errors.Join(os.Remove(skipRecoveryFile), os.RemoveAll(pgserver.DataDir+"/standby.signal")); err != nil {
			return err
		}
	}
	program := pgserver.BinDir(pgserver.MajorVersion()) + "/postgres"
	return syscall.Exec(program, append([]string{program}, arguments...), os.Environ())
}

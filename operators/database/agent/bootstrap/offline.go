package bootstrap

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"brolly.dev/brolly/operators/database/agent/pgserver"
	"brolly.dev/brolly/operators/database/agentapi"
)

const offlineFile = agentapi.RunDir + "/offline.conf"

// configure writes the settings of a server that only this pod can reach. Its data directory has
// Patroni's, which would archive into the source's stanza and wait for standbys.
func (b *bootstrapper) configure() error {
	// Only what the user has set is overridden, as the server may be of a version that lacks some of these.
	session := agentapi.GetSessionSettings(pgserver.MajorVersion())
	maps.DeleteFunc(session, func(name, _ string) bool { _, given := b.settings[name]; return !given })
	return pgserver.WriteSettings(offlineFile, b.settings, session, map[string]string{
		"listen_addresses": "", "unix_socket_directories": agentapi.RunDir, "hot_standby": "off",
		"wal_compression": "off", "wal_log_hints": "on",
		"lc_messages": "C", "log_min_messages": "warning", "log_destination": "stderr", "logging_collector": "off",
		"log_line_prefix": "", "log_error_verbosity": "default",
	})
}

// runOffline starts a server, calls work once it accepts connections, and shuts it down. It passes each line of the
// server's log to watch.
func runOffline(ctx context.Context, major int, dir string, flags []string, watch func(string),
	work func(*pgx.Conn) error) error {
	server := exec.CommandContext(ctx, pgserver.BinDir(major)+"/postgres",
		append([]string{"-D", dir, "-c", "config_file=" + offlineFile}, flags...)...)
	log, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() {
		var cause string
		for lines := bufio.NewReader(log); ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				break
			}
			if strings.Contains(line, "FATAL:  the database system is") || strings.HasPrefix(line, "DETAIL:  Hot standby") {
				continue // The connection attempts below cause these.
			}
			fmt.Fprint(os.Stderr, line)
			watch(line)
			if cause == "" && (strings.HasPrefix(line, "FATAL:") || strings.HasPrefix(line, "PANIC:")) {
				cause = strings.TrimSpace(line[len("FATAL:"):])
			}
		}
		err := server.Wait()
		if err != nil && cause != "" {
			err = errors.New(cause)
		}
		exited <- err
	}()
	for {
		select {
		case err := <-exited:
			return fmt.Errorf("PostgreSQL stopped: %w", errors.Join(err, ctx.Err()))
		case <-time.After(100 * time.Millisecond):
		}
		conn, err := pgx.Connect(ctx, "host="+agentapi.RunDir+" user=postgres dbname=postgres")
		if err != nil {
			continue
		}
		return errors.Join(work(conn), conn.Close(ctx), server.Process.Signal(syscall.SIGINT), <-exited)
	}
}

func discardLogLine(string) {}

// runTool runs one of PostgreSQL's programs. Its error has the end of the output.
func runTool(ctx context.Context, program string, args ...string) error {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = agentapi.RunDir
	output, err := command.CombinedOutput()
	fmt.Fprint(os.Stderr, string(output))
	if err != nil {
		return fmt.Errorf("%s: %s", program, truncateOutput(string(output)))
	}
	return nil
}

func truncateOutput(output string) string {
	const maxLength = 600
	text := strings.Join(strings.Fields(output), " ")
	return strings.ToValidUTF8(text[max(0, len(text)-maxLength):], "")
}

// Package backrest configures and runs pgBackRest, inside a pod of the PostgreSQL image.
package backrest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"
)

// Options maps pgBackRest's options to their values.
type Options map[string]string

// Configure writes a configuration file. Each command, and each connection to a server, reads it anew.
func Configure(path string, sets ...Options) error {
	all := Options{
		"log-level-file": "off", "log-level-console": "off", "log-level-stderr": "warn", "log-timestamp": "n",
		"compress-type": "zst", "spool-path": "/tmp",
	}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	file := []byte("[global]\n")
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if strings.ContainsFunc(all[name], unicode.IsControl) {
			return fmt.Errorf("the value for %s must be one line", name)
		}
		if all[name] != "" {
			file = fmt.Appendf(file, "%s=%s\n", name, all[name])
		}
	}
	if current, err := os.ReadFile(path); err == nil && bytes.Equal(current, file) {
		return nil
	}
	if err := os.WriteFile(path+".new", file, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// Flags returns the options as arguments.
func (o Options) Flags() []string {
	var flags []string
	for _, name := range slices.Sorted(maps.Keys(o)) {
		flags = append(flags, "--"+name+"="+o[name])
	}
	return flags
}

// Run runs a command, and returns its output.
func Run(ctx context.Context, args ...string) ([]byte, error) { return run(ctx, nil, nil, args...) }

func run(ctx context.Context, input []byte, env []string, args ...string) ([]byte, error) {
	var output, log bytes.Buffer
	command := exec.CommandContext(ctx, "pgbackrest", args...)
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(input), &output, &log
	command.Env = append(os.Environ(), env...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = 5 * time.Second
	if err := command.Run(); err != nil {
		cause := cmp.Or(SummarizeError(log.String()), err.Error())
		slog.Warn("pgBackRest failed", "command", args[0], "cause", cause)
		return nil, fmt.Errorf("%s", cause)
	}
	return output.Bytes(), nil
}

var (
	errorPattern  = regexp.MustCompile(`(?s)ERROR: \[\d+\]: (.*)`)
	prefixPattern = regexp.MustCompile(`raised from \S+ \S+ protocol(?: on '[^']*')?: |\[\w+Error\] |repo1: `)
	s3CodePattern = regexp.MustCompile(`<Code>(\w+)</Code>`)
)

// SummarizeError shortens pgBackRest's error report to the part that is the same at each attempt. The rest can quote a request
// to S3, and with it the ID of the access key.
func SummarizeError(report string) string {
	if match := errorPattern.FindStringSubmatch(report); match != nil {
		report = match[1]
	}
	var parts []string
	for line := range strings.Lines(prefixPattern.ReplaceAllString(report, "")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "***") {
			break
		}
		// A line that ends in a colon only introduces the cause.
		parts = append(parts, line)
		if !strings.HasSuffix(line, ":") {
			break
		}
	}
	for _, match := range s3CodePattern.FindAllStringSubmatch(report, 1) {
		parts = append(parts, match[1])
	}
	return strings.Join(parts, " ")
}

// Package pgserver locates the image's PostgreSQL programs, and prepares their environment, data directory and
// settings.
package pgserver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"brolly.dev/brolly/operators/database/agentapi"
)

// DataDir is PGDATA. A volume's root may hold lost+found, and the agent may not chmod it.
const DataDir = agentapi.VolumeDir + "/pgdata"

// MajorVersion returns the major version that the pod is to run.
func MajorVersion() int {
	major, _ := strconv.Atoi(os.Getenv(agentapi.EnvVersion)) // With none, no program is found.
	return major
}

// BinDir returns the directory of a major version's programs.
func BinDir(major int) string { return fmt.Sprintf("/usr/lib/postgresql/%d/bin", major) }

// InitdbFlags returns initdb's options. The image's PostgreSQL 16 is built without ICU.
func InitdbFlags() [][2]string {
	flags := [][2]string{{"encoding", "UTF8"}, {"locale", "C.UTF-8"}}
	if MajorVersion() > 16 {
		flags = append(flags, [2]string{"locale-provider", "icu"}, [2]string{"icu-locale", "en-US"})
	}
	return flags
}

// Initdb creates a data directory in dir.
func Initdb(ctx context.Context, dir string, flags ...string) error {
	for _, flag := range InitdbFlags() {
		flags = append(flags, "--"+flag[0]+"="+flag[1])
	}
	command := exec.CommandContext(ctx, "initdb", append(flags, "--data-checksums", "--pgdata="+dir)...)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, output)
	}
	return nil
}

// SetUpEnvironment makes the pod's arbitrary UID resolve to a user name, which initdb requires. It also puts the pod's
// version of PostgreSQL first in PATH.
func SetUpEnvironment() error {
	passwd, group := agentapi.RunDir+"/passwd", agentapi.RunDir+"/group"
	return errors.Join(
		os.WriteFile(passwd, fmt.Appendf(nil, "postgres:x:%d:%d::%s:/bin/sh\n", os.Getuid(), os.Getgid(),
			agentapi.RunDir), 0o600),
		os.WriteFile(group, fmt.Appendf(nil, "postgres:x:%d:\n", os.Getgid()), 0o600),
		os.Setenv("NSS_WRAPPER_PASSWD", passwd),
		os.Setenv("NSS_WRAPPER_GROUP", group),
		os.Setenv("LD_PRELOAD", "libnss_wrapper.so"),
		os.Setenv("PATH", BinDir(MajorVersion())+":"+os.Getenv("PATH")),
	)
}

// RestrictPermissions undoes what the kubelet does for fsGroup. PostgreSQL refuses a group-writable directory.
func RestrictPermissions(dir string) error {
	if err := os.Chmod(dir, 0o700); !errors.Is(err, fs.ErrNotExist) { //nolint:gosec // It is a directory.
		return err
	}
	return nil
}

// WriteSettings writes a configuration file. A later element of sets overrides an earlier one.
func WriteSettings(path string, sets ...map[string]string) error {
	all := map[string]string{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	quote := strings.NewReplacer(`\`, `\\`, `'`, `''`, "\n", `\n`)
	var file []byte
	for _, name := range slices.Sorted(maps.Keys(all)) {
		file = fmt.Appendf(file, "%s = '%s'\n", name, quote.Replace(all[name]))
	}
	return os.WriteFile(path, file, 0o600)
}

// ErrorPattern matches the first line of a PostgreSQL log that describes an error. One of its two groups holds the
// message.
var ErrorPattern = regexp.MustCompile(`(?:FATAL|ERROR|PANIC): +(.*)|LOG: +(.*(?:invalid|unrecognized|outside the valid range|syntax error|requires a).*)`)

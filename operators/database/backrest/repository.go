package backrest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// The keys of the annotations that link a backup to its request.
const (
	RequestKey = "brolly-request"
	NameKey    = "brolly-name"
)

// shortTimeoutFlag keeps an unavailable repository from blocking a query for the default minute.
const shortTimeoutFlag = "--io-timeout=10"

// runQuery runs a read-only command. Regardless of its own timeout, pgBackRest would retry a refused connection for
// minutes.
func runQuery(ctx context.Context, args ...string) ([]byte, error) {
	const timeout = 30 * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no response within %s", timeout))
	defer cancel()
	output, err := Run(ctx, args...)
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return output, err
}

// Entry is a file or a directory in the repository.
type Entry struct {
	Type string `json:"type"`
	Time int64  `json:"time"`
	Size int64  `json:"size"`
}

// List returns what is in a directory of the repository, which is nothing if that does not exist.
func List(ctx context.Context, dir string) (map[string]Entry, error) {
	args := []string{"repo-ls", shortTimeoutFlag, "--output=json"}
	if dir != "" {
		args = append(args, dir)
	}
	output, err := runQuery(ctx, args...)
	if err != nil {
		return nil, err
	}
	var entries map[string]Entry
	err = json.Unmarshal(output, &entries)
	delete(entries, ".")
	return entries, err
}

// MeasureDirectory returns the size, in bytes, of all files below a directory of the repository.
func MeasureDirectory(ctx context.Context, dir string) (int64, error) {
	output, err := Run(ctx, "repo-ls", shortTimeoutFlag, "--output=json", "--recurse", dir)
	if err != nil {
		return 0, err
	}
	var entries map[string]Entry
	var size int64
	err = json.Unmarshal(output, &entries)
	for _, entry := range entries {
		size += entry.Size
	}
	return size, err
}

// Files stores Brolly's own files in the repository, encrypted like the backups.
type Files struct{ Passphrase string }

// Get returns a file.
func (f Files) Get(ctx context.Context, name string) ([]byte, error) {
	var env []string
	if f.Passphrase != "" { // Outside its own directories, pgBackRest does not know which to use.
		env = []string{"PGBACKREST_CIPHER_PASS=" + f.Passphrase}
	}
	return run(ctx, nil, env, "repo-get", shortTimeoutFlag, name)
}

// Put stores a file.
func (Files) Put(ctx context.Context, name string, content []byte) error {
	_, err := run(ctx, content, nil, "repo-put", shortTimeoutFlag, name)
	return err
}

// Remove deletes a file or a directory.
func Remove(ctx context.Context, name string) error {
	_, err := Run(ctx, "repo-rm", "--recurse", name)
	return err
}

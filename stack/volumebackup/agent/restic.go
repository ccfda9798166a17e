package agent

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"

	"brolly.dev/brolly/stack/volumebackup/agentapi"
)

// restic's exit codes.
const (
	exitIncomplete    = 3
	exitNoRepository  = 10
	exitLocked        = 11
	exitWrongPassword = 12
)

// resticError is a failure of restic, with the first error that it has logged.
type resticError struct {
	exitCode int
	cause    string
	isFull   bool
}

func (e resticError) Error() string { return e.cause }

func hasExitCode(err error, code int) bool {
	failure, isFailure := errors.AsType[resticError](err)
	return isFailure && failure.exitCode == code
}

func isDiskFull(err error) bool {
	failure, _ := errors.AsType[resticError](err)
	return failure.isFull
}

// run runs restic. input and output may be nil.
func (r *repository) run(ctx context.Context, input io.Reader, output io.Writer, args ...string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	command := exec.CommandContext(ctx, path.Join(r.dirs.program, agentapi.Restic), slices.Concat([]string{"--json", "--quiet"}, r.flags, args)...)
	for name, value := range r.env {
		command.Env = append(command.Env, name+"="+value)
	}
	command.Dir, command.Stdin, command.Stdout = "/", input, output
	// On SIGINT, restic removes its lock.
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(os.Interrupt) }, 8*time.Second
	errorLog, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return err
	}
	var failure resticError
	for lines := bufio.NewReader(errorLog); ; {
		line, err := lines.ReadString('\n')
		if message := decodeErrorLine(line); message != "" {
			log.Print(message)
			failure.cause = cmp.Or(failure.cause, message)
			if strings.Contains(message, "no space left on device") || strings.Contains(message, "disk quota exceeded") {
				failure.isFull = true
				cancel() // A restore would go on to fail for each file.
			}
		}
		if err != nil {
			break
		}
	}
	if err := command.Wait(); err != nil {
		failure.exitCode, failure.cause = command.ProcessState.ExitCode(), cmp.Or(failure.cause, fmt.Sprintf("restic %s: %v", args[0], err))
		return failure
	}
	return nil
}

// decodeErrorLine returns the message in a line of restic's standard error, which is JSON or plain text.
func decodeErrorLine(line string) string {
	var decoded struct {
		Message string
		Error   struct{ Message string }
	}
	if json.Unmarshal([]byte(line), &decoded) == nil {
		line, _, _ = strings.Cut(cmp.Or(decoded.Message, decoded.Error.Message), "\n")
	}
	return strings.TrimSpace(strings.TrimPrefix(line, "Fatal: "))
}

// runLocked runs a command that takes a shared lock, and returns its output. It waits while an expiry has the exclusive
// lock. If that was killed, restic considers its lock stale at once on a host of the same name, and else after 30 minutes.
func (r *repository) runLocked(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	var output bytes.Buffer
	var err error
	_, retryErr := backoff.Retry(ctx, func() (struct{}, error) {
		output.Reset()
		if err = r.run(ctx, bytes.NewReader(input), &output, args...); !hasExitCode(err, exitLocked) {
			return struct{}{}, nil
		}
		return struct{}{}, errors.Join(err, r.run(ctx, nil, nil, "unlock"))
	}, backoff.WithBackOff(backoff.NewConstantBackOff(2*time.Second)), backoff.WithMaxElapsedTime(6*time.Hour))
	return output.Bytes(), cmp.Or(err, retryErr)
}

// Package agent runs restic in the pods that back up and restore a Stack's volumes. Such a pod has the image of the
// workload that writes the files, and so its user, but runs only the programs that its init container has installed.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path"
	"syscall"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/podenv"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
)

// directories holds the paths of the pod's volumes.
type directories struct{ program, volume, target, repository, keys, ca, encryption, secrets string }

var podDirectories = directories{
	agentapi.ProgramDir, agentapi.VolumeDir, agentapi.TargetDir, agentapi.RepositoryDir,
	agentapi.KeysDir, agentapi.CADir, agentapi.EncryptionDir, agentapi.SecretsDir,
}

// Main installs the programs or executes the pod's task, and exits if that fails.
func Main() {
	if len(os.Args) == 2 && os.Args[1] == agentapi.CommandInstall {
		if err := errors.Join(installProgram(agentapi.Program), installProgram(agentapi.Restic)); err != nil {
			log.Fatal(err)
		}
		return
	}
	task, err := podenv.DecodeVariable[agentapi.Task](agentapi.EnvTask)
	if err != nil {
		log.Fatal(err)
	}
	syscall.Umask(0o007)          // A repository's claim belongs to a group, as the user changes with the workload's image.
	signal.Ignore(syscall.SIGHUP) // restic sends it to the process ID in a lock, which can be that of a thread here.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	result := execute(ctx, podDirectories, task)
	stop()
	message, err := json.Marshal(result)
	if err == nil {
		err = os.WriteFile("/dev/termination-log", message, 0o600)
	}
	switch {
	case err != nil:
		log.Fatal(err)
	case result.Reason != "":
		log.Fatal(result.Message)
	}
}

func installProgram(name string) error {
	source, err := os.Open("/" + name)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	//nolint:gosec // Any user may have to run it.
	target, err := os.OpenFile(path.Join(agentapi.ProgramDir, name), os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// reasonError is an error that has a more specific reason than v1.ReasonBackupFailed.
type reasonError struct{ reason, message string }

func (e reasonError) Error() string { return e.message }

func newReasonError(reason, format string, args ...any) error {
	return reasonError{reason, fmt.Sprintf(format, args...)}
}

func execute(ctx context.Context, dirs directories, task agentapi.Task) agentapi.Result {
	result, err := dispatch(ctx, dirs, task)
	if ctx.Err() != nil && err != nil {
		err = errors.New("its pod was stopped")
	}
	if err != nil {
		// JSON can take six bytes for one, and a termination message has at most 4096.
		result.Reason, result.Message = v1.ReasonBackupFailed, status.Truncate(err.Error(), 500)
	}
	if specific, isSpecific := errors.AsType[reasonError](err); isSpecific {
		result.Reason = specific.reason
	}
	return result
}

func dispatch(ctx context.Context, dirs directories, task agentapi.Task) (result agentapi.Result, err error) {
	r, err := openRepository(dirs, task.Bucket)
	switch {
	case err != nil:
		err = newReasonError(v1.ReasonRepositoryUnreadable, "%v", err)
	case task.Backup != nil:
		result, err = r.backUp(ctx, *task.Backup)
	case task.Restore != nil:
		result.Plan, err = r.restore(ctx, *task.Restore)
	case task.Verify:
		err = r.verify(ctx)
	case task.Purge != nil:
		result, err = r.purge(ctx, *task.Purge)
	case task.Secrets != nil:
		err = r.mergeSecrets(ctx, *task.Secrets, os.Stdout)
	default:
		err = errors.New("the task has no operation")
	}
	return result, err
}

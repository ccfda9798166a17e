// Package bootstrap is the first process of a bootstrap pod, which initializes an empty volume by a restore, an import
// or a major upgrade.
package bootstrap

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"sync/atomic"

	"brolly.dev/brolly/internal/filesystem"
	"brolly.dev/brolly/internal/podenv"
	"brolly.dev/brolly/operators/database/agent/httpserver"
	"brolly.dev/brolly/operators/database/agent/pgserver"
	"brolly.dev/brolly/operators/database/agentapi"
)

// bootstrapper initializes an empty volume from one source, outside Patroni.
type bootstrapper struct {
	agentapi.BootstrapTask
	// settings includes parameters, which are the user's.
	settings, parameters map[string]string
	// step describes the current step, and result is set at the end.
	step   atomic.Pointer[func() string]
	result atomic.Pointer[agentapi.Progress]
}

func newBootstrapper() (*bootstrapper, error) {
	task, taskErr := podenv.DecodeVariable[agentapi.BootstrapTask](agentapi.EnvTask)
	settings, settingsErr := podenv.DecodeVariable[map[string]string](agentapi.EnvSettings)
	parameters, err := podenv.DecodeVariable[map[string]string](agentapi.EnvParameters)
	if err := errors.Join(taskErr, settingsErr, err, pgserver.SetUpEnvironment()); err != nil {
		return nil, err
	}
	maps.Copy(settings, parameters)
	return &bootstrapper{BootstrapTask: task, settings: settings, parameters: parameters}, nil
}

// Run executes a BootstrapTask, and then serves its result until ctx is canceled.
func Run(ctx context.Context) error {
	b, err := newBootstrapper()
	if err != nil {
		return err
	}
	b.setStep("starting")
	routes := http.NewServeMux()
	httpserver.Handle(routes, agentapi.ProgressPath, func(context.Context, struct{}) (agentapi.Progress, error) {
		if result := b.result.Load(); result != nil {
			return *result, nil
		}
		return agentapi.Progress{Step: (*b.step.Load())()}, nil
	})
	go httpserver.Serve(routes)

	result, err := b.populateVolume(ctx)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // The pod is being deleted, which is not an error of the source.
	}
	result.Done = err == nil
	if err != nil {
		result.Failure = err.Error()
	}
	slog.Info("Bootstrap finished", "error", err)
	b.result.Store(&result)
	<-ctx.Done()
	return nil
}

func (b *bootstrapper) setStep(step string) {
	slog.Info("Bootstrapping", "step", step)
	b.step.Store(new(func() string { return step }))
}

func (b *bootstrapper) populateVolume(ctx context.Context) (result agentapi.Progress, err error) {
	// Only this task uses the volume, so any content is left from an earlier pod's attempt.
	if err := errors.Join(os.RemoveAll(pgserver.DataDir), os.RemoveAll(stagingDir)); err != nil {
		return result, err
	}
	switch {
	case b.Upgrade:
		err = b.upgrade(ctx, agentapi.OldVolumeDir+"/pgdata", "--copy")
	case b.Import:
		result, err = b.importDatabases(ctx)
	default:
		result, err = b.restore(ctx)
	}
	if err != nil {
		return result, err
	}
	return result, filesystem.Sync(agentapi.VolumeDir)
}

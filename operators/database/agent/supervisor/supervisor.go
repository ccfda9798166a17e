// Package supervisor restarts child processes, reloads their certificates, and kills those that stall.
package supervisor

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"os/exec"
	"syscall"
	"time"

	"brolly.dev/brolly/operators/database/agentapi"
)

// ReloadOnRenewal sends SIGHUP to process whenever the kubelet replaces the certificate.
func ReloadOnRenewal(ctx context.Context, process *os.Process, loaded []byte) {
	for Sleep(ctx, 5*time.Second) {
		if current := ReadCertificate(); current != nil && !bytes.Equal(current, loaded) {
			loaded = current
			slog.Info("Reloading for a new certificate", "error", process.Signal(syscall.SIGHUP))
		}
	}
}

// ReadCertificate returns the pod's TLS certificate, or nil.
func ReadCertificate() []byte {
	content, _ := os.ReadFile(agentapi.TLSDir + "/tls.crt") // If it is missing, the program that needs it reports that.
	return content
}

// Run runs program, and restarts it whenever it exits, until ctx is canceled.
func Run(ctx context.Context, env []string, program string, args ...string) {
	for ok := true; ok; ok = Sleep(ctx, time.Second) {
		childCtx, cancel := context.WithCancel(ctx)
		child, loaded := exec.CommandContext(childCtx, program, args...), ReadCertificate()
		child.Stdout, child.Stderr, child.Env = os.Stdout, os.Stderr, append(os.Environ(), env...)
		err := child.Start()
		if err == nil {
			go ReloadOnRenewal(childCtx, child.Process, loaded)
			err = child.Wait()
		}
		cancel()
		if ctx.Err() == nil {
			slog.Warn("A child process exited", "program", program, "error", err)
		}
	}
}

// Sleep waits for duration, and reports whether ctx is still active.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

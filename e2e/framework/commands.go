package framework

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"brolly.dev/brolly/e2e/harness"
)

// TryCommand runs a program. It also works during cleanup, when the test's context is canceled.
func TryCommand(program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	output, err := exec.CommandContext(ctx, program, args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, failed.Stderr)
	}
	return strings.TrimSpace(string(output)), err
}

// RunCommand runs a program, fails the test on an error, and returns its standard output.
func RunCommand(s *harness.TestNamespace, program string, args ...string) string {
	s.Helper()
	output, err := TryCommand(program, args...)
	s.Must(err)
	return output
}

// RunKubectl runs kubectl in the test's namespace, as RunCommand does.
func RunKubectl(s *harness.TestNamespace, args ...string) string {
	s.Helper()
	return RunCommand(s, "kubectl", append([]string{"--namespace", s.Namespace}, args...)...)
}

// RunShell runs a line as a user would type it, with B for the plugin. It fails the test unless that
// ends with the exit code and shows each of the texts, in their order.
func RunShell(s *harness.TestNamespace, line string, code int, texts ...string) string {
	s.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-c", regexp.MustCompile(`\bB\b`).ReplaceAllString(s.Replacer.Replace(line), "kubectl brolly -n "+s.Namespace))
	shell.Env, shell.WaitDelay = append(os.Environ(), "TERM=xterm"), time.Second
	raw, _ := shell.CombinedOutput()
	output := regexp.MustCompile(` +`).ReplaceAllString(string(raw), " ")
	rest, shown := output, true
	for _, text := range texts {
		_, after, found := strings.Cut(rest, text)
		rest, shown = after, shown && found
	}
	if actual := shell.ProcessState.ExitCode(); actual != code || !shown {
		s.Fatalf("%s\nexpected exit code %d and output %q, actual exit code %d and output:\n%s", line, code, texts, actual, raw)
	}
	return output
}

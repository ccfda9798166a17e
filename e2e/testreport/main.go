// Command testreport reads the output of `go test -json`, prints it as text, and ends with each test's time,
// slowest first, and the failed assertions.
// It exits with 1 if a test failed, or if one was skipped while the environment variable CI is set.
//
//	go test -json ./... | testreport [-v]
package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// minListedDuration keeps the hundreds of instant tests out of the table, unless they did not pass.
const minListedDuration = 100 * time.Millisecond

// event is one line of `go test -json`. See `go doc cmd/test2json`.
type event struct {
	Action, Package, Test, Output, OutputType, Key, Value string
	Elapsed                                               float64
}

type testResult struct {
	name, action string
	duration     time.Duration
	// output is what the test has printed, unless verbose has passed it on.
	output strings.Builder
	// errors is the part of its output that Error and Fatal have printed.
	errors strings.Builder
}

type options struct {
	// verbose prints all output at once. Without it, a test's output is printed only if the test does not pass.
	verbose    bool
	failOnSkip bool
}

func main() {
	log.SetFlags(0)
	verbose := flag.Bool("v", false, "print the output of every test as it arrives")
	flag.Parse()
	if err := writeReport(os.Stdout, os.Stdin, options{verbose: *verbose, failOnSkip: os.Getenv("CI") != ""}); err != nil {
		log.Fatal(err)
	}
}

func writeReport(output io.Writer, input io.Reader, options options) error {
	printf := func(format string, args ...any) { _, _ = fmt.Fprintf(output, format, args...) }
	var results []*testResult
	var failures []error
	resultsByName := map[string]*testResult{}

	lines := bufio.NewScanner(input)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		var current event
		if json.Unmarshal(lines.Bytes(), &current) != nil {
			printf("%s\n", lines.Text())
			continue
		}
		name := strings.TrimSpace(path.Base(current.Package) + " " + current.Test)
		if current.Action == "fail" || (current.Action == "skip" && current.Test != "" && options.failOnSkip) {
			failures = append(failures, fmt.Errorf("%s: %s", strings.ToUpper(current.Action), name))
		}
		if current.Test == "" {
			printf("%s", current.Output)
			continue
		}

		key := current.Package + " " + current.Test
		result := resultsByName[key]
		if result == nil {
			result = &testResult{name: name, action: "unfinished"}
			resultsByName[key], results = result, append(results, result)
		}
		switch current.Action {
		case "output":
			if strings.HasPrefix(current.OutputType, "error") {
				result.errors.WriteString(current.Output)
			}
			if options.verbose {
				printf("%s", current.Output)
			} else {
				result.output.WriteString(current.Output)
			}
		case "attr":
			// A cluster test reports how long it waited for a free slot.
			if queued, err := time.ParseDuration(current.Value); current.Key == "queued" && err == nil {
				result.duration -= queued
			}
		case "pass", "fail", "skip":
			result.action = current.Action
			result.duration += time.Duration(current.Elapsed * float64(time.Second))
		}
	}

	for _, result := range results {
		if result.action != "pass" {
			printf("%s", result.output.String())
		}
	}
	slices.SortStableFunc(results, func(a, b *testResult) int { return cmp.Compare(b.duration, a.duration) })
	printf("\n%d tests and subtests. Those that took at least %s, or did not pass:\n", len(results), minListedDuration)
	for _, result := range results {
		if result.duration >= minListedDuration || result.action != "pass" {
			printf("%8.1f s  %s  %s\n", max(result.duration, 0).Seconds(), result.action, result.name)
		}
	}
	// Diagnostics can fill a log's tail, so the failed assertions are repeated at its end.
	for _, result := range results {
		if result.errors.Len() > 0 {
			printf("\n%s failed:\n%s", result.name, result.errors.String())
		}
	}
	return errors.Join(append(failures, lines.Err())...)
}

package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/cli-runtime/pkg/printers"
	"sigs.k8s.io/yaml"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
)

// printLine writes a line. Text from a cluster or a file must not control the terminal.
func printLine(w io.Writer, format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = printers.EscapeTerminal(text)
		}
	}
	_, _ = fmt.Fprintf(w, format+"\n", args...)
}

// color is an escape sequence. All are equally long, so that a column of them stays aligned.
type color string

const (
	red    color = "\x1b[31m"
	green  color = "\x1b[32m"
	yellow color = "\x1b[33m"
	cyan   color = "\x1b[36m"
)

// coloredText is text that printLine does not escape.
type coloredText string

func (c color) apply(text string) coloredText {
	text = printers.EscapeTerminal(text)
	if !printers.AllowsColorOutput(os.Stdout) {
		return coloredText(text)
	}
	return coloredText(string(c) + text + "\x1b[0m")
}

// addOutputFlag gives a command the flag --output.
func (s *session) addOutputFlag(command *cobra.Command) *cobra.Command {
	command.Flags().StringVarP(&s.output, "output", "o", "", "json or yaml")
	_ = command.RegisterFlagCompletionFunc("output",
		cobra.FixedCompletions([]string{"json", "yaml"}, cobra.ShellCompDirectiveNoFileComp))
	return command
}

// printResult writes a result in the format of --output, or else with printText, whose tabs separate columns.
func (s *session) printResult(result any, printText func(io.Writer)) error {
	if resource, ok := result.(v1.Resource); ok {
		resource.GetObjectKind().SetGroupVersionKind(v1.GroupVersion.WithKind(kube.KindName(resource)))
		resource.SetManagedFields(nil)
	}
	switch s.output {
	case "json":
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(result)
	case "yaml":
		text, err := yaml.Marshal(result)
		if err == nil {
			_, err = os.Stdout.Write(text)
		}
		return err
	}
	var text bytes.Buffer
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	printText(table)
	_ = table.Flush() // A write to a buffer cannot fail.
	_, err := os.Stdout.Write(padding.ReplaceAll(text.Bytes(), nil))
	return err
}

var padding = regexp.MustCompile(`(?m) +$`)

func formatAge(timestamp time.Time) string {
	return duration.HumanDuration(time.Since(timestamp)) + " ago"
}

func joinNames(names []string) string { return strings.Join(names, ", ") }

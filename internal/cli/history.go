package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/dryrun"
	"brolly.dev/brolly/stack/revision"
)

func (s *session) newHistoryCommand() *cobra.Command {
	command := s.addOutputFlag(&cobra.Command{
		Use: "history NAME", Short: "List a Stack's revisions, or show one and what it changed",
		Example: "  kubectl brolly history shop\n  kubectl brolly history shop --revision 7\n  kubectl brolly history shop --revision 7 --from 3",
	})
	number := command.Flags().Int64("revision", 0, "show this revision's images, and what it changed")
	from := command.Flags().Int64("from", 0, "the revision to compare it with (default: the successful one before it)")
	return s.setStackAction(command, func(ctx context.Context, stack *v1.Stack, _ []string) error {
		if command.Flag("from").Changed && !command.Flag("revision").Changed {
			return newUsageError("--from needs --revision")
		}
		entries, err := dryrun.History(ctx, s, stack)
		if err != nil {
			return err
		}
		if !command.Flag("revision").Changed {
			for i := range entries {
				if err := entries[i].CompareWithPrevious(entries); err != nil {
					return err
				}
			}
			return s.printResult(entries, func(w io.Writer) { printHistory(w, entries) })
		}
		entry, err := findEntry(entries, *number)
		if err != nil {
			return err
		}
		if command.Flag("from").Changed {
			var other dryrun.Entry
			if other, err = findEntry(entries, *from); err == nil {
				err = entry.Compare(other)
			}
		} else {
			err = entry.CompareWithPrevious(entries)
		}
		if err != nil {
			return err
		}
		return s.printResult(entry, func(w io.Writer) { printEntry(w, entry, entries) })
	})
}

func findEntry(entries []dryrun.Entry, number int64) (dryrun.Entry, error) {
	i := slices.IndexFunc(entries, func(entry dryrun.Entry) bool { return entry.Revision == number })
	if i < 0 {
		return dryrun.Entry{}, fmt.Errorf("revision %d is not kept: see kubectl brolly history", number)
	}
	return entries[i], nil
}

func describeEntry(entry dryrun.Entry, entries []dryrun.Entry) (result, note string) {
	result, note = string(entry.Phase), entry.Failure
	if entry.Runs {
		result += ", runs"
	} else if entry.IsInProgress() && entry.Revision < entries[len(entries)-1].Revision {
		result = "Superseded"
	}
	if entry.RestoreName != "" && entry.From != 0 {
		note = fmt.Sprintf("restore %s restored revision %d", entry.RestoreName, entry.From)
	} else if entry.From != 0 {
		note = fmt.Sprintf("rolled back to revision %d on request", entry.From)
	}
	return result, note
}

func printHistory(w io.Writer, entries []dryrun.Entry) {
	const maxSummaryLength = 60
	printLine(w, "REVISION\tVERSION\tRESULT\tBEGAN\tCHANGES\tNOTE")
	for _, entry := range entries {
		var changes []string
		for _, change := range entry.Changes {
			changes = append(changes, formatSubject(change))
		}
		result, note := describeEntry(entry, entries)
		printLine(w, "%d\t%s\t%s\t%s\t%s\t%s", entry.Revision, entry.Version, result, formatAge(entry.Began),
			status.Truncate(strings.Join(changes, "; "), maxSummaryLength), note)
	}
}

func printEntry(w io.Writer, entry dryrun.Entry, entries []dryrun.Entry) {
	result, note := describeEntry(entry, entries)
	printLine(w, "%s began %s: %s", formatRevision(entry.Revision, entry.Version), formatAge(entry.Began), result)
	if note != "" {
		printLine(w, "%s", note)
	}
	printLog(w, entry.Log)
	printLine(w, "\nImages:")
	printImages(w, entry.Components)
	if entry.Changes != nil {
		printLine(w, "\nChanges since revision %d:", entry.ComparedWith)
		printDifferences(w, entry.Changes)
	} else if entry.ComparedWith != 0 {
		printLine(w, "\nIts pods and Jobs are the same as those of revision %d.", entry.ComparedWith)
	}
}

func printLog(w io.Writer, log string) {
	for line := range strings.Lines(log) {
		printLine(w, "  | %s", formatLine(line))
	}
}

// formatLine keeps a line's tabs from starting columns.
func formatLine(line string) string {
	return strings.TrimRight(strings.ReplaceAll(line, "\t", " "), "\r\n")
}

func printImages(w io.Writer, images map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(images)) {
		printLine(w, "  %s\t%s", name, images[name])
	}
}

var digestPattern = regexp.MustCompile(`(@sha256:[0-9a-f]{12})[0-9a-f]{52}`)

func shortenDigests(text string) string { return digestPattern.ReplaceAllString(text, "$1") }

func formatSubject(difference revision.Difference) string {
	subject := difference.Field
	if subject == "" && difference.Before == nil {
		subject = "added"
	} else if subject == "" {
		subject = "removed"
	}
	return joinNames(difference.Readers) + ": " + subject
}

// printDifferences prints a value that has several lines as a unified diff.
func printDifferences(w io.Writer, differences []revision.Difference) {
	const maxLineCount, maxLineLength = 40, 200
	format := func(line string) string { return status.Truncate(shortenDigests(formatLine(line)), maxLineLength) }
	for _, difference := range differences {
		before, after := ptr.Deref(difference.Before, ""), ptr.Deref(difference.After, "")
		switch {
		case difference.Field == "":
			printLine(w, "  %s", formatSubject(difference))
		case !strings.Contains(before+after, "\n"):
			printLine(w, "  %s: %s -> %s", formatSubject(difference),
				format(ptr.Deref(difference.Before, "unset")), format(ptr.Deref(difference.After, "unset")))
		default:
			printLine(w, "  %s:", formatSubject(difference))
			lines := slices.Collect(strings.Lines(udiff.Unified("", "", before, after)))
			lines = lines[min(2, len(lines)):] // They name the files.
			for _, line := range lines[:min(len(lines), maxLineCount)] {
				printLine(w, "    %s", format(line))
			}
			if len(lines) > maxLineCount {
				printLine(w, "    and %d more lines: see --output yaml", len(lines)-maxLineCount)
			}
		}
	}
}

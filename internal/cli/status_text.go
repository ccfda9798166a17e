package cli

import (
	"cmp"
	"fmt"
	"io"
	"time"

	v1 "brolly.dev/brolly/api/v1"
)

func formatStateIcon(state string) coloredText {
	switch state {
	case v1.Ready:
		return green.apply("✓")
	case v1.Stalled:
		return red.apply("✗")
	}
	return yellow.apply("…")
}

// requestedStates names the states, by their reasons, in which a Stack is Stalled only because a user asked for an
// earlier revision.
var requestedStates = map[string]string{v1.ReasonRollbackRequested: "Rolled back on request", v1.ReasonRestored: "Restored"}

// getTreePrefixes returns the prefix of an item of a tree, and that of the item's children.
func getTreePrefixes(i, count int) (own, below string) {
	if i == count-1 {
		return "└─ ", "   "
	}
	return "├─ ", "│  "
}

func formatRevision(number int64, version string) string {
	if version == "" {
		return fmt.Sprint("revision ", number)
	}
	return fmt.Sprintf("%s (revision %d)", version, number)
}

func (r *statusReport) printText(w io.Writer) {
	runs := ""
	if r.Revision != 0 {
		runs = " " + formatRevision(r.Revision, r.Version)
	}
	icon, title := formatStateIcon(r.State), r.State
	if requested, isRequested := requestedStates[r.Reason]; isRequested {
		icon, title = yellow.apply("↩"), requested
	}
	printLine(w, "%s %s%s  %s: %s", icon, r.Name, runs, title, r.Message)
	for i, item := range r.Components {
		own, below := getTreePrefixes(i, len(r.Components))
		pods, message := fmt.Sprintf("%d/%d", item.ReadyPods, item.Pods), item.Message
		if item.Pods == 0 {
			pods = ""
		} else if item.IsReady() {
			message = ""
		}
		image := shortenDigests(item.Image)
		if item.Unpinned {
			image += " (no digest)"
		}
		printLine(w, "%s%s %s\t%s\t%s\t%s\t%s", own, formatStateIcon(item.State), item.Name, item.Version, pods, image, message)
		for j, member := range item.Members {
			own, _ := getTreePrefixes(j, len(item.Members))
			state, message := v1.Ready, "on "+cmp.Or(member.Node, "no node")
			if member.Role != "primary" && member.State != "streaming" {
				state, message = v1.Reconciling, member.State+", "+message
			}
			printLine(w, "%s%s%s %s\t%s\t\t%s", below, own, formatStateIcon(state), member.Name, member.Role, message)
		}
	}
	if r.URL != "" || r.Release != nil || r.Backups != nil || r.Notes != nil {
		printLine(w, "")
	}
	if r.URL != "" {
		printLine(w, "URL:\t%s", r.URL)
	}
	if release := r.Release; release != nil {
		printLine(w, "Release:\t%s began %s: %s", formatRevision(release.Revision, release.Version),
			formatAge(release.StartTime.Time), release.Step)
		if release.ObservedUntil != nil {
			printLine(w, "\tIt fails if a changed component crashes repeatedly before %s.",
				release.ObservedUntil.Local().Format(time.TimeOnly))
		}
		printLog(w, release.Log)
	}
	if r.Changes != nil {
		printLine(w, "Changes:")
		printDifferences(w, r.Changes)
	}
	if r.Backups != nil {
		printBackups(w, r.Backups, r.Volumes)
	}
	for _, note := range r.Notes {
		printLine(w, "Note:\t%s", yellow.apply(note))
	}
}

func printBackups(w io.Writer, backups *v1.BackupsStatus, volumes []v1.VolumeStatus) {
	last := "none yet"
	if backups.Last != nil {
		last = fmt.Sprintf("%s, %s", formatAge(parseTimestamp(backups.Last.Time)), backups.Last.Size)
	}
	if backups.Repository != "" {
		printLine(w, "Backup:\t%s, in %s", last, formatLocation(backups.RepositoryLocation))
	}
	for _, window := range backups.Windows {
		printLine(w, "Restorable:\t%s", formatWindow(window))
	}
	if backups.Verification != nil {
		printLine(w, "Verified:\t%s", formatVerification(backups.Verification))
	}
	for _, volume := range volumes {
		if volume.Backups != nil {
			printLine(w, "Snapshot of %s:\t%s, in %s", volume.Name, formatSnapshot(volume.Backups.Last), formatLocation(volume.Backups.RepositoryLocation))
		}
	}
	if backups.Excludes != nil {
		printLine(w, "Not backed up:\t%s", joinNames(backups.Excludes))
	}
}

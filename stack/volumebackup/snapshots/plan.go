package snapshots

import (
	"fmt"
	"slices"
	"time"
)

// Target is what to restore.
type Target struct {
	// Backup selects the snapshot of a backup, by its name or its label. Time is the timestamp to restore if there is none.
	Backup string    `json:"backup,omitempty"`
	Time   time.Time `json:"time,omitzero"`
	// IsLatest selects the last snapshot instead: of the claim that was in use at Time, if that is set.
	IsLatest bool `json:"latest,omitempty"`
	// PrefersLostClaim makes IsLatest skip a claim that has recently replaced a lost one, as it does with no Time.
	PrefersLostClaim bool `json:"prefersLostClaim,omitempty"`
	// Lineage is preferred, for a Time at which it existed.
	Lineage string `json:"lineage,omitempty"`
}

// listTags returns the tags of a snapshot that is restored exactly.
func (t Target) listTags() (tags []string) {
	if t.Backup != "" {
		tags = append(tags, FormatBackupTag(t.Backup))
	}
	if !t.IsLatest && !t.Time.IsZero() {
		tags = append(tags, FormatTimeTag(t.Time))
	}
	return tags
}

// Plan is how to restore a Target. With neither snapshot, the volume is to be left as it is, and Message says why.
type Plan struct {
	// Base is restored. Next adds the files that were last changed before the Target's time.
	Base    *Snapshot `json:"base,omitempty"`
	Next    *Snapshot `json:"next,omitempty"`
	Message string    `json:"message,omitempty"`
}

// IsEmpty reports whether there is nothing to restore.
func (p Plan) IsEmpty() bool { return p.Base == nil && p.Next == nil }

// lostClaimPeriod is for how long after a claim was lost a Target with no time means that claim, and not the empty one
// that has replaced it.
const lostClaimPeriod = 7 * 24 * time.Hour

// NeedsSnapshot reports whether a target needs files that are only on the claim of the live epoch.
func (l List) NeedsSnapshot(target Target, live Epoch) bool {
	if target.Time.IsZero() || live.Since.After(target.Time) || l.FindByTags(target.listTags()...) != nil {
		return false
	}
	last := l.SelectEpoch(live).Last()
	return last == nil || last.Start.Before(target.Time)
}

// Plan selects the snapshots that restore a target.
func (l List) Plan(target Target, now time.Time) Plan {
	plan := l.selectSnapshots(target, now)
	switch {
	case plan.IsEmpty() && len(l) == 0:
		plan.Message = "it has no snapshot"
	case plan.IsEmpty() && target.Time.IsZero():
		plan.Message = "it has no snapshot of that backup"
	case plan.IsEmpty():
		plan.Message = DescribeEarlyTarget(target.Time, l.GetFirstRestorable())
	case (plan.Base != nil && plan.Base.IsIncomplete) || (plan.Next != nil && plan.Next.IsIncomplete):
		plan.Message = "its snapshot lacks files that could not be read"
	}
	return plan
}

// DescribeEarlyTarget returns the Plan.Message for a timestamp before first, which is the first that can be restored.
func DescribeEarlyTarget(timestamp, first time.Time) string {
	return fmt.Sprintf("%s is before its first snapshot, of %s", formatTime(timestamp), formatTime(first.Truncate(time.Second)))
}

func (l List) selectSnapshots(target Target, now time.Time) Plan {
	exact, candidates := l.FindByTags(target.listTags()...), l.SelectLineage(target.Lineage).selectEpochAt(target.Time)
	if len(candidates) == 0 {
		candidates = l.selectEpochAt(target.Time)
	}
	switch {
	case exact != nil:
		return Plan{Base: exact}
	case target.IsLatest && target.Time.IsZero():
		return Plan{Base: l.findLatest(now)}
	case target.IsLatest && target.PrefersLostClaim && len(candidates) > 0:
		live := candidates[0].Epoch
		earlier := l.SelectLineage(live.Lineage).filter(func(snapshot Snapshot) bool { return !snapshot.Epoch.Since.After(live.Since) })
		return Plan{Base: earlier.findLatest(now)}
	case target.IsLatest:
		return Plan{Base: candidates.Last()}
	}
	plan := Plan{Base: candidates.filter(func(snapshot Snapshot) bool { return !snapshot.End.After(target.Time) }).Last()}
	// One that spans the timestamp may have read a directory before a file was created in it, so it is the second choice.
	if i := slices.IndexFunc(candidates, func(snapshot Snapshot) bool { return !snapshot.Start.Before(target.Time) }); i >= 0 {
		plan.Next = &candidates[i]
	} else {
		plan.Next = candidates.filter(func(snapshot Snapshot) bool { return snapshot.End.After(target.Time) }).Last()
	}
	if plan.Base == nil && (plan.Next == nil || !candidates[0].coversEpochStart()) {
		return Plan{}
	}
	return plan
}

func (l List) findLatest(now time.Time) *Snapshot {
	for i, epoch := range slices.Backward(l.listEpochs()) {
		if i == 0 || epoch.IsRestored || now.Sub(epoch.Since) > lostClaimPeriod {
			return l.SelectEpoch(epoch).Last()
		}
	}
	return nil
}

// ListExpired returns the snapshots that no timestamp from cutoff on needs. It keeps the last complete snapshot, and the
// last one of a claim that was lost.
func (l List) ListExpired(cutoff time.Time) List {
	kept := map[string]bool{}
	keepLast := func(candidates List) {
		if last := candidates.Last(); last != nil {
			kept[last.ID] = true
		}
	}
	isOld := func(snapshot Snapshot) bool { return !snapshot.End.After(cutoff) }
	keepLast(l.selectEpochAt(cutoff).filter(isOld))
	keepLast(l.filter(func(snapshot Snapshot) bool { return !snapshot.IsIncomplete }))
	epochs := l.listEpochs()
	for i, epoch := range epochs {
		if i+1 == len(epochs) || !epochs[i+1].IsRestored {
			keepLast(l.SelectEpoch(epoch))
		}
	}
	return l.filter(func(snapshot Snapshot) bool { return isOld(snapshot) && !kept[snapshot.ID] })
}

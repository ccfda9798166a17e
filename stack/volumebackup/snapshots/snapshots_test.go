package snapshots

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func getTime(minute int) time.Time {
	return time.Unix(1e9, 0).Add(time.Duration(minute) * time.Minute).UTC()
}

// addSnapshot appends a snapshot as the agent would take it, through its tags.
func addSnapshot(list List, epoch Epoch, start, end int, tags ...string) List {
	return NewList(append(list, Snapshot{
		ID: fmt.Sprint(epoch.Lineage, start), Start: getTime(start), End: getTime(end), Tags: append(list.BuildTags(epoch), tags...),
	}))
}

func formatPlan(plan Plan) string {
	getID := func(snapshot *Snapshot) string {
		if snapshot == nil {
			return "-"
		}
		return snapshot.ID
	}
	return getID(plan.Base) + " " + getID(plan.Next)
}

func TestPlan(t *testing.T) {
	first, restored := Epoch{Lineage: "a", Since: getTime(0)}, Epoch{Lineage: "a", Since: getTime(100), IsRestored: true}
	elsewhere := Epoch{Lineage: "b", Since: getTime(200)}
	list := addSnapshot(nil, first, 10, 12)
	list = addSnapshot(list, first, 60, 62, FormatBackupTag("sale"), FormatTimeTag(getTime(59)))
	list = addSnapshot(list, restored, 101, 102)
	list = addSnapshot(list, first, 103, 104) // The last files of the replaced claim.
	list = addSnapshot(list, elsewhere, 201, 202)
	for name, test := range map[string]struct {
		target   Target
		expected string
	}{
		"before the first snapshot":         {Target{Time: getTime(5)}, "- -"},
		"between two":                       {Target{Time: getTime(30)}, "a10 a60"},
		"during one":                        {Target{Time: getTime(61)}, "a10 a103"},
		"a backup":                          {Target{Backup: "sale", Time: getTime(58)}, "a60 -"},
		"a restore point":                   {Target{Time: getTime(59)}, "a60 -"},
		"a backup of the database alone":    {Target{Backup: "nightly", Time: getTime(30)}, "a10 a60"},
		"an unknown backup":                 {Target{Backup: "nightly"}, "- -"},
		"just before a restore":             {Target{Time: getTime(99)}, "a60 a103"},
		"just after a restore":              {Target{Time: getTime(100)}, "- a101"},
		"the latest of a lost database":     {Target{Time: getTime(150), IsLatest: true}, "a101 -"},
		"the latest after a lost claim":     {Target{IsLatest: true}, "a101 -"},
		"beside a Stack in another cluster": {Target{Time: getTime(300), Lineage: "a"}, "a101 -"},
		"in that other cluster":             {Target{Time: getTime(300), Lineage: "b"}, "b201 -"},
	} {
		plan := list.Plan(test.target, getTime(400))
		if actual := formatPlan(plan); actual != test.expected || (plan.Message != "") != plan.IsEmpty() {
			t.Errorf("%s: expected %s, actual %s with the message %q", name, test.expected, actual, plan.Message)
		}
	}
	if actual := formatPlan(list.Plan(Target{IsLatest: true}, getTime(200).Add(lostClaimPeriod+time.Minute))); actual != "b201 -" {
		t.Errorf("long after a claim was lost, the latest is %s", actual)
	}
}

func TestARestoreWithNoTargetPrefersALostClaimAndACloneDoesNot(t *testing.T) {
	list := addSnapshot(addSnapshot(nil, Epoch{Lineage: "a", Since: getTime(0)}, 1, 2), Epoch{Lineage: "a", Since: getTime(10)}, 11, 12)
	for prefersLostClaim, expected := range map[bool]string{true: "a1 -", false: "a11 -"} {
		target := Target{Time: getTime(20), IsLatest: true, Lineage: "a", PrefersLostClaim: prefersLostClaim}
		if actual := formatPlan(list.Plan(target, getTime(20))); actual != expected {
			t.Errorf("with PrefersLostClaim %t: expected %s, actual %s", prefersLostClaim, expected, actual)
		}
	}
}

func TestAnIncompleteSnapshotIsReported(t *testing.T) {
	epoch := Epoch{Lineage: "a", Since: getTime(0)}
	list := addSnapshot(addSnapshot(addSnapshot(nil, epoch, 1, 2), epoch, 10, 11), epoch, 12, 13, FormatIncompleteTag("a10"))
	if plan := list.Plan(Target{Time: getTime(5)}, getTime(20)); plan.Message == "" || formatPlan(plan) != "a1 a10" {
		t.Errorf("the plan is %s, with the message %q", formatPlan(plan), plan.Message)
	}
	if expired := list.ListExpired(getTime(100)); len(expired) != 1 || expired[0].ID != "a10" {
		t.Errorf("the last complete snapshot and the last of all must stay, and these have expired: %v", expired)
	}
}

func TestExpiryChangesNoPlanWithinTheRetention(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var list List
		epochs, minute := []Epoch{{Lineage: "a", Since: getTime(0)}}, 0
		for range rapid.IntRange(1, 20).Draw(t, "count") {
			minute += rapid.IntRange(1, 5).Draw(t, "gap")
			epoch := epochs[len(epochs)-1]
			if len(list) > 0 && rapid.IntRange(0, 4).Draw(t, "another claim") == 0 {
				epoch = Epoch{Lineage: "a", Since: getTime(minute), IsRestored: rapid.Bool().Draw(t, "restored")}
				epochs = append(epochs, epoch)
			}
			end := minute + rapid.IntRange(0, 3).Draw(t, "duration")
			list, minute = addSnapshot(list, epoch, minute, end), end
		}
		cutoff := rapid.IntRange(0, minute+5).Draw(t, "cutoff")
		expired := list.ListExpired(getTime(cutoff))
		remaining := list.filter(func(snapshot Snapshot) bool {
			return !slices.ContainsFunc(expired, func(other Snapshot) bool { return other.ID == snapshot.ID })
		})
		for at := cutoff + 1; at < minute+10; at++ {
			target := Target{Time: getTime(at)}
			before, after := list.Plan(target, getTime(minute)), remaining.Plan(target, getTime(minute))
			if formatPlan(before) != formatPlan(after) {
				t.Fatalf("minute %d was restored by %s, and now is by %s", at, formatPlan(before), formatPlan(after))
			}
			if before.Base != nil && before.Next != nil && before.Base.Epoch != before.Next.Epoch {
				t.Fatalf("minute %d combines two claims: %s", at, formatPlan(before))
			}
			if before.IsEmpty() && !getTime(at).Before(list.GetFirstRestorable()) {
				t.Fatalf("minute %d is reported as restorable, and has no plan", at)
			}
		}
	})
}

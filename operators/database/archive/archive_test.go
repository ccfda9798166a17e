package archive

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"brolly.dev/brolly/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, 2000) }

// In these tests, the segment at position n is archived at second 100n, and a backup takes one segment.
func unixTime(second int) time.Time { return time.Unix(int64(second), 0).UTC() }

func newSegment(timeline, position int) Segment {
	return Segment{Timeline: uint32(timeline), Position: uint64(position), Archived: int64(100 * position)}
}

func newBackup(timeline, position int) Backup {
	own := Segment{Timeline: uint32(timeline), Position: uint64(position)}
	return Backup{Label: fmt.Sprint("b", position), Stop: unixTime(100 * position), First: own, Last: own}
}

func newStanza(name string, from, to int, backups ...int) Stanza {
	s := Stanza{Name: name, Own: true}
	for position := from; position <= to; position++ {
		s.Segments = append(s.Segments, newSegment(1, position))
	}
	for _, position := range backups {
		s.Backups = append(s.Backups, newBackup(1, position))
	}
	return s
}

func TestPlan(t *testing.T) {
	gapped := newStanza("a", 1, 9, 2, 7)
	gapped.Segments = append(gapped.Segments[:4], gapped.Segments[6:]...)
	// The old primary continued to position 7, and took a backup that is not on the latest timeline.
	forked := newStanza("a", 1, 7, 2, 6)
	forked.Segments, forked.Histories = append(forked.Segments, newSegment(2, 4), newSegment(2, 5)), []uint32{2}
	foreign := newStanza("x", 1, 9, 1, 8)
	foreign.Own = false
	newPrimary := func(name string, passed uint64) *Primary { return &Primary{Stanza: name, ArchivedPosition: passed} }

	for name, test := range map[string]struct {
		catalog  Catalog
		target   Target
		expected string
	}{
		"the latest backup before the time": {
			Catalog{[]Stanza{newStanza("a", 1, 9, 2, 5, 8)}, newPrimary("a", 9)}, Target{Time: unixTime(750)},
			"a b5 0 9 750",
		},
		"after the last commit": {
			Catalog{[]Stanza{newStanza("a", 1, 5, 2)}, newPrimary("a", 5)}, Target{Time: unixTime(950)}, "a b2 0 5 950",
		},
		"with no primary left": {
			Catalog{[]Stanza{newStanza("a", 1, 5, 2)}, nil}, Target{}, "a b2 0 5 500",
		},
		"past what a failing primary sent": {
			Catalog{[]Stanza{newStanza("a", 1, 5, 2)}, &Primary{"a", 5, true}}, Target{Time: unixTime(950)}, "is in a gap",
		},
		"the latest, of a failing primary": {
			Catalog{[]Stanza{newStanza("a", 1, 5, 2)}, &Primary{"a", 5, true}}, Target{}, "so specify a time",
		},
		"past what was dropped": {
			Catalog{[]Stanza{newStanza("a", 1, 5, 2)}, newPrimary("a", 8)}, Target{Time: unixTime(950)}, "is in a gap",
		},
		"before a gap": {
			Catalog{[]Stanza{gapped}, newPrimary("a", 9)}, Target{Time: unixTime(350)}, "a b2 0 0 350",
		},
		"in a gap": {
			Catalog{[]Stanza{gapped}, newPrimary("a", 9)}, Target{Time: unixTime(650)},
			"00:03:21Z to 1970-01-01T00:06:40Z, 1970-01-01T00:11:41Z to now",
		},
		"too early": {
			Catalog{[]Stanza{gapped}, nil}, Target{Time: unixTime(200)}, "before the first backup",
		},
		"too late": {
			Catalog{[]Stanza{gapped}, nil}, Target{Time: unixTime(1001)}, "in the future",
		},
		"by name": {Catalog{[]Stanza{gapped}, nil}, Target{Backup: "b2"}, "a b2 0 0 200"},
		"after a failover": {
			Catalog{[]Stanza{forked}, newPrimary("a", 5)}, Target{Time: unixTime(700)}, "a b2 2 5 700",
		},
		"while a restore that was undone ran": {
			Catalog{[]Stanza{newStanza("a", 1, 9, 2), newStanza("b", 4, 6, 4)}, newPrimary("a", 9)},
			Target{Time: unixTime(550)}, "b b4 0 6 550",
		},
		"after it was undone": {
			Catalog{[]Stanza{newStanza("a", 1, 9, 2), newStanza("b", 4, 6, 4)}, newPrimary("a", 9)},
			Target{Time: unixTime(650)}, "a b2 0 9 650",
		},
		"beside a same-named database that runs": {
			Catalog{[]Stanza{foreign, newStanza("a", 4, 9, 4)}, newPrimary("a", 9)}, Target{Time: unixTime(850)},
			"a b4 0 9 850",
		},
		"before that database was copied": {
			Catalog{[]Stanza{foreign, newStanza("a", 4, 9, 4)}, newPrimary("a", 9)}, Target{Time: unixTime(250)},
			"x b1 0 9 250",
		},
	} {
		plan, err := test.catalog.Plan(test.target, unixTime(1000))
		actual := fmt.Sprintln(plan.Stanza, plan.Backup.Label, plan.Timeline, plan.End, plan.Time.Unix(), err)
		if !strings.Contains(actual, test.expected) {
			t.Errorf("%s: got %s, expected %s", name, actual, test.expected)
		}
	}
}

// An undo of 0.1.0 or 0.2.0 resumed its stanza, so the windows of two sets of volumes can overlap.
func TestPlanAmongStanzasThatWereResumed(t *testing.T) {
	build := func(name string, backupSecond int, archivedSeconds ...int) Stanza {
		s := Stanza{Name: name, Own: true, Backups: []Backup{newBackup(1, 1)}}
		s.Backups[0].Stop = unixTime(backupSecond)
		for i, second := range archivedSeconds {
			s.Segments = append(s.Segments, Segment{Timeline: 1, Position: uint64(i + 1), Archived: int64(second)})
		}
		return s
	}
	resumed := []Stanza{build("l-1", 100, 100, 200, 500, 600), build("l-2", 300, 300, 400, 700, 800)}
	copied := []Stanza{build("l-1", 100, 900, 903), build("l-2", 300, 901, 902)}
	for _, test := range []struct {
		stanzas  []Stanza
		second   int
		expected string
	}{
		{resumed, 150, "l-1"}, {resumed, 250, "gap"}, {resumed, 350, "l-2"}, {resumed, 450, "gap"},
		{resumed, 550, "l-1"}, {resumed, 600, "l-1"},
		{resumed, 650, "gap"}, {resumed, 950, "l-2"}, {copied, 150, "l-1"}, {copied, 350, "l-2"},
	} {
		plan, err := Catalog{test.stanzas, &Primary{Stanza: "l-2", ArchivedPosition: 2}}.Plan(Target{Time: unixTime(test.second)},
			unixTime(1000))
		if actual := fmt.Sprint(plan.Stanza, err); !strings.Contains(actual, test.expected) {
			t.Errorf("second %d: got %s, expected %s", test.second, actual, test.expected)
		}
	}
}

func TestNoPlanCrossesMissingWAL(t *testing.T) {
	planned := 0
	rapid.Check(t, func(t *rapid.T) {
		s, timeline, missing := Stanza{Name: "a", Own: true}, 1, map[int]bool{}
		for position := 1; position <= 20; position++ {
			event := rapid.IntRange(0, 9).Draw(t, "event")
			if event == 9 {
				timeline++
				s.Histories = append(s.Histories, uint32(timeline))
			}
			missing[position] = event == 8
			if !missing[position] {
				s.Segments = append(s.Segments, newSegment(timeline, position))
			}
			if event == 7 || position == 1 {
				s.Backups = append(s.Backups, newBackup(timeline, position))
			}
		}
		s.Segments = rapid.Permutation(s.Segments).Draw(t, "order")
		second := rapid.IntRange(0, 2000).Draw(t, "second")
		plan, err := Catalog{[]Stanza{s}, &Primary{Stanza: "a", ArchivedPosition: 20}}.Plan(Target{Time: unixTime(second)},
			unixTime(3000))
		if err != nil {
			return
		}
		planned++
		for position := int(plan.Backup.First.Position); position <= (second-1+99)/100; position++ {
			if missing[position] {
				t.Fatalf("%+v needs position %d", plan, position)
			}
		}
		if !plan.Backup.Stop.Before(unixTime(second)) {
			t.Fatalf("%+v starts after its target", plan)
		}
	})
	if planned == 0 {
		t.Error("nothing was planned")
	}
}

func TestPositionsContinueAcrossLogs(t *testing.T) {
	last, _ := ParseSegment("0000000A00000001000000FF")
	next, ok := ParseSegment("0000000A0000000200000000")
	_, history := ParseSegment("0000000A.history")
	if !ok || history || next.Position != last.Position+1 || next.Timeline != 10 {
		t.Errorf("got %+v and %+v", last, next)
	}
}

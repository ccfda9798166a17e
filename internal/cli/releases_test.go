package cli

import (
	"slices"
	"testing"

	"brolly.dev/brolly/stack/dryrun"
	"brolly.dev/brolly/stack/release"
)

func TestSelectRollbackRevision(t *testing.T) {
	succeeded := release.Record{Phase: release.Succeeded}
	from := func(number int64) release.Record { return release.Record{Phase: release.Succeeded, From: number} }
	for name, test := range map[string]struct {
		records             []release.Record
		requested, expected int64
	}{
		"the previous one":          {[]release.Record{succeeded, succeeded, succeeded}, 0, 2},
		"past a failed one":         {[]release.Record{succeeded, {Phase: release.RolledBack}, succeeded}, 0, 1},
		"while held":                {[]release.Record{succeeded, succeeded, {Phase: release.Held}}, 0, 2},
		"during a release":          {[]release.Record{succeeded, succeeded, {Phase: release.Releasing}}, 0, 2},
		"after an automatic one":    {[]release.Record{succeeded, succeeded, {Phase: release.RolledBack}}, 0, 1},
		"twice":                     {[]release.Record{succeeded, succeeded, succeeded, from(2)}, 0, 1},
		"never a newer one":         {[]release.Record{succeeded, succeeded, from(1)}, 0, 0},
		"a newer one, if requested": {[]release.Record{succeeded, succeeded, from(1)}, 2, 2},
		"one that did not succeed":  {[]release.Record{succeeded, {Phase: release.RolledBack}, succeeded}, 2, 0},
		"none before the first":     {[]release.Record{succeeded}, 0, 0},
	} {
		var entries []dryrun.Entry
		for i, record := range test.records {
			runs := record.Phase == release.Succeeded &&
				!slices.ContainsFunc(test.records[i+1:], func(later release.Record) bool {
					return later.Phase == release.Succeeded
				})
			entries = append(entries, dryrun.Entry{Revision: int64(i + 1), Runs: runs, Record: record})
		}
		if actual, err := selectRollbackRevision(entries, test.requested); actual != test.expected ||
			(err != nil) != (test.expected == 0) {
			t.Errorf("%s: got %d, %v; expected %d", name, actual, err, test.expected)
		}
	}
}

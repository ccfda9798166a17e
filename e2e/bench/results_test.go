//go:build e2e

package bench

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"text/tabwriter"

	"brolly.dev/brolly/internal/digest"
)

// results holds a benchmark's figures. When it ends they are printed, and written to dist/.
type results struct{ rows []*resultRow }

type resultRow struct {
	Measure string    `json:"measure"`
	Subject string    `json:"of"`
	Runs    []float64 `json:"runs"`
}

func newResults(b *testing.B, name string) *results {
	r := &results{}
	b.Cleanup(func() {
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintln(table, "\nMEASURE\tOF\tMEDIAN\tRUNS")
		for _, row := range r.rows {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%.2f\t%.2f\n", row.Measure, row.Subject, slices.Sorted(slices.Values(row.Runs))[len(row.Runs)/2], row.Runs)
		}
		if err := errors.Join(table.Flush(), os.WriteFile("../../dist/bench-"+name+".json", digest.Marshal(r.rows), 0o600)); err != nil {
			b.Error(err)
		}
	})
	return r
}

// add records a run. The rows of one measure stay together.
func (r *results) add(measure, subject string, value float64) {
	fmt.Printf("%s, %s: %.2f\n", measure, subject, value)
	at := len(r.rows)
	for i, row := range r.rows {
		if row.Measure == measure && row.Subject == subject {
			row.Runs = append(row.Runs, value)
			return
		} else if row.Measure == measure {
			at = i + 1
		}
	}
	r.rows = slices.Insert(r.rows, at, &resultRow{measure, subject, []float64{value}})
}

// increment adds one to a measure.
func (r *results) increment(measure string) {
	if i := slices.IndexFunc(r.rows, func(row *resultRow) bool { return row.Measure == measure }); i >= 0 {
		r.rows[i].Runs[0]++
	} else {
		r.rows = append(r.rows, &resultRow{measure, "all", []float64{1}})
	}
}

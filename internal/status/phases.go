package status

import (
	"cmp"
	"errors"
	"slices"
)

// Phases collects the results of a reconcile's phases, so that a failed one skips only those that depend on it.
type Phases struct {
	// failures holds the outcomes of the phases that failed, which take precedence over outcomes of the same state.
	failures, outcomes []Outcome
	errs               []error
	// stale is the first error that only means that the cache is stale.
	stale error
}

// Record takes a phase's error, and reports whether the phase succeeded.
func (p *Phases) Record(err error) bool {
	failure, retry := SplitError(err)
	p.failures = append(p.failures, failure)
	if IsStale(retry) {
		p.stale = cmp.Or(p.stale, retry)
	} else if retry != nil {
		p.errs = append(p.errs, retry)
	}
	return err == nil
}

// RecordOutcome is Record for a phase that also returns an outcome. Whatever that is, only an error fails the phase.
func (p *Phases) RecordOutcome(outcome Outcome, err error) bool {
	p.outcomes = append(p.outcomes, outcome)
	return p.Record(err)
}

// Result returns the worst of the recorded and the given outcomes, and the errors that call for a retry.
func (p *Phases) Result(more ...Outcome) (Outcome, error) {
	return Worst(slices.Concat(p.failures, p.outcomes, more)...), cmp.Or(errors.Join(p.errs...), p.stale)
}

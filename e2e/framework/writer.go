package framework

import (
	"time"

	"github.com/jackc/pgx/v5"

	"brolly.dev/brolly/e2e/commitwriter"
	"brolly.dev/brolly/e2e/harness"
)

// CommitWriter binds a commitwriter.Writer to a test.
type CommitWriter struct {
	*commitwriter.Writer
	Namespace *harness.TestNamespace
}

// StartCommitWriter starts a writer that stops when the test ends, and waits for its first commits.
func StartCommitWriter(s *harness.TestNamespace, connection *pgx.ConnConfig) CommitWriter {
	s.Helper()
	w := CommitWriter{Namespace: s}
	s.WaitUntil("the first write", func() (err error) { w.Writer, err = commitwriter.Start(s.Context(), connection); return err })
	s.Cleanup(w.Stop)
	w.WaitForCommits()
	return w
}

// WaitForCommits waits for commits to be acknowledged from now on.
func (w CommitWriter) WaitForCommits() {
	w.Namespace.Helper()
	now := time.Now()
	w.Namespace.WaitFor("commits", func() bool { commits, _ := w.GetStatsSince(now); return commits >= 25 })
}

// ExpectNoLostCommits waits for new commits, and fails the test if any that was acknowledged is lost.
func (w CommitWriter) ExpectNoLostCommits() {
	w.Namespace.Helper()
	w.WaitForCommits()
	var lost int
	w.Namespace.WaitUntil("the count of lost commits", func() (err error) { lost, err = w.CountLostCommits(w.Namespace.Context()); return err })
	harness.ExpectEqual(w.Namespace, "acknowledged commits lost", lost, 0)
}

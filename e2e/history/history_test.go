// Package history tests, against a model, the state machines that together decide what a restore gives.
package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/testkit"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/archive"
	"brolly.dev/brolly/operators/database/volumeset"
	"brolly.dev/brolly/stack/release"
)

func TestMain(m *testing.M) { testkit.Main(m, 400) }

// data is a database's content: each write and each migration that it has seen, in order.
type data []entry

type entry struct {
	// task is empty for a write.
	task release.Task
	name string
}

func (d data) getLast(task release.Task) string {
	for _, item := range slices.Backward(d) {
		if item.task == task {
			return item.name
		}
	}
	return ""
}

// snapshot is the data from a timestamp on.
type snapshot struct {
	since time.Time
	data  data
}

func getDataAt(snapshots []snapshot, timestamp time.Time) data {
	for _, item := range slices.Backward(snapshots) {
		if !item.since.After(timestamp) {
			return item.data
		}
	}
	return nil
}

// simulation joins the three state machines that decide what a restore gives: the volume sets, the archive and the
// release. The model has the data that the application saw at each time.
type simulation struct {
	t      *rapid.T
	now    time.Time
	counts map[string]int
	model  []snapshot

	volumeSets volumeset.State
	version    int
	volumes    map[int]data
	// stanzas is the repository, archived the data that each stanza's WAL leads to, and repositoryEntries its stored revisions.
	stanzas           []archive.Stanza
	archived          map[string][]snapshot
	repositoryEntries map[int64]release.TaskLog

	revisions    []*release.Revision
	historyLimit int
	spec         release.Plan
	retries      int
	jobs         []release.Job
	restores     []string
}

func (s *simulation) advanceClock() {
	s.now = s.now.Add(time.Duration(rapid.IntRange(2000, 5000).Draw(s.t, "milliseconds")) * time.Millisecond)
}

func (s *simulation) getStanza() *archive.Stanza {
	set := s.volumeSets.Find(s.volumeSets.Current)
	i := slices.IndexFunc(s.stanzas, func(stanza archive.Stanza) bool { return stanza.Name == set.Stanza })
	if i < 0 {
		i, s.stanzas = len(s.stanzas), append(s.stanzas, archive.Stanza{Name: set.Stanza, Version: set.Version, Own: true})
	}
	return &s.stanzas[i]
}

// recordData records the current volumes' data in the model and in their WAL.
func (s *simulation) recordData() {
	current, name := snapshot{s.now, s.volumes[s.volumeSets.Current]}, s.getStanza().Name
	s.model, s.archived[name] = append(s.model, current), append(s.archived[name], current)
}

func (s *simulation) commit(item entry) {
	s.advanceClock()
	s.volumes[s.volumeSets.Current] = append(slices.Clip(s.volumes[s.volumeSets.Current]), item)
	s.recordData()
}

func (s *simulation) archiveSegment() archive.Segment {
	s.advanceClock()
	stanza := s.getStanza()
	segment := archive.Segment{Timeline: 1, Position: uint64(len(stanza.Segments) + 1), Archived: s.now.Unix()}
	stanza.Segments = append(stanza.Segments, segment)
	return segment
}

func (s *simulation) takeBackup() {
	segment, stanza := s.archiveSegment(), s.getStanza()
	stanza.Backups = append(stanza.Backups, archive.Backup{
		Label: fmt.Sprint(s.now.Unix()), Stop: s.now.Truncate(time.Second), First: segment, Last: segment,
	})
	s.advanceClock()
}

// runOperation takes the volume set state through a restore, an undo or an upgrade, and reports whether that succeeded.
// approve is called when the fresh volume is ready, and returns false to withdraw a restore. onSuccess is called before
// the first backup.
func (s *simulation) runOperation(request *volumeset.Request, restored data,
	approve func(*volumeset.Operation) bool, onSuccess func(),
) bool {
	state := volumeset.ObservedState{
		Version: s.version, UpgradeID: fmt.Sprint(s.version), ClaimCounts: map[int]int{}, HasInstances: true,
		HasStarted: true, Serving: true, AllHealthy: true,
	}
	if request != nil {
		state.Requests = []volumeset.Request{*request}
	}
	for {
		for _, set := range s.volumeSets.Sets {
			state.ClaimCounts[set.Number] = 1
		}
		state.Now, state.BootstrapProgress = s.now, agentapi.Progress{Done: true}
		outcome := s.volumeSets.Advance(state)
		op := s.volumeSets.Operation
		switch {
		case op == nil:
			s.volumeSets.Restore = nil
			if !outcome.IsReady() {
				return false
			}
			onSuccess()
			if len(s.getStanza().Backups) == 0 {
				s.takeBackup()
			}
			return true
		case op.Step == volumeset.Building && op.Kind == volumeset.Upgrade:
			s.volumes[op.To] = s.volumes[op.From]
		case op.Step == volumeset.Building:
			s.volumes[op.To] = restored
		case op.Step == volumeset.Prepared && request != nil && !approve(op):
			state.Requests = nil
		case op.Step == volumeset.Stopping && state.HasInstances:
			s.archiveSegment() // A clean shutdown archives the last WAL.
			state.HasInstances = false
		case op.Step == volumeset.Starting:
			state.HasInstances = true
			s.recordData()
		}
		s.advanceClock()
	}
}

func (s *simulation) getHistory() (history release.History) {
	for _, revision := range s.revisions {
		history = append(history, *revision)
	}
	return history
}

func (s *simulation) findLastSuccessful(timestamp time.Time) *release.Revision {
	for _, revision := range slices.Backward(s.revisions) {
		if revision.Phase == release.Succeeded && !revision.Since.After(timestamp) {
			return revision
		}
	}
	return nil
}

// storeRepositoryEntries and pruneRevisions do what the operators do after each decision.
func (s *simulation) storeRepositoryEntries() {
	for _, stored := range s.getHistory().ListRepositoryEntries() {
		if _, exists := s.repositoryEntries[stored.Since.Unix()]; exists {
			continue
		}
		if stored.Log == nil {
			stored.Log = &s.revisions[slices.IndexFunc(s.revisions, func(retained *release.Revision) bool {
				return retained.Number == stored.Revision
			})].TaskLog
		}
		s.repositoryEntries[stored.Since.Unix()] = *stored.Log
	}
}

func (s *simulation) pruneRevisions() {
	lastSuccessful, excess := s.findLastSuccessful(s.now), len(s.revisions)-s.historyLimit
	s.revisions = slices.DeleteFunc(s.revisions, func(revision *release.Revision) bool {
		excess--
		return excess >= 0 && revision != lastSuccessful
	})
}

// reconcileStack acts on decisions until none is left. A verify Job fails if its identity is "fails".
func (s *simulation) reconcileStack(restore *release.Restore) {
	for {
		state := release.ObservedState{
			Now:            s.now.Truncate(time.Second),
			Requested:      release.Request{Spec: s.spec.Digest, Retry: fmt.Sprint(s.retries)},
			LastSuccessful: s.findLastSuccessful(s.now),
			Jobs:           s.jobs, Database: release.Database{Available: true}, Restore: restore,
		}
		if len(s.revisions) > 0 {
			state.Target = s.revisions[len(s.revisions)-1]
		}
		switch decision := release.Decide(state); {
		case decision.Begin != nil:
			next := &release.Revision{Number: 1, Created: state.Now, Record: *decision.Begin, Plan: s.spec}
			next.Began = s.now
			if state.Target != nil {
				next.Number = state.Target.Number + 1
			}
			if next.Restore != "" {
				next.Plan = state.LastSuccessful.Plan // The property is about the data, whatever code comes with it.
			}
			s.revisions = append(s.revisions, next)
		case decision.Write != nil:
			var record release.Record // It goes through storage.
			if err := json.Unmarshal(digest.Marshal(decision.Write), &record); err != nil {
				s.t.Fatal(err)
			}
			if record.Phase == release.Succeeded && record.Since.IsZero() {
				record.Since = s.now
			}
			state.Target.Record = record
		case decision.Run != "":
			s.runJob(state.Target, decision.Run)
		default:
			s.storeRepositoryEntries()
			s.pruneRevisions()
			return
		}
		s.storeRepositoryEntries()
	}
}

func (s *simulation) runJob(target *release.Revision, task release.Task) {
	identity := target.Tasks[task].Identity
	job := release.Job{
		Name: fmt.Sprint(task, "-", target.Number), Revision: target.Number, Task: task,
		Created: s.now.Truncate(time.Second), Started: true,
	}
	if task != release.Verify {
		if s.volumes[s.volumeSets.Current].getLast(task) == identity {
			s.t.Fatalf("%s applies %s twice to the same data: %v", job.Name, identity, s.volumes[s.volumeSets.Current])
		}
		s.counts["migrations"]++
		s.commit(entry{task, identity})
	}
	s.advanceClock()
	job.Ended, job.Succeeded = s.now.Truncate(time.Second), identity != "fails"
	s.jobs = append(s.jobs, job)
	s.advanceClock()
}

func (s *simulation) runRelease(verify string) {
	s.advanceClock()
	s.spec = release.Plan{
		HasDatabase: true, Tasks: map[release.Task]release.TaskPlan{release.Verify: {Identity: verify, Timeout: time.Hour}},
	}
	for _, task := range []release.Task{release.Migration, release.PostMigration} {
		s.spec.Tasks[task] = release.TaskPlan{
			Identity: rapid.SampledFrom([]string{"a", "b", "c"}).Draw(s.t, string(task)), Timeout: time.Hour,
		}
	}
	s.spec.Digest = digest.Compute(s.spec)
	s.retries++
	s.reconcileStack(nil)
}

// findCompletedTasks is the stack operator's approval of a restore. It reports false for a timestamp that it refuses.
func (s *simulation) findCompletedTasks(timestamp time.Time, hasEntry bool) (map[release.Task]string, bool) {
	log, kept := s.getHistory().FindLog(timestamp)
	if !kept {
		earlier := slices.DeleteFunc(slices.Collect(maps.Keys(s.repositoryEntries)), func(second int64) bool {
			return second > timestamp.Unix()
		})
		if len(earlier) == 0 {
			return nil, false
		}
		log = s.repositoryEntries[slices.Max(earlier)]
		if hasEntry {
			s.counts["restores by a repository entry"]++
		}
	}
	ran, running := log.GetRanAt(timestamp)
	if running != nil {
		s.counts["refusals during a migration"]++
	}
	return ran, running == nil
}

// switchVolumes runs a StackRestore. getTimestamp returns the time whose data it is to give.
func (s *simulation) switchVolumes(request volumeset.Request, restored data,
	getTimestamp func(*volumeset.Operation) time.Time,
) bool {
	request.ID, request.Name = fmt.Sprint(s.now.UnixNano()), fmt.Sprint("restore-", len(s.restores))
	restore := &release.Restore{ID: request.ID, Name: request.Name, From: 1, Outcome: status.Reconciling("Prepared", "")}
	var expected data
	approve := func(op *volumeset.Operation) (approved bool) {
		expected = getDataAt(s.model, getTimestamp(op))
		restore.Ran, approved = s.findCompletedTasks(getTimestamp(op), request.Undo == "")
		if approved {
			s.reconcileStack(restore)
		}
		return approved
	}
	if !s.runOperation(&request, restored, approve,
		func() { restore.Outcome = status.Ready(""); s.reconcileStack(restore) }) {
		return false
	}
	s.restores = append(s.restores, request.Name)
	actual := s.volumes[s.volumeSets.Current]
	if !slices.Equal(actual, expected) {
		s.t.Fatalf("%s gives %v, and the data of that time is %v", request.Name, actual, expected)
	}
	for _, task := range []release.Task{release.Migration, release.PostMigration} {
		if recorded := s.findLastSuccessful(s.now).Ran[task]; recorded != actual.getLast(task) {
			s.t.Fatalf("after %s the last %s is on record as %q, and the data is %v", request.Name, task, recorded, actual)
		}
	}
	return true
}

func (s *simulation) restoreToTime(timestamp time.Time) {
	passed := s.archiveSegment().Position // The repository host has the primary archive all its WAL first.
	catalog := archive.Catalog{Stanzas: s.stanzas, Primary: &archive.Primary{Stanza: s.getStanza().Name, ArchivedPosition: passed}}
	plan, err := catalog.Plan(archive.Target{Time: timestamp}, s.now)
	if _, refused := errors.AsType[archive.RefusalError](err); refused {
		s.counts["refusals in a gap"]++
	} else if s.switchVolumes(volumeset.Request{}, getDataAt(s.archived[plan.Stanza], timestamp),
		func(*volumeset.Operation) time.Time { return timestamp }) {
		s.counts["restores"]++
	}
}

func TestARestoreGivesTheDataOfItsTimeOrIsRefused(t *testing.T) {
	counts := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		s := &simulation{
			t: t, now: time.Unix(1e9, 0), counts: counts, version: 16, volumeSets: volumeset.State{Lineage: "lineage"},
			volumes: map[int]data{}, archived: map[string][]snapshot{}, repositoryEntries: map[int64]release.TaskLog{},
			historyLimit: rapid.SampledFrom([]int{1, 2, 100}).Draw(t, "historyLimit"),
		}
		s.volumeSets.Current = s.volumeSets.Add(s.version, s.now)
		s.volumeSets.Find(s.volumeSets.Current).HasData = true
		s.takeBackup()
		s.runRelease("passes")
		start := s.now
		for step := range rapid.IntRange(5, 40).Draw(t, "steps") {
			switch rapid.SampledFrom([]string{
				"write", "write", "release", "release", "restore", "restore", "undo",
				"undo", "archive", "backup", "upgrade",
			}).Draw(t, "step") {
			case "write":
				s.commit(entry{name: fmt.Sprint(step)})
			case "release":
				s.runRelease(rapid.SampledFrom([]string{"passes", "fails"}).Draw(t, "verify"))
			case "restore":
				s.restoreToTime(s.now.Add(-s.now.Sub(start) * time.Duration(rapid.IntRange(0, 997).Draw(t, "age")) / 997))
			case "undo":
				if len(s.restores) == 0 {
					continue
				}
				name := s.restores[len(s.restores)-1-rapid.IntRange(0, len(s.restores)-1).Draw(t, "undone")]
				if s.switchVolumes(volumeset.Request{Undo: name}, nil,
					func(op *volumeset.Operation) time.Time { return op.Result.Time }) {
					counts["undos"]++
				}
			case "archive":
				s.archiveSegment()
			case "backup":
				s.takeBackup()
			case "upgrade":
				s.version = 17
				if s.runOperation(nil, nil, nil, func() {}) {
					counts["upgrades"]++
				}
			}
		}
	})
	for _, name := range []string{
		"restores", "undos", "upgrades", "migrations", "restores by a repository entry",
		"refusals in a gap", "refusals during a migration",
	} {
		if counts[name] < 20 {
			t.Errorf("too few %s: %v", name, counts)
		}
	}
}

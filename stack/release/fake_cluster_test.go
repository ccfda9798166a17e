package release

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/status"
)

// fakeCluster is a cluster, with an operator that acts on decisions. An image's name determines its behavior.
type fakeCluster struct {
	t         *rapid.T
	state     ObservedState
	spec      Plan
	revisions []*Revision
	// createdJobs holds every Job that there ever was, and succeeded each task's last identity that did.
	createdJobs map[string]bool
	succeeded   map[Task]string
	last        Decision
	// restores counts them, and switched is true if the one in progress has been allowed to stop the database.
	restores int
	switched bool
	// events holds each event so far, and repeated one that came again.
	events   []string
	repeated string
	// declared holds each revision's plan as its spec had it, and latest what the floating tag points to now.
	declared map[int64]Plan
	latest   string
	// counts holds how often the runs have reached a rare state.
	counts map[string]int
}

// images holds the tags, of which only floatingTag can move. An image named late crashes after it was ready.
var images = []string{"a", "b", "c", "a", "b", "c", floatingTag, floatingTag, "late", "missing", "crash", "hang"}

const floatingTag = "latest"

// configs holds the values of the one ConfigMap. The server and the mailer read it, and crash on the value bad.
var configs = []string{"x", "y", "bad"}

// resolvePlan gives a plan the digests that its record has, and its ConfigMap's value.
func resolvePlan(declared Plan, record Record) Plan {
	resolve := func(tag string) string { return cmp.Or(record.Images[tag], tag) }
	plan := declared
	plan.Components, plan.Tasks = slices.Clone(declared.Components), maps.Clone(declared.Tasks)
	for i, component := range plan.Components {
		image := resolve(component.Digest)
		plan.Components[i].Digest, plan.Components[i].Code = image, Code{Digests: image}
		if component.Name == "server" || component.Name == "mailer" {
			plan.Components[i].Digest += "+" + declared.Config
		}
	}
	for task, planned := range plan.Tasks {
		planned.Identity = resolve(planned.Identity)
		plan.Tasks[task] = planned
	}
	return plan
}

// describePull has every image of a pending release pulled, but the one named missing.
func (s *fakeCluster) describePull(target *Revision) Pull {
	pull := Pull{Digests: map[string]string{}}
	if target == nil || !target.Pending || target.From != 0 {
		return pull
	}
	var tags []string
	for _, component := range s.declared[target.Number].Components {
		tags = append(tags, component.Digest)
	}
	for _, task := range s.declared[target.Number].Tasks {
		tags = append(tags, task.Identity)
	}
	for _, tag := range tags {
		image := map[bool]string{true: s.latest, false: tag}[tag == floatingTag]
		if image == "missing" {
			pull.Remaining, pull.Error = []string{tag}, status.Stalled(v1.ReasonImagePull, "cannot pull image")
		} else {
			pull.Digests[tag] = image
		}
	}
	return pull
}

func drawPlan(t *rapid.T) Plan {
	plan := Plan{HasDatabase: true, Tasks: map[Task]TaskPlan{}}
	var names []string
	for _, name := range rapid.Permutation([]string{"redis", "cart", "mailer", "server"}).Draw(t, "order") {
		if rapid.IntRange(0, 4).Draw(t, "left out") == 4 {
			continue
		}
		component := Component{
			Name: name, Digest: rapid.SampledFrom(images).Draw(t, name), Timeout: 10 * time.Minute,
			Standalone: name == "redis", Recreates: name == "mailer" || name == "redis",
		}
		for _, earlier := range names {
			if rapid.Bool().Draw(t, "needs") {
				component.Needs = append(component.Needs, earlier)
			}
		}
		plan.Components, names = append(plan.Components, component), append(names, name)
	}
	for _, task := range []Task{Migration, Verify, PostMigration} {
		if rapid.Bool().Draw(t, "has") {
			plan.Tasks[task] = TaskPlan{
				Identity: rapid.SampledFrom(images).Draw(t, string(task)), Timeout: 10 * time.Minute,
			}
		}
	}
	return plan
}

func (s *fakeCluster) editSpec(plan Plan) {
	plan.Digest, plan.ReadsConfig, plan.PullTimeout = digest.Compute(plan), true, time.Minute
	s.spec, s.state.Requested.Spec = plan, plan.Digest
}

// requestRestore prepares a restore of a revision, if that succeeded.
func (s *fakeCluster) requestRestore(number int64) {
	if s.state.Restore == nil && number > 0 && int(number) <= len(s.revisions) && s.revisions[number-1].Phase == Succeeded {
		s.restores++
		s.state.Restore = &Restore{
			ID: fmt.Sprint(s.restores), From: number, Ran: s.revisions[number-1].Ran,
			Outcome: status.Reconciling("Prepared", ""),
		}
	}
}

// simulateDatabase simulates the database operator for restore points and restores.
func (s *fakeCluster) simulateDatabase(state ObservedState, decision Decision) {
	s.state.Backups.RestorePoint = time.Time{}
	if decision.TakeRestorePoint {
		s.state.Backups.RestorePoint = state.Now
	}
	if decision.RestoreBeforeRevision != 0 && state.LastSuccessful != nil {
		s.requestRestore(state.LastSuccessful.Number)
	}
	if restore := s.state.Restore; restore != nil && restore.State != v1.Reconciling && state.Target.Phase != Restoring {
		s.state.Restore, s.switched = nil, false
	}
	s.switched = s.switched || decision.SwitchVolumes
	if !s.switched || s.state.Restore.State != v1.Reconciling {
		return
	}
	for name, live := range s.state.Components {
		if name != "redis" && (!live.Stopped || (decision.SwitchVolumes && !live.IsReady())) {
			s.t.Fatalf("%s runs while the database changes its volumes", name)
		}
	}
	if slices.ContainsFunc(s.state.Jobs, func(job Job) bool { return job.Ended.IsZero() }) {
		s.t.Fatal("a Job runs while the database changes its volumes")
	}
	s.state.Restore.Outcome = status.Failed("it did not start")
	if s.restores%3 != 0 {
		s.state.Restore.Outcome, s.succeeded = status.Ready(""), map[Task]string{}
		maps.Copy(s.succeeded, s.state.Restore.Ran)
	}
}

func (s *fakeCluster) observeState() ObservedState {
	state := s.state
	for _, revision := range s.revisions {
		state.Target = revision
		if revision.Phase == Succeeded {
			state.Previous, state.LastSuccessful = state.LastSuccessful, revision
			if fmt.Sprint(revision.Number) == state.Requested.Rollback {
				state.RollbackRevision = revision.Number
			}
		}
	}
	state.Pull = s.describePull(state.Target)
	return state
}

// reconcile acts on decisions, and is killed when it has made the given number of writes.
func (s *fakeCluster) reconcile(writes int) {
	alive := func() bool { writes--; return writes >= 0 }
	for iteration := 0; ; iteration++ {
		state := s.observeState()
		decision := Decide(state)
		switch {
		case iteration > 20:
			s.t.Fatalf("the machine does not stop writing: %+v", decision.Write)
		case decision.Begin == nil && decision.Write == nil:
			s.last = decision
			s.applyPlacements(state, decision, alive)
			s.runJobs(state, decision.Run, alive)
			if alive() {
				s.simulateDatabase(state, decision)
			}
			return
		case !alive():
			return
		case decision.Write != nil:
			s.checkWrite(state, *decision.Write)
			state.Target.Record = *decision.Write
			state.Target.Plan = resolvePlan(s.declared[state.Target.Number], state.Target.Record)
			if state.Target.Phase == Succeeded && state.Target.Since.IsZero() {
				state.Target.Since = state.Now
			}
			if event := decision.Event; event.State != "" && event.Reason != "RequestRefused" {
				text := fmt.Sprint(state.Target.Number, " ", event.Message)
				if slices.Contains(s.events, text) {
					s.repeated = text
				}
				s.events = append(s.events, text)
			}
		default:
			if job, running := s.findRunningMigration(); running && job.Revision == state.Target.Number &&
				state.Target.Failure == "" {
				s.t.Fatalf("a revision begins while %s runs", job.Name)
			}
			if decision.Replace {
				s.counts["replaced revisions"]++
				if s.revisions = s.revisions[:len(s.revisions)-1]; !alive() {
					return
				}
			}
			next := &Revision{Number: int64(len(s.revisions) + 1), Created: state.Now, Record: *decision.Begin}
			declared := s.spec
			declared.Config = next.Request.Config
			if next.From != 0 {
				declared, next.Images = s.declared[next.From], s.revisions[next.From-1].Images
			}
			s.declared[next.Number], next.Plan = declared, resolvePlan(declared, next.Record)
			s.revisions, s.state.Backups.RestorePoint = append(s.revisions, next), time.Time{}
		}
	}
}

// checkWrite fails if a release holds or restores although neither a migration nor a new image has run.
func (s *fakeCluster) checkWrite(state ObservedState, record Record) {
	if state.Target.Phase == Succeeded && record.Phase != Succeeded {
		s.counts["failures in the observation period"]++
	}
	if state.Target.SchemaChanged || !record.SchemaChanged {
		return
	}
	previous, _ := state.LastSuccessful.findComponent("mailer")
	image, _, _ := strings.Cut(s.state.Components["mailer"].Digest, "+")
	if !s.createdJobs[fmt.Sprint(Migration, "-", state.Target.Number, "-0")] && image == previous.Code.Digests {
		s.t.Fatalf("revision %d counts as a change of the schema, with no migration and no new image", state.Target.Number)
	}
}

func (s *fakeCluster) findRunningMigration() (Job, bool) {
	for _, job := range s.state.Jobs {
		if job.Task != Verify && job.Started && job.Ended.IsZero() {
			return job, true
		}
	}
	return Job{}, false
}

func (s *fakeCluster) applyPlacements(state ObservedState, decision Decision, alive func() bool) {
	for _, name := range slices.Sorted(maps.Keys(decision.Placements)) {
		placement, live := decision.Placements[name], s.state.Components[name]
		digest := live.Digest
		sources := map[RevisionSource]*Revision{SourceLastSuccessful: state.LastSuccessful, SourceTarget: state.Target}
		if placement.Source != SourceCurrent {
			revision := sources[placement.Source]
			component, has := revision.findComponent(name)
			digest = component.Digest
			if !has {
				s.t.Fatalf("%s is placed at revision %d, which lacks it", name, revision.Number)
			}
		}
		if (digest == live.Digest && placement.Stopped == live.Stopped) || !alive() {
			continue
		}
		if strings.Contains(digest, "missing") || strings.Contains(digest, floatingTag) {
			s.t.Fatalf("%s is given %s, which has not been pulled", name, digest)
		}
		if state.Target.Pending && live.Digest != "" && !live.Stopped && !state.Stopped && !s.wasStopping(name) &&
			(placement.Stopped || digest != live.Digest) {
			s.t.Fatalf("%s is stopped or replaced while revision %d is pending", name, state.Target.Number)
		}
		if digest != live.Digest {
			s.checkMove(state, name, placement)
			live.Updated = state.Now
		}
		s.state.Components[name] = ComponentState{
			Digest: digest, Updated: live.Updated, Stopped: placement.Stopped,
			Outcome: status.Reconciling("Progressing", "rolling out"),
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.state.Components)) {
		if _, placed := decision.Placements[name]; placed || !alive() {
			continue
		}
		if state.LastSuccessful != nil {
			if _, needed := state.LastSuccessful.findComponent(name); needed {
				s.t.Fatalf("%s is removed, and the last successful revision needs it", name)
			}
		}
		delete(s.state.Components, name)
	}
}

// wasStopping reports whether a superseded revision had decided to stop a component.
func (s *fakeCluster) wasStopping(name string) bool {
	return len(s.revisions) > 1 && slices.Contains(s.revisions[len(s.revisions)-2].Stopped, name)
}

// checkMove fails if new code is rolled out before its migration has run, or before what it needs.
func (s *fakeCluster) checkMove(state ObservedState, name string, placement Placement) {
	if placement.Source != SourceTarget || state.Target.Phase != Releasing {
		return
	}
	component, _ := state.Target.findComponent(name)
	migration, has := state.Target.Tasks[Migration]
	unchanged := state.LastSuccessful != nil && state.LastSuccessful.Tasks[Migration].Identity == migration.Identity
	if has && !unchanged && !component.Standalone && s.succeeded[Migration] != migration.Identity {
		s.t.Fatalf("%s is rolled out before its migration", name)
	}
	for _, need := range component.Needs {
		if needed, _ := state.Target.findComponent(need); s.state.Components[need].Digest != needed.Digest {
			s.t.Fatalf("%s is rolled out before %s", name, need)
		}
	}
}

func (s *fakeCluster) runJobs(state ObservedState, task Task, alive func() bool) {
	attempt := map[Task]int{Verify: state.Target.Attempt}[task]
	name, exists := fmt.Sprint(task, "-", state.Target.Number, "-", attempt), false
	for i := range s.state.Jobs {
		if job := &s.state.Jobs[i]; job.Name == name {
			exists = true
		} else if job.Ended.IsZero() && alive() {
			s.checkStop(state, *job)
			job.Error = status.Stalled(stopping, "stopped")
		}
	}
	if task == "" || exists || !alive() {
		return
	}
	if state.Target.Pending || (task == PostMigration && state.Target.IsObserving(state.Now)) {
		s.t.Fatalf("%s starts too early, in %+v", name, state.Target.Record)
	}
	if s.createdJobs[name] {
		s.t.Fatalf("%s runs twice", name)
	}
	if task == Migration && state.Backups.Enabled && state.LastSuccessful != nil && state.Target.RestorePoint.IsZero() {
		s.t.Fatalf("%s starts with no restore point", name)
	}
	if task != Verify && s.succeeded[task] == state.Target.Tasks[task].Identity {
		s.t.Fatalf("%s repeats what has just succeeded", name)
	}
	if other := slices.IndexFunc(s.state.Jobs, func(job Job) bool { return job.Ended.IsZero() }); other >= 0 {
		s.t.Fatalf("%s starts while %s runs", name, s.state.Jobs[other].Name)
	}
	s.createdJobs[name] = true
	s.state.Jobs = append(s.state.Jobs, Job{
		Name: name, Revision: state.Target.Number, Task: task, Attempt: attempt, Created: state.Now,
	})
}

// checkStop fails if a Job is stopped while its release still needs it.
func (s *fakeCluster) checkStop(state ObservedState, job Job) {
	record := s.revisions[job.Revision-1].Record
	superseded := job.Revision != state.Target.Number &&
		(job.Task == Verify || !job.Started || job.Error.Reason == stopping)
	obsolete := job.Task == Verify && record.Failure != ""
	if record.FailedJob != job.Name && !superseded && !obsolete {
		s.t.Fatalf("%s is stopped, in %+v", job.Name, record)
	}
}

const stopping = "Stopping"

// advanceWorkloads lets each chosen component and Job take its next step.
func (s *fakeCluster) advanceWorkloads(isSelected func() bool) {
	for _, name := range slices.Sorted(maps.Keys(s.state.Components)) {
		live := s.state.Components[name]
		if !isSelected() || live.IsStalled() {
			continue
		}
		live.Started, live.StalledSince = !live.Stopped, s.state.Now
		switch image, config, _ := strings.Cut(live.Digest, "+"); {
		case live.Stopped:
			live.Outcome = status.Ready("stopped")
		case image == "crash" || config == "bad" || (image == "late" && s.state.Now.Sub(live.Updated) > 10*time.Second):
			live.Outcome, live.LastRepeatedCrash = status.Stalled(v1.ReasonCrashLoop, "in CrashLoopBackOff"), s.state.Now
		case image != "hang":
			live.Outcome = status.Ready("ready")
		}
		s.state.Components[name] = live
	}
	for i := range s.state.Jobs {
		job := &s.state.Jobs[i]
		switch image := s.revisions[job.Revision-1].Tasks[job.Task].Identity; {
		case !job.Ended.IsZero() || !isSelected():
		case job.Error.Reason == stopping:
			job.Ended = s.state.Now
		case image == "late":
			job.Error = status.Stalled(v1.ReasonCannotStart, "cannot start")
		case !job.Started && job.Revision == int64(len(s.revisions)): // A superseded one is stopped in the same reconcile.
			job.Started = true
		case !job.Started:
		case image == "crash" || !s.state.Database.Available:
			job.Ended, job.Error = s.state.Now, status.Stalled("JobFailed", "failed")
		case image != "hang":
			job.Ended, job.Succeeded, s.succeeded[job.Task] = s.state.Now, true, image
		}
	}
}

func (s *fakeCluster) setDatabase(available bool) {
	if s.state.Database.Available != available {
		outcome := status.Ready("ready")
		if !available {
			outcome = status.Reconciling("NoPrimary", "no primary")
		}
		s.state.Database = Database{Available: available, Since: s.state.Now, Outcome: outcome}
	}
}

// formatRunning lists what the components run, and planned what a plan has them run.
func (s *fakeCluster) formatRunning() string {
	var all []string
	for name, live := range s.state.Components {
		if !live.Stopped {
			all = append(all, name+":"+live.Digest)
		}
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func formatPlanned(plan Plan) string {
	var all []string
	for _, component := range plan.Components {
		all = append(all, component.Name+":"+component.Digest)
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

package release

import (
	"cmp"
	"maps"
	"slices"
	"time"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
)

// isDue reports whether a task of the target has yet to succeed.
func (m *machine) isDue(task Task) bool {
	plan, isPlanned := m.Target.Tasks[task]
	switch {
	case !isPlanned || m.record.From != 0:
		return false
	case task == Verify:
		return !m.record.Verified
	case task == Migration && m.lastRun != nil && m.lastRun.hasTask(Migration, plan):
		return false // Reverting the spec after a failed release must not run old migrations on a new schema.
	}
	return m.record.Ran[task] != plan.Identity
}

// hasTask reports whether the plan has a task with the same inputs.
func (p *Plan) hasTask(task Task, other TaskPlan) bool {
	own := p.Tasks[task]
	return own.Identity == other.Identity || (p.Config == "" && own.Declared != "" && own.Declared == other.Declared)
}

// convertEarlierRuns gives its current identity to an unchanged task that last ran under 0.1.0 or 0.2.0.
func (m *machine) convertEarlierRuns() bool {
	ran := maps.Clone(m.record.Ran)
	for task, declared := range m.EarlierRuns {
		if plan := m.Target.Tasks[task]; declared != "" && plan.Declared == declared {
			ran[task] = plan.Identity
		}
	}
	if maps.Equal(ran, m.record.Ran) {
		return false
	}
	m.record.appendChange(Change{Start: m.Now, End: m.Now}, ran)
	return m.writeRecord(status.Outcome{})
}

// findJob returns the target's current Job for a task.
func (m *machine) findJob(task Task) (Job, bool) {
	for _, job := range m.Jobs {
		if job.Task == task && job.BelongsTo(m.Target.Number, m.record.Attempt) {
			return job, true
		}
	}
	return Job{}, false
}

// findRunningMigration returns the target's migration or postMigration Job, while the release waits for it.
func (m *machine) findRunningMigration() (Job, bool) {
	for _, task := range []Task{Migration, PostMigration} {
		job, exists := m.findJob(task)
		if exists && m.record.Failure == "" && m.isDue(task) {
			return job, job.Ended.IsZero()
		}
	}
	return Job{}, false
}

// recordProgress stores the facts that the cluster's objects might not show later.
func (m *machine) recordProgress() bool {
	if m.record.Pending {
		return false
	}
	if m.record.Phase == Releasing && m.convertEarlierRuns() {
		return true
	}
	if m.record.Phase == Releasing && !m.record.SchemaChanged && m.LastSuccessful != nil {
		job, _ := m.findJob(Migration)
		if job.Started || slices.ContainsFunc(m.Target.Components, m.hasStartedExclusive) {
			m.record.SchemaChanged = true
			return m.writeRecord(status.Outcome{})
		}
	}
	for _, task := range []Task{Migration, Verify, PostMigration} {
		job, _ := m.findJob(task)
		if !job.Succeeded || !m.isDue(task) || m.record.Failure != "" {
			continue
		}
		if task == Verify {
			m.record.Verified = true
		} else {
			ran := map[Task]string{}
			maps.Copy(ran, m.record.Ran)
			ran[task] = m.Target.Tasks[task].Identity
			// A Job's timestamps are truncated to whole seconds.
			start := latestTime(job.Created, m.record.Began, m.record.RestorePoint, m.record.Since)
			m.record.appendChange(Change{Job: job.Name, Start: start, End: job.Ended.Add(time.Second)}, ran)
		}
		return m.writeRecord(newEvent("JobSucceeded", "Job "+job.Name+" succeeded"))
	}
	return m.recordRestorePoint()
}

// handleBlockedTask reports a task whose Job cannot be created, and fails the release if that lasts. It returns
// whether it has made the decision.
func (m *machine) handleBlockedTask(task Task, step string) bool {
	cause := m.Blocked[task]
	_, hasJob := m.findJob(task)
	isBlocked := !hasJob && cause.IsSet()
	canFail := m.LastSuccessful != nil && task != PostMigration
	if canFail && isBlocked == m.record.Blocked.IsZero() {
		m.record.Blocked = time.Time{}
		if isBlocked {
			m.record.Blocked = m.Now
		}
		return m.writeRecord(status.Outcome{})
	}
	if !isBlocked {
		return false
	}
	outcome := prefixMessage(string(task), cause).WithRequeueAfter(recheckInterval)
	if canFail {
		if m.getRemainingTime(m.record.Blocked, gracePeriod) <= 0 {
			m.failRelease(outcome.Message)
		}
		outcome.State = v1.Reconciling
	}
	m.reportStep(step, outcome)
	return true
}

// runTask starts a task's Job, or follows it.
func (m *machine) runTask(task Task, step string) {
	switch job, exists := m.findJob(task); {
	case !exists:
		m.startJob(task, step)
	case job.Ended.IsZero():
		m.followJob(job, step)
	default:
		m.handleFailedJob(job, step) // recordProgress has handled a success.
	}
}

func (m *machine) startJob(task Task, step string) {
	runningIndex := slices.IndexFunc(m.Jobs, func(job Job) bool { return job.Ended.IsZero() })
	remainingDelay := routingDelay - m.Now.Sub(m.Database.Since)
	switch {
	case runningIndex >= 0:
		m.reportStep(step, status.Reconciling(v1.ReasonProgressing, "%s: waiting for Job %s to end", task,
			m.Jobs[runningIndex].Name))
	case m.Target.HasDatabase && m.Database.Busy != "":
		m.reportStep(step, m.describeBusyDatabase())
	case m.Target.HasDatabase && remainingDelay > 0:
		m.reportStep(step, status.Reconciling(v1.ReasonProgressing, "%s: starting", task).WithRequeueAfter(remainingDelay))
	case !m.handleBlockedTask(task, step):
		m.Run = task
		m.reportStep(step, status.Reconciling(v1.ReasonProgressing, "%s: running", task))
	}
}

func (m *machine) followJob(job Job, step string) {
	task := job.Task
	m.Run = task
	var recheckAfter time.Duration
	if job.HasNoPod {
		recheckAfter = m.getRemainingTime(job.Created, gracePeriod)
		if recheckAfter <= 0 {
			job.Error = status.Stalled(v1.ReasonPodsRejected, "its pod cannot be created: see the events of Job %s",
				job.Name)
		}
	}
	timeout := m.Target.Tasks[task].Timeout
	remaining := m.getRemainingTime(job.Created, timeout)
	outcome := prefixMessage(string(task), cmp.Or(job.Error, status.Reconciling(v1.ReasonProgressing, "running")))
	cause := string(task) + ": did not end within " + formatDuration(timeout)
	if job.Error.IsSet() {
		cause = outcome.Message
	} else if lock := m.Database.LockWait; lock != "" {
		outcome = prefixMessage(string(task), status.Reconciling("WaitingForLock", "%s", lock))
		cause += ", and was " + lock
	}
	// With no revision to roll back to, a Job that has not started has no timeout.
	hasTimeout := job.Started || (m.LastSuccessful != nil && task != PostMigration)
	if job.Error.IsStalled() && hasTimeout {
		remaining = min(remaining, m.getRemainingTime(cmp.Or(job.Scheduled, job.Created), gracePeriod))
		outcome.State = v1.Reconciling
	}
	if remaining <= 0 && hasTimeout && !m.isDatabaseUnavailable() {
		m.failJob(job, cause)
	}
	m.reportStep(step, outcome.WithRequeueAfter(remaining).WithRequeueAfter(recheckAfter))
}

// handleFailedJob never retries a migration, which may have done part of its work. It retries a verify Job if the
// revision did not cause the failure, or if there is no revision to roll back to.
func (m *machine) handleFailedJob(job Job, step string) {
	isVerify, isFirstInstall := job.Task == Verify, m.LastSuccessful == nil
	hadOutage := m.Target.HasDatabase && (!m.Database.Available || m.Database.Since.After(job.Created))
	wasDisrupted := hadOutage || (isVerify && m.record.Resumed.After(job.Created))
	cause := prefixMessage(string(job.Task), job.Error).Message
	backoff := job.Ended.Add(getVerifyBackoff(job.Attempt)).Sub(m.Now)
	switch {
	case isVerify && !wasDisrupted && isFirstInstall && m.record.FailedJob != job.Name:
		m.record.FailedJob, m.record.Log = job.Name, ""
		m.writeRecord(status.Outcome{})
	case isVerify && !wasDisrupted && isFirstInstall && backoff > 0:
		m.reportStep(step, status.Stalled("JobFailed", "%s; it will run again", cause).WithRequeueAfter(backoff))
	case isVerify && (wasDisrupted || isFirstInstall):
		m.record.Attempt++
		m.writeRecord(status.Outcome{})
	case wasDisrupted:
		m.failJob(job, cause+" (the database was unavailable while it ran)")
	default:
		m.failJob(job, cause)
	}
}

func (m *machine) failJob(job Job, cause string) {
	m.record.FailedJob, m.record.Log = job.Name, ""
	if job.Task != PostMigration {
		m.failRelease(cause)
		return
	}
	// There is no rollback: the dropped components are gone, and old code may not support the schema.
	m.record.Failure = cause
	m.writeRecord(status.Stalled("JobFailed", "%s", cause))
}

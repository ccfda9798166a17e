package controller

import (
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/agentapi"
)

// setWriteConditions sets Available and Synchronous, and returns what they add to the Database's outcome.
func setWriteConditions(c cluster, provisioned bool) (outcome status.Outcome) {
	if c.primary == nil {
		status.SetCondition(c.Database, v1.Available, false, v1.ReasonNoPrimary, "there is no primary")
		status.SetCondition(c.Database, v1.Synchronous, false, v1.ReasonNoPrimary, "there is no primary")
		return outcome
	}
	report := c.primary.report
	hasStandby := c.hasInstance(func(one *instance) bool { return one.Synchronous })
	commitsBlocked := report.Waits && len(report.Synchronous) == 0
	setSynchronousCondition(c, hasStandby, commitsBlocked)
	if c.desiredCount() > 1 && !hasStandby {
		outcome = status.Reconciling("NoStandby", "waiting for a synchronous standby")
	}
	setUnavailable := func(reason, message string) { status.SetCondition(c.Database, v1.Available, false, reason, message) }
	switch {
	case commitsBlocked:
		setUnavailable("NoStandby", "commits wait for a synchronous standby; to write without one, set instances to 2")
	case report.IsDatabaseDropped():
		setUnavailable("DatabaseDropped", "the application's database has been dropped")
	case !provisioned:
		setUnavailable("Provisioning", "the application's role is not set up yet")
	case report.ExhaustedLimit != "":
		outcome = status.Reconciling(v1.ReasonConnectionsExhausted,
			"the application cannot sign in, as every connection slot is taken: make its connection pools smaller, or raise %s", report.ExhaustedLimit)
		setUnavailable(outcome.Reason, outcome.Message)
	default:
		status.SetCondition(c.Database, v1.Available, true, "Writable", c.primary.Name+" takes writes")
	}
	return outcome
}

func setSynchronousCondition(c cluster, hasStandby, commitsBlocked bool) {
	setAsynchronous := func(reason, message string) { status.SetCondition(c.Database, v1.Synchronous, false, reason, message) }
	isOff := func(value string) bool { return value == "off" || value == "local" }
	report, parameter := c.primary.report, c.state.AcceptedParameters()["synchronous_commit"]
	switch {
	case isOff(parameter):
		setAsynchronous("TurnedOff", "synchronous_commit is "+parameter+": a failover can lose acknowledged commits")
	case report.CommitsAsynchronously || isOff(report.Altered["synchronous_commit"]):
		setAsynchronous("TurnedOff",
			"ALTER ROLE, ALTER DATABASE or ALTER SYSTEM has turned synchronous_commit off: a failover can lose acknowledged commits")
	case hasStandby:
		status.SetCondition(c.Database, v1.Synchronous, true, "Standby", "each commit is on a standby before it is acknowledged")
	case commitsBlocked:
		setAsynchronous("NoStandby", "no synchronous standby: commits wait for one")
	case c.desiredCount() == 1:
		setAsynchronous("OneInstance", "no synchronous standby: there is one instance")
	default:
		setAsynchronous("NoStandby", "no synchronous standby: commits are on the primary alone, and there can be no failover")
	}
}

// setUpdatingCondition does not become true without a primary, as a Stack then waits in any case.
func setUpdatingCondition(c cluster, updating bool) {
	if updating && c.primary != nil {
		status.SetCondition(c.Database, v1.Updating, true, "Pending", "a restart, a switchover or an upgrade is pending or under way")
	} else if !updating && meta.IsStatusConditionTrue(c.Status.Conditions, v1.Updating) {
		status.SetCondition(c.Database, v1.Updating, false, "Idle", "no restart, switchover or upgrade is pending")
	}
}

// setUpdateAvailableCondition reports whether the operator has another image, and what the one that runs puts at risk.
func setUpdateAvailableCondition(c cluster, operatorImage string) {
	if c.Status.Image == "" || c.Status.Image == operatorImage || c.Spec.UpdatePolicy == v1.UpdateAutomatic {
		meta.RemoveStatusCondition(&c.Status.Conditions, v1.UpdateAvailable)
		return
	}
	advice := "to update, set image to " + operatorImage + ", or updatePolicy to Automatic"
	if !c.isImageAtRisk() {
		status.SetCondition(c.Database, v1.UpdateAvailable, true, "NewImage", advice)
		return
	}
	const risks = "this image can lose data: a clean restart empties unlogged tables, " +
		"a restore to just before a DROP DATABASE lacks that database, " +
		"and where an operator before 0.3.0 has undone an undo, a restore to a time can give the rows of other volumes; "
	status.SetCondition(c.Database, v1.UpdateAvailable, true, v1.ReasonDataAtRisk, risks+advice)
}

// isImageAtRisk reports whether an instance's image lacks a fix for a loss of data. If this reconcile has read no
// instance's usage, the last result holds.
func (c cluster) isImageAtRisk() bool {
	hasAnswered := func(one *instance) bool { return one.usage != agentapi.Usage{} }
	if !c.hasInstance(hasAnswered) {
		return isDataAtRisk(c.Database)
	}
	return c.hasInstance(func(one *instance) bool { return hasAnswered(one) && one.usage.ImageLevel < agentapi.ImageLevel })
}

func isDataAtRisk(database *v1.Database) bool {
	update := meta.FindStatusCondition(database.Status.Conditions, v1.UpdateAvailable)
	return update != nil && update.Reason == v1.ReasonDataAtRisk
}

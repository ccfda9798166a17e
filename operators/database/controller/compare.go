package controller

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/patroni"
	"brolly.dev/brolly/operators/database/postgres"
)

// criticalSettings holds those without which commits or backups are not safe, and that ALTER SYSTEM does override.
var criticalSettings = []string{"synchronous_standby_names", "archive_mode", "archive_command", "archive_library"}

// rolloutInput is a cluster with the StatefulSet as it was applied, whose instances say how they differ from it and
// from the configuration.
type rolloutInput struct {
	cluster
	configurationDigest string
	serviceAccountUID   types.UID
	// switchoverTarget is the value of v1.RequestSwitchover, and nil if no switchover is requested.
	switchoverTarget *string
}

// isUpdating reports whether a restart or a switchover is pending or under way.
func (in rolloutInput) isUpdating() bool {
	return in.switchoverTarget != nil || !in.isTemplateObserved() || in.isPrimarySurplus() ||
		in.hasInstance(func(one *instance) bool { return one.Outdated || one.Pending || (one.report != nil && !one.Loaded) })
}

func (in rolloutInput) isTemplateObserved() bool {
	return in.statefulSet.Status.ObservedGeneration == in.statefulSet.Generation
}

// compareInstances compares each instance with what the earlier phases have applied. The outcome reports settings that
// conflict with the configuration.
func (r *databaseReconciler) compareInstances(c cluster, applied statefulSetResult, dynamic patroni.Dynamic, promotion promotionResult,
	rejections map[string]status.Outcome,
) (rolloutInput, status.Outcome) {
	in := rolloutInput{cluster: c, configurationDigest: dynamic.Digest(), serviceAccountUID: applied.serviceAccount.UID}
	in.statefulSet, in.instances = applied.statefulSet, nil
	if target, requested := c.Annotations[v1.RequestSwitchover]; requested {
		in.switchoverTarget = &target
	}
	var outcome status.Outcome
	for _, observed := range c.instances {
		one := new(*observed)
		in.instances = append(in.instances, one)
		if observed == c.primary {
			in.primary = one
		}
		one.Protected, one.PodError = promotion.protected.Has(one.Name), cmp.Or(rejections[one.Name], one.PodError)
		if one.pod == nil {
			continue
		}
		// A token is revoked with its ServiceAccount, and the kubelet may take most of an hour to get another.
		one.TokenRevoked = one.pod.CreationTimestamp.Before(&applied.serviceAccount.CreationTimestamp)
		hasOldTemplate := in.isTemplateObserved() && one.pod.Labels[appsv1.StatefulSetRevisionLabel] != in.statefulSet.Status.UpdateRevision
		one.Outdated = hasOldTemplate || one.TokenRevoked
		if one.report == nil {
			continue
		}
		conflicts := findConflictingSettings(one.report, dynamic)
		if len(conflicts) > 0 {
			outcome = status.Worst(outcome, status.Stalled("SettingConflict",
				"ALTER SYSTEM has set %s on %s, which Brolly manages: run ALTER SYSTEM RESET %s there, and use parameters",
				strings.Join(conflicts, ", "), one.Name, conflicts[0]))
		}
		one.pendingSettings, one.LowersLimit = listPendingSettings(one.report, dynamic, conflicts)
		one.Pending = len(one.pendingSettings) > 0
		one.Loaded = one.report.Configuration == in.configurationDigest
		one.UnloadedFor = r.timers.measure(timerKey{one.pod.UID, timerNotLoaded}, !one.Loaded, in.configurationDigest)
	}
	return in, outcome
}

// listPendingSettings returns the settings that a restart would apply, and whether it would lower one of tuning.Sizes.
func listPendingSettings(report *postgres.Report, dynamic patroni.Dynamic, conflicts []string) (names []string, lowersLimit bool) {
	pending := sets.New(report.Pending...).Delete(conflicts...)
	// Patroni starts a replica with its primary's sizes, and PostgreSQL then reports nothing as pending.
	for name, running := range report.Sizes {
		desired, _ := strconv.Atoi(dynamic.PostgreSQL.Parameters[name]) // tuning.Parse has validated it.
		lowersLimit = lowersLimit || desired < running
		if desired != running {
			pending.Insert(name)
		}
	}
	return sets.List(pending), lowersLimit
}

// findConflictingSettings returns what ALTER SYSTEM has set on an instance against Patroni. No restart resolves that.
func findConflictingSettings(report *postgres.Report, dynamic patroni.Dynamic) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(report.Altered)), func(name string) bool {
		running, isArgument := report.Arguments[name]
		desired, configured := dynamic.PostgreSQL.Parameters[name]
		if !configured {
			desired = running
		}
		return !slices.Contains(criticalSettings, name) && (!isArgument || report.Altered[name] == desired)
	})
}

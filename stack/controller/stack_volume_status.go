package controller

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/volumebackup"
)

// setBackupsStatus sets what can be restored of the database and of the volumes, and the condition BackupsHealthy. problems
// holds why each volume could not be restored.
func setBackupsStatus(s observe.Snapshot, desired *compose.Application, observed volumesResult, problems map[string]status.Outcome,
	secretsWait status.Outcome,
) {
	reported := &s.Stack.Status
	reported.Backups, reported.Volumes = nil, nil
	var health status.Outcome
	if s.Database != nil {
		reported.Backups = s.Database.Status.Backups.DeepCopy()
		if condition := meta.FindStatusCondition(s.Database.Status.Conditions, v1.BackupsHealthy); condition != nil {
			health = status.Reconciling(condition.Reason, "%s", condition.Message)
			if condition.Status == metav1.ConditionTrue {
				health.State = v1.Ready
			}
		}
	}
	var included []string
	for _, volume := range observed.volumes {
		record, problem := s.Volumes.GetRecord(volume.Name), status.Worst(problems[volume.Name], volume.DescribeMissingClaim())
		item := v1.VolumeStatus{Name: volume.Name, Claim: volume.ClaimName, OldClaims: listOldClaims(s, volume), Message: record.BootstrapMessage}
		if observed.isBackedUp(volume) {
			item.Backups = observed.builder.BuildStatus(volume, record, problem)
			included, health = append(included, volume.DeclaredClaim), status.Worst(health, prefixVolume(volume.Name, problem))
		}
		reported.Volumes = append(reported.Volumes, item)
	}
	if included != nil && !desired.HasManagedDatabase() {
		reported.Backups = &v1.BackupsStatus{}
		if len(observed.listBackedUp()) > 0 { // Until a claim is bound, there is nothing to report.
			health = status.Worst(health, status.Outcome{State: v1.Ready, Reason: "Snapshots", Message: "each volume that is backed up can be restored"})
		}
	}
	if secretsWait.IsStalled() && health.IsSet() {
		health = status.Worst(health, secretsWait)
	}
	if reported.Backups != nil {
		running := desired
		if lastSuccessful := s.Revisions.FindLastSuccessful(); lastSuccessful != nil {
			running, _ = lastSuccessful.Compose() // setStatus has composed it.
		}
		reported.Backups.Excludes = listBackupExcludes(running, desired, included)
	}
	if health.IsSet() {
		status.SetCondition(s.Stack, v1.BackupsHealthy, health.IsReady(), health.Reason, health.Message)
	} else {
		meta.RemoveStatusCondition(&reported.Conditions, v1.BackupsHealthy)
	}
}

// listOldClaims names a volume's replaced claims that the Stack has created, and that still exist.
func listOldClaims(s observe.Snapshot, volume volumebackup.Volume) (names []string) {
	for _, old := range s.Volumes.Replaced {
		exists := slices.ContainsFunc(s.Claims, func(claim *corev1.PersistentVolumeClaim) bool { return claim.UID == old.UID })
		if old.Volume == volume.Name && exists {
			names = append(names, old.Claim)
		}
	}
	return names
}

// listBackupExcludes lists the objects that an application reads and that no backup contains. includedClaims holds the
// declared claims that do have one.
func listBackupExcludes(app, desired *compose.Application, includedClaims []string) []string {
	database := v1.ComponentName(app.Stack, v1.DatabaseComponent)
	copies := app.ListCopyKeys()
	isIncluded := func(reference objectmeta.Reference) bool {
		_, isCopy := copies[reference.Name]
		switch reference.Kind {
		case workload.ClaimKind:
			return slices.Contains(includedClaims, reference.Name)
		case workload.SecretKind:
			isGenerated := reference.Name == v1.FormatGeneratedSecretName(app.Stack) && desired.BacksUpGeneratedSecrets()
			return isGenerated || reference.Name == database || strings.HasPrefix(reference.Name, database+"-owner-")
		}
		return isCopy || reference.Name == "" || reference.Name == database
	}
	var excludes []string
	for _, component := range app.Components {
		w := workload.Workload{Spec: new(component.Workload(v1.Scaling{})), Label: v1.LabelServer}
		for _, reference := range w.ListReferences("") {
			if !isIncluded(reference) {
				excludes = append(excludes, reference.Kind+" "+reference.Name)
			}
		}
	}
	slices.Sort(excludes)
	return slices.Compact(excludes)
}

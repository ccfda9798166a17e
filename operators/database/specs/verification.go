package specs

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/claims"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/verification"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/tuning"
)

// GetVerificationName returns the name of the CronJob that verifies a database's backups.
func GetVerificationName(database string) string {
	return objectmeta.ShortenCronJobName(database + "-verify")
}

// BuildVerification returns that CronJob. Its pod restores the latest data onto a scratch claim of an instance's size.
func (b Builder) BuildVerification(settings PodSettings, parameters tuning.Settings, version int, size resource.Quantity) *batchv1.CronJob {
	database := b.Database
	spec := b.buildOneShotSpec(settings, parameters, agentapi.CommandVerify, version)
	spec.TerminationGracePeriodSeconds = new(int64(10))
	scratch := claims.New("", size, database.Spec.Storage.StorageClassName, corev1.ReadWriteOnce)
	addVolume(&spec, "data", agentapi.VolumeDir, verification.NewScratchSource(scratch))
	addVolume(&spec, "source", agentapi.SourceDir, newCertificateSource(database.Name))
	task := agentapi.BootstrapTask{RepositoryHost: database.Name + agentapi.RepositoryHostSuffix + "." + database.Namespace + ".svc"}
	spec.Containers[0].Env = append(spec.Containers[0].Env, pods.NewJSONVariable(agentapi.EnvTask, task))
	ownLabels := labels.Set{v1.LabelDatabase: database.Name, v1.LabelComponent: VerificationComponent, v1.LabelName: VerificationComponent}
	template := corev1.PodTemplateSpec{Labels: labels.Merge(objectmeta.BuildLabels(v1.DatabaseOperator, database), ownLabels), Spec: spec}
	backup := database.Spec.Backup
	timing := v1.Timing{Schedule: backup.Verify.Schedule, TimeZone: backup.TimeZone}
	return pods.BuildCronJob(GetVerificationName(database.Name), timing, verification.Deadline, template)
}

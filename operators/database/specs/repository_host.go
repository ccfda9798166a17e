package specs

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/timing"
	"brolly.dev/brolly/operators/database/agentapi"
)

// GetBackupSchedule returns when to back up. By default, databases are spread over the six hours after midnight.
func GetBackupSchedule(database *v1.Database) string {
	minute := crc32.ChecksumIEEE([]byte(database.Namespace+"/"+database.Name)) % (6 * 60)
	return cmp.Or(database.Spec.Backup.Schedule, fmt.Sprintf("%d %d * * *", minute%60, minute/60))
}

// GetBackupTiming is GetBackupSchedule with its time zone.
func GetBackupTiming(database *v1.Database) v1.Timing {
	return v1.Timing{Schedule: GetBackupSchedule(database), TimeZone: database.Spec.Backup.TimeZone}
}

// BuildRepositoryHost returns the Deployment that serves the repository, in a claim or in a bucket. A golden file pins it.
func (b Builder) BuildRepositoryHost(settings PodSettings, lineage string) *appsv1.Deployment {
	database, backup := b.Database, b.Database.Spec.Backup
	task := agentapi.RepositoryHostTask{
		Primary: GetHost(database), Lineage: lineage, RetentionDays: int(backup.RetentionDays), Schedule: timing.FormatZoned(GetBackupTiming(database)),
	}
	spec := b.buildPodSpec(settings, agentapi.CommandRepositoryHost)
	spec.AutomountServiceAccountToken, spec.TerminationGracePeriodSeconds = new(false), new(int64(10))
	// With local disks, the loss of one node should not lose both the data and its backups.
	spec.Affinity = pods.BuildAntiAffinity(GetInstanceSelector(database.Name))
	addVolume(&spec, "tls", agentapi.TLSDir, newCertificateSource(database.Name))
	if backup.S3 == nil {
		addVolume(&spec, "repository", agentapi.RepositoryDir, newClaimSource(GetRepositoryClaimName(database.Name)))
	} else {
		task.S3 = BuildBucket(backup.S3, database.Namespace, database.Name)
		addBucketAccess(&spec, backup.S3)
		// No volume binds it to a node, and WAL is not archived while it is unavailable.
		spec.Tolerations = slices.Clone(spec.Tolerations)
		for _, taint := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
			spec.Tolerations = append(spec.Tolerations, corev1.Toleration{
				Key: taint, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(10)),
			})
		}
	}
	container := &spec.Containers[0]
	container.Name = "keeper" // Users' scripts name it, and another name would restart the pod.
	container.Env = []corev1.EnvVar{pods.NewJSONVariable(agentapi.EnvTask, task), newFieldVariable(agentapi.EnvIP, "status.podIP")}
	container.Resources = ptr.Deref(settings.Resources, corev1.ResourceRequirements{Requests: pods.NewSmallRequests()})
	selector := GetRepositoryHostSelector(database.Name)
	hostLabels := labels.Merge(selector, labels.Set{v1.LabelName: RepositoryHostComponent})
	return &appsv1.Deployment{Name: database.Name + agentapi.RepositoryHostSuffix, Labels: hostLabels, Spec: appsv1.DeploymentSpec{
		Replicas: new(int32(1)), RevisionHistoryLimit: new(int32(0)),
		Selector: &metav1.LabelSelector{MatchLabels: selector},
		Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
		Template: corev1.PodTemplateSpec{Labels: labels.Merge(objectmeta.BuildLabels(v1.DatabaseOperator, database), hostLabels), Spec: spec},
	}}
}

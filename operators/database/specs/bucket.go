package specs

import (
	"path"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/operators/database/agentapi"
)

// BuildBucket returns a location in S3 for the agent, with the given directories after its path.
func BuildBucket(s3 *v1.S3, directories ...string) *agentapi.S3 {
	return &agentapi.S3{
		Bucket: s3.Bucket, Path: path.Join("/", s3.Path, path.Join(directories...)), Region: s3.Region,
		Endpoint: s3.GetEndpoint(), PathStyle: s3.IsPathStyle(),
	}
}

// GetRepositoryLocation returns where a database's backups are in a bucket, or with a nil s3 in its claim.
func GetRepositoryLocation(database *v1.Database, s3 *v1.S3) v1.RepositoryLocation {
	if s3 == nil {
		return v1.RepositoryLocation{Repository: "claim " + GetRepositoryClaimName(database.Name), OnlyOnThisCluster: new(true)}
	}
	bucket := BuildBucket(s3, database.Namespace, database.Name)
	return v1.RepositoryLocation{Repository: "s3://" + bucket.Bucket + bucket.Path, OnlyOnThisCluster: new(false)}
}

// GetDesiredLocation returns where the spec has the backups.
func GetDesiredLocation(database *v1.Database) v1.RepositoryLocation {
	return GetRepositoryLocation(database, database.Spec.Backup.S3)
}

// addBucketAccess gives a pod the ServiceAccount and the Secrets of a bucket.
func addBucketAccess(spec *corev1.PodSpec, s3 *v1.S3) {
	spec.ServiceAccountName = s3.ServiceAccountName
	for _, secret := range []struct{ name, directory string }{
		{s3.SecretName, agentapi.KeysDir}, {s3.CASecretName, agentapi.CADir}, {s3.EncryptionSecretName, agentapi.EncryptionDir},
	} {
		if secret.name != "" {
			addVolume(spec, path.Base(secret.directory), secret.directory, newSecretSource(secret.name))
		}
	}
}

// BuildPrunePod returns a pod whose termination message is the size of a bucket's backups in bytes. With deleteBackups
// it also deletes them.
func (b Builder) BuildPrunePod(settings PodSettings, s3 *v1.S3, lineage string, deleteBackups bool) *corev1.Pod {
	database := b.Database
	spec := b.buildPodSpec(settings, agentapi.CommandPrune)
	spec.RestartPolicy, spec.AutomountServiceAccountToken = corev1.RestartPolicyNever, new(false)
	spec.TerminationGracePeriodSeconds = new(int64(5))
	addBucketAccess(&spec, s3)
	task := agentapi.PruneTask{S3: *BuildBucket(s3, database.Namespace, database.Name), Lineage: lineage, Delete: deleteBackups}
	container := &spec.Containers[0]
	container.Resources = ptr.Deref(settings.Resources, corev1.ResourceRequirements{Requests: pods.NewSmallRequests()})
	container.Env = []corev1.EnvVar{pods.NewJSONVariable(agentapi.EnvTask, task)}
	return &corev1.Pod{
		Namespace: database.Namespace, GenerateName: database.Name + "-prune-",
		Labels: map[string]string{v1.LabelComponent: pruneComponent}, Spec: spec,
	}
}

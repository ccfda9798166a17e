package specs

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/archive"
	"brolly.dev/brolly/operators/database/tuning"
	"brolly.dev/brolly/operators/database/volumeset"
)

// BootstrapSource is where a bootstrap pod gets the data for a new volume set. One of its first five fields is set.
type BootstrapSource struct {
	// Database names a Database in the namespace, whose repository host serves the backups.
	Database string
	// Bucket holds the backups, below BucketDirectories.
	Bucket *v1.S3
	// RepositoryClaim says that the backups are in the database's own claim, which no repository host serves any more.
	RepositoryClaim bool
	// ImportSecret names the Secret with the address of a server to import from.
	ImportSecret string
	// UpgradeClaim names the claim with the data to upgrade.
	UpgradeClaim string

	BucketDirectories []string
	// FurtherImports maps the name of each further database that is imported to its Secret.
	FurtherImports map[string]string
	// Target is what to restore from the backups.
	Target archive.Target
	// Lineage is set where the backups are in one of the database's own earlier repositories.
	Lineage string
}

// BuildBootstrapPod returns the pod that fills the first claim of a volume set, and the task that it is given.
func (b Builder) BuildBootstrapPod(settings PodSettings, parameters tuning.Settings, set *volumeset.Set, source BootstrapSource,
) (*corev1.Pod, agentapi.BootstrapTask) {
	name := b.Database.Name
	pod := &corev1.Pod{
		Name: name + "-build", Labels: map[string]string{v1.LabelDatabase: name, v1.LabelComponent: BootstrapComponent},
		Spec: b.buildOneShotSpec(settings, parameters, agentapi.CommandBootstrap, set.Version),
	}
	spec := &pod.Spec
	spec.TerminationGracePeriodSeconds = new(int64(10))
	addVolume(spec, "data", agentapi.VolumeDir, newClaimSource(GetClaimName(set.Number, GetInstanceName(name, 0))))
	addVolume(spec, "tls", agentapi.TLSDir, newCertificateSource(name))
	task := agentapi.BootstrapTask{Target: source.Target, Lineage: source.Lineage}
	switch {
	case source.Database != "":
		task.RepositoryHost = source.Database + agentapi.RepositoryHostSuffix + "." + b.Database.Namespace + ".svc"
		pod.Labels[v1.LabelBackupClient] = source.Database
		addVolume(spec, "source", agentapi.SourceDir, newCertificateSource(source.Database))
	case source.Bucket != nil:
		task.S3 = BuildBucket(source.Bucket, source.BucketDirectories...)
		addBucketAccess(spec, source.Bucket)
	case source.RepositoryClaim:
		task.Volume = true
		addVolume(spec, "repository", agentapi.RepositoryDir, newClaimSource(GetRepositoryClaimName(name)))
	case source.ImportSecret != "":
		task.Import = true
		addVolume(spec, "source", agentapi.SourceDir, newSecretSource(source.ImportSecret))
		task.Databases = slices.Sorted(maps.Keys(source.FurtherImports))
		for i, name := range task.Databases {
			addVolume(spec, fmt.Sprint("source-", i), agentapi.GetImportDir(name), newSecretSource(source.FurtherImports[name]))
		}
	case source.UpgradeClaim != "":
		task.Upgrade = true
		addVolume(spec, "old", agentapi.OldVolumeDir, newClaimSource(source.UpgradeClaim))
	}
	spec.Containers[0].Env = append(spec.Containers[0].Env, pods.NewJSONVariable(agentapi.EnvTask, task))
	return pod, task
}

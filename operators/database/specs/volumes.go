package specs

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/claims"
	"brolly.dev/brolly/operators/database/pki"
	"brolly.dev/brolly/operators/database/volumeset"
)

// VersionAnnotation holds the major version of a claim's data, in case the volume set state is lost.
const VersionAnnotation = "brolly.dev/postgresql"

// BuildInstanceClaim returns the claim of one instance in a volume set.
func BuildInstanceClaim(database *v1.Database, set *volumeset.Set, ordinal int, size resource.Quantity) *corev1.PersistentVolumeClaim {
	return buildDataClaim(database, set, GetClaimName(set.Number, GetInstanceName(database.Name, ordinal)), size)
}

func buildDataClaim(database *v1.Database, set *volumeset.Set, name string, size resource.Quantity) *corev1.PersistentVolumeClaim {
	claim := claims.New(name, size, database.Spec.Storage.StorageClassName, corev1.ReadWriteOnce)
	claim.Labels = map[string]string{v1.LabelVolumes: formatVolumesLabel(database.Name, set.Number)}
	claim.Annotations = map[string]string{VersionAnnotation: strconv.Itoa(set.Version)}
	return claim
}

// BuildRepositoryClaim returns the claim for the backups. By default it has twice dataSize.
func BuildRepositoryClaim(database *v1.Database, dataSize resource.Quantity) *corev1.PersistentVolumeClaim {
	storage := ptr.Deref(database.Spec.Backup.Storage, v1.RepositoryStorage{})
	size := ptr.Deref(storage.Size, *resource.NewQuantity(2*dataSize.Value(), dataSize.Format))
	class := cmp.Or(storage.StorageClassName, database.Spec.Storage.StorageClassName)
	claim := claims.New(GetRepositoryClaimName(database.Name), size, class, corev1.ReadWriteOnce)
	claim.Labels = map[string]string{v1.LabelComponent: RepositoryHostComponent}
	return claim
}

// addVolume adds a volume to a pod, and mounts it in the first container.
func addVolume(spec *corev1.PodSpec, name, path string, source corev1.VolumeSource) {
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	container := &spec.Containers[0]
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path, ReadOnly: source.Secret != nil})
}

func newEmptyDirSource(medium corev1.StorageMedium) corev1.VolumeSource {
	return corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: medium}}
}

func newClaimSource(name string) corev1.VolumeSource {
	return corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}
}

// newSecretSource has the given keys, or all. PostgreSQL accepts a private key that root owns only with mode 0440 or less.
func newSecretSource(name string, keys ...string) corev1.VolumeSource {
	source := &corev1.SecretVolumeSource{SecretName: name, DefaultMode: new(int32(0o440))}
	for _, key := range keys {
		source.Items = append(source.Items, corev1.KeyToPath{Key: key, Path: key})
	}
	return corev1.VolumeSource{Secret: source}
}

func newCertificateSource(database string) corev1.VolumeSource {
	return newSecretSource(database+TLSSuffix, pki.CACert, pki.Cert, pki.Key)
}

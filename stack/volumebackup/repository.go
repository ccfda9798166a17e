package volumebackup

import (
	"cmp"
	"path"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/claims"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
)

// SecretsVolume names the repository of the generated secrets. No volume can have this name.
const SecretsVolume = "brolly-secrets"

// Repository is where a Stack's snapshots are: one restic repository for each volume, on a claim or in a bucket.
type Repository struct {
	Stack string `json:"stack"`
	// S3 is nil for claims. Directory is the path in its bucket that has the volumes' repositories.
	S3        *v1.S3 `json:"s3,omitempty"`
	Directory string `json:"directory,omitempty"`
	// Until is when it went out of use.
	Until time.Time `json:"until,omitzero"`
}

// NewRepository returns a Stack's repository. s3 may be nil.
func NewRepository(namespace, stack string, s3 *v1.S3) Repository {
	if s3 == nil {
		return Repository{Stack: stack}
	}
	return Repository{Stack: stack, S3: s3, Directory: path.Join("/", s3.Path, namespace, stack+"-volumes")}
}

// FindRepositoryBeside returns the repository of the Stack whose database's backups are at databasePath of s3. own is that
// Stack's volumeBackup.s3, or nil. It reports false if those backups are of a Database that was in no Stack.
func FindRepositoryBeside(s3 *v1.S3, databasePath string, own *v1.S3) (Repository, bool) {
	parent, database := path.Split(path.Join("/", databasePath))
	stack, isInStack := strings.CutSuffix(database, "-"+v1.DatabaseComponent)
	if own != nil {
		return NewRepository(path.Base(parent), stack, own), isInStack
	}
	return Repository{Stack: stack, S3: s3, Directory: path.Join(parent, stack+"-volumes")}, isInStack
}

// IsSameLocation reports whether two repositories differ at most in how they are reached.
func (r Repository) IsSameLocation(other Repository) bool {
	if r.S3 == nil || other.S3 == nil {
		return r.S3 == other.S3
	}
	return r.S3.Bucket == other.S3.Bucket && r.Directory == other.Directory && r.S3.GetEndpoint() == other.S3.GetEndpoint()
}

// GetClaimName returns the name of the claim that has a volume's snapshots, if they are in no bucket.
func (r Repository) GetClaimName(volume string) string {
	return "snapshots-" + v1.ComponentName(r.Stack, volume)
}

// GetLocation describes where a volume's snapshots are. For a bucket, volume may be empty.
func (r Repository) GetLocation(volume string) v1.RepositoryLocation {
	if r.S3 == nil {
		return v1.RepositoryLocation{Repository: "claim " + r.GetClaimName(volume), OnlyOnThisCluster: new(true)}
	}
	return v1.RepositoryLocation{Repository: "s3://" + r.S3.Bucket + path.Join(r.Directory, volume), OnlyOnThisCluster: new(false)}
}

func (r Repository) buildBucket(volume string) *agentapi.Bucket {
	if r.S3 == nil {
		return nil
	}
	return &agentapi.Bucket{
		Host: strings.TrimPrefix(r.S3.GetEndpoint(), "https://"), Name: r.S3.Bucket, Path: path.Join(r.Directory, volume),
		Region: r.S3.Region, PathStyle: r.S3.IsPathStyle(),
	}
}

// BuildClaim returns the claim for the snapshots of a volume that has a claim.
func (r Repository) BuildClaim(volume Volume, storage *v1.RepositoryStorage) *corev1.PersistentVolumeClaim {
	like := volume.BuildSimilarClaim("")
	dataSize := claims.GetRequestedSize(like)
	size := ptr.Deref(storage.Size, *resource.NewQuantity(2*dataSize.Value(), dataSize.Format))
	claim := claims.New(r.GetClaimName(volume.Name), size, cmp.Or(storage.StorageClassName, like.Spec.StorageClassName), corev1.ReadWriteOnce)
	claim.Labels = map[string]string{v1.LabelComponent: v1.VolumeBackupComponent}
	return claim
}

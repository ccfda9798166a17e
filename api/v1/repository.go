package v1

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

// Backups says when a database is backed up, and where to.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.s3) && has(self.storage))",message="set s3 or storage, not both: there is one repository"
type Backups struct {
	// Whether WAL is archived and backups are taken.
	// +optional
	// +kubebuilder:default=true
	Enabled *bool `json:"enabled,omitempty"`

	// When to take a backup, in cron's form. The default is once a night, at a time that follows
	// from the database's name.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	Schedule string `json:"schedule,omitempty"`

	// The schedule's time zone, such as Europe/Paris. The default is UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`

	// For how many days back any timestamp can be restored.
	// +optional
	// +kubebuilder:default=7
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=3660
	RetentionDays int32 `json:"retentionDays,omitempty"`

	// The repository's volume.
	// +optional
	Storage *RepositoryStorage `json:"storage,omitempty"`

	// Puts the repository in a bucket, under <path>/<namespace>/<database>.
	// +optional
	// +kubebuilder:validation:XValidation:rule="has(self.encryptionSecretName) == has(oldSelf.encryptionSecretName) || self.bucket != oldSelf.bucket || (has(self.path) ? !has(oldSelf.path) || self.path != oldSelf.path : has(oldSelf.path))",message="a repository is encrypted from its start or not at all: choose another path as well"
	S3 *S3 `json:"s3,omitempty"`

	// Whether the backups hold the values of the Stack's generatedSecrets. The default is true, except for an unencrypted
	// bucket, with which this must be set.
	// +optional
	IncludeSecrets *bool `json:"includeSecrets,omitempty"`

	// Regularly restores the latest data onto a scratch claim, and checks it. It needs room for one more instance's volume.
	// +optional
	Verify *Verification `json:"verify,omitempty"`

	// CPU and memory of the pod that takes backups. The default requests are 10m and 64Mi.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
}

// IsEnabled reports whether backups are enabled.
func (b Backups) IsEnabled() bool { return b.Enabled == nil || *b.Enabled }

// RepositoryStorage describes a repository's volume.
type RepositoryStorage struct {
	// The volume's size. The default is twice that of an instance's. It can grow. A claim that is larger keeps its size.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=20
	// +kubebuilder:validation:XValidation:rule="!isQuantity(string(self)) || !quantity(string(self)).isLessThan(quantity('32Mi'))",message="a size needs a unit, as in 10Gi, and a repository at least 32Mi: a bare number counts bytes"
	Size *resource.Quantity `json:"size,omitempty"`

	// Its StorageClass. The default is that of the instances' volumes.
	// +optional
	StorageClassName *string `json:"storageClassName,omitempty"`
}

// S3 is a location in a bucket of Amazon S3, or of a service that speaks its protocol.
//
// +kubebuilder:validation:XValidation:rule="has(self.secretName) != has(self.serviceAccountName)",message="set one of secretName, for keys, and serviceAccountName, for workload identity"
type S3 struct {
	// The bucket's name. It must exist.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-zA-Z0-9][a-zA-Z0-9._-]+$')",message="give the bucket's name alone, as in my-backups, and the rest as path"
	Bucket string `json:"bucket"`

	// A directory in the bucket.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-zA-Z0-9/._=@+-]*$') && !self.contains('..')",message="a path holds only letters, digits and the signs /._=@+-, and no .."
	Path string `json:"path,omitempty"`

	// The bucket's region.
	// +optional
	// +kubebuilder:default=us-east-1
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9_-]+$`
	Region string `json:"region,omitempty"`

	// The service's address, such as https://s3.example.com:9000. The default is Amazon's, for the region.
	// +optional
	// +kubebuilder:validation:MaxLength=280
	// +kubebuilder:validation:XValidation:rule="self.matches('^(https://)?[a-zA-Z0-9.-]+(:[0-9]{1,5})?/?$')",message="an endpoint is a host and perhaps a port, as in https://s3.example.com:9000; pgBackRest speaks to S3 over TLS only"
	Endpoint string `json:"endpoint,omitempty"`

	// Whether the bucket's name goes in the path of a request, and not before the host. The default
	// is true where endpoint is set.
	// +optional
	PathStyle *bool `json:"pathStyle,omitempty"`

	// A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. It may have AWS_SESSION_TOKEN.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	SecretName string `json:"secretName,omitempty"`

	// A ServiceAccount whose pods the cluster gives AWS_ROLE_ARN and AWS_WEB_IDENTITY_TOKEN_FILE.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	// A Secret with the endpoint's authority as ca.crt.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	CASecretName string `json:"caSecretName,omitempty"`

	// A Secret with a passphrase, under that key. All in the repository is encrypted with it, and is
	// lost without it. It cannot change.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	EncryptionSecretName string `json:"encryptionSecretName,omitempty"`
}

// GetEndpoint returns the endpoint, or its default.
func (s *S3) GetEndpoint() string {
	return cmp.Or(strings.TrimSuffix(s.Endpoint, "/"), "s3."+s.Region+".amazonaws.com")
}

// IsPathStyle returns pathStyle, or its default.
func (s *S3) IsPathStyle() bool { return ptr.Deref(s.PathStyle, s.Endpoint != "") }

// ListSecrets returns the names of the Secrets that the bucket needs. s may be nil.
func (s *S3) ListSecrets() []string {
	if s == nil {
		return nil
	}
	return slices.DeleteFunc([]string{s.SecretName, s.CASecretName, s.EncryptionSecretName}, func(name string) bool { return name == "" })
}

// Bootstrap is where a new database's data comes from. From backups, it also fills a Stack's new volumes.
//
// +kubebuilder:validation:XValidation:rule="[has(self.stack), has(self.database), has(self.s3), has(self.postgres)].exists_one(x, x)",message="set exactly one of stack, database, s3 and postgres"
// +kubebuilder:validation:XValidation:rule="!(has(self.backup) && has(self.time))",message="set only one of backup and time"
// +kubebuilder:validation:XValidation:rule="!has(self.postgres) || !(has(self.backup) || has(self.time) || self.?withRevision.orValue(false))",message="a running server is copied as it is: remove backup, time and withRevision"
type Bootstrap struct {
	// Another Stack in this namespace, whose backups to start from.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=40
	Stack string `json:"stack,omitempty"`

	// The same for a Database that is in no Stack.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=49
	Database string `json:"database,omitempty"`

	// A repository in a bucket. The path is the repository's, or that of a directory with only one below it.
	// +optional
	S3 *S3 `json:"s3,omitempty"`

	// A running server, which is copied with pg_dump.
	// +optional
	Postgres *Import `json:"postgres,omitempty"`

	RestoreTarget `json:",inline"`

	// Has a Stack run the revision that ran at that timestamp, until its own spec changes.
	// +optional
	WithRevision bool `json:"withRevision,omitempty"`
}

// BootstrapStatus is where a database's data came from.
type BootstrapStatus struct {
	// The timestamp that the data showed.
	Time Timestamp `json:"time"`

	// When it was copied.
	CompletionTime metav1.Time `json:"completionTime"`

	// With s3, the path of the repository in its bucket.
	// +optional
	Path string `json:"path,omitempty"`

	// The label of the backup that it started from.
	// +optional
	Backup string `json:"backup,omitempty"`

	// What an import could not carry over from its source, such as a setting or a collation.
	// +optional
	Warnings []string `json:"warnings,omitempty"`

	// With withRevision, the ControllerRevision that the source had for that timestamp.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Revision *runtime.RawExtension `json:"revision,omitempty"`
}

// OldVolumes is a set of claims that a restore or an upgrade has replaced.
type OldVolumes struct {
	// A label selector for the claims. It never matches one that is in use. They stay until kubectl brolly prune deletes them.
	Selector string `json:"selector"`

	// The restore that replaced them, or the upgrade.
	ReplacedBy string `json:"replacedBy"`

	// When that was.
	Time metav1.Time `json:"time"`
}

// Operation is a restore, an upgrade or a bootstrap that is under way.
type Operation struct {
	// The restore's name, or what else it is.
	Name string `json:"name"`

	// Checking, Building, Prepared, Stopping, Starting or Returning.
	Step string `json:"step"`

	// What it is doing.
	// +optional
	Message string `json:"message,omitempty"`

	// When it stopped the instances, if it has.
	// +optional
	SwitchingSince *metav1.Time `json:"switchingSince,omitempty"`
}

// RevisionRef is an item of AnnotationRevisions.
//
// +kubebuilder:object:generate=false
type RevisionRef struct {
	// Name is a ControllerRevision's, and Since when it began to run.
	Name  string      `json:"name"`
	Since metav1.Time `json:"since"`
	// Tasks, if set, is stored with the revision as its AnnotationTasks.
	Tasks string `json:"tasks,omitempty"`
}

package v1

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Database runs PostgreSQL under Patroni. The application's credentials are in the Secret of the
// same name.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=brolly
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.instances,statuspath=.status.instances,selectorpath=.status.selector
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Pods,type=integer,JSONPath=`.status.readyInstances`
// +kubebuilder:printcolumn:name=Primary,type=string,JSONPath=`.status.primary`
// +kubebuilder:printcolumn:name=Image,type=string,JSONPath=`.status.image`,priority=1
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([a-z0-9-]*[a-z0-9])?$') && size(self.metadata.name) <= 49",message="metadata.name must have at most 49 characters, start with a letter, and hold only lower-case letters, digits and dashes: Services are named after it"
// +kubebuilder:validation:XValidation:rule="int(self.spec.version) >= int(oldSelf.spec.version) || int(self.spec.version) == oldSelf.?status.?version.orValue(0)",message="the major version cannot be lowered",fieldPath=".spec.version"
type Database struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What should run.
	// +optional
	// +kubebuilder:default={}
	Spec DatabaseSpec `json:"spec"`

	// What runs.
	// +optional
	// +kubebuilder:default={}
	Status DatabaseStatus `json:"status,omitzero"`
}

// DatabaseList is a list of Databases.
//
// +kubebuilder:object:root=true
type DatabaseList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Database `json:"items"`
}

// Common returns the parts that every kind has.
func (d *Database) Common() (*Lifecycle, *Status) { return &d.Spec.Lifecycle, &d.Status.Status }

// IsWritable reports whether sessions can write. Unlike the condition Available, it stays true while all
// connection slots are taken, as the remedy for that is often a release.
func (d *Database) IsWritable() bool {
	available := meta.FindStatusCondition(d.Status.Conditions, Available)
	return available != nil && (available.Status == metav1.ConditionTrue || available.Reason == ReasonConnectionsExhausted)
}

// DatabaseSpec is what a Database runs.
type DatabaseSpec struct {
	Lifecycle `json:",inline"`
	Postgres  `json:",inline"`

	// What becomes of the volumes, the backups, the credentials and Patroni's state when this is deleted. With
	// Retain, a Database of the same name reuses them. In a Stack, Delete applies only when the Stack is deleted.
	// +optional
	// +kubebuilder:default=Retain
	// +kubebuilder:validation:Enum=Retain;Delete
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// Secrets that hold credentials for pulling the image.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
}

// Postgres describes a PostgreSQL database.
//
// +kubebuilder:validation:XValidation:rule="self.?securityContext.?runAsUser == oldSelf.?securityContext.?runAsUser",message="securityContext.runAsUser cannot change: that user owns the data files"
// +kubebuilder:validation:XValidation:rule="has(self.external) == has(oldSelf.external)",message="a database cannot change between external and managed: remove it first (its data stays), then add the other"
// +kubebuilder:validation:XValidation:rule="!has(self.external) || !(has(self.extensions) || has(self.passwordSecret) || has(self.resources) || has(self.image) || has(self.allowFrom) || has(self.bootstrap) || has(self.backup.s3) || has(self.backup.schedule) || self.instances > 1)",message="an external database is not managed here: remove instances, extensions, passwordSecret, resources, image, allowFrom, backup and bootstrap"
type Postgres struct {
	// The number of servers: one primary, and replicas. With two, a commit waits for the replica
	// while it is up. From three, it always waits for one. No replica that lacks an acknowledged commit is promoted.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=9
	Instances int32 `json:"instances,omitempty"`

	// PostgreSQL's major version, 16 or 17. To raise it upgrades the data, onto new volumes.
	// +optional
	// +kubebuilder:default=17
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=8
	// +kubebuilder:validation:XValidation:rule="string(self) in ['16', '17']",message="the supported major versions are 16 and 17"
	Version *intstr.IntOrString `json:"version,omitempty"`

	// Each instance's volume.
	// +optional
	// +kubebuilder:default={}
	Storage Storage `json:"storage,omitzero"`

	// Backups. By default they go to a volume of their own, and any timestamp of the last week can be restored.
	// +optional
	// +kubebuilder:default={}
	Backup Backups `json:"backup,omitzero"`

	// Where the data of a new database comes from. It has no effect on one that has data.
	// +optional
	Bootstrap *Bootstrap `json:"bootstrap,omitempty"`

	// Each instance's CPU and memory, from which its settings are derived. The default requests
	// are 100m and 512Mi, with no limit.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// PostgreSQL settings that override the derived ones, such as work_mem: 16MB. A preflight check
	// tests them first.
	// +optional
	// +kubebuilder:validation:MaxProperties=256
	Parameters map[string]apiextensionsv1.JSON `json:"parameters,omitempty"` //nolint:govet,staticcheck // controller-gen knows JSON only by this alias.

	// Extensions to create in the application's database, such as vector. Removing one from the
	// list does not drop it.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[a-z][a-z0-9_-]*$`
	Extensions []string `json:"extensions,omitempty"`

	// Further databases beside app. Each has its own owner, whose credentials are in the Secret <database>-owner-<name>.
	// Removing one from the list drops nothing.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	Databases []ExtraDatabase `json:"databases,omitempty"`

	// A Secret of your own with the application's password. By default one is generated.
	// +optional
	PasswordSecret *SecretKey `json:"passwordSecret,omitempty"`

	// Whether the application must connect over TLS.
	// +optional
	// +kubebuilder:default=Required
	// +kubebuilder:validation:Enum=Required;Optional
	TLS string `json:"tls,omitempty"`

	// Who may connect besides the application's own workloads, as NetworkPolicy peers.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	AllowFrom []networkingv1.NetworkPolicyPeer `json:"allowFrom,omitempty"`

	// The image to run: one that status offers as an update, or one built on it. Without this, a
	// database keeps the image that it has.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image,omitempty"`

	// With Automatic, the image of each new operator version is rolled out automatically, replicas first.
	// +optional
	// +kubebuilder:default=Manual
	// +kubebuilder:validation:Enum=Manual;Automatic
	UpdatePolicy string `json:"updatePolicy,omitempty"`

	// The user and groups that the instances run as. Any but root will do.
	// +optional
	// +kubebuilder:validation:XValidation:rule="!has(self.runAsUser) || self.runAsUser != 0",message="PostgreSQL does not run as root"
	SecurityContext *Identity `json:"securityContext,omitempty"`

	// Runs the instances only on nodes with these labels.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// Taints that the instances tolerate.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// Uses a server that exists, and runs none.
	// +optional
	External *External `json:"external,omitempty"`
}

// Values of Postgres.TLS and Postgres.UpdatePolicy that are not the default.
const (
	TLSOptional     = "Optional"
	UpdateAutomatic = "Automatic"
)

// Storage describes an instance's volume.
type Storage struct {
	// The volume's size. It can grow, where the StorageClass allows that. A claim that is larger keeps its size.
	// +optional
	// +kubebuilder:default="10Gi"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=20
	// +kubebuilder:validation:XValidation:rule="!isQuantity(string(self)) || !quantity(string(self)).isLessThan(quantity('256Mi'))",message="a size needs a unit, as in 10Gi, and a database at least 256Mi: a bare number counts bytes"
	Size *resource.Quantity `json:"size,omitempty"`

	// The StorageClass of new volumes. The default is the cluster's.
	// +optional
	StorageClassName *string `json:"storageClassName,omitempty"`

	// Grows the volumes by half whenever one is 80% full.
	// +optional
	AutoGrow *AutoGrow `json:"autoGrow,omitempty"`
}

// AutoGrow lets volumes grow by themselves.
type AutoGrow struct {
	// The size at which growth stops.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=20
	// +kubebuilder:validation:XValidation:rule="!isQuantity(string(self)) || !quantity(string(self)).isLessThan(quantity('1M'))",message="a size needs a unit, as in 10Gi: a bare number counts bytes, and m is a thousandth of one"
	Limit resource.Quantity `json:"limit"`
}

// SecretKey names one value in a Secret.
type SecretKey struct {
	// The Secret's name.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`

	// The key in the Secret.
	// +optional
	// +kubebuilder:default=password
	Key string `json:"key,omitempty"`
}

// External is a PostgreSQL server that someone else runs.
type External struct {
	// A Secret with host, username, password and database, or with uri. It may have port, sslmode
	// and ca.crt.
	// +kubebuilder:validation:MinLength=1
	SecretName string `json:"secretName"`
}

// DatabaseStatus is what a Database reports.
type DatabaseStatus struct {
	Status `json:",inline"`

	// The number of instances.
	// +optional
	Instances int32 `json:"instances"`

	// The number of instances that take writes or follow the primary.
	// +optional
	ReadyInstances int32 `json:"readyInstances"`

	// The instance that takes writes.
	// +optional
	Primary string `json:"primary,omitempty"`

	// Each instance.
	// +optional
	// +listType=map
	// +listMapKey=name
	Members []Member `json:"members,omitempty"`

	// The major version of the data.
	// +optional
	Version int32 `json:"version,omitempty"`

	// What can be restored.
	// +optional
	Backups *BackupsStatus `json:"backups,omitempty"`

	// A restore, an upgrade or a bootstrap that is under way.
	// +optional
	Operation *Operation `json:"operation,omitempty"`

	// The lock that a Stack's migration is waiting for.
	// +optional
	MigrationLock *LockWait `json:"migrationLock,omitempty"`

	// Claims that restores and upgrades have replaced.
	// +optional
	OldVolumes []OldVolumes `json:"oldVolumes,omitempty"`

	// Where the data came from, if spec.bootstrap was used.
	// +optional
	Bootstrap *BootstrapStatus `json:"bootstrap,omitempty"`

	// What the data records of its Stack's generatedSecrets.
	// +optional
	GeneratedSecrets *StoredSecrets `json:"generatedSecrets,omitempty"`

	// The image that the instances run, or are moving to.
	// +optional
	Image string `json:"image,omitempty"`

	// The size that the volumes have been asked for.
	// +optional
	Size *resource.Quantity `json:"size,omitempty"`

	// The settings in force: the derived ones, with parameters over them.
	// +optional
	Parameters map[string]string `json:"parameters,omitempty"`

	// The Secret with the credentials, as the Service Binding specification has it.
	// +optional
	Binding *corev1.LocalObjectReference `json:"binding,omitempty"`

	// Selects the pods, for the scale subresource.
	// +optional
	Selector string `json:"selector,omitempty"`
}

// Member is one instance of a Database.
type Member struct {
	// The pod's name.
	Name string `json:"name"`

	// primary or replica.
	Role string `json:"role"`

	// What it is doing, such as running or streaming.
	State string `json:"state"`

	// The node that it is on.
	// +optional
	Node string `json:"node,omitempty"`
}

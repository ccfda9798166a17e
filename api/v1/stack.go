package v1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Stack runs a whole application: a server, its services and a PostgreSQL database.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=brolly
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name=URL,type=string,JSONPath=`.status.url`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([a-z0-9-]*[a-z0-9])?$') && size(self.metadata.name) <= 40",message="metadata.name must have at most 40 characters, start with a letter, and hold only lower-case letters, digits and dashes: Services are named after it"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.services) || self.spec.services.all(s, size(self.metadata.name) + 1 + size(s.name) <= (has(s.schedule) ? 52 : 63))",message="a service's full name, <stack>-<service>, must have at most 63 characters, or 52 with a schedule",fieldPath=".spec.services"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.database) || !has(oldSelf.spec.database) || int(self.spec.database.version) >= int(oldSelf.spec.database.version) || int(self.spec.database.version) == oldSelf.?status.?databaseVersion.orValue(0)",message="the major version cannot be lowered",fieldPath=".spec.database.version"
type Stack struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What should run.
	// +optional
	// +kubebuilder:default={}
	Spec StackSpec `json:"spec"`

	// What runs.
	// +optional
	// +kubebuilder:default={}
	Status StackStatus `json:"status,omitzero"`
}

// StackList is a list of Stacks.
//
// +kubebuilder:object:root=true
type StackList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Stack `json:"items"`
}

// Common returns the parts that every kind has.
func (s *Stack) Common() (*Lifecycle, *Status) { return &s.Spec.Lifecycle, &s.Status.Status }

// StackSpec is what a Stack runs. Every part is optional.
type StackSpec struct {
	// A name for this release, shown in status. Quote one that looks like a number.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	Version string `json:"version,omitempty"`

	Environment `json:",inline"`

	// Random values, such as a session key, that every workload gets as environment variables.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	GeneratedSecrets []GeneratedSecret `json:"generatedSecrets,omitempty"`

	// Volumes that workloads can mount.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Volumes []StackVolume `json:"volumes,omitempty"`

	// The backups of the volumes. By default each gets an hourly snapshot, in the database's bucket or on a claim.
	// +optional
	VolumeBackup *VolumeBackup `json:"volumeBackup,omitempty"`

	// The workload that takes requests from outside.
	// +optional
	Server *StackServer `json:"server,omitempty"`

	// Web services, workers and scheduled jobs.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	Services []StackService `json:"services,omitempty"`

	// A PostgreSQL database, which every workload waits for and is wired to. {} is enough.
	// +optional
	Database *Postgres `json:"database,omitempty"`

	// A Job that runs before new code is rolled out, once for each release that changes its own image, command,
	// args, env or mounted ConfigMaps, or the server's image.
	// +optional
	Migration *Task `json:"migration,omitempty"`

	// A Job that runs when new code is out. If it fails, so does the release.
	// +optional
	Verify *Task `json:"verify,omitempty"`

	// A Job that runs when a release has succeeded and all old code has stopped, after the same changes as
	// the migration.
	// +optional
	PostMigration *Task `json:"postMigration,omitempty"`

	// How releases are rolled out.
	// +optional
	// +kubebuilder:default={}
	Release ReleasePolicy `json:"release,omitzero"`

	Lifecycle `json:",inline"`

	// Turns the workloads off, and keeps the database up.
	// +optional
	Stopped bool `json:"stopped,omitempty"`

	// Takes over existing Deployments and Services that have the components' names. Without it,
	// they are reported as conflicts.
	// +optional
	Adopt bool `json:"adopt,omitempty"`

	// What deleting the Stack does. Retain keeps volumes, backups and credentials for a Stack of the same
	// name. Delete removes them. Orphan leaves everything running.
	// +optional
	// +kubebuilder:default=Retain
	// +kubebuilder:validation:Enum=Retain;Delete;Orphan
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// Part is what a Stack's server and services have in common.
type Part struct {
	Program `json:",inline"`
	Scaling `json:",inline"`

	// Services that must be ready first. For each that has a port, this workload gets NAME_URL,
	// NAME_HOST and NAME_PORT. Without it, the server needs every service that has a port.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=63
	Needs []string `json:"needs,omitzero"`

	// The one of database.databases that this is wired to. The default is app.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Database string `json:"database,omitempty"`
}

// StackServer is a Stack's server.
//
// +kubebuilder:validation:XValidation:rule="has(self.port)",message="port is required: the port that the server listens on"
type StackServer struct {
	Part `json:",inline"`

	// Makes the server reachable from outside the cluster.
	// +optional
	Expose *Expose `json:"expose,omitempty"`
}

// StackService is one of a Stack's services.
//
// +kubebuilder:validation:XValidation:rule="!has(self.schedule) || !(has(self.port) || has(self.autoscale) || has(self.health) || has(self.strategy) || has(self.replicas))",message="a scheduled job has no port, replicas, autoscale, health or strategy: remove them, or schedule"
// +kubebuilder:validation:XValidation:rule="!has(self.suspend) || has(self.schedule)",message="suspend needs schedule: to turn another service off, set replicas to 0"
type StackService struct {
	// The service's name. Its component and its Service are named <stack>-<name>.
	// +kubebuilder:validation:MaxLength=61
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z]([a-z0-9-]*[a-z0-9])?$')",message="a name starts with a letter, and holds only lower-case letters, digits and dashes"
	// +kubebuilder:validation:XValidation:rule="!(self in ['server', 'database', 'database-ro', 'database-config', 'database-sync', 'database-failover', 'database-backup'])",message="this name belongs to the Stack's server or database: choose another"
	Name string `json:"name"`

	Part   `json:",inline"`
	Timing `json:",inline"`

	// Starts no more runs of a scheduled job. It applies at once, and is no release.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// For software such as Redis: it gets neither the database nor the Stack's env and envFrom.
	// +optional
	Standalone bool `json:"standalone,omitempty"`
}

// StackVolume is a volume that the Stack makes, or one that exists.
//
// +kubebuilder:validation:XValidation:rule="[has(self.size), has(self.claimName), has(self.configMap), has(self.secret)].exists_one(x, x)",message="set exactly one of size, claimName, configMap and secret"
// +kubebuilder:validation:XValidation:rule="has(self.size) || !(has(self.storageClassName) || has(self.accessMode))",message="storageClassName and accessMode go with size"
type StackVolume struct {
	Volume `json:",inline"`

	// Makes a claim of this size, named <stack>-<name> until a restore replaces it. It can grow.
	// A claim that is larger keeps its size.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=20
	// +kubebuilder:validation:XValidation:rule="!isQuantity(string(self)) || !quantity(string(self)).isLessThan(quantity('1M'))",message="a size needs a unit, as in 10Gi: a bare number counts bytes, and m is a thousandth of one"
	Size *resource.Quantity `json:"size,omitempty"`

	// The claim's StorageClass. The default is the cluster's. A bound claim keeps the one it has.
	// +optional
	StorageClassName *string `json:"storageClassName,omitempty"`

	// The claim's access mode. With ReadWriteOnce, the default, its pods share one node. A bound
	// claim keeps the one it has.
	// +optional
	// +kubebuilder:validation:Enum=ReadWriteOnce;ReadWriteMany
	AccessMode corev1.PersistentVolumeAccessMode `json:"accessMode,omitempty"`

	// Whether the volume is backed up. The default is true with size, and false with claimName.
	// +optional
	Backup *bool `json:"backup,omitempty"`
}

// StackStatus is what a Stack reports.
type StackStatus struct {
	Status `json:",inline"`

	// The version that runs: that of the last successful revision.
	// +optional
	Version string `json:"version,omitempty"`

	// The number of the last successful revision.
	// +optional
	Revision int64 `json:"revision,omitempty"`

	// The latest release, until it is complete.
	// +optional
	Release *ReleaseStatus `json:"release,omitempty"`

	// Where the server is reached.
	// +optional
	URL string `json:"url,omitempty"`

	// What can be restored of the database.
	// +optional
	Backups *BackupsStatus `json:"backups,omitempty"`

	// Each volume that is a claim, and what can be restored of it.
	// +optional
	// +listType=map
	// +listMapKey=name
	Volumes []VolumeStatus `json:"volumes,omitempty"`

	// The major version of the database's data.
	// +optional
	DatabaseVersion int32 `json:"databaseVersion,omitempty"`

	// The version of each operator.
	// +optional
	Operators map[string]string `json:"operators,omitempty"`

	// Each component, after those that it needs.
	// +optional
	// +listType=map
	// +listMapKey=name
	Components []ComponentStatus `json:"components,omitempty"`
}

// ComponentStatus is how one component of a Stack is doing.
type ComponentStatus struct {
	// server, database, or a service's name.
	Name string `json:"name"`

	// The kind of its resource.
	Kind string `json:"kind"`

	// The version of the release that last changed it.
	// +optional
	Version string `json:"version,omitempty"`

	// The image that it runs, or is moving to.
	// +optional
	Image string `json:"image,omitempty"`

	// True if the image is only a tag: it was loaded onto the nodes and has no digest that can be pulled, or it was
	// released before digests were recorded.
	// +optional
	Unpinned bool `json:"unpinned,omitempty"`

	// Whether it is ready.
	Ready bool `json:"ready"`

	// Why it is not.
	// +optional
	Message string `json:"message,omitempty"`
}

package v1

// The four operators. Each name is also an OLM package, an image and a field manager.
const (
	StackOperator    = "brolly-stack"
	ServerOperator   = "brolly-server"
	ServicesOperator = "brolly-services"
	DatabaseOperator = "brolly-database"
)

// Operators lists them, the umbrella first.
var Operators = []string{StackOperator, ServerOperator, ServicesOperator, DatabaseOperator}

// The two components whose names are fixed.
const (
	ServerComponent   = "server"
	DatabaseComponent = "database"
)

// PullComponent is the LabelComponent of the pods that pull a release's images.
const PullComponent = "imagePull"

// VolumeBackupComponent is the LabelComponent of the pods that back up and restore a volume, and of its repository's claim.
const VolumeBackupComponent = "volumeBackup"

// Labels on every object that an operator makes.
const (
	LabelStack     = "brolly.dev/stack"
	LabelComponent = "brolly.dev/component"
	LabelName      = "app.kubernetes.io/name"
	LabelPartOf    = "app.kubernetes.io/part-of"
	// LabelVersion is on the operators' own pods.
	LabelVersion = "app.kubernetes.io/version"
	// LabelInstance names the resource that the object belongs to, and LabelManagedBy its operator.
	LabelInstance  = "app.kubernetes.io/instance"
	LabelManagedBy = "app.kubernetes.io/managed-by"
)

// Labels that select pods. The value is the name of a resource.
const (
	LabelServer     = "brolly.dev/server"
	LabelAppService = "brolly.dev/appservice"
	LabelDatabase   = "brolly.dev/database"
	LabelStackJob   = "brolly.dev/stack-job"
	// LabelDatabaseClient lets a pod through a Database's NetworkPolicy.
	LabelDatabaseClient = "brolly.dev/database-client"
	// LabelBackupClient lets a pod through to its repository.
	LabelBackupClient = "brolly.dev/backup-client"
)

// LabelVolumes is on a Database's claims and pods. Its value, <database>.<number>, changes with
// each restore and upgrade.
const LabelVolumes = "brolly.dev/volumes"

// LabelReplaced is "true" on the claims that a restore or an upgrade has replaced, for as long as they are not in use.
const LabelReplaced = "brolly.dev/replaced"

// ReplacedSuffix ends each selector of claims in a status, so that it matches none that an undo has brought back into use.
const ReplacedSuffix = "," + LabelReplaced + "=true"

// AnnotationTasks says, as JSON, which migrations a database's data has seen.
const AnnotationTasks = "brolly.dev/tasks"

// MigrationComponents holds the values of LabelComponent on the Jobs that change a schema.
var MigrationComponents = []string{"migration", "postMigration"}

// AnnotationRevisions lists, as JSON, the revisions to store with a Database's backups, oldest first.
const AnnotationRevisions = "brolly.dev/revisions"

// AnnotationMigration describes, as the JSON of a RunningMigration, the Job that a Stack runs against a Database.
const AnnotationMigration = "brolly.dev/migration"

// AnnotationGeneratedSecrets is "true" on a Database whose Stack has generated secrets, which it stores with its data.
const AnnotationGeneratedSecrets = "brolly.dev/generated-secrets" //nolint:gosec // It is no secret.

// AnnotationReload is "true" on a ConfigMap that programs reload by themselves. Pods read it directly, and a change
// to it is no release and restarts nothing.
const AnnotationReload = "brolly.dev/reload"

// Annotations by which a Stack orders the restarts of its workloads. A Server or an AppService that has the first
// restarts for a changed Secret only when the second equals its status.pendingContents.
const (
	AnnotationOrderedRestarts = "brolly.dev/ordered-restarts"
	AnnotationAllowedContents = "brolly.dev/allowed-contents"
)

// RequestRestart restarts a Server or an AppService once for each new value.
const RequestRestart = "brolly.dev/restart"

// Annotations by which a user asks a Database for something, once. The operator removes each when
// it has acted on it or refused it.
const (
	RequestSwitchover     = "brolly.dev/switchover"
	RequestPromote        = "brolly.dev/promote"
	RequestRotatePassword = "brolly.dev/rotate-password" //nolint:gosec // It is no password.
	RequestRetryUpgrade   = "brolly.dev/retry-upgrade"
	// RequestRetryUpdate tries again an update, a repair or a bootstrap that has been given up.
	RequestRetryUpdate = "brolly.dev/retry-update"
	// RequestUseVolumes has the number of the volume set that is in use, where the record of that is lost.
	RequestUseVolumes = "brolly.dev/use-volumes"
)

// Annotations by which a user steers a Stack's releases. Each acts once for each new value and is
// never removed, so it is safe in Git.
const (
	RequestRetry    = "brolly.dev/retry"
	RequestRollback = "brolly.dev/rollback"
	// RequestPull releases the spec, and resolves tags again. Its value is any text, and optionally a slash and the
	// names of components, separated by commas.
	RequestPull = "brolly.dev/pull"
	// RequestSkipRestorePoint has the number of the one revision that may be rolled out without a restore point.
	RequestSkipRestorePoint = "brolly.dev/skip-restore-point"
)

// Keys of a Database's credentials Secret. The first nine follow the Service Binding specification.
const (
	KeyType     = "type"
	KeyProvider = "provider"
	KeyHost     = "host"
	KeyPort     = "port"
	KeyUsername = "username"
	KeyPassword = "password"
	KeyDatabase = "database"
	KeyURI      = "uri"
	KeySSLMode  = "sslmode"
	KeyCA       = "ca.crt"
	// KeyWorkloadURI and KeyWorkloadCA hold only where KeyCA is mounted in DatabaseCADir.
	KeyWorkloadURI = "workload-uri"
	KeyWorkloadCA  = "workload-sslrootcert"
)

// DatabaseCADir is where a workload finds its database's CA certificate.
const DatabaseCADir = "/var/run/brolly/database"

// ComponentName is the name of a Stack's component resource, and of the Service in front of it.
func ComponentName(stack, component string) string { return stack + "-" + component }

// Package agentapi defines the protocol between the operator and the agent, and a client for it. The agent is the first
// process of every pod of the PostgreSQL image: an instance, a preflight check, a repository host, a bootstrap pod, a
// verification, and the pod that prunes a bucket.
//
// A database keeps its image while the operator is upgraded, so the constants' values and the JSON keys in this package
// are a contract with every image that was ever released.
package agentapi

// The agent's only argument selects its program.
const (
	CommandInstance       = "run"
	CommandPreflight      = "try"
	CommandRepositoryHost = "keep"
	CommandBootstrap      = "fill"
	CommandPrune          = "prune"
	CommandVerify         = "verify"
)

// Where the pod's volumes are mounted.
const (
	VolumeDir = "/var/lib/postgresql/data"
	TLSDir    = "/etc/brolly/tls"
	// RunDir is empty at each start of the pod. It holds the sockets and the generated files.
	RunDir = "/run/postgresql"

	// RepositoryDir is the repository host's volume.
	RepositoryDir = "/var/lib/pgbackrest"
	// These hold the user's Secrets for S3, where there are any.
	KeysDir       = "/etc/brolly/s3-keys"
	CADir         = "/etc/brolly/s3-ca"
	EncryptionDir = "/etc/brolly/s3-encryption"
	// SourceDir holds a bootstrap pod's credentials for its source: a repository host's certificates, or a server's
	// connection Secret.
	SourceDir = "/etc/brolly/source"
	// OldVolumeDir is the volume that a bootstrap pod upgrades.
	OldVolumeDir = "/var/lib/postgresql/old"
)

// The pod's ports.
const (
	PostgresPort = 5432
	PatroniPort  = 8008
	AgentPort    = 8009
	BackrestPort = 8432
	ExporterPort = 9187
)

// Environment variables that the operator sets.
const (
	EnvDatabase  = "BROLLY_DATABASE"
	EnvPod       = "BROLLY_POD"
	EnvNamespace = "BROLLY_NAMESPACE"
	EnvIP        = "BROLLY_IP"
	// EnvVersion is PostgreSQL's major version.
	EnvVersion = "BROLLY_VERSION"
	// EnvTask holds a RepositoryHostTask, a BootstrapTask or a PruneTask, as JSON.
	EnvTask = "BROLLY_TASK"
	// EnvSettings holds, as a JSON object, the base settings, which Patroni's override.
	EnvSettings = "BROLLY_SETTINGS"
	// EnvParameters holds the user's parameters likewise, and EnvMemoryLimit a count of bytes. Both are for a preflight
	// check.
	EnvParameters  = "BROLLY_PARAMETERS"
	EnvMemoryLimit = "BROLLY_MEMORY_LIMIT"
)

// Labels that Patroni works with.
const (
	// LabelScope has the Database's name as its value.
	LabelScope = "brolly.dev/database"
	// LabelMember is "true" on the instances and on Patroni's Endpoints.
	LabelMember = "brolly.dev/member"
	LabelRole   = "brolly.dev/role"
)

// The names of the ports in the Services.
const (
	PortName         = "postgres"
	BackrestPortName = "pgbackrest"
)

// Application is the name of the application's role, and of its database.
const Application = "app"

// OwnerComment marks the roles that own the further databases.
const OwnerComment = "Brolly manages this role and its database."

// BuildCreateOwner returns the statements that create such a role, given its quoted name.
func BuildCreateOwner(identifier string) string {
	return "CREATE ROLE " + identifier + " LOGIN; COMMENT ON ROLE " + identifier + " IS '" + OwnerComment + "'"
}

// GetImportDir returns where a bootstrap pod has the connection Secret of a further database's source.
func GetImportDir(database string) string { return "/etc/brolly/sources/" + database }

// RepositoryHostSuffix follows a Database's name in that of its repository host.
const RepositoryHostSuffix = "-backup"

// StanzaSetting is the setting by which the primary tells the repository host where its WAL goes.
const StanzaSetting = "brolly.stanza"

// TerminationLog is the file that becomes a container's termination message.
const TerminationLog = "/dev/termination-log"

// KeyRootCertificate holds the sslrootcert of the source's URI, in the Secret that an import reads.
const KeyRootCertificate = "sslrootcert"

// ExitCodeRejected is the exit code of a preflight check whose parameters are invalid. Its termination message gives
// the cause.
const ExitCodeRejected = 3

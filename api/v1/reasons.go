package v1

// The condition reasons that another operator or the plugin reads. Users' scripts may read them too, so their values
// never change.

// Reasons of the conditions that every kind has.
const (
	ReasonReady       = "Ready"
	ReasonProgressing = "Progressing"
	ReasonWaiting     = "Waiting"
	ReasonRetrying    = "Retrying"
	ReasonDeleting    = "Deleting"
	ReasonPaused      = "Paused"
	ReasonInvalidSpec = "InvalidSpec"
	// ReasonReferenceMissing means that a Secret, a ConfigMap or a claim that the spec names does not exist.
	ReasonReferenceMissing = "ReferenceMissing"
	// ReasonConflict means that an object with a desired name belongs to someone else.
	ReasonConflict = "Conflict"
	// ReasonRejected means that the API server has rejected an object.
	ReasonRejected = "Refused"
)

// Reasons of a backup or a restore.
const (
	// ReasonFailed means that it has ended without success.
	ReasonFailed = "Failed"
	// ReasonPrepared means that a DatabaseRestore waits only for its hold to be removed.
	ReasonPrepared = "Prepared"
)

// Reasons why the pods of a workload or a database do not run.
const (
	ReasonImagePull     = "ImagePull"
	ReasonCrashLoop     = "CrashLoop"
	ReasonCannotStart   = "CannotStart"
	ReasonUnschedulable = "Unschedulable"
	ReasonNotReady      = "NotReady"
	// ReasonPodsRejected means that admission rejects a Deployment's pods.
	ReasonPodsRejected        = "PodsRefused"
	ReasonDatabaseUnavailable = "DatabaseUnavailable"
)

// Reasons of a Database's conditions.
const (
	// ReasonConnectionsExhausted is that of Available while the application's connection slots are all taken.
	ReasonConnectionsExhausted = "ConnectionsExhausted"
	// ReasonDataAtRisk is that of UpdateAvailable while the image that runs has a fault that can lose data.
	ReasonDataAtRisk = "DataAtRisk"
	// ReasonDataMissing means that the volumes that have every commit are lost.
	ReasonDataMissing = "DataMissing"
)

// Reasons of BackupsHealthy, which the repository host and the volumes' pods report. The first two resolve by themselves.
const (
	ReasonNoBackupYet = "NoBackupYet"
	ReasonNoPrimary   = "NoPrimary"
	// ReasonBackupFailed means that the last backup failed. The earlier ones, and the WAL since, can still be restored.
	ReasonBackupFailed         = "BackupFailed"
	ReasonRepositoryFull       = "RepositoryFull"
	ReasonRepositoryUnreadable = "RepositoryUnreadable"
	// ReasonVerificationFailed means that the last verification could not restore a backup, or found it damaged.
	ReasonVerificationFailed = "VerificationFailed"
	// ReasonFilesUnreadable means that a volume's last snapshot lacks files that its pod may not read.
	ReasonFilesUnreadable = "FilesUnreadable"
)

// Reasons of a Stack's conditions.
const (
	// ReasonRestored means that the Stack runs a restored revision, which differs from its spec.
	ReasonRestored = "Restored"
	// ReasonRollbackRequested means that the Stack runs an earlier revision because a user asked for that.
	ReasonRollbackRequested = "RollbackRequested"

	ReasonOperatorMissing = "OperatorMissing"
	ReasonOperatorTooOld  = "OperatorTooOld"
	// ReasonApprovalRequired and ReasonChannelMismatch are those of OperatorsCurrent while an upgrade waits for a person.
	ReasonApprovalRequired = "ApprovalRequired"
	ReasonChannelMismatch  = "ChannelMismatch"
)

// ReasonOperatorRolloutFailed is that of OperatorsCurrent while an operator's Deployment has exceeded its progress deadline.
const ReasonOperatorRolloutFailed = "RolloutFailed"

package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RunningMigration is the value of AnnotationMigration.
//
// +kubebuilder:object:generate=false
type RunningMigration struct {
	// Address is the IP address of the Job's pod.
	Address string `json:"address"`
	// Database is the name of the Job's database, and empty for the default one.
	Database string `json:"database,omitempty"`
	// LockTimeout is the Job's lockTimeout, if it has one.
	LockTimeout Duration `json:"lockTimeout,omitempty"`
}

// LockWait is the session that holds a lock which a migration needs. It has no query text, which could hold a secret.
type LockWait struct {
	// The table or the index that is locked, if the lock is on one.
	// +optional
	Relation string `json:"relation,omitempty"`

	// The blocking session's process ID, as in pg_stat_activity. It is 0 for a prepared transaction.
	PID int32 `json:"pid"`

	// Its role.
	// +optional
	User string `json:"user,omitempty"`

	// Its application_name.
	// +optional
	Application string `json:"application,omitempty"`

	// Its client's address.
	// +optional
	Address string `json:"address,omitempty"`

	// Its state, such as "idle in transaction".
	// +optional
	State string `json:"state,omitempty"`

	// When its transaction began.
	// +optional
	TransactionStart *metav1.Time `json:"transactionStart,omitempty"`

	// The number of other sessions that wait behind the migration.
	Queued int32 `json:"queued"`
}

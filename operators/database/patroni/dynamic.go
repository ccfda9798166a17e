package patroni

import (
	"encoding/json"
	"maps"

	"brolly.dev/brolly/internal/digest"
)

// DigestSetting is a setting of Brolly's own, by which a server shows which Dynamic it has loaded.
const DigestSetting = "brolly.configuration"

// Dynamic is the configuration that all instances share.
type Dynamic struct {
	TTL          int `json:"ttl"`
	LoopWait     int `json:"loop_wait"`
	RetryTimeout int `json:"retry_timeout"`
	// PrimaryStartTimeout is how long a crashed primary may take to restart before a failover.
	PrimaryStartTimeout int  `json:"primary_start_timeout"`
	Failsafe            bool `json:"failsafe_mode"`

	SynchronousMode  string `json:"synchronous_mode"`
	Strict           bool   `json:"synchronous_mode_strict"`
	SynchronousCount int32  `json:"synchronous_node_count"`
	// MaxLagOnFailover is the maximum lag, in bytes, of a replica that may be promoted.
	MaxLagOnFailover int64 `json:"maximum_lag_on_failover"`
	// IgnoredSlots matches the slots that Patroni ignores. It drops any other that it did not create.
	IgnoredSlots []Slot `json:"ignore_slots"`

	PostgreSQL struct {
		Rewind     bool              `json:"use_pg_rewind"`
		HBA        []string          `json:"pg_hba"`
		Parameters map[string]string `json:"parameters"`
	} `json:"postgresql"`
}

// Slot matches replication slots.
type Slot struct {
	Type string `json:"type"`
}

// Inputs is what a Dynamic depends on.
type Inputs struct {
	Instances int32
	// Strict makes commits wait, rather than go ahead, while there is no standby.
	Strict bool
	// MinStandbyCount raises the number of standbys that commits wait for, as only those can take over in a switchover.
	MinStandbyCount int32
	// KeepQuorumMode is for a database whose list of standbys was written in Patroni's quorum mode, by 0.1.0 or 0.2.0.
	// In the other mode, one of them could be promoted without the votes that the list asks for.
	KeepQuorumMode bool
	// Rewind lets a former primary discard what the new one lacks.
	Rewind    bool
	Plaintext bool
	Settings  map[string]string
}

// NewDynamic returns the configuration.
func NewDynamic(inputs Inputs) Dynamic {
	dynamic := Dynamic{
		TTL: 20, LoopWait: 2, RetryTimeout: 5, PrimaryStartTimeout: 20, Failsafe: true,
		// Even for one instance: it keeps a replica that has not caught up from being promoted. Before Patroni 5,
		// quorum mode lets the last remaining standby lead whether or not it has caught up.
		SynchronousMode: "on",
		Strict:          inputs.Strict,
		// A commit reaches a majority.
		SynchronousCount: max(inputs.Instances/2, inputs.MinStandbyCount, 1),
		// The synchronous standbys protect commits. Patroni's default of 1 MB counts WAL that nobody has committed, as
		// in a bulk load.
		MaxLagOnFailover: 1 << 62,
		IgnoredSlots:     []Slot{{"logical"}},
	}
	if inputs.KeepQuorumMode {
		dynamic.SynchronousMode = "quorum"
	}
	connectionType := "hostssl"
	if inputs.Plaintext {
		connectionType = "host"
	}
	dynamic.PostgreSQL.Rewind = inputs.Rewind
	dynamic.PostgreSQL.HBA = []string{
		"local all all trust",
		"local replication all trust",
		"hostssl all postgres all cert",
		"hostssl replication postgres all cert",
		"host all postgres all reject",
		connectionType + " all all all scram-sha-256",
	}
	dynamic.PostgreSQL.Parameters = maps.Clone(inputs.Settings)
	dynamic.PostgreSQL.Parameters[DigestSetting] = "v" + digest.Compute(dynamic.PostgreSQL)
	return dynamic
}

// Digest returns the value that DigestSetting has on a server that has loaded this.
func (d Dynamic) Digest() string { return d.PostgreSQL.Parameters[DigestSetting] }

// Dynamic returns the configuration that is stored, which is zero if there is none.
func (s State) Dynamic() Dynamic {
	var dynamic Dynamic
	encoded, _ := s.Annotation(Config, ConfigKey)
	_ = json.Unmarshal([]byte(encoded), &dynamic) // What cannot be read is about to be replaced.
	return dynamic
}

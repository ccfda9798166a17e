package agentapi

import "brolly.dev/brolly/operators/database/archive"

// S3 is a location in a bucket. Its Secrets are mounted.
type S3 struct {
	Bucket    string `json:"bucket"`
	Path      string `json:"path"`
	Region    string `json:"region"`
	Endpoint  string `json:"endpoint"`
	PathStyle bool   `json:"pathStyle,omitempty"`
}

// RepositoryHostTask is a repository host's task.
type RepositoryHostTask struct {
	// Primary is the name of the Service that leads to the primary.
	Primary string `json:"primary"`
	// Lineage starts the names of this database's stanzas. No others are ever deleted.
	Lineage string `json:"lineage"`
	// Schedule is in cron's form, with any time zone before it.
	Schedule      string `json:"schedule"`
	RetentionDays int    `json:"retentionDays"`
	// S3 is nil for a repository on the repository host's volume.
	S3 *S3 `json:"s3,omitempty"`
}

// BootstrapTask is a bootstrap pod's task: to initialize its volume from one source.
type BootstrapTask struct {
	// RepositoryHost names a repository host's Service, and S3 a repository that has none. Target goes with either.
	RepositoryHost string         `json:"keeper,omitempty"`
	S3             *S3            `json:"s3,omitempty"`
	Target         archive.Target `json:"target,omitzero"`
	// Volume reads the repository in RepositoryDir in place of those, from ImageLevel 1 on. Lineage is as in
	// RepositoryHostTask.
	Volume  bool   `json:"volume,omitempty"`
	Lineage string `json:"lineage,omitempty"`
	// Import copies a running server, and Upgrade the old volume.
	Import  bool `json:"import,omitempty"`
	Upgrade bool `json:"upgrade,omitempty"`
	// Databases names the further databases that an import copies.
	Databases []string `json:"databases,omitempty"`
}

// PruneTask measures or deletes a database's backups in a bucket that no repository host serves.
type PruneTask struct {
	S3      S3     `json:"s3"`
	Lineage string `json:"lineage"`
	Delete  bool   `json:"delete,omitempty"`
}

package v1

import "strings"

// DefaultDatabase is the name of the database that every server has, and of its owner.
const DefaultDatabase = "app"

// ExtraDatabase is a further database on the same server.
type ExtraDatabase struct {
	// The name of the database, and of the role that owns it.
	// +kubebuilder:validation:MaxLength=60
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z]([a-z0-9_]*[a-z0-9])?$')",message="a name starts with a letter, and holds only lower-case letters, digits and underscores"
	// +kubebuilder:validation:XValidation:rule="!(self in ['app', 'postgres', 'template0', 'template1', 'public', 'none']) && !self.startsWith('pg_')",message="this name belongs to PostgreSQL or to the default database: choose another"
	Name string `json:"name"`

	// Extensions to create in it.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[a-z][a-z0-9_-]*$`
	Extensions []string `json:"extensions,omitempty"`
}

// Import names the running databases that a bootstrap copies.
type Import struct {
	External `json:",inline"`

	// The sources of the further databases. One that is not listed starts empty.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	Databases []ImportedDatabase `json:"databases,omitempty"`
}

// ImportedDatabase is the source of one of the further databases.
type ImportedDatabase struct {
	// Its name in databases.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	External `json:",inline"`
}

// FormatCredentialsName returns the name of the Secret with the credentials of one of a Database's databases. An empty
// name selects the default one.
func FormatCredentialsName(resource, name string) string {
	if name == "" || name == DefaultDatabase {
		return resource
	}
	return resource + "-owner-" + strings.ReplaceAll(name, "_", "-")
}

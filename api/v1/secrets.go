package v1

// GeneratedSecret is a random value that is generated once, and kept with the Stack's data.
type GeneratedSecret struct {
	// The environment variable that workloads get it as, and its key in the Secret <stack>-generated.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule="self.matches('^[A-Za-z_][A-Za-z0-9_]*$')",message="a name holds only letters, digits and underscores, as in SECRET_KEY_BASE"
	Name string `json:"name"`

	// The number of random bytes, before they are encoded. A change has no effect on a value that exists.
	// +optional
	// +kubebuilder:default=32
	// +kubebuilder:validation:Minimum=8
	// +kubebuilder:validation:Maximum=1024
	Length int32 `json:"length,omitempty"`

	// How the bytes are written. A change has no effect on a value that exists.
	// +optional
	// +kubebuilder:default=hex
	// +kubebuilder:validation:Enum=hex;base64
	Encoding string `json:"encoding,omitempty"`
}

// EncodingBase64 is the value of GeneratedSecret.Encoding that is not the default.
const EncodingBase64 = "base64"

// StoredSecrets is what is stored of a Stack's generated secrets with its data.
type StoredSecrets struct {
	// The names of those that the data has been used with.
	// +optional
	Names []string `json:"names,omitempty"`

	// Those of the names whose values are in neither the Secret nor the backups.
	// +optional
	Lost []string `json:"lost,omitempty"`
}

// FormatGeneratedSecretName returns the name of the Secret that holds a Stack's generated secrets.
func FormatGeneratedSecretName(stack string) string { return stack + "-generated" }

// AllowsSecrets reports whether generated secrets go into a repository. s3 is nil for one on a claim.
func AllowsSecrets(includeSecrets *bool, s3 *S3) bool {
	if includeSecrets != nil {
		return *includeSecrets
	}
	return s3 == nil || s3.EncryptionSecretName != ""
}

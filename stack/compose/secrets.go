package compose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/wiring"
)

// buildSecretVariables returns the variables of the generated secrets, sorted by name. A standalone program gets only
// those that it refers to, as in --requirepass $(REDIS_PASSWORD).
func (a *Application) buildSecretVariables(program *v1.Program, standalone bool) []corev1.EnvVar {
	if len(a.Spec.GeneratedSecrets) == 0 {
		return nil
	}
	texts := slices.Concat(program.Command, program.Args)
	for _, variable := range program.Env {
		texts = append(texts, variable.Value)
	}
	var variables []corev1.EnvVar
	for _, secret := range a.Spec.GeneratedSecrets {
		if !standalone || wiring.IsReferenced(secret.Name, texts...) {
			key := &corev1.SecretKeySelector{Name: v1.FormatGeneratedSecretName(a.Stack), Key: secret.Name}
			variables = append(variables, corev1.EnvVar{Name: secret.Name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: key}})
		}
	}
	slices.SortFunc(variables, func(a, b corev1.EnvVar) int { return cmp.Compare(a.Name, b.Name) })
	return variables
}

// IsGeneratedSecret reports whether a variable has the value of one of the application's generated secrets.
func (a *Application) IsGeneratedSecret(variable corev1.EnvVar) bool {
	key := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{}).SecretKeyRef
	return key != nil && key.Name == v1.FormatGeneratedSecretName(a.Stack) &&
		slices.ContainsFunc(a.Spec.GeneratedSecrets, func(secret v1.GeneratedSecret) bool { return secret.Name == key.Key })
}

// HasManagedDatabase reports whether Brolly runs a database for the application.
func (a *Application) HasManagedDatabase() bool {
	return a.Spec.Database != nil && a.Spec.Database.External == nil
}

// getSecretsBackup returns the settings of the backups that can hold the generated secrets, and their path in the spec.
func (a *Application) getSecretsBackup() (string, v1.Backups) {
	if a.HasManagedDatabase() {
		return "database.backup", a.Spec.Database.Backup
	}
	settings := a.GetVolumeBackup()
	return "volumeBackup", v1.Backups{Enabled: new(*settings.Enabled && settings.S3 != nil), S3: settings.S3, IncludeSecrets: settings.IncludeSecrets}
}

// BacksUpGeneratedSecrets reports whether the backups hold the values of the generated secrets.
func (a *Application) BacksUpGeneratedSecrets() bool {
	_, backup := a.getSecretsBackup()
	return backup.IsEnabled() && v1.AllowsSecrets(backup.IncludeSecrets, backup.S3)
}

func (a *Application) checkGeneratedSecrets() error {
	if a.HasManagedDatabase() && a.GetVolumeBackup().IncludeSecrets != nil {
		return errors.New("volumeBackup.includeSecrets: the database's backups hold the generated secrets: set database.backup.includeSecrets")
	}
	for i, secret := range a.Spec.GeneratedSecrets {
		if slices.ContainsFunc(a.Spec.Env, func(variable corev1.EnvVar) bool {
			return variable.Name == secret.Name && !wiring.IsReferenced(secret.Name, variable.Value)
		}) {
			return fmt.Errorf("generatedSecrets[%d].name: env also sets %s: remove one of the two", i, secret.Name)
		}
	}
	path, backup := a.getSecretsBackup()
	if len(a.Spec.GeneratedSecrets) > 0 && backup.IsEnabled() && backup.IncludeSecrets == nil && !v1.AllowsSecrets(nil, backup.S3) {
		return fmt.Errorf("%s.includeSecrets: required, as the bucket is not encrypted: set it to true to store generatedSecrets there, "+
			"or to false and keep a copy of the Secret %s", path, v1.FormatGeneratedSecretName(a.Stack))
	}
	return nil
}

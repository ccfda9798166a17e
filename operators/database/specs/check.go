package specs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/timing"
	"brolly.dev/brolly/operators/database/tuning"
)

// Check returns the first error in a spec that the CRD's rules cannot detect.
func Check(spec *v1.Postgres) error {
	if err := CheckBackup(&v1.Database{Spec: v1.DatabaseSpec{Postgres: *spec}}); err != nil {
		return err
	}
	_, err := tuning.Parse(spec.Parameters)
	return cmp.Or(err, CheckResources(spec), CheckExternal(spec), CheckImport(spec))
}

// CheckBackup is the part of Check for spec.backup.
func CheckBackup(database *v1.Database) error {
	backup := database.Spec.Backup
	scheduleErr := timing.Check(GetBackupTiming(database))
	if err := cmp.Or(scheduleErr, timing.CheckVerification(backup.Verify), pods.CheckResources(backup.Resources)); err != nil {
		return fmt.Errorf("backup.%w", err)
	}
	return nil
}

// CheckResources is the part of Check for spec.resources.
func CheckResources(spec *v1.Postgres) error {
	return tuning.CheckResources(tuning.WithDefaultRequests(spec.Resources))
}

// CheckExternal is the part of Check for spec.external.
func CheckExternal(spec *v1.Postgres) error {
	if spec.External != nil && len(spec.Parameters) > 0 {
		return errors.New("parameters: an external database is not managed here")
	}
	if spec.External != nil && (len(spec.Databases) > 0 || spec.Backup.Verify != nil) {
		return errors.New("an external database is not managed here: remove databases and backup.verify")
	}
	return nil
}

// CheckImport is the part of Check for spec.bootstrap.postgres.
func CheckImport(spec *v1.Postgres) error {
	if spec.Bootstrap == nil || spec.Bootstrap.Postgres == nil {
		return nil
	}
	for i, source := range spec.Bootstrap.Postgres.Databases {
		if !slices.ContainsFunc(spec.Databases, func(database v1.ExtraDatabase) bool { return database.Name == source.Name }) {
			return fmt.Errorf("bootstrap.postgres.databases[%d].name: databases has no %q", i, source.Name)
		}
	}
	return nil
}

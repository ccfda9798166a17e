package specs

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/revision"
)

const (
	// ApprovedAnnotation marks a DatabaseRestore that has passed its StackRestore's checks, or a StackRestore that needs
	// none. Its value is the name of the revision to restore, or one of the next two.
	ApprovedAnnotation = "brolly.dev/approved"
	// ApprovedFromRepository selects the revision in the DatabaseRestore's status.
	ApprovedFromRepository = "repository"
	// ReleasedAnnotation is to an approved StackRestore what the removal of its hold is to a DatabaseRestore.
	ReleasedAnnotation = "brolly.dev/released"
	// ApprovedWithCurrentCode selects the revision that runs.
	ApprovedWithCurrentCode = "current"
)

// BuildDatabase returns the Database of a spec that has one. migration is nil unless one is running.
// hasSecrets says that the spec or a revision has generated secrets.
func BuildDatabase(desired *compose.Application, revisions revision.List, migration *v1.RunningMigration, hasSecrets bool) *v1.Database {
	spec := desired.Immediate
	database := &v1.Database{
		ObjectMeta: buildComponentMeta(desired.Stack, v1.DatabaseComponent),
		Spec: v1.DatabaseSpec{
			Postgres:         *spec.Database.DeepCopy(),
			ImagePullSecrets: spec.ImagePullSecrets,
			DeletionPolicy:   GetDataDeletionPolicy(spec),
		},
	}
	database.Finalizers = []string{v1.Finalizer} // This saves the database operator a write.
	references := revisions.ListReferences(desired.Stack)
	if references != nil && HasBackups(spec.Database) {
		metav1.SetMetaDataAnnotation(&database.ObjectMeta, v1.AnnotationRevisions, string(digest.Marshal(references)))
	}
	if hasSecrets {
		metav1.SetMetaDataAnnotation(&database.ObjectMeta, v1.AnnotationGeneratedSecrets, "true")
	}
	if migration != nil {
		metav1.SetMetaDataAnnotation(&database.ObjectMeta, v1.AnnotationMigration, string(digest.Marshal(migration)))
	}
	return database
}

// GetDataDeletionPolicy returns the deletionPolicy of a Stack's Database.
func GetDataDeletionPolicy(spec *v1.StackSpec) v1.DeletionPolicy {
	if spec.DeletionPolicy == v1.Delete {
		return v1.Delete
	}
	return v1.Retain
}

// HasBackups reports whether Brolly runs and backs up a database, which may be nil.
func HasBackups(database *v1.Postgres) bool {
	return database != nil && database.External == nil && database.Backup.IsEnabled()
}

// FormatRestorePointName returns the name of the DatabaseBackup that takes a revision's restore point.
func FormatRestorePointName(stackName string, number int64) string {
	return fmt.Sprintf("%s-point-%d", stackName, number)
}

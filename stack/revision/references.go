package revision

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
)

// ListReferences returns the revisions that the database must store with its backups.
func (l List) ListReferences(stackName string) []v1.RevisionRef {
	var references []v1.RevisionRef
	for _, entry := range l.ReadHistory().ListRepositoryEntries() {
		reference := v1.RevisionRef{Name: FormatName(stackName, entry.Revision), Since: metav1.NewTime(entry.Since)}
		if entry.Log != nil {
			reference.Tasks = string(digest.Marshal(entry.Log))
		}
		references = append(references, reference)
	}
	return references
}

// IsReferenced reports whether a Database's v1.AnnotationRevisions lists the named revision.
func IsReferenced(database *v1.Database, name string) bool {
	var references []v1.RevisionRef
	if json.Unmarshal([]byte(database.Annotations[v1.AnnotationRevisions]), &references) != nil {
		return false // The annotation is absent, or the Stack's next reconcile repairs it.
	}
	return slices.ContainsFunc(references, func(reference v1.RevisionRef) bool { return reference.Name == name })
}

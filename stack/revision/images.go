package revision

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/release"
)

// Pull is an image that a pending revision pulls, and the first component or task that runs it.
type Pull struct {
	compose.Image
	Reader compose.Reader
}

// ListPulls returns the images that the latest revision, which is pending, pulls before it changes anything.
func (l List) ListPulls() ([]Pull, error) {
	record, app, err := l.Latest().Read()
	if err != nil {
		return nil, err
	}
	if record.From != 0 {
		return l.listEarlierImages(app)
	}
	var pulls []Pull
	seen, always := sets.KeySet(record.Images), listImagesToResolve(app.Declared(), record)
	for _, reader := range app.Declared().ListReaders() {
		// The tasks' identities cover the server's digest.
		if record.Unresolved[reader.Key] == ComputePodsDigest(reader.Pods) && reader.Key != v1.ServerComponent &&
			!runsAny(reader.Pods, always) {
			continue
		}
		for _, image := range reader.ListImages() {
			if always.Has(image.Reference) {
				image.PullPolicy = corev1.PullAlways
			}
			if !seen.Has(image.Reference) {
				pulls = append(pulls, Pull{image, reader})
			}
			seen.Insert(image.Reference)
		}
	}
	return pulls, nil
}

// listEarlierImages returns the images that a rollback or a restore needs, and that the last successful revision lacks.
func (l List) listEarlierImages(app *compose.Application) ([]Pull, error) {
	seen := sets.New[string]()
	if lastSuccessful := l.FindLastSuccessful(); lastSuccessful != nil {
		running, err := lastSuccessful.Compose()
		if err != nil {
			return nil, err
		}
		for _, component := range running.Components {
			for _, image := range component.ListImages() {
				seen.Insert(image.Reference)
			}
		}
	}
	var pulls []Pull
	for _, reader := range app.ListReaders()[:len(app.Components)] {
		for _, image := range reader.ListImages() {
			if !seen.Has(image.Reference) {
				pulls = append(pulls, Pull{image, reader})
			}
			seen.Insert(image.Reference)
		}
	}
	return pulls, nil
}

// runsAny reports whether pods have one of the images.
func runsAny(pods compose.Pods, references sets.Set[string]) bool {
	return slices.ContainsFunc(pods.ListImages(), func(image compose.Image) bool { return references.Has(image.Reference) })
}

// IsPulledAgain reports whether a request has made the revision resolve the tag of one of the declared images again.
func (r *Revision) IsPulledAgain(images []compose.Image) bool {
	record, app, err := r.Read()
	if err != nil || !record.ForcePull {
		return false
	}
	forced := listImagesToResolve(app.Declared(), record)
	return slices.ContainsFunc(images, func(image compose.Image) bool { return forced.Has(image.Reference) })
}

// listImagesToResolve returns the tags whose digests a release takes from the registry, and not from an earlier
// revision or from a node.
func listImagesToResolve(declared *compose.Application, record release.Record) sets.Set[string] {
	_, names, _ := strings.Cut(record.Request.Pull, "/")
	images := sets.New[string]()
	for _, reader := range declared.ListReaders() {
		isForced := record.ForcePull && (names == "" || slices.Contains(strings.Split(names, ","), reader.Key))
		for _, image := range reader.ListImages() {
			isTag := compose.GetDigest(image.Reference) == "" && image.PullPolicy != corev1.PullNever
			if image.IsFloating() || (isForced && isTag) {
				images.Insert(image.Reference)
			}
		}
	}
	return images
}

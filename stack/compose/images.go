package compose

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"

	"brolly.dev/brolly/internal/workload"
)

// Image is the image of one container.
type Image struct {
	Container string `json:"container"`
	// Reference is the value of the container's field image.
	Reference  string            `json:"reference"`
	PullPolicy corev1.PullPolicy `json:"-"`
}

// ListImages returns the images of all the pods' containers. The program's own is first.
func (p Pods) ListImages() []Image {
	images := []Image{{Container: workload.ContainerName, Reference: p.Program.Image}}
	var patch corev1.PodTemplateSpec
	if p.Program.PodTemplate == nil || json.Unmarshal(p.Program.PodTemplate.Raw, &patch) != nil {
		return images // Check reports a podTemplate that is invalid.
	}
	for _, container := range slices.Concat(patch.Spec.InitContainers, patch.Spec.Containers) {
		image := Image{container.Name, container.Image, container.ImagePullPolicy}
		if container.Name == workload.ContainerName {
			image.Reference = cmp.Or(image.Reference, p.Program.Image)
			images[0] = image
		} else if image.Reference != "" {
			images = append(images, image)
		}
	}
	return images
}

// IsFloating reports whether Kubernetes would resolve the image's tag again for each pod.
func (i Image) IsFloating() bool {
	if GetDigest(i.Reference) != "" {
		return false
	}
	if i.PullPolicy != "" {
		return i.PullPolicy == corev1.PullAlways
	}
	named, err := reference.ParseNormalizedNamed(i.Reference)
	return err == nil && strings.HasSuffix(reference.TagNameOnly(named).String(), ":latest")
}

// GetDigest returns the digest in an image reference, or "".
func GetDigest(image string) string {
	_, digest, _ := strings.Cut(image, "@")
	return digest
}

// PinImage adds a digest, which may be empty, to a reference that has none. It drops the tag latest, with which the
// kubelet would ask the registry at every start, even for an image that the node has.
func PinImage(image, digest string) string {
	if digest == "" || GetDigest(image) != "" {
		return image
	}
	return strings.TrimSuffix(image, ":latest") + "@" + digest
}

// FindPullableDigest returns the digest in the imageID that a kubelet has reported for an image, or "" if other nodes
// may be unable to pull that. The imageID of an image that was loaded onto the node has another repository, or none.
func FindPullableDigest(image, imageID string) string {
	requested, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return ""
	}
	pulled, err := reference.ParseNormalizedNamed(strings.TrimPrefix(imageID, "docker-pullable://"))
	if err != nil || pulled.Name() != requested.Name() {
		return ""
	}
	return GetDigest(pulled.String())
}

package specs

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/stack/revision"
)

// maxImagesPerPod spreads the images of a wide Stack over several nodes, as a kubelet pulls one at a time.
const maxImagesPerPod = 8

// PullGroup is the images that one pod pulls. Their readers have the same credentials and placement.
type PullGroup struct {
	PodName string
	Pulls   []revision.Pull
}

// GroupPulls assigns the images of a revision to pods.
func GroupPulls(stack *v1.Stack, number int64, pulls []revision.Pull) ([]PullGroup, error) {
	byPlacement := map[string][]revision.Pull{}
	for _, pull := range pulls {
		template, err := buildReaderTemplate(stack, pull, false)
		if err != nil {
			return nil, err
		}
		placement := digest.Compute(SelectPlacement(template.Spec))
		byPlacement[placement] = append(byPlacement[placement], pull)
	}
	var groups []PullGroup
	for _, placement := range slices.Sorted(maps.Keys(byPlacement)) {
		for chunk := range slices.Chunk(byPlacement[placement], maxImagesPerPod) {
			identity := []string{placement}
			for _, pull := range chunk {
				identity = append(identity, pull.Reference, string(pull.PullPolicy))
			}
			name := fmt.Sprintf("%s-pull-%d-%s", stack.Name, number, digest.Compute(identity)[:8])
			groups = append(groups, PullGroup{name, chunk})
		}
	}
	return groups, nil
}

// FormatPullContainerName returns the name of the container of a PullGroup's image.
func FormatPullContainerName(index int) string { return fmt.Sprint("image-", index) }

func buildReaderTemplate(stack *v1.Stack, pull revision.Pull, restricted bool) (corev1.PodTemplateSpec, error) {
	w := BuildTaskWorkload(stack, v1.PullComponent, pull.Reader.Pods)
	w.Restricted = restricted
	return w.BuildTemplate()
}

// PullOptions adapts a pull pod to its namespace.
type PullOptions struct {
	// Restricted says that the namespace enforces the restricted Pod Security profile.
	Restricted bool
	// WithResources gives each container its reader's resources, for a LimitRange with a minimum. Otherwise it asks for
	// none, so that it fits into a full node and a full quota.
	WithResources bool
}

// BuildPullPod returns a pod that makes a kubelet pull the images and report their digests, and that runs none of
// their code. Each container's command is an empty file. Every runtime creates such a container, whatever the image
// has, and it exits at once.
func BuildPullPod(stack *v1.Stack, group PullGroup, options PullOptions) (*corev1.Pod, error) {
	const volumeName, directory, command = "brolly-pull", "/brolly-pull", "empty"
	pod := &corev1.Pod{Name: group.PodName}
	for i, pull := range group.Pulls {
		template, err := buildReaderTemplate(stack, pull, options.Restricted)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			pod.Spec = SelectPlacement(template.Spec)
		}
		container := corev1.Container{
			Name: FormatPullContainerName(i), Image: pull.Reference, ImagePullPolicy: pull.PullPolicy,
			Command: []string{directory + "/" + command}, VolumeMounts: []corev1.VolumeMount{{Name: volumeName, MountPath: directory}},
		}
		for _, original := range slices.Concat(template.Spec.InitContainers, template.Spec.Containers) {
			if original.Name == pull.Container {
				container.SecurityContext = original.SecurityContext
				container.Resources = corev1.ResourceRequirements{Requests: original.Resources.Requests, Limits: original.Resources.Limits}
			}
		}
		if !options.WithResources {
			none := corev1.ResourceList{corev1.ResourceCPU: resource.Quantity{}, corev1.ResourceMemory: resource.Quantity{}}
			container.Resources = corev1.ResourceRequirements{Requests: none, Limits: none}
		}
		pod.Spec.Containers = append(pod.Spec.Containers, container)
	}

	first := group.Pulls[0].Reader
	SetHelperFields(&pod.ObjectMeta, &pod.Spec, stack, v1.PullComponent, first.Program.PodLabels)
	pod.Spec.TerminationGracePeriodSeconds = new(int64(0))
	pod.Spec.Volumes = []corev1.Volume{{Name: volumeName, DownwardAPI: &corev1.DownwardAPIVolumeSource{
		DefaultMode: new(int32(0o555)),
		Items: []corev1.DownwardAPIVolumeFile{{
			Path: command, FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations['brolly.dev/absent']"},
		}},
	}}}
	// A workload with a node-bound volume stays on its node, which then has the image when the old pod stops.
	pod.Spec.Affinity.PodAffinity = &corev1.PodAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
			Weight: 100,
			PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{
				MatchLabels: labels.Set{v1.LabelStack: stack.Name, v1.LabelComponent: first.Name},
			}},
		}},
	}
	return pod, nil
}

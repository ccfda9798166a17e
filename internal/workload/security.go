package workload

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
)

// setSecurityContext sets who the pod runs as.
func (w Workload) setSecurityContext(pod *corev1.PodSpec) {
	desired := ptr.Deref(w.Spec.SecurityContext, v1.SecurityContext{})
	pod.SecurityContext = &corev1.PodSecurityContext{
		RunAsUser:      desired.RunAsUser,
		RunAsGroup:     desired.RunAsGroup,
		RunAsNonRoot:   desired.RunAsNonRoot,
		FSGroup:        desired.FSGroup,
		SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	if desired.RunAsNonRoot == nil && (w.Restricted || ptr.Deref(desired.RunAsUser, 0) != 0) {
		pod.SecurityContext.RunAsNonRoot = new(true)
	}
	if desired.FSGroup != nil {
		pod.SecurityContext.FSGroupChangePolicy = new(corev1.FSGroupChangeOnRootMismatch)
	}
	pod.Containers[0].SecurityContext = &corev1.SecurityContext{Capabilities: desired.Capabilities.DeepCopy()}
	if desired.ReadOnlyRootFilesystem {
		pod.Containers[0].SecurityContext.ReadOnlyRootFilesystem = new(true)
	}
}

// restrictContainers takes from every container, sidecars included, what it has not asked for. One that may be
// root keeps its capabilities: the entrypoints of many images need them to change user.
func restrictContainers(pod *corev1.PodSpec) {
	podNonRoot := ptr.Deref(pod.SecurityContext, corev1.PodSecurityContext{}).RunAsNonRoot
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			security := cmp.Or(containers[i].SecurityContext, &corev1.SecurityContext{})
			containers[i].SecurityContext = security
			capabilities := cmp.Or(security.Capabilities, &corev1.Capabilities{})
			if ptr.Deref(security.Privileged, false) || slices.Contains(capabilities.Add, "SYS_ADMIN") {
				continue // The API refuses these beside allowPrivilegeEscalation: false.
			}
			security.AllowPrivilegeEscalation = cmp.Or(security.AllowPrivilegeEscalation, new(false))
			if ptr.Deref(cmp.Or(security.RunAsNonRoot, podNonRoot), false) && capabilities.Drop == nil {
				capabilities.Drop = []corev1.Capability{"ALL"}
				security.Capabilities = capabilities
			}
		}
	}
}

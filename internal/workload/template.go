package workload

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/wiring"
)

const (
	// ContainerName is the name of the program's own container.
	ContainerName = "app"

	contentsAnnotation = "brolly.dev/contents"
	// templateAnnotation tells the pods of this template from those of an earlier one.
	templateAnnotation = "brolly.dev/template"
	nodeGroupLabel     = "brolly.dev/node-group"

	defaultStartupSeconds = 300
	// drainSeconds is how long a pod keeps serving after it is told to stop. Proxies learn of that
	// at the same time as the pod, so they send it requests for a little longer.
	drainSeconds = 5
)

// BuildTemplate returns the pod template. A change to what it returns for the same input restarts every
// user's pods when the operator is upgraded, so a golden file pins it.
func (w Workload) BuildTemplate() (corev1.PodTemplateSpec, error) {
	spec := w.Spec
	template := corev1.PodTemplateSpec{
		Labels: labels.Merge(w.Labels, spec.PodLabels), Annotations: labels.Merge(nil, spec.PodAnnotations),
		Spec: corev1.PodSpec{
			Containers:         []corev1.Container{w.buildContainer()},
			ImagePullSecrets:   spec.ImagePullSecrets,
			ServiceAccountName: spec.ServiceAccountName,
			// Links would set CART_PORT=tcp://... for any Service named cart.
			EnableServiceLinks: new(false),
		},
	}
	if spec.ServiceAccountName == "" {
		template.Spec.AutomountServiceAccountToken = new(false)
	}
	w.addVolumes(&template.Spec)
	w.setAffinity(&template)
	w.setSecurityContext(&template.Spec)
	if err := applyTemplatePatch(&template, spec.PodTemplate); err != nil {
		return template, err
	}
	restrictContainers(&template.Spec)

	template.Labels = labels.Merge(labels.Merge(template.Labels, w.Adopted.PodLabels), w.Selector())
	if database := w.DatabaseName(); database != "" {
		template.Labels[v1.LabelDatabaseClient] = database
	}
	if w.ContentDigest != "" {
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, contentsAnnotation, w.ContentDigest)
	}
	metav1.SetMetaDataAnnotation(&template.ObjectMeta, templateAnnotation, digest.Compute(template))
	return template, nil
}

// MatchesTemplate reports whether a pod was made from a template.
func MatchesTemplate(pod *corev1.Pod, template *corev1.PodTemplateSpec) bool {
	return pod.Annotations[templateAnnotation] == template.Annotations[templateAnnotation]
}

// DatabaseName returns the name of the Database that the workload is wired to, or "".
func (w Workload) DatabaseName() string { return ptr.Deref(w.Spec.Wiring, v1.Wiring{}).Database }

func (w Workload) buildContainer() corev1.Container {
	spec := w.Spec
	// In a pod, env wins over envFrom. So a wired variable gives way by being left out.
	wired := slices.DeleteFunc(wiring.Variables(spec.Wiring), func(variable corev1.EnvVar) bool { return w.ProvidedVariables.Has(variable.Name) })
	container := corev1.Container{
		Name:      ContainerName,
		Image:     spec.Image,
		Command:   spec.Command,
		Args:      spec.Args,
		Env:       wiring.Merge(wired, spec.Env),
		EnvFrom:   spec.EnvFrom,
		Resources: ptr.Deref(spec.Resources, corev1.ResourceRequirements{}),
	}
	for _, port := range listPorts(&spec.Program) {
		container.Ports = append(container.Ports, corev1.ContainerPort{Name: port.Name, ContainerPort: port.Port, Protocol: port.Protocol})
	}
	if spec.Port != 0 {
		container.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: drainSeconds}}}
	}
	if check, checked := buildHealthCheck(&spec.Program); checked {
		// There is no liveness probe: a health path that checks the database would have every pod
		// restarted whenever the database is unavailable.
		container.StartupProbe = &corev1.Probe{ProbeHandler: check, PeriodSeconds: 1, TimeoutSeconds: 5, FailureThreshold: GetStartupSeconds(&spec.Program)}
		container.ReadinessProbe = &corev1.Probe{ProbeHandler: check, PeriodSeconds: 5, TimeoutSeconds: 5, FailureThreshold: 3}
	}
	return container
}

func listPorts(program *v1.Program) []v1.Port {
	if program.Port == 0 {
		return nil
	}
	return append([]v1.Port{{Name: "main", Port: program.Port, Protocol: corev1.ProtocolTCP}}, program.ExtraPorts...)
}

// GetStartupSeconds returns how long a program may take to start.
func GetStartupSeconds(program *v1.Program) int32 {
	return cmp.Or(ptr.Deref(program.Health, v1.Health{}).StartupSeconds, defaultStartupSeconds)
}

func buildHealthCheck(program *v1.Program) (corev1.ProbeHandler, bool) {
	health := ptr.Deref(program.Health, v1.Health{})
	port := intstr.FromInt32(cmp.Or(health.Port, program.Port))
	if health.Path == "" {
		return corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: port}}, port.IntVal != 0
	}
	get := &corev1.HTTPGetAction{Path: health.Path, Port: port}
	if program.Scheme == "https" && port.IntVal == program.Port {
		get.Scheme = corev1.URISchemeHTTPS
	}
	if health.Host != "" {
		get.HTTPHeaders = []corev1.HTTPHeader{{Name: "Host", Value: health.Host}}
	}
	return corev1.ProbeHandler{HTTPGet: get}, true
}

func (w Workload) addVolumes(pod *corev1.PodSpec) {
	container := &pod.Containers[0]
	for _, volume := range w.Spec.Volumes {
		var source corev1.VolumeSource
		switch {
		case volume.ClaimName != "":
			source.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: volume.ClaimName}
		case volume.ConfigMap != "":
			source.ConfigMap = &corev1.ConfigMapVolumeSource{Name: volume.ConfigMap}
		default:
			source.Secret = &corev1.SecretVolumeSource{SecretName: volume.Secret}
		}
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: volume.Name, VolumeSource: source})
	}
	for _, mount := range w.Spec.Mounts {
		container.VolumeMounts = append(container.VolumeMounts,
			corev1.VolumeMount{Name: mount.Name, MountPath: mount.Path, SubPath: mount.SubPath, ReadOnly: mount.ReadOnly})
	}
	add := func(name, path string, source corev1.VolumeSource) {
		if !slices.ContainsFunc(w.Spec.Mounts, func(mount v1.Mount) bool { return mount.Path == path }) {
			pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: source})
			container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path})
		}
	}
	if database := w.DatabaseName(); database != "" {
		add("brolly-database", v1.DatabaseCADir, corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{
			SecretName: database, Items: []corev1.KeyToPath{{Key: v1.KeyCA, Path: v1.KeyCA}}, Optional: new(true),
		}})
	}
	if security := w.Spec.SecurityContext; security != nil && security.ReadOnlyRootFilesystem {
		add("brolly-tmp", "/tmp", corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	}
}

// setAffinity keeps pods that share a volume together, and spreads all others. It spreads a single
// replica too, so that scaling up changes no template.
func (w Workload) setAffinity(template *corev1.PodTemplateSpec) {
	if len(w.NodeBoundClaims) > 0 {
		JoinNodeGroup(template, cmp.Or(ptr.Deref(w.Spec.Wiring, v1.Wiring{}).NodeGroup, slices.Min(w.NodeBoundClaims)))
		return
	}
	template.Spec.Affinity = pods.BuildAntiAffinity(w.Selector())
}

// JoinNodeGroup has a pod run on the node of the group's other pods. The first of them may run on any node.
func JoinNodeGroup(template *corev1.PodTemplateSpec, name string) {
	group := digest.Compute(name)
	template.Labels[nodeGroupLabel] = group
	template.Spec.Affinity = cmp.Or(template.Spec.Affinity, &corev1.Affinity{})
	template.Spec.Affinity.PodAffinity = &corev1.PodAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
			TopologyKey:   corev1.LabelHostname,
			LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{nodeGroupLabel: group}},
		}},
	}
}

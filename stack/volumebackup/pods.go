package volumebackup

import (
	"cmp"
	"path"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/verification"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/specs"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
	"brolly.dev/brolly/stack/volumebackup/snapshots"
)

const (
	// ContainerName is that of the container that runs the task.
	ContainerName = "restic"
	// VolumeLabel has the name of a pod's volume.
	VolumeLabel = "brolly.dev/volume"
	// defaultGroup owns the claims that a pod writes to, where neither the workload nor the cluster chooses a group.
	defaultGroup int64 = 65532
	// scheduledDeadline ends a scheduled run that cannot start, so that it blocks no later one.
	scheduledDeadline = 12 * time.Hour
)

// Builder builds the pods of one Stack's volumes.
type Builder struct {
	Stack *v1.Stack
	// Image has the agent and restic.
	Image    string
	Settings v1.VolumeBackup
	// Restricted says that the namespace enforces the restricted Pod Security profile, and OpenShift that the cluster chooses
	// each pod's user and group.
	Restricted, OpenShift bool
}

// GetRepository returns where the settings have the snapshots.
func (b Builder) GetRepository() Repository {
	return NewRepository(b.Stack.Namespace, b.Stack.Name, b.Settings.S3)
}

// GetTiming returns when snapshots are taken.
func (b Builder) GetTiming() v1.Timing {
	return v1.Timing{Schedule: b.Settings.Schedule, TimeZone: b.Settings.TimeZone}
}

// FormatPodName returns the name of a pod that the operator creates. It is at most 63 characters, as restic tells its locks
// apart by host name.
func FormatPodName(stack, operation string, identity ...any) string {
	return stack + "-" + operation + "-" + digest.Compute(identity)[:8]
}

// GetVerificationName returns the name of the CronJob that verifies a volume's backups.
func GetVerificationName(volume Volume) string {
	return objectmeta.ShortenCronJobName(v1.ComponentName(volume.Stack, volume.Name) + "-snapshot-verify")
}

// buildWriterTemplate returns the pod of the workload that writes a volume, or else one of the agent's own image.
func (b Builder) buildWriterTemplate(writer compose.Pods) (corev1.PodTemplateSpec, error) {
	w := specs.BuildTaskWorkload(b.Stack, v1.VolumeBackupComponent, writer)
	w.Restricted = b.Restricted
	template, err := w.BuildTemplate()
	identity := b.Settings.SecurityContext
	if identity == nil || err != nil {
		return template, err
	}
	w.Spec = &v1.Workload{SecurityContext: &v1.SecurityContext{Identity: *identity}}
	w.Spec.SecurityContext.FSGroup = cmp.Or(identity.FSGroup, template.Spec.SecurityContext.FSGroup)
	own, err := w.BuildTemplate()
	template.Spec.SecurityContext = own.Spec.SecurityContext
	findProgram(&template.Spec).SecurityContext = findProgram(&own.Spec).SecurityContext
	return template, err
}

func findProgram(pod *corev1.PodSpec) *corev1.Container {
	return &pod.Containers[slices.IndexFunc(pod.Containers, func(container corev1.Container) bool { return container.Name == workload.ContainerName })]
}

// buildTemplate returns a pod that runs a task on a volume's repository. It has the writer's image because only that knows
// the user who can read the files, and the restricted profile allows no other way to become that user.
func (b Builder) buildTemplate(volume Volume, repository Repository, task agentapi.Task, info PodInfo) (corev1.PodTemplateSpec, error) {
	writer := ptr.Deref(volume.Writer, compose.Pods{Program: v1.Program{
		Image: b.Image, ImagePullSecrets: b.Stack.Spec.ImagePullSecrets, SecurityContext: &v1.SecurityContext{RunAsNonRoot: new(true)},
	}})
	original, err := b.buildWriterTemplate(writer)
	if err != nil {
		return original, err
	}
	template := corev1.PodTemplateSpec{Spec: specs.SelectPlacement(original.Spec)}
	spec, program := &template.Spec, findProgram(&original.Spec)
	specs.SetHelperFields(&template.ObjectMeta, spec, b.Stack, v1.VolumeBackupComponent, writer.Program.PodLabels)
	template.Labels[VolumeLabel], spec.TerminationGracePeriodSeconds = volume.Name, new(int64(10))
	if spec.SecurityContext = cmp.Or(spec.SecurityContext, &corev1.PodSecurityContext{}); !b.OpenShift {
		spec.SecurityContext.FSGroup = cmp.Or(spec.SecurityContext.FSGroup, new(defaultGroup))
	}
	spec.SecurityContext.FSGroupChangePolicy = new(corev1.FSGroupChangeOnRootMismatch)

	container := corev1.Container{
		Name: ContainerName, Image: program.Image, ImagePullPolicy: program.ImagePullPolicy,
		Command:         []string{path.Join(agentapi.ProgramDir, agentapi.Program)},
		WorkingDir:      "/",
		Resources:       ptr.Deref(b.Settings.Resources, corev1.ResourceRequirements{Requests: pods.NewSmallRequests()}),
		SecurityContext: program.SecurityContext,
	}
	container.SecurityContext.ReadOnlyRootFilesystem = new(true)
	spec.Containers = []corev1.Container{container}
	addVolume(spec, agentapi.ProgramDir, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	installer := spec.Containers[0]
	installer.Name, installer.Image, installer.ImagePullPolicy = "install", b.Image, ""
	installer.Command, installer.Args = nil, []string{agentapi.CommandInstall}
	spec.InitContainers = []corev1.Container{installer}

	if s3 := repository.S3; s3 != nil {
		spec.ServiceAccountName = cmp.Or(s3.ServiceAccountName, spec.ServiceAccountName)
		addSecret(spec, agentapi.KeysDir, s3.SecretName)
		addSecret(spec, agentapi.CADir, s3.CASecretName)
		addSecret(spec, agentapi.EncryptionDir, s3.EncryptionSecretName)
	} else {
		addClaim(spec, agentapi.RepositoryDir, repository.GetClaimName(volume.Name), false)
	}
	info.Location, info.Settings = repository.GetLocation(volume.Name).Repository, digest.Compute(spec)
	spec.Hostname = info.Hostname
	metav1.SetMetaDataAnnotation(&template.ObjectMeta, infoAnnotation, string(digest.Marshal(info)))
	task.Bucket = repository.buildBucket(volume.Name)
	spec.Containers[0].Env = []corev1.EnvVar{pods.NewJSONVariable(agentapi.EnvTask, task)}
	return template, nil
}

func addVolume(spec *corev1.PodSpec, directory string, source corev1.VolumeSource) {
	name, container := path.Base(directory), &spec.Containers[0]
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	container.VolumeMounts = append(slices.Clip(container.VolumeMounts), corev1.VolumeMount{Name: name, MountPath: directory})
}

func addSecret(spec *corev1.PodSpec, directory, name string) {
	if name != "" {
		addVolume(spec, directory, corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}})
	}
}

// addClaim mounts a claim. The kubelet does not give one that is read-only to the pod's fsGroup.
func addClaim(spec *corev1.PodSpec, directory, name string, isReadOnly bool) {
	addVolume(spec, directory, corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name, ReadOnly: isReadOnly},
	})
}

func newPod(name string, template corev1.PodTemplateSpec) *corev1.Pod {
	return &corev1.Pod{Name: name, Labels: template.Labels, Annotations: template.Annotations, Spec: template.Spec}
}

func (b Builder) buildBackupTemplate(volume Volume, claim string, task agentapi.Backup, info PodInfo) (corev1.PodTemplateSpec, error) {
	info.Since = task.Epoch.Since
	template, err := b.buildTemplate(volume, b.GetRepository(), agentapi.Task{Backup: &task}, info)
	if err == nil {
		addClaim(&template.Spec, agentapi.VolumeDir, claim, true)
		workload.JoinNodeGroup(&template, volume.GetNodeGroup())
	}
	return template, err
}

// BuildBackupPod returns a pod that takes one snapshot of one of a volume's claims.
func (b Builder) BuildBackupPod(name string, volume Volume, claim string, task agentapi.Backup, info PodInfo) (*corev1.Pod, error) {
	template, err := b.buildBackupTemplate(volume, claim, task, info)
	return newPod(name, template), err
}

// BuildSchedule returns the CronJob that takes a volume's snapshots, and deletes those that have expired.
func (b Builder) BuildSchedule(volume Volume, epoch snapshots.Epoch) (*batchv1.CronJob, error) {
	task := agentapi.Backup{Epoch: epoch, RetentionDays: int(b.Settings.RetentionDays)}
	template, err := b.buildBackupTemplate(volume, volume.ClaimName, task, PodInfo{Purpose: ForBackup})
	name := objectmeta.ShortenCronJobName(v1.ComponentName(volume.Stack, volume.Name) + "-snapshot")
	return pods.BuildCronJob(name, b.GetTiming(), scheduledDeadline, template), err
}

// BuildVerification returns the CronJob that restores a volume's last snapshot onto a scratch claim.
func (b Builder) BuildVerification(volume Volume) (*batchv1.CronJob, error) {
	repository := b.GetRepository()
	template, err := b.buildTemplate(volume, repository, agentapi.Task{Verify: true}, PodInfo{Purpose: ForVerification})
	if err != nil {
		return nil, err
	}
	addVolume(&template.Spec, agentapi.TargetDir, verification.NewScratchSource(volume.BuildSimilarClaim("")))
	if repository.S3 == nil {
		workload.JoinNodeGroup(&template, volume.GetNodeGroup())
	}
	timing := v1.Timing{Schedule: b.Settings.Verify.Schedule, TimeZone: b.Settings.TimeZone}
	return pods.BuildCronJob(GetVerificationName(volume), timing, verification.Deadline, template), nil
}

// Source is where a restore gets a volume's files.
type Source struct {
	Repository Repository
	// NodeGroup is that of the other pods that mount the repository's claim, or LiveClaim.
	NodeGroup string
	// LiveClaim, if set, may have files of the target that no snapshot has yet. LiveEpoch is its epoch.
	LiveClaim string
	LiveEpoch snapshots.Epoch
	// RemainingClaim, if set, stays in use on the same node as the new claim. It places that while no workload runs.
	RemainingClaim string
}

// NewSource returns the source of a volume's own files at a timestamp, which may be zero.
func NewSource(state *State, current Repository, volume Volume, timestamp time.Time) Source {
	source := Source{Repository: ptr.Deref(state.FindEarlierRepository(timestamp), current), NodeGroup: volume.GetNodeGroup()}
	record := state.GetRecord(volume.Name)
	isLive := volume.HasFiles() && record.ClaimUID == volume.Claim.UID && !record.Epoch.Since.After(timestamp)
	if isLive && source.Repository.Until.IsZero() {
		source.LiveClaim, source.LiveEpoch = volume.ClaimName, record.Epoch
	}
	return source
}

// BuildRestorePod returns a pod that replaces the contents of a claim with a target's files.
func (b Builder) BuildRestorePod(name string, volume Volume, claim string, source Source, target snapshots.Target, purpose Purpose) (*corev1.Pod, error) {
	task := agentapi.Restore{Target: target}
	if source.LiveClaim != "" {
		task.Live = &source.LiveEpoch
	}
	template, err := b.buildTemplate(volume, source.Repository, agentapi.Task{Restore: &task}, PodInfo{Purpose: purpose})
	if err != nil {
		return nil, err
	}
	addClaim(&template.Spec, agentapi.TargetDir, claim, false)
	if source.LiveClaim != "" {
		addClaim(&template.Spec, agentapi.VolumeDir, source.LiveClaim, true)
	}
	if source.RemainingClaim != "" {
		addClaim(&template.Spec, "/brolly/remaining", source.RemainingClaim, true)
	}
	workload.JoinNodeGroup(&template, source.NodeGroup) // The new claim must be usable beside the group's other claims.
	return newPod(name, template), nil
}

// BuildSecretsPod returns the pod that merges the generated secrets with their copy in the bucket.
func (b Builder) BuildSecretsPod(task agentapi.Secrets, secretDigest string) (*corev1.Pod, error) {
	info := PodInfo{Purpose: ForSecrets, Input: secretDigest}
	template, err := b.buildTemplate(Volume{Name: SecretsVolume}, b.GetRepository(), agentapi.Task{Secrets: &task}, info)
	if err == nil {
		addVolume(&template.Spec, agentapi.SecretsDir, corev1.VolumeSource{
			Secret: &corev1.SecretVolumeSource{SecretName: v1.FormatGeneratedSecretName(b.Stack.Name), Optional: new(true)},
		})
	}
	return newPod(FormatPodName(b.Stack.Name, "secrets"), template), err
}

// BuildPurgePod returns a pod that measures or deletes a Stack's snapshots in a bucket.
func (b Builder) BuildPurgePod(repository Repository, task agentapi.Purge) (*corev1.Pod, error) {
	template, err := b.buildTemplate(Volume{}, repository, agentapi.Task{Purge: &task}, PodInfo{Purpose: ForPurge})
	return newPod(FormatPodName(b.Stack.Name, "purge"), template), err
}

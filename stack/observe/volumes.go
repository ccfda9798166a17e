package observe

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/revision"
	"brolly.dev/brolly/stack/volumebackup"
)

// ReadVolumeState reads the state of a Stack's volumes from the API server, as no ConfigMap's content is cached. For a
// Stack that has neither claims nor that state, the cache alone answers.
func (o *Observer) ReadVolumeState(ctx context.Context, s Snapshot) (*volumebackup.State, error) {
	stack, object := s.Stack, &corev1.ConfigMap{}
	name := volumebackup.FormatStateName(stack.Name)
	mayExist := len(s.Claims) > 0 || len(stack.Spec.GeneratedSecrets) > 0 ||
		slices.ContainsFunc(stack.Spec.Volumes, func(volume v1.StackVolume) bool { return volume.ClaimName != "" || volume.Size != nil })
	var err error
	if !mayExist {
		mayExist, err = kube.Find(ctx, o.client, stack.Namespace, name, kube.NewMetadata(workload.ConfigMapKind))
	}
	if mayExist {
		mayExist, err = kube.Find(ctx, o.client.Live, stack.Namespace, name, object)
	}
	if err != nil {
		return nil, err
	}
	if mayExist && !o.client.Owns(stack, object) {
		return nil, apply.NewConflict(stack, object).Err()
	}
	return volumebackup.Decode(stack, object, s.Claims)
}

// ListRetainedState returns the generated secrets and the state of the volumes, which are retained with the claims.
func (o *Observer) ListRetainedState(ctx context.Context, stack *v1.Stack) (objects []client.Object, err error) {
	for _, reference := range []objectmeta.Reference{
		{Kind: workload.SecretKind, Name: v1.FormatGeneratedSecretName(stack.Name)},
		{Kind: workload.ConfigMapKind, Name: volumebackup.FormatStateName(stack.Name)},
	} {
		object := kube.NewMetadata(reference.Kind)
		found, err := kube.Find(ctx, o.client.Live, stack.Namespace, reference.Name, object)
		if err != nil {
			return nil, err
		}
		if found && o.client.Owns(stack, object) {
			objects = append(objects, object)
		}
	}
	return objects, nil
}

// ListApplications returns what the last successful revision, the latest one and the bootstrap's run. It omits those that do
// not exist or cannot be read, which the release reports.
func (s Snapshot) ListApplications() (apps []*compose.Application) {
	for _, stored := range []*revision.Revision{s.Revisions.FindLastSuccessful(), s.FindBootstrapRevision(), s.Revisions.Latest()} {
		if stored == nil {
			continue
		}
		if app, err := stored.Compose(); err == nil && !slices.Contains(apps, app) {
			apps = append(apps, app)
		}
	}
	return apps
}

// ReadVolumes is volumebackup.ListVolumes with the claims.
func (o *Observer) ReadVolumes(ctx context.Context, s Snapshot, desired *compose.Application,
	revisions ...*compose.Application,
) ([]volumebackup.Volume, error) {
	volumes := volumebackup.ListVolumes(s.Volumes, desired, revisions...)
	for i, volume := range volumes {
		claim := &corev1.PersistentVolumeClaim{}
		found, err := o.client.Lookup(ctx, s.Stack.Namespace, volume.ClaimName, claim)
		if err != nil {
			return nil, err
		}
		if found {
			volumes[i].Claim = claim
		}
	}
	return volumes, nil
}

// FindPodByName returns one of the Snapshot's pods, or nil.
func (s Snapshot) FindPodByName(name string) *corev1.Pod {
	if i := slices.IndexFunc(s.Pods, func(pod corev1.Pod) bool { return pod.Name == name }); i >= 0 {
		return &s.Pods[i]
	}
	return nil
}

// ListVolumePods returns the pods that back up, restore or verify a volume.
func (s Snapshot) ListVolumePods(volume string) (all []*corev1.Pod) {
	for i, pod := range s.Pods {
		if pod.Labels[v1.LabelComponent] == v1.VolumeBackupComponent && pod.Labels[volumebackup.VolumeLabel] == volume {
			all = append(all, &s.Pods[i])
		}
	}
	return all
}

// ComposeUnchecked returns the spec, which need not be valid: a backup is needed most when things are broken. If the spec cannot
// even be composed, it has only what applies at once.
func ComposeUnchecked(stack *v1.Stack) *compose.Application {
	app, err := compose.Compose(stack.Name, &stack.Spec)
	if err != nil {
		spec := compose.SelectImmediate(&stack.Spec, compose.ForOperator)
		spec.Server, spec.Services, spec.Volumes = nil, nil, stack.Spec.Volumes
		app, _ = compose.Compose(stack.Name, spec) // Only a component's needs can be wrong.
	}
	return app
}

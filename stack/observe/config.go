package observe

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"

	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/release"
	"brolly.dev/brolly/stack/revision"
)

// ReadConfig returns the digests of the ConfigMaps' keys that a spec reads.
func (o *Observer) ReadConfig(ctx context.Context, namespace string, desired *compose.Application) (*revision.Config, error) {
	byName := map[string]*workload.KeyDigests{} // All readers get the same version of a ConfigMap.
	return revision.BuildConfig(desired, func(name string) (*workload.KeyDigests, error) {
		if known, isRead := byName[name]; isRead {
			return known, nil
		}
		var err error
		byName[name], err = o.Resolver.ReadKeyDigests(ctx, namespace, objectmeta.Reference{Kind: workload.ConfigMapKind, Name: name})
		return byName[name], err
	})
}

// AppendRevision returns the Snapshot's revisions with the one that a decision begins, which is yet to be created.
func (o *Observer) AppendRevision(ctx context.Context, s Snapshot, state State, record release.Record,
	replace bool,
) (revision.List, error) {
	input := revision.NextInput{
		StackName: s.Stack.Name, Record: record, Replace: replace, Source: state.GetSource(s, record),
		LivePods: s.ListLivePods(),
	}
	if input.Source != nil {
		return s.Revisions.AppendNext(input)
	}
	var configMaps []*corev1.ConfigMap
	for _, name := range state.Config.ListConfigMaps() {
		configMap := &corev1.ConfigMap{}
		if _, err := kube.Find(ctx, o.client.Live, s.Stack.Namespace, name, configMap); err != nil {
			return nil, err
		}
		configMaps = append(configMaps, configMap)
	}
	config, err := state.Config.WithValues(configMaps)
	if errors.Is(err, revision.ErrValueMissing) {
		return nil, status.ErrStale
	}
	if err != nil {
		return nil, err
	}
	input.Data, err = revision.Encode(&s.Stack.Spec, config)
	if err != nil {
		return nil, err
	}
	return s.Revisions.AppendNext(input)
}

package controller

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/workload"
)

// ReferenceResolver reads the objects that a workload's pods refer to. Of Secrets and ConfigMaps it remembers only digests.
type ReferenceResolver struct {
	client *reconciler.Client
	// digests maps an object's UID and resource version to the digest of each of its keys.
	digests *lru.Cache[string, *workload.KeyDigests]
}

// NewReferenceResolver returns a ReferenceResolver. It reads from the cache those kinds that are watched.
func NewReferenceResolver(c *reconciler.Client) *ReferenceResolver {
	return &ReferenceResolver{c, reconciler.NewLRU[string, *workload.KeyDigests](20000)}
}

// listResolvedKinds returns the kinds that a ReferenceResolver reads.
func listResolvedKinds() []client.Object {
	return []client.Object{kube.NewMetadata(workload.SecretKind), kube.NewMetadata(workload.ConfigMapKind), kube.NewMetadata("Namespace"), &corev1.PersistentVolumeClaim{}}
}

// Resolve sets w.Resolved. Something that pods need and that is missing stalls it.
func (r *ReferenceResolver) Resolve(ctx context.Context, namespace string, w *workload.Workload) error {
	template, err := w.BuildTemplate()
	if err != nil {
		return err
	}
	w.Restricted, err = r.IsRestricted(ctx, namespace)
	if err != nil {
		return err
	}
	w.ProvidedVariables, w.NodeBoundClaims = sets.New[string](), nil

	read := map[string]string{}
	for _, use := range workload.ListUses(&template.Spec) {
		if use.Kind == workload.ClaimKind {
			if err := r.resolveClaim(ctx, namespace, use, w); err != nil {
				return err
			}
			continue
		}
		source, err := r.readSource(ctx, namespace, use.Reference, w.ConfigMapCopies)
		if err != nil {
			return err
		}
		digests, missing := use.Select(source)
		if missing.IsSet() {
			return missing.Err()
		}
		for key, digest := range digests {
			if source == nil || !source.Reloaded {
				read[use.String()+"/"+key] = digest
			}
			if use.Prefix != nil {
				w.ProvidedVariables.Insert(*use.Prefix + key)
			}
		}
	}
	if w.RestartRequest != "" {
		read[v1.RequestRestart] = w.RestartRequest
	}
	if len(read) > 0 {
		w.ContentDigest = digest.Compute(read)
	}
	return nil
}

// IsRestricted reports whether a namespace enforces the restricted Pod Security profile.
func (r *ReferenceResolver) IsRestricted(ctx context.Context, namespace string) (bool, error) {
	object := kube.NewMetadata("Namespace")
	_, err := r.client.Lookup(ctx, "", namespace, object)
	return object.Labels["pod-security.kubernetes.io/enforce"] == "restricted", err
}

func (r *ReferenceResolver) readSource(ctx context.Context, namespace string, reference objectmeta.Reference,
	copies map[string]map[string]string,
) (*workload.KeyDigests, error) {
	if keys, isCopy := copies[reference.Name]; isCopy && reference.Kind == workload.ConfigMapKind {
		return &workload.KeyDigests{ByKey: keys}, nil
	}
	return r.ReadKeyDigests(ctx, namespace, reference)
}

func (r *ReferenceResolver) resolveClaim(ctx context.Context, namespace string, use workload.Use, w *workload.Workload) error {
	var claim corev1.PersistentVolumeClaim
	if found, err := r.client.Lookup(ctx, namespace, use.Name, &claim); err != nil {
		return err
	} else if !found {
		return workload.NewMissingOutcome(use.Reference).Err()
	}
	if workload.IsNodeBound(&claim) {
		w.NodeBoundClaims = append(w.NodeBoundClaims, claim.Name)
	}
	return nil
}

// ReadKeyDigests returns the digests of a Secret or a ConfigMap, or nil if it does not exist. Callers share the result.
func (r *ReferenceResolver) ReadKeyDigests(ctx context.Context, namespace string,
	reference objectmeta.Reference,
) (*workload.KeyDigests, error) {
	if reference.Name == "" {
		return nil, nil
	}
	version := func(object client.Object) string { return string(object.GetUID()) + "/" + object.GetResourceVersion() }
	metadata := kube.NewMetadata(reference.Kind)
	if found, err := r.client.Lookup(ctx, namespace, reference.Name, metadata); !found {
		return nil, err
	}
	if known, ok := r.digests.Get(version(metadata)); ok {
		return known, nil
	}

	var secret corev1.Secret
	var configMap corev1.ConfigMap
	object := client.Object(&configMap)
	if reference.Kind == workload.SecretKind {
		object = &secret
	}
	if found, err := kube.Find(ctx, r.client.Live, namespace, reference.Name, object); !found {
		return nil, err
	}
	// The digest ends up on pods. A Secret's UID salts it, so it confirms no guess at a password.
	digests := map[string]string{}
	for key, value := range secret.Data {
		digests[key] = digest.Compute([]any{secret.UID, value})
	}
	for key, value := range configMap.Data {
		digests[key] = digest.Compute(value)
	}
	for key, value := range configMap.BinaryData {
		digests[key] = digest.Compute(value)
	}
	result := &workload.KeyDigests{ByKey: digests, Reloaded: configMap.Annotations[v1.AnnotationReload] == "true"}
	r.digests.Add(version(object), result)
	return result, nil
}

// Package apply writes an operator's objects by server-side apply. It sends no write that would change nothing,
// repairs drift, and writes to no object that belongs to someone else.
package apply

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
)

// DigestAnnotation holds the digest of what was last applied to an object.
const DigestAnnotation = "brolly.dev/applied"

// Client writes objects as one operator. Its embedded Get and List read the cache.
type Client struct {
	client.Client
	// Live reads from the API server.
	Live client.Reader
	// Operator is the field manager, and the value of the managed-by label.
	Operator string
	// CheckKind, if set, returns an error for an object whose kind cannot be applied.
	CheckKind func(context.Context, client.Object) error
	// OnDrift, if set, is called after someone's edit to one of the owner's objects has been reverted.
	OnDrift func(owner client.Object)

	// upToDate holds the fingerprints of the live objects that are known to match their desired state.
	upToDate fingerprintSet
}

// Apply makes each object a child of the owner, which is deleted with the owner. It writes only what differs, and
// leaves the live state in each object (in a Secret, only its resource version). An object that has a resource
// version is written only over that version.
func (c *Client) Apply(ctx context.Context, owner client.Object, objects ...client.Object) error {
	for _, object := range objects {
		setController(owner, object)
	}
	return c.ApplyRetained(ctx, owner, objects...)
}

// ApplyRetained is Apply for objects that hold data. They get no owner reference, so no deletion cascades to them,
// and a later owner of the same name recognizes them by their labels.
//
// An object that admission rejects does not keep the later ones from being applied. Any other error does, as they may
// refer to an object that belongs to someone else.
func (c *Client) ApplyRetained(ctx context.Context, owner client.Object, objects ...client.Object) error {
	var firstRejection error
	for _, object := range objects {
		err := c.applyObject(ctx, owner, object)
		if err == nil {
			continue
		}
		err = fmt.Errorf("applying %s %s: %w", kube.KindName(object), object.GetName(), err)
		if outcome, _ := status.ClassifyError(err); !outcome.IsRejection() {
			return err
		}
		firstRejection = cmp.Or(firstRejection, err)
	}
	return firstRejection
}

func (c *Client) applyObject(ctx context.Context, owner, object client.Object) error {
	if c.CheckKind != nil {
		if err := c.CheckKind(ctx, object); err != nil {
			return err
		}
	}
	c.SetMetadata(owner, object)
	desired := &desiredObject{Object: object, precondition: object.GetResourceVersion()}
	object.SetResourceVersion("")
	defer func() { object.SetResourceVersion(cmp.Or(object.GetResourceVersion(), desired.precondition)) }()
	// A write that is based on the cache is conditional on the cached version. If it fails, the live object decides.
	if c.applyOver(ctx, owner, desired, false) == nil {
		return nil
	}
	return c.applyOver(ctx, owner, desired, true)
}

// createOnlyVersion is a resource version that no object has. An apply over it can only create.
const createOnlyVersion = "1"

// applyOver compares desired with the cached object, or with readLive the API server's, and writes it if they differ.
func (c *Client) applyOver(ctx context.Context, owner client.Object, desired *desiredObject, readLive bool) error {
	reader := client.Reader(c.Client)
	if readLive {
		reader = c.Live
	}
	live := kube.NewEmpty(desired.Object)
	found, err := kube.Find(ctx, reader, desired.GetNamespace(), desired.GetName(), live)
	if err != nil {
		return err
	}
	version := desired.precondition
	meetsPrecondition := version == "" || version == live.GetResourceVersion()
	if found && (meetsPrecondition || readLive) && live.GetDeletionTimestamp() == nil && c.isUpToDate(live, desired) {
		copyLiveState(desired.Object, live)
		return nil
	}
	if !meetsPrecondition {
		return status.ErrStale
	}
	if found {
		if err := c.checkWritable(ctx, owner, live, len(desired.GetOwnerReferences()) > 0); err != nil {
			return err
		}
	}
	if !readLive {
		version = cmp.Or(live.GetResourceVersion(), createOnlyVersion)
	}
	patch := client.RawPatch(types.ApplyPatchType, desired.marshal(version))
	drifted := found && live.GetAnnotations()[DigestAnnotation] == desired.digest
	live.SetNamespace(desired.GetNamespace())
	live.SetName(desired.GetName())
	log.FromContext(ctx).V(1).Info("Applying", "kind", kube.KindName(live), "object", live.GetName(), "drift", drifted)
	err = c.Patch(ctx, live, patch, client.ForceOwnership)
	if drifted && readLive && apierrors.IsInvalid(err) {
		// Someone's edit, such as a port under a new number, has made the same desired state invalid.
		if err := c.TakeOver(ctx, live); err != nil {
			return err
		}
		err = c.Patch(ctx, live, patch, client.ForceOwnership)
	}
	if err != nil {
		return err
	}
	if drifted && c.OnDrift != nil {
		c.OnDrift(owner)
	}
	c.upToDate.add(c.computeFingerprint(live, desired))
	copyLiveState(desired.Object, live)
	return nil
}

func copyLiveState(object, live client.Object) {
	if kube.IsMetadata(live) {
		object.SetResourceVersion(live.GetResourceVersion())
	} else {
		reflect.ValueOf(object).Elem().Set(reflect.ValueOf(live).Elem())
	}
}

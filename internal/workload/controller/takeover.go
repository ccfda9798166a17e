package controller

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"brolly.dev/brolly/internal/apply"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/workload"
)

// findOrAdopt returns the workload's live Deployment, or nil. If the Deployment or the Service of its
// name is someone else's, it takes that over when the spec says adopt, and else touches neither.
func (r *Reconciler) findOrAdopt(ctx context.Context, owner client.Object, w *workload.Workload) (*appsv1.Deployment, error) {
	deployment, foreignDeployment, err := findAdoptable[appsv1.Deployment](ctx, r, owner, w)
	if err != nil {
		return nil, err
	}
	var service *corev1.Service
	var foreignService bool
	if w.Spec.Port != 0 {
		if service, foreignService, err = findAdoptable[corev1.Service](ctx, r, owner, w); err != nil {
			return nil, err
		}
	}
	if !foreignService {
		service = nil
	}
	if deployment != nil {
		if w.Adopted, err = workload.ReadAdopted(deployment); err != nil {
			return nil, err
		}
	}
	if !foreignDeployment && !foreignService {
		return deployment, nil
	}

	// The record goes on the Deployment before anything else changes, so that a restart resumes here.
	if !w.Adopted.IsSet() || foreignDeployment {
		w.Adopted = workload.Adopt(deployment, service, w.Spec.Port)
	}
	if deployment != nil {
		if err := r.takeOver(ctx, owner, deployment, func() {
			metav1.SetMetaDataAnnotation(&deployment.ObjectMeta, workload.AdoptedAnnotation, string(digest.Marshal(w.Adopted)))
		}); err != nil {
			return nil, err
		}
	}
	if service != nil {
		err = r.takeOver(ctx, owner, service, func() {})
	}
	return deployment, err
}

// findAdoptable returns the object of the workload's name or nil, and whether it is there to be adopted.
func findAdoptable[T any, P interface {
	*T
	client.Object
}](ctx context.Context, r *Reconciler, owner client.Object, w *workload.Workload) (P, bool, error) {
	object := P(new(T))
	if found, err := r.Lookup(ctx, owner.GetNamespace(), w.Name, object); !found {
		return nil, false, err
	}
	if r.Owns(owner, object) {
		return object, false, nil
	}
	conflict := apply.NewConflict(owner, object)
	if metav1.GetControllerOf(object) != nil {
		return nil, false, conflict.Err()
	}
	if !w.Spec.Adopt {
		conflict.Message += ", or set adopt: true to take it over"
		return nil, false, conflict.Err()
	}
	return object, true, nil
}

func (r *Reconciler) takeOver(ctx context.Context, owner, object client.Object, record func()) error {
	// The cache lacks other managers' fields.
	if err := r.Live.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
		return err
	}
	if err := r.TakeOver(ctx, object); err != nil {
		return err
	}
	r.RecordEvent(owner, "Adopted", "took over %s %s", kube.KindName(object), object.GetName())
	return r.PatchWithLock(ctx, object, func() {
		object.SetLabels(labels.Merge(object.GetLabels(), objectmeta.BuildLabels(r.Operator, owner)))
		record()
	})
}

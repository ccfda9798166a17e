// Package controller is the operator that runs Databases, and their backups and restores.
//
// +kubebuilder:rbac:groups=brolly.dev,resources=databases;databasebackups;databaserestores,verbs=list;watch;patch
// +kubebuilder:rbac:groups=brolly.dev,resources=databases;stacks,verbs=get
// +kubebuilder:rbac:groups=brolly.dev,resources=databases/status;databasebackups/status;databaserestores/status,verbs=patch
// +kubebuilder:rbac:groups=brolly.dev,resources=databases/finalizers,verbs=update
// +kubebuilder:rbac:groups="",resources=services;endpoints;secrets;configmaps;serviceaccounts,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=endpoints/restricted,verbs=create
// +kubebuilder:rbac:groups=apps,resources=statefulsets;deployments,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=apps,resources=controllerrevisions,verbs=get
// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=list
// +kubebuilder:rbac:groups=batch,resources=cronjobs,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=networking.k8s.io,resources=networkpolicies,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=roles;rolebindings,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=monitoring.coreos.com,resources=podmonitors,verbs=get;list;watch;create;patch;delete
package controller

import (
	"context"
	"errors"

	batchv1 "k8s.io/api/batch/v1"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/monitors"
	"brolly.dev/brolly/internal/operator"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/reconciler"
)

// New returns the database operator, given the PostgreSQL image of this version of Brolly.
func New(image string) operator.Definition {
	return operator.Definition{
		Name: v1.DatabaseOperator,
		Owns: []client.Object{
			&appsv1.StatefulSet{}, &appsv1.Deployment{}, &corev1.PersistentVolumeClaim{}, kube.NewMetadata("Secret"), &corev1.ConfigMap{},
			&corev1.Service{}, &corev1.Endpoints{}, &corev1.ServiceAccount{}, &rbacv1.Role{}, &rbacv1.RoleBinding{},
			&policyv1.PodDisruptionBudget{}, &networkingv1.NetworkPolicy{}, &monitoringv1.PodMonitor{}, &batchv1.CronJob{},
		},
		PodLabel:    v1.LabelDatabase,
		Trim:        trimObject,
		WorkerCount: 96, // A worker whose database hangs is blocked for seconds.
		Setup: func(ctx context.Context, c *reconciler.Client) error {
			if image == "" {
				return errors.New("RELATED_IMAGE_POSTGRESQL must be set")
			}
			openShift, err := pods.IsOpenShift(c.RESTMapper())
			if err != nil {
				return err
			}
			shared := newDatabaseClient(c)
			return errors.Join(
				publishUpgradeable(c),
				monitors.MonitorOperator(c),
				newDatabaseReconciler(shared, image, openShift).register(ctx),
				databaseBackupReconciler{shared}.register(ctx),
				databaseRestoreReconciler{shared}.register(ctx),
			)
		},
	}
}

// trimObject drops from the cache what the operator applies and never reads.
func trimObject(object client.Object) {
	switch object := object.(type) {
	case *corev1.Service:
		object.Spec = corev1.ServiceSpec{}
	case *appsv1.StatefulSet:
		object.Spec.Selector = nil
	case *appsv1.Deployment:
		object.Spec.Selector = nil
	case *rbacv1.RoleBinding:
		object.Subjects, object.RoleRef = nil, rbacv1.RoleRef{}
	}
}

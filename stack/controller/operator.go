// Package controller is the operator that runs Stacks, and their backups and restores. It only creates other
// resources: components, revisions, copies of ConfigMaps, claims, generated secrets, and the Jobs and pods of a
// release and of the volumes' backups.
//
// +kubebuilder:rbac:groups=brolly.dev,resources=stacks;stackbackups;stackrestores,verbs=list;watch;patch
// +kubebuilder:rbac:groups=brolly.dev,resources=stacks,verbs=get
// +kubebuilder:rbac:groups=brolly.dev,resources=stackrestores,verbs=create
// +kubebuilder:rbac:groups=brolly.dev,resources=stacks/status;stackbackups/status;stackrestores/status,verbs=patch
// +kubebuilder:rbac:groups=brolly.dev,resources=stacks/finalizers;stackbackups/finalizers;stackrestores/finalizers,verbs=update
// +kubebuilder:rbac:groups=brolly.dev,resources=servers;appservices;databases;databasebackups;databaserestores,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=apps,resources=controllerrevisions,verbs=list;watch;create;patch;delete
// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=list;watch;create;patch;delete
// +kubebuilder:rbac:groups=batch,resources=cronjobs,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;create;patch;delete
// +kubebuilder:rbac:groups="",resources=pods/log;namespaces,verbs=get
package controller

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/monitors"
	"brolly.dev/brolly/internal/operator"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/olm"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
)

// New returns the stack operator, given the image of this version of Brolly that backs up volumes.
func New(volumesImage string) operator.Definition {
	return operator.Definition{
		Name: v1.StackOperator,
		Owns: []client.Object{
			&v1.Server{}, &v1.AppService{}, &v1.Database{}, &v1.DatabaseBackup{},
			&appsv1.ControllerRevision{}, &batchv1.Job{}, &batchv1.CronJob{}, &corev1.PersistentVolumeClaim{},
			kube.NewMetadata(workload.ConfigMapKind),
		},
		PodLabel: v1.LabelStackJob,
		Trim: func(object client.Object) {
			switch object := object.(type) {
			case *v1.Database:
				object.Status.Parameters = nil
			case *batchv1.CronJob:
				object.Spec = batchv1.CronJobSpec{}
			}
		},
		Setup: func(ctx context.Context, c *reconciler.Client) error { return setUp(ctx, c, volumesImage) },
	}
}

func setUp(ctx context.Context, c *reconciler.Client, volumesImage string) error {
	if volumesImage == "" {
		return errors.New("RELATED_IMAGE_VOLUMES must be set")
	}
	core, coreErr := coreclient.NewForConfig(c.RESTConfig())
	watcher, watchErr := olm.Watch(c)
	openShift, discoveryErr := pods.IsOpenShift(c.RESTMapper())
	sealingKey, err := agentapi.GenerateKey()
	if err := errors.Join(coreErr, watchErr, discoveryErr, err); err != nil {
		return err
	}
	shared := stackClient{Client: c, observer: observe.NewObserver(c), volumesImage: volumesImage, openShift: openShift}
	stacks := &stackReconciler{stackClient: shared, sealingKey: sealingKey, podLogs: core, operators: watcher}
	backups, restores := &stackBackupReconciler{shared}, &stackRestoreReconciler{shared}
	return errors.Join(monitors.MonitorOperator(c), stacks.register(ctx), backups.register(ctx), restores.register(ctx))
}

// Package operator starts an operator: its flags, its manager, its lease and its cache.
//
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create
package operator

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/reconciler"
)

// Definition describes one of the four operators.
type Definition struct {
	reconciler.Config
	// Trim, if set, drops more fields from an object before it is cached.
	Trim func(client.Object)
	// WorkerCount is how many resources of a kind are reconciled at once. The default is 32.
	WorkerCount int
	// Setup registers the operator's controllers.
	Setup func(context.Context, *reconciler.Client) error
}

// NewManager returns the operator, ready to start in a namespace.
func (d Definition) NewManager(ctx context.Context, cfg *rest.Config, namespace string, options ctrl.Options) (ctrl.Manager, error) {
	if namespace == "" {
		return nil, errors.New("POD_NAMESPACE must be set")
	}
	cfg = rest.CopyConfig(cfg)
	cfg.UserAgent = d.Name
	cfg.WarningHandlerWithContext = log.NewKubeAPIWarningLogger(log.KubeAPIWarningLoggerOptions{Deduplicate: true})
	options.Scheme = kube.Scheme
	options.Cache = d.buildCacheOptions()
	options.Client.FieldOwner = d.Name
	options.Controller = config.Controller{
		MaxConcurrentReconciles: cmp.Or(d.WorkerCount, 32),
		EnableWarmup:            new(true),
		ReconciliationTimeout:   2 * time.Minute,
		SkipNameValidation:      new(true),
	}
	manager, err := ctrl.NewManager(cfg, options)
	if err != nil {
		return nil, err
	}
	return manager, d.Setup(ctx, reconciler.NewClient(d.Config, manager, namespace))
}

// Main runs the operator until it gets SIGTERM or SIGINT.
func (d Definition) Main() {
	var level slog.Level
	flag.TextVar(&level, "log-level", slog.LevelInfo, "debug, info, warn or error")
	metricsAddress := flag.String("metrics-address", ":8443", "where to serve metrics, over TLS; 0 turns them off")
	healthAddress := flag.String("health-address", ":8081", "where to serve /healthz and /readyz; 0 turns them off")
	pprofAddress := flag.String("pprof-address", "0", "where to serve Go's profiles, to anyone; 0 turns them off")
	elect := flag.Bool("leader-elect", true, "act only while holding the operator's lease")
	flag.Parse()

	logger := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	ctrl.SetLogger(logger)
	klog.SetLogger(logger)

	err := d.run(ctrl.SetupSignalHandler(), ctrl.Options{
		LeaderElection:                *elect,
		LeaderElectionID:              d.Name,
		LeaderElectionReleaseOnCancel: true,
		PprofBindAddress:              *pprofAddress,
		HealthProbeBindAddress:        *healthAddress,
		Metrics: metrics.Options{
			BindAddress:    *metricsAddress,
			SecureServing:  true,
			FilterProvider: filters.WithAuthenticationAndAuthorization,
		},
	})
	if err != nil {
		logger.Error(err, "The operator stopped")
		os.Exit(1)
	}
}

func (d Definition) run(ctx context.Context, options ctrl.Options) error {
	cfg, err := ctrl.GetConfig()
	if err != nil {
		return fmt.Errorf("finding the cluster: %w", err)
	}
	namespace := os.Getenv("POD_NAMESPACE")
	options.LeaderElectionResourceLockInterface, err = d.newLeaseLock(cfg, namespace)
	if err != nil {
		return err
	}
	manager, err := d.NewManager(ctx, cfg, namespace, options)
	if err != nil {
		return err
	}
	if err := manager.AddHealthzCheck("ping", healthz.Ping); err != nil {
		return err
	}
	if err := manager.AddReadyzCheck("ping", healthz.Ping); err != nil {
		return err
	}
	return manager.Start(ctx)
}

// newLeaseLock returns the manager's usual lock, without the event that it writes at each start.
func (d Definition) newLeaseLock(cfg *rest.Config, namespace string) (resourcelock.Interface, error) {
	const renewDeadline = 10 * time.Second // The manager's default.
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	holder := resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())}
	return resourcelock.NewFromKubeconfig(resourcelock.LeasesResourceLock, namespace, d.Name, holder, cfg, renewDeadline)
}

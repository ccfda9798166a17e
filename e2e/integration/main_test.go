// Package integration tests the four operators on a real API server and controller manager, each with the
// RBAC that it ships with. A stub replaces the kubelet.
package integration

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/operator"
	"brolly.dev/brolly/internal/packaging"
	databasecontroller "brolly.dev/brolly/operators/database/controller"
	"brolly.dev/brolly/operators/server"
	"brolly.dev/brolly/operators/services"
	stackcontroller "brolly.dev/brolly/stack/controller"
)

const postgresImage, volumesImage = "example.com/postgresql:1", "example.com/volumes:1"

var (
	environment *envtest.Environment
	adminClient client.WithWatch
	operators   operatorRunner
)

func TestMain(m *testing.M) {
	ctrl.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	if err := runTests(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runTests(m *testing.M) error {
	programs := map[string]string{"etcd": "", "kube-apiserver": "", "kube-controller-manager": ""}
	for name := range programs {
		var err error
		if programs[name], err = exec.LookPath(name); err != nil {
			return fmt.Errorf("%s is missing: run these tests by make test-unit", name)
		}
	}
	environment = &envtest.Environment{CRDDirectoryPaths: []string{"../../config/crd"}, ControlPlaneStartTimeout: time.Minute}
	environment.ControlPlane.Etcd = &envtest.Etcd{Path: programs["etcd"]}
	environment.ControlPlane.GetAPIServer().Path = programs["kube-apiserver"]
	environment.ControlPlane.GetAPIServer().Configure().
		Append("enable-admission-plugins", "OwnerReferencesPermissionEnforcement").Set("service-cluster-ip-range", "10.0.0.0/16")
	config, err := environment.Start()
	defer func() { _ = environment.Stop() }() // It can fail with the servers running.
	if err != nil {
		return err
	}
	if adminClient, err = client.NewWithWatch(config, client.Options{Scheme: kube.Scheme, FieldValidation: "Strict"}); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	dir, err := os.MkdirTemp("", "brolly-api")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	kubeconfig := filepath.Join(dir, "kubeconfig")
	controllers := exec.CommandContext(ctx, programs["kube-controller-manager"], "--kubeconfig="+kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--kube-api-qps=1000", "--kube-api-burst=1000", "--controllers=deployment,replicaset,job,garbagecollector,namespace,pvc-protection,resourcequota")
	controllers.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := errors.Join(os.WriteFile(kubeconfig, environment.KubeConfig, 0o600), controllers.Start(), applyRBAC(ctx), startKubeletStub(ctx, config), operators.start()); err != nil {
		return err
	}
	defer operators.stop()
	if m.Run() != 0 {
		return errors.New("tests failed")
	}
	return nil
}

// applyRBAC applies config/default. The operators' pods are stubbed like all others, and the operators run in this process.
func applyRBAC(ctx context.Context) error {
	objects, err := packaging.Kustomize("../../config/default")
	for _, object := range objects {
		if object.GetKind() != "CustomResourceDefinition" {
			err = errors.Join(err, adminClient.Create(ctx, object))
		}
	}
	return err
}

// operatorRunner runs the operators, and records each write that they send.
type operatorRunner struct {
	stop   func()
	mutex  sync.Mutex
	writes []string
}

func (f *operatorRunner) start() error {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	f.stop = func() { cancel(); running.Wait() }
	for _, operator := range []operator.Definition{
		stackcontroller.New(volumesImage), server.Operator, services.Operator, databasecontroller.New(postgresImage),
	} {
		config := rest.CopyConfig(environment.Config)
		config.Impersonate.UserName = "system:serviceaccount:brolly-system:" + operator.Name
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return writeRecorder{f, next} })
		manager, err := operator.NewManager(ctx, config, "brolly-system", ctrl.Options{Metrics: metrics.Options{BindAddress: "0"}})
		if err != nil {
			return err
		}
		running.Go(func() {
			if err := manager.Start(ctx); err != nil {
				panic(err)
			}
		})
	}
	return nil
}

type writeRecorder struct {
	*operatorRunner
	next http.RoundTripper
}

func (r writeRecorder) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		r.mutex.Lock()
		r.writes = append(r.writes, request.Method+" "+request.URL.Path)
		r.mutex.Unlock()
	}
	return r.next.RoundTrip(request)
}

// listWrites returns the writes so far in a namespace.
func (f *operatorRunner) listWrites(namespace string) []string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	var writes []string
	for _, write := range f.writes {
		if strings.Contains(write, "/namespaces/"+namespace+"/") {
			writes = append(writes, write)
		}
	}
	return writes
}

// newSerialNamespace returns a namespace for a test that runs while no other does.
func newSerialNamespace(t *testing.T) *harness.TestNamespace {
	t.Helper()
	s := harness.NewTestNamespace(t, adminClient, 2*time.Minute, nil)
	// The API server is discarded. To delete a namespace takes hundreds of requests, and a test that waits for that
	// would queue behind all the others' namespaces.
	s.KeepNamespace = true
	return s
}

func newParallelNamespace(t *testing.T) *harness.TestNamespace {
	t.Helper()
	t.Parallel()
	return newSerialNamespace(t)
}

// externalSecret is a database that is available with no PostgreSQL behind it.
const externalSecret = `
	apiVersion: v1
	kind: Secret
	metadata: {name: outside}
	stringData: {uri: "postgres://app:hunter2hunter2@db.example.com/shop"}`

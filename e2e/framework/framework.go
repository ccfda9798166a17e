// Package framework has the helpers that the cluster tests and the benchmarks share. They need a cluster with Brolly
// installed, and a working directory two levels below the repository's root.
package framework

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/kube"
)

const (
	// SystemNamespace is the namespace of the operators.
	SystemNamespace = "brolly-system"
	// Timeout limits each wait and each command.
	Timeout = 4 * time.Minute
)

var (
	// RESTConfig is the configuration of AdminClient. Main sets both.
	RESTConfig *rest.Config
	// AdminClient has cluster-admin permissions.
	AdminClient client.Client
	// Registry is the address of the registry that has the test images.
	Registry = os.Getenv("REGISTRY")
	// SandboxScript is the sandbox's script, and is set only inside the sandbox's network.
	SandboxScript = os.Getenv("BROLLY_SANDBOX")
)

// Main connects to the cluster and runs the tests. Call it from TestMain.
func Main(m *testing.M) {
	ctrl.SetLogger(logr.Discard())
	err := errors.New("REGISTRY is not set: run these tests by make test-e2e")
	if Registry != "" {
		RESTConfig, err = ctrl.GetConfig()
	}
	if err == nil {
		AdminClient, err = client.New(RESTConfig, client.Options{Scheme: kube.Scheme, FieldValidation: "Strict"})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

// NewSerialNamespace returns a namespace for a test that runs while no other does. It enforces the restricted
// Pod Security level, unless podSecurityLevel gives another.
func NewSerialNamespace(tb testing.TB, podSecurityLevel ...string) *harness.TestNamespace {
	tb.Helper()
	level := append(podSecurityLevel, "restricted")[0]
	s := harness.NewTestNamespace(tb, AdminClient, Timeout, map[string]string{"pod-security.kubernetes.io/enforce": level})
	s.Replacer = strings.NewReplacer("example.com/", Registry+"/", "testapp:", Registry+"/testapp:")
	WaitForOperators(s, 1)
	return s
}

// WaitForOperators waits until each operator has exactly that many replicas, all of them ready.
func WaitForOperators(s *harness.TestNamespace, replicas int32) {
	s.Helper()
	for _, name := range v1.Operators {
		s.WaitUntil(fmt.Sprintf("%d of %s", replicas, name), func() error {
			var operator appsv1.Deployment
			if err := AdminClient.Get(s.Context(), client.ObjectKey{Namespace: SystemNamespace, Name: name}, &operator); err != nil {
				return err
			}
			if status := operator.Status; status.ReadyReplicas != replicas || status.Replicas != replicas {
				return fmt.Errorf("it has %d replicas, of which %d are ready", status.Replicas, status.ReadyReplicas)
			}
			return nil
		})
	}
}

// RequireSandbox skips a test that controls nodes, or needs to be inside the cluster's network.
func RequireSandbox(tb testing.TB) {
	tb.Helper()
	if SandboxScript == "" && os.Getenv("CI") != "" {
		tb.Fatal("this test needs the sandbox, and CI must skip none")
	} else if SandboxScript == "" {
		tb.Skip("this test needs the sandbox")
	}
}

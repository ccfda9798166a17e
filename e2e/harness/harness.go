// Package harness has what the integration tests, the cluster tests and the benchmarks share: a namespace for each test,
// manifests as users write them, and waiting on conditions.
package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
)

// TestNamespace is one test's namespace.
type TestNamespace struct {
	testing.TB
	Client    client.Client
	Namespace string
	// Timeout is how long any one wait may take.
	Timeout time.Duration
	// Replacer is applied to each manifest.
	Replacer *strings.Replacer
	// KeepNamespace makes the cleanup delete only the Stacks and the Databases.
	KeepNamespace bool
}

// NewTestNamespace makes a namespace, which is deleted when the test ends, unless that has failed and KEEP is set.
func NewTestNamespace(tb testing.TB, c client.Client, timeout time.Duration, labels map[string]string) *TestNamespace {
	tb.Helper()
	name := strings.ToLower(regexp.MustCompile(`^Test|[^A-Za-z]`).ReplaceAllString(tb.Name(), ""))
	namespace := &corev1.Namespace{GenerateName: name[:min(len(name), 24)] + "-", Labels: labels}
	s := &TestNamespace{TB: tb, Timeout: timeout, Replacer: strings.NewReplacer()}
	s.Must(c.Create(tb.Context(), namespace))
	s.Namespace, s.Client = namespace.Name, client.NewNamespacedClient(c, namespace.Name)
	tb.Cleanup(func() {
		if tb.Failed() {
			s.logDiagnostics()
			if os.Getenv("KEEP") != "" {
				return
			}
		}
		// The namespace controller would get to these only after half of the pods' grace period.
		ctx := context.Background()
		err := errors.Join(s.Client.DeleteAllOf(ctx, &v1.Stack{}), s.Client.DeleteAllOf(ctx, &v1.Database{}))
		if !s.KeepNamespace {
			err = errors.Join(err, client.IgnoreNotFound(c.Delete(ctx, namespace)))
		}
		if err != nil {
			tb.Error(err)
		}
	})
	return s
}

// RunSubtest runs a subtest in this namespace, so that several cases share one setup. If it fails, the test ends.
func (s *TestNamespace) RunSubtest(name string, run func(s *TestNamespace)) {
	s.Helper()
	passed := s.TB.(*testing.T).Run(name, func(t *testing.T) {
		subtest := *s
		subtest.TB = t
		run(&subtest)
	})
	if !passed {
		s.FailNow()
	}
}

// Must ends the test on an error.
func (s *TestNamespace) Must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// ExpectEqual fails the test unless the two are equal.
func ExpectEqual[T comparable](tb testing.TB, description string, actual, expected T) {
	tb.Helper()
	if actual != expected {
		tb.Errorf("%s: expected %v, actual %v", description, expected, actual)
	}
}

// TryApply applies the documents of a manifest, as `kubectl apply --server-side` does.
func (s *TestNamespace) TryApply(manifest string, options ...client.ApplyOption) error {
	// Manifests in tests are indented with tabs, which YAML forbids.
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(s.Replacer.Replace(strings.ReplaceAll(manifest, "\t", ""))))
	for {
		object := &unstructured.Unstructured{}
		if err := decoder.Decode(&object.Object); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		} else if object.Object == nil {
			continue
		}
		if object.GetAPIVersion() == "" {
			object.SetAPIVersion(v1.GroupVersion.String())
		}
		if namespaced, err := s.Client.IsObjectNamespaced(object); err != nil {
			return err
		} else if namespaced {
			object.SetNamespace(s.Namespace)
		}
		err := s.Client.Apply(s.Context(), client.ApplyConfigurationFromUnstructured(object), append(options, client.FieldOwner("user"), client.ForceOwnership)...)
		if err != nil {
			return err
		}
	}
}

// Apply is TryApply for a manifest that is valid.
func (s *TestNamespace) Apply(manifest string) {
	s.Helper()
	s.Must(s.TryApply(manifest))
}

// BuildStack returns the manifest of a Stack named shop. Its spec may have any indentation.
func BuildStack(spec string) string {
	return "kind: Stack\nmetadata: {name: shop}\nspec:\n  " + strings.ReplaceAll(strings.TrimSpace(spec), "\n", "\n  ") + "\n"
}

// Object is a pointer to a kind's type.
type Object[T any] interface {
	*T
	client.Object
}

// Find returns an object, or nil if there is none.
func Find[T any, P Object[T]](s *TestNamespace, name string) P {
	s.Helper()
	object := P(new(T))
	found, err := kube.Find(s.Context(), s.Client, "", name, object)
	if s.Must(err); !found {
		return nil
	}
	return object
}

// Get returns an object, and waits for it to exist.
func Get[T any, P Object[T]](s *TestNamespace, name string) P {
	s.Helper()
	return WaitForObject[T, P](s, name, "exist", func(P) bool { return true })
}

// WaitForObject waits for an object to exist and to satisfy a condition, and returns it.
func WaitForObject[T any, P Object[T]](s *TestNamespace, name, description string, condition func(P) bool) P {
	s.Helper()
	var object P
	s.WaitUntil(fmt.Sprintf("%s %s to %s", kube.KindName(P(new(T))), name, description), func() error {
		object = P(new(T))
		if err := s.Client.Get(s.Context(), client.ObjectKey{Name: name}, object); err != nil || condition(object) {
			return err
		}
		if resource, ok := any(object).(v1.Resource); ok {
			return fmt.Errorf("its status is %+v", status.FromConditions(resource))
		}
		return errors.New("the condition is false")
	})
	return object
}

// WaitForDeletion waits for an object not to exist.
func WaitForDeletion[T any, P Object[T]](s *TestNamespace, name string) {
	s.Helper()
	s.WaitFor(kube.KindName(P(new(T)))+" "+name+" to be deleted", func() bool { return Find[T, P](s, name) == nil })
}

// Patch sends a merge patch, written in YAML.
func Patch[T any, P Object[T]](s *TestNamespace, name, patch string) {
	s.Helper()
	encoded, err := yaml.ToJSON([]byte("---\n" + s.Replacer.Replace(patch)))
	s.Must(err)
	object := P(new(T))
	object.SetName(name)
	s.Must(s.Client.Patch(s.Context(), object, client.RawPatch(types.MergePatchType, encoded), client.FieldOwner("editor")))
}

// Delete deletes an object.
func Delete[T any, P Object[T]](s *TestNamespace, name string, options ...client.DeleteOption) {
	s.Helper()
	object := P(new(T))
	object.SetName(name)
	s.Must(s.Client.Delete(s.Context(), object, options...))
}

// WaitUntil waits for a check to pass.
func (s *TestNamespace) WaitUntil(description string, check func() error) {
	s.Helper()
	var lastErr error
	err := wait.PollUntilContextTimeout(s.Context(), max(s.Timeout/1000, 20*time.Millisecond), s.Timeout, true, func(context.Context) (bool, error) {
		lastErr = check()
		return lastErr == nil, nil
	})
	if err != nil {
		s.Fatalf("timed out after %s waiting for %s: %v", s.Timeout, description, lastErr)
	}
}

// WaitFor waits for a condition to hold.
func (s *TestNamespace) WaitFor(description string, condition func() bool) {
	s.Helper()
	s.WaitUntil(description, func() error {
		if !condition() {
			return errors.New("the condition is false")
		}
		return nil
	})
}

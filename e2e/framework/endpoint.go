package framework

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"brolly.dev/brolly/e2e/harness"
)

// Endpoint is a base URL and the HTTP client that reaches it.
type Endpoint struct {
	Namespace *harness.TestNamespace
	Client    *http.Client
	BaseURL   string
}

// NewServiceEndpoint reaches a Service's first port: directly in the sandbox, and else through the API server.
func NewServiceEndpoint(s *harness.TestNamespace, name string) Endpoint {
	s.Helper()
	spec := harness.Get[corev1.Service](s, name).Spec
	if SandboxScript != "" {
		return Endpoint{s, &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}, fmt.Sprintf("http://%s:%d", spec.ClusterIP, spec.Ports[0].Port)}
	}
	proxy, err := rest.HTTPClientFor(RESTConfig)
	s.Must(err)
	return Endpoint{s, proxy, fmt.Sprintf("%s/api/v1/namespaces/%s/services/%s:%d/proxy", RESTConfig.Host, s.Namespace, name, spec.Ports[0].Port)}
}

// NewIngressEndpoint reaches a URL through the sandbox's Traefik, whatever its host.
func NewIngressEndpoint(s *harness.TestNamespace, base string) Endpoint {
	RequireSandbox(s)
	return Endpoint{s, &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		_, port, _ := net.SplitHostPort(address)
		return new(net.Dialer).DialContext(ctx, network, "127.0.0.1:"+port)
	}}}, base}
}

// ReadResponse returns the body of a response, and an error unless its status is 200.
func ReadResponse(response *http.Response, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %.300s", response.Status, body)
	}
	return string(body), err
}

// TryGet sends one GET request, with query as the parameter q.
func (e Endpoint) TryGet(path string, query ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Second)
	defer cancel()
	if query != nil {
		path += "?" + url.Values{"q": query}.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.BaseURL+path, nil)
	if err != nil {
		return "", err
	}
	return ReadResponse(e.Client.Do(request)) //nolint:bodyclose // ReadResponse closes it.
}

// Get waits for a request to succeed, as a proxy may not know a new pod yet.
func (e Endpoint) Get(path string) (body string) {
	e.Namespace.Helper()
	e.Namespace.WaitUntil(e.BaseURL+path, func() (err error) { body, err = e.TryGet(path); return err })
	return body
}

// WaitForResponse waits for a request to return the expected body.
func (e Endpoint) WaitForResponse(expected, path string, query ...string) {
	e.Namespace.Helper()
	e.Namespace.WaitUntil(e.BaseURL+path, func() error {
		actual, err := e.TryGet(path, query...)
		if err == nil && actual != expected {
			err = fmt.Errorf("expected %q, actual %q", expected, actual)
		}
		return err
	})
}

// StartLoad sends requests without pause. The function that it returns stops that, and fails the test
// if any request failed.
func (e Endpoint) StartLoad(path string) (stop func()) {
	e.Namespace.Helper()
	e.Get(path)
	ctx, cancel := context.WithCancel(e.Namespace.Context())
	var running sync.WaitGroup
	var sent int
	var failures []string
	running.Go(func() {
		for tick := time.Tick(40 * time.Millisecond); ctx.Err() == nil; <-tick {
			sent++
			if _, err := e.TryGet(path); err != nil {
				failures = append(failures, time.Now().Format(time.TimeOnly)+" "+err.Error())
			}
		}
	})
	return func() {
		e.Namespace.Helper()
		cancel()
		running.Wait()
		if e.Namespace.Logf("%d requests, %d failed", sent, len(failures)); len(failures) > 0 || sent == 0 {
			e.Namespace.Errorf("the first failures: %q", failures[:min(len(failures), 5)])
		}
	}
}

// WaitForPodTermination waits for a namespace's old pods to end, as that is when requests would be dropped.
func WaitForPodTermination(s *harness.TestNamespace) {
	s.Helper()
	s.WaitFor("old pods to end", func() bool {
		var all corev1.PodList
		s.Must(s.Client.List(s.Context(), &all))
		return !slices.ContainsFunc(all.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	})
}

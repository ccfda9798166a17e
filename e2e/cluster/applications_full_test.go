//go:build e2e && full

package cluster

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/operators/database/pki"
)

// signIn fills in Miniflux's form, and returns the page that follows.
func signIn(miniflux framework.Endpoint, password string) string {
	miniflux.Namespace.Helper()
	jar, err := cookiejar.New(nil)
	miniflux.Namespace.Must(err)
	miniflux.Client.Jar = jar
	csrf := regexp.MustCompile(`name="csrf" value="([^"]+)"`).FindStringSubmatch(miniflux.Get("/"))[1]
	page, err := framework.ReadResponse(miniflux.Client.PostForm(miniflux.BaseURL+"/login", url.Values{"csrf": {csrf}, "username": {"admin"}, "password": {password}}))
	miniflux.Namespace.Must(err)
	return page
}

func TestMinifluxKeepsItsDataAndUpgrades(t *testing.T) {
	framework.RequireSandbox(t)
	s := newParallelNamespace(t)
	host := s.Namespace + ".test"
	bundle, _, err := pki.Renew(nil, []string{host}, time.Now())
	s.Must(err)
	s.Must(s.Client.Create(t.Context(), &corev1.Secret{Name: "miniflux-tls", Data: bundle}))
	admin := func(password string) {
		s.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: miniflux-admin}, stringData: {ADMIN_USERNAME: admin, ADMIN_PASSWORD: ` + password + `}}`)
	}
	manifest := strings.NewReplacer("docker.io/miniflux/", "example.com/", "feeds.example.com", host).Replace(readSample(s, "miniflux"))
	start := func(manifest string) framework.Endpoint {
		s.Apply(manifest)
		miniflux := framework.NewIngressEndpoint(s, harness.WaitForState[v1.Stack](s, "miniflux", v1.Ready, "").Status.URL)
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(bundle[pki.CACert])
		miniflux.Client.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: roots}
		return miniflux
	}
	const signedIn = "/logout"
	admin("first-password")
	miniflux := start(manifest)
	harness.ExpectEqual(t, "URL", miniflux.BaseURL, "https://"+host)
	harness.ExpectEqual(t, "a wrong password signs in", strings.Contains(signIn(miniflux, "wrong"), signedIn), false)
	harness.ExpectEqual(t, "the password signs in", strings.Contains(signIn(miniflux, "first-password"), signedIn), true)

	// On an empty database, Miniflux would create the user with the second password.
	harness.Delete[v1.Stack](s, "miniflux")
	harness.WaitForDeletion[v1.Stack](s, "miniflux")
	admin("second-password")
	miniflux = start(manifest)
	harness.ExpectEqual(t, "the old password signs in", strings.Contains(signIn(miniflux, "first-password"), signedIn), true)

	stop := miniflux.StartLoad("/healthcheck")
	miniflux = start(strings.ReplaceAll(manifest, "2.3.5", "2.3.6"))
	framework.WaitForPodTermination(s)
	stop()
	s.WaitForEvent("JobSucceeded", "miniflux-migration-3") // The recreated Stack has continued its history.
	image, _, _ := strings.Cut(s.ListPods(v1.LabelComponent, "server")[0].Spec.Containers[0].Image, "@")
	harness.ExpectEqual(t, "image", image, framework.Registry+"/miniflux:2.3.6")
	harness.ExpectEqual(t, "the password signs in after the upgrade", strings.Contains(signIn(miniflux, "first-password"), signedIn), true)
}

func TestRedisKeepsItsDataOverARestart(t *testing.T) {
	framework.RequireSandbox(t)
	s := newParallelNamespace(t)
	spec := `
		volumes: [{name: redis, size: 1Gi}]
		services:
		- {name: redis, image: example.com/redis:8, port: 6379, scheme: redis, standalone: true, securityContext: {fsGroup: 999},
		   args: [--dir, /data, --appendonly, "yes", --protected-mode, "no", --loglevel, %s], mounts: [{name: redis, path: /data}]}`
	expectReply := func(command, expected string) {
		s.WaitUntil(command, func() error {
			conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(t.Context(), "tcp", harness.Get[corev1.Service](s, "shop-redis").Spec.ClusterIP+":6379")
			if err != nil {
				return err
			}
			defer func() { _ = conn.Close() }()
			_, _ = fmt.Fprintf(conn, "%s\r\n", command)
			if actual, err := bufio.NewReader(conn).ReadString('\n'); actual != expected+"\r\n" {
				return fmt.Errorf("the reply is %q: %w", actual, err)
			}
			return nil
		})
	}
	s.RunStack(fmt.Sprintf(spec, "notice"))
	harness.ExpectEqual(t, "strategy", harness.Get[appsv1.Deployment](s, "shop-redis").Spec.Strategy.Type, appsv1.RecreateDeploymentStrategyType)
	expectReply("SET kept yes", "+OK")
	before := s.GetPodIDs("redis")
	s.RunStack(fmt.Sprintf(spec, "warning"))
	harness.ExpectEqual(t, "the pod is the same", s.GetPodIDs("redis") == before, false)
	expectReply("STRLEN kept", ":3")
}

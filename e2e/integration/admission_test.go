package integration

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/digest"
)

// installMutatingWebhook applies a JSON patch, by resource, to each object that is created in the namespace.
func installMutatingWebhook(s *harness.TestNamespace, patches map[string]string) {
	s.Helper()
	patches["configmaps"] = `[{"op": "add", "path": "/metadata/generateName", "value": "mutated"}]`
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			s.Error(err)
			return
		}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		if patch := patches[review.Request.Resource.Resource]; patch != "" {
			review.Response.Patch, review.Response.PatchType = []byte(patch), new(admissionv1.PatchTypeJSONPatch)
		}
		_, _ = w.Write(digest.Marshal(review))
	}))
	s.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	s.Apply(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: %[1]s}, webhooks: [{
		name: mutate.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: %[2]q, caBundle: %[3]s},
		namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}},
		rules: [{operations: [CREATE], apiGroups: ["", apps], apiVersions: [v1], resources: [configmaps, statefulsets, persistentvolumeclaims]}]}]}`,
		s.Namespace, server.URL, digest.Marshal(authority)))
	s.Cleanup(func() {
		s.Must(adminClient.Delete(context.Background(), &registrationv1.MutatingWebhookConfiguration{Name: s.Namespace}))
	})
	s.WaitFor("the webhook to be in effect", func() bool {
		probe := &corev1.ConfigMap{Name: "probe"}
		return s.Client.Create(s.Context(), probe, client.DryRunAll) == nil && probe.GenerateName == "mutated"
	})
}

// It is serial because a parallel test deletes the CRD of PodMonitors, and the operator then deletes its own.
func TestMutatedObjectsAreCreatedOnce(t *testing.T) {
	s := newSerialNamespace(t)
	installMutatingWebhook(s, map[string]string{
		"statefulsets":           `[{"op": "add", "path": "/spec/volumeClaimTemplates/0/metadata/labels/team", "value": "a"}]`,
		"persistentvolumeclaims": `[{"op": "add", "path": "/spec/storageClassName", "value": ""}]`,
	})
	s.Apply(`{kind: Database, metadata: {name: db}, spec: {storage: {storageClassName: requested}}}`)
	created := harness.Get[appsv1.StatefulSet](s, "db").UID

	// An update must keep the mutated template of claims, which is immutable.
	harness.Patch[v1.Database](s, "db", `spec: {instances: 2}`)
	set := harness.WaitForObject(s, "db", "have two replicas", func(set *appsv1.StatefulSet) bool { return *set.Spec.Replicas == 2 })
	harness.ExpectEqual(t, "the StatefulSet", set.UID, created)
	for _, write := range operators.listWrites(s.Namespace) {
		if strings.HasPrefix(write, http.MethodDelete) {
			t.Fatalf("the operator works against the webhook: %s", write)
		}
	}
}

func TestARejectedObjectDoesNotStopTheOthers(t *testing.T) {
	s := newParallelNamespace(t)
	s.RunStack(`server: {image: a, port: 80}`)
	s.Apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {persistentvolumeclaims: 0}}}`)
	harness.WaitForObject(s, "team", "be enforced", func(quota *corev1.ResourceQuota) bool { return len(quota.Status.Used) > 0 })

	s.Apply(harness.BuildStack(`{volumes: [{name: unused, size: 1Gi}], server: {image: b, port: 80}}`))
	harness.WaitForObject(s, "shop", "release revision 2", func(stack *v1.Stack) bool { return stack.Status.Revision == 2 })
	s.WaitForStackStalled("exceeded quota: team")
}

func TestNothingStopsForAPodThatAdmissionRejects(t *testing.T) {
	s := newParallelNamespace(t)
	s.Apply(externalSecret)
	s.Apply(`{apiVersion: v1, kind: LimitRange, metadata: {name: team}, spec: {limits: [{type: Container, max: {memory: 1Gi}}]}}`)
	spec := func(serverMemory, migrationMemory string) string {
		return `{database: {external: {secretName: outside}}, server: {image: a, port: 80, strategy: Recreate, resources: {limits: {memory: ` + serverMemory + `}}},
			migration: {args: [` + serverMemory + migrationMemory + `], resources: {limits: {memory: ` + migrationMemory + `}}}}`
	}
	s.RunStack(spec("100Mi", "100Mi"))
	pods := s.GetPodIDs("server")

	for _, rejected := range []string{spec("2Gi", "100Mi"), spec("200Mi", "2Gi")} {
		s.Apply(harness.BuildStack(rejected))
		stack := s.WaitForStackStalled("maximum memory usage per Container is 1Gi")
		harness.ExpectEqual(t, "step", stack.Status.Release.Step, "RolledBack")
		harness.ExpectEqual(t, "the server's pods", s.GetPodIDs("server"), pods)
	}
}

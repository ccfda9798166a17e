package integration

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/status"
)

func TestMissingOrOldOperatorChangesNothing(t *testing.T) {
	s := newSerialNamespace(t)
	stack := s.RunStack(`server: {image: i, port: 80}`)
	harness.ExpectEqual(t, "the operators are current", meta.IsStatusConditionTrue(stack.Status.Conditions, v1.OperatorsCurrent) && len(stack.Status.Operators) == 4, true)
	system := *s
	system.Client = client.NewNamespacedClient(adminClient, "brolly-system")
	label := func(operator, key, value string) {
		harness.Patch[appsv1.Deployment](&system, operator, `spec: {template: {metadata: {labels: {`+key+`: `+value+`}}}}`)
	}

	label(v1.StackOperator, v1.LabelVersion, "9.9.0")
	s.WaitForStackStalled("the operator brolly-server is at " + stack.Status.Operators[v1.ServerOperator] + ", which is too old")
	s.Apply(harness.BuildStack(`server: {image: j, port: 80}`))
	s.WaitForStackStalled("nothing is changed until then")
	harness.ExpectEqual(t, "image", getContainer(s, "shop-server").Image, "i")
	label(v1.StackOperator, v1.LabelVersion, stack.Status.Operators[v1.StackOperator])
	s.WaitForStackReady()

	// Only those that it needs count.
	services := harness.Get[appsv1.Deployment](&system, v1.ServicesOperator)
	harness.Delete[appsv1.Deployment](&system, v1.ServicesOperator)
	harness.WaitForObject(s, "shop", "know of three operators", func(stack *v1.Stack) bool { return len(stack.Status.Operators) == 3 })
	s.WaitForStackReady()
	s.Apply(harness.BuildStack(`{server: {image: k, port: 80}, services: [{name: cart, image: i}]}`))
	s.WaitForStackStalled("the operator brolly-services is not installed")
	harness.ExpectEqual(t, "image", getContainer(s, "shop-server").Image, "j")
	services.ResourceVersion = ""
	s.Must(adminClient.Create(t.Context(), services))
	s.WaitForStackReady()
}

func TestATransientRBACErrorFailsNoRelease(t *testing.T) {
	s := newSerialNamespace(t)
	s.RunStack(`server: {image: i, port: 80}`)
	// An API server that is starting knows no role yet.
	var role rbacv1.ClusterRole
	s.Must(adminClient.Get(t.Context(), client.ObjectKey{Name: v1.StackOperator}, &role))
	rules := role.DeepCopy().Rules
	for i, rule := range role.Rules {
		role.Rules[i].Resources = strings.Fields(strings.Replace(strings.Join(rule.Resources, " "), "namespaces", "nothing", 1))
	}
	s.Must(adminClient.Update(t.Context(), &role))
	s.WaitFor("the permission to be revoked", func() bool {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: "system:serviceaccount:brolly-system:" + v1.StackOperator, ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "get", Resource: "namespaces"},
		}}
		return adminClient.Create(t.Context(), review) == nil && !review.Status.Allowed
	})
	s.Apply(harness.BuildStack(`{server: {image: j, port: 80}, migration: {args: [migrate]}}`))
	refused := harness.WaitForState[v1.Stack](s, "shop", v1.Reconciling, `cannot get resource "namespaces"`)
	harness.ExpectEqual(t, "reason", status.FromConditions(refused).Reason, "Retrying")
	role.Rules = rules
	s.Must(adminClient.Update(t.Context(), &role))
	harness.ExpectEqual(t, "revision", s.WaitForStackReady().Status.Revision, 2)
}

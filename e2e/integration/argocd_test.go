package integration

import (
	"os"
	"testing"

	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/testkit"
)

func toLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			table.RawSetString(key, toLua(state, child))
		}
	case []any:
		for _, item := range value {
			table.Append(toLua(state, item))
		}
	case int64:
		return lua.LNumber(value)
	case string:
		return lua.LString(value)
	}
	return table
}

// Argo CD runs its checks in this same interpreter.
func TestArgoCDHealthCheck(t *testing.T) {
	s := newParallelNamespace(t)
	patch, err := os.ReadFile("../../config/argocd/health.yaml")
	s.Must(err)
	getHealth := func(stack *v1.Stack) string {
		state := lua.NewState()
		defer state.Close()
		object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(stack)
		s.Must(err)
		state.SetGlobal("obj", toLua(state, object))
		s.Must(state.DoString(testkit.Decode[corev1.ConfigMap](t, string(patch)).Data["resource.customizations.health.brolly.dev_Stack"]))
		return state.GetField(state.Get(-1), "status").String() + ": " + state.GetField(state.Get(-1), "message").String()
	}
	s.Apply(harness.BuildStack(`server: {image: slow, port: 80}`))
	harness.ExpectEqual(t, "starting", getHealth(harness.WaitForState[v1.Stack](s, "shop", v1.Reconciling, "rolling out")), "Progressing: server: rolling out")
	s.Apply(harness.BuildStack(`server: {image: missing, port: 80}`))
	harness.ExpectEqual(t, "stalled", getHealth(s.WaitForStackStalled("pull")), "Degraded: server: cannot pull image missing")
	stack := s.RunStack(`server: {image: i, port: 80}`)
	harness.ExpectEqual(t, "ready", getHealth(stack), "Healthy: 1 component ready")
	stack.Generation++
	harness.ExpectEqual(t, "just edited", getHealth(stack), "Progressing: waiting for the operator")
	harness.Patch[v1.Stack](s, "shop", `spec: {paused: true}`)
	stack = harness.WaitForObject(s, "shop", "be paused", func(stack *v1.Stack) bool { return meta.IsStatusConditionTrue(stack.Status.Conditions, v1.Paused) })
	harness.ExpectEqual(t, "paused", getHealth(stack)[:10], "Suspended:")
}

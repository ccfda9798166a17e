package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/install"
	"brolly.dev/brolly/internal/packaging"
	"brolly.dev/brolly/internal/status"
)

const (
	postgresImage   = "example.com/postgresql:1"
	firstImage      = "example.com/app:1"
	secondImage     = "example.com/app:2"
	systemNamespace = "brolly-system"
)

// contender is one implementation that the benchmark compares.
type contender struct {
	*controlPlane
	name string
	// operators names its processes.
	operators []string
	// apply creates a stack, or changes its image, and countReady counts those that report readiness.
	apply      func(i int, image string) error
	countReady func() int
}

func (p *controlPlane) apply(object client.Object) error {
	return p.Patch(p.ctx, object, client.RawPatch(types.ApplyPatchType, digest.Marshal(install.Fields(object))), client.FieldOwner("user"), client.ForceOwnership)
}

func buildStack(i int, image string) *v1.Stack {
	part := v1.Part{Image: image, Port: 8080}
	return &v1.Stack{
		APIVersion: v1.GroupVersion.String(), Kind: "Stack", Namespace: getNamespaceName(i), Name: getStackName(i),
		Spec: v1.StackSpec{
			Server: &v1.StackServer{Part: part}, Database: &v1.Postgres{},
			Services: []v1.StackService{{Name: "cart", Part: part}, {Name: "catalog", Part: part}, {Name: "payments", Part: part}},
		},
	}
}

// newBrollyContender runs the four programs as config/default has them: with their own RBAC, and their default settings.
func newBrollyContender(count int) *contender {
	p := newControlPlane("config/crd", count)
	for _, object := range mustValue(packaging.Kustomize("config/default")) {
		if object.GetKind() != "CustomResourceDefinition" {
			must(p.Create(p.ctx, object))
		}
	}
	p.startOperators()
	return &contender{p, "Brolly", v1.Operators, func(i int, image string) error { return p.apply(buildStack(i, image)) }, func() (count int) {
		var all v1.StackList
		must(p.cache.List(p.ctx, &all, client.UnsafeDisableDeepCopy))
		for i := range all.Items {
			if status.FromConditions(&all.Items[i]).IsReady() {
				count++
			}
		}
		return count
	}}
}

// startOperators returns when each says that it is ready, and holds its lease.
func (p *controlPlane) startOperators() {
	must(errors.Join(os.Setenv("POD_NAMESPACE", systemNamespace), os.Setenv("RELATED_IMAGE_POSTGRESQL", postgresImage),
		os.Setenv("RELATED_IMAGE_VOLUMES", "example.com/volumes:1")))
	startTime := time.Now()
	for i, name := range v1.Operators {
		token := mustValue(p.core.CoreV1().ServiceAccounts(systemNamespace).CreateToken(p.ctx, name, &authenticationv1.TokenRequest{
			Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(24 * 3600))},
		}, metav1.CreateOptions{}))
		p.startProcess(name, "dist/fleet/"+name, p.writeKubeconfig(name, token.Status.Token),
			fmt.Sprint("--metrics-address=127.0.0.1:", 8440+i), fmt.Sprint("--health-address=127.0.0.1:", 8080+i), fmt.Sprint("--pprof-address=127.0.0.1:", 6060+i))
	}
	p.waitForCount(startTime, "operators", len(v1.Operators), func() (ready int) {
		for i, name := range v1.Operators {
			var lease coordinationv1.Lease
			response, err := http.Get(fmt.Sprintf("http://127.0.0.1:%d/readyz", 8080+i))
			if err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK &&
				p.Get(p.ctx, client.ObjectKey{Namespace: systemNamespace, Name: name}, &lease) == nil && lease.Spec.AcquireTime.After(startTime) {
				ready++
			}
		}
		return ready
	})
}

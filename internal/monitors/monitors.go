// Package monitors makes the Prometheus Operator's resources, where and when the cluster has its CRDs.
//
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=list;watch
package monitors

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/config"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/reconciler"
	"brolly.dev/brolly/internal/status"
)

// PortName is the name of a port that serves metrics.
const PortName = "metrics"

// NewCRDMetadata returns the empty metadata of CustomResourceDefinitions, which says which kinds there are.
func NewCRDMetadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}
}

func getCRDName(plural string) string { return plural + "." + monitoringv1.SchemeGroupVersion.Group }

// PodMonitorCRD is what a resource refers to if it would have a PodMonitor.
var PodMonitorCRD = objectmeta.Reference{Kind: NewCRDMetadata().Kind, Name: getCRDName(monitoringv1.PodMonitorName)}

func isDefined(ctx context.Context, c *reconciler.Client, name string) (bool, error) {
	crd := NewCRDMetadata()
	found, err := kube.Find(ctx, c, "", name, crd)
	return found && crd.DeletionTimestamp == nil, err
}

// BuildPodMonitors returns a PodMonitor for the pods with the labels, if the cluster has that kind. The time is
// when to ask again, while the API server has the CRD and does not serve it yet.
func BuildPodMonitors(ctx context.Context, c *reconciler.Client, name string, selector map[string]string) ([]client.Object, time.Duration, error) {
	if found, err := isDefined(ctx, c, PodMonitorCRD.Name); !found {
		return nil, 0, err
	}
	monitor := &monitoringv1.PodMonitor{Name: name, Spec: monitoringv1.PodMonitorSpec{
		Selector:            metav1.LabelSelector{MatchLabels: selector},
		PodTargetLabels:     []string{v1.LabelStack, v1.LabelComponent},
		PodMetricsEndpoints: []monitoringv1.PodMetricsEndpoint{{Port: new(PortName)}},
	}}
	if served, err := c.IsInstalled(ctx, monitor); !served {
		return nil, 2 * time.Second, err
	}
	return []client.Object{monitor}, 0, nil
}

// MonitorOperator applies the operator's own ServiceMonitor and alerts. They cannot be in its bundle, which
// would fail to install where their CRDs are absent.
func MonitorOperator(c *reconciler.Client) error {
	operator := c.Operator
	var rules monitoringv1.PrometheusRuleSpec
	if err := yaml.UnmarshalStrict(config.Rules, &rules); err != nil {
		return err
	}
	rules.Groups = slices.DeleteFunc(rules.Groups, func(group monitoringv1.RuleGroup) bool { return group.Name != operator })
	return c.AddTask(reconciler.Task{Name: "monitoring", Kinds: []client.Object{NewCRDMetadata()}, Run: func(ctx context.Context) (status.Outcome, error) {
		for plural, object := range map[string]client.Object{
			monitoringv1.ServiceMonitorName: buildServiceMonitor(operator), monitoringv1.PrometheusRuleName: &monitoringv1.PrometheusRule{Spec: *rules.DeepCopy()},
		} {
			found, err := isDefined(ctx, c, getCRDName(plural))
			if found {
				err = applyForOperator(ctx, c, operator, object)
			}
			if err != nil {
				return status.Outcome{}, err
			}
		}
		return status.RequeueAfter(10 * time.Minute), nil // A watch of each kind would cost more than this does.
	}})
}

// applyForOperator applies an object as a dependent of the operator's Service, so that it is deleted when the operator is removed.
func applyForOperator(ctx context.Context, c *reconciler.Client, operator string, object client.Object) error {
	service := &corev1.Service{}
	if found, err := kube.Find(ctx, c.Live, c.Namespace, operator, service); !found {
		return cmp.Or(err, fmt.Errorf("there is no Service %s to monitor", operator))
	}
	object.SetName(operator)
	object.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "v1", Kind: "Service", Name: operator, UID: service.UID}})
	return c.ApplyRetained(ctx, service, object)
}

func buildServiceMonitor(operator string) *monitoringv1.ServiceMonitor {
	endpoint := monitoringv1.Endpoint{ //nolint:gosec // It has a path, and no token.
		Port: PortName, Scheme: new(monitoringv1.Scheme("https")),
		HonorLabels:     true,                                                   // A series' namespace is that of its resource.
		BearerTokenFile: "/var/run/secrets/kubernetes.io/serviceaccount/token",  //nolint:staticcheck // Any other way needs a token that never expires.
		TLSConfig:       &monitoringv1.TLSConfig{InsecureSkipVerify: new(true)}, // Each pod signs its own certificate.
	}
	return &monitoringv1.ServiceMonitor{Spec: monitoringv1.ServiceMonitorSpec{
		Selector: metav1.LabelSelector{MatchLabels: map[string]string{v1.LabelName: operator}}, Endpoints: []monitoringv1.Endpoint{endpoint},
	}}
}

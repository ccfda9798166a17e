package specs

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/patroni"
)

// monitoringLabel, set to "true" on a namespace, lets its pods read the instances' metrics.
const monitoringLabel = "brolly.dev/monitoring"

func newServicePort(name string, port int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Protocol: corev1.ProtocolTCP, Port: port, TargetPort: intstr.FromInt32(port)}
}

// BuildPatroniService returns the Service of one of Patroni's Endpoints. The leader's receives the writes. It has no
// selector, because a primary that has crashed keeps its role label.
func BuildPatroniService(database, suffix string) *corev1.Service {
	service := &corev1.Service{Name: database + suffix}
	if suffix == patroni.Leader {
		service.Spec.Ports = []corev1.ServicePort{
			newServicePort(agentapi.PortName, agentapi.PostgresPort), newServicePort(agentapi.BackrestPortName, agentapi.BackrestPort),
		}
	} else {
		service.Spec.ClusterIP = corev1.ClusterIPNone
	}
	return service
}

// BuildReadOnlyService returns the Service of the replicas.
func BuildReadOnlyService(database string) *corev1.Service {
	return &corev1.Service{Name: database + ReadOnlySuffix, Spec: corev1.ServiceSpec{
		Selector: labels.Merge(GetInstanceSelector(database), labels.Set{agentapi.LabelRole: "replica"}),
		Ports:    []corev1.ServicePort{newServicePort(agentapi.PortName, agentapi.PostgresPort)},
	}}
}

// BuildRepositoryHostService returns the Service of the repository host.
func BuildRepositoryHostService(database string) *corev1.Service {
	return &corev1.Service{Name: database + agentapi.RepositoryHostSuffix, Spec: corev1.ServiceSpec{
		Selector: GetRepositoryHostSelector(database),
		Ports: []corev1.ServicePort{
			newServicePort(agentapi.BackrestPortName, agentapi.BackrestPort), newServicePort("agent", agentapi.AgentPort),
		},
	}}
}

// BuildNetworkPolicy admits the database's clients, its own pods, the operator, bootstrap pods and monitoring.
func BuildNetworkPolicy(database *v1.Database, operatorNamespace string) *networkingv1.NetworkPolicy {
	type peers = []networkingv1.NetworkPolicyPeer
	own := newLabelSelector(v1.LabelDatabase, database.Name)
	clients := append(peers{{PodSelector: newLabelSelector(v1.LabelDatabaseClient, database.Name)}}, database.Spec.AllowFrom...)
	internal := peers{{PodSelector: own}, {
		NamespaceSelector: newLabelSelector(corev1.LabelMetadataName, operatorNamespace),
		PodSelector:       newLabelSelector(v1.LabelName, v1.DatabaseOperator),
	}}
	backupClients := peers{{PodSelector: newLabelSelector(v1.LabelBackupClient, database.Name)}}
	monitoring := peers{{NamespaceSelector: newLabelSelector(monitoringLabel, "true")}}
	return &networkingv1.NetworkPolicy{Name: database.Name, Spec: networkingv1.NetworkPolicySpec{
		PodSelector: *own,
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
		Ingress: []networkingv1.NetworkPolicyIngressRule{
			newIngressRule(clients, agentapi.PostgresPort),
			newIngressRule(internal, agentapi.PostgresPort, agentapi.PatroniPort, agentapi.AgentPort, agentapi.BackrestPort),
			newIngressRule(backupClients, agentapi.AgentPort, agentapi.BackrestPort),
			newIngressRule(monitoring, agentapi.PatroniPort, agentapi.ExporterPort),
		},
	}}
}

func newLabelSelector(key, value string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{key: value}}
}

func newIngressRule(from []networkingv1.NetworkPolicyPeer, ports ...int32) networkingv1.NetworkPolicyIngressRule {
	rule := networkingv1.NetworkPolicyIngressRule{From: from}
	for _, port := range ports {
		rule.Ports = append(rule.Ports, networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(port))})
	}
	return rule
}

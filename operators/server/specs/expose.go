// Package specs builds the objects that expose a Server. It is pure.
package specs

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/wiring"
)

// ExposeService gives a Server's Service the type that spec.expose asks for. Without a host, it gets the annotations too.
func ExposeService(server *v1.Server, service *corev1.Service) {
	spec := ptr.Deref(server.Spec.Expose, v1.Expose{})
	service.Spec.Type = cmp.Or(spec.Type, service.Spec.Type)
	if spec.Host == "" {
		service.Annotations = maps.Clone(spec.Annotations)
	}
}

// BuildIngress returns nil unless spec.expose has a host and no gateway.
func BuildIngress(server *v1.Server) *networkingv1.Ingress {
	spec := ptr.Deref(server.Spec.Expose, v1.Expose{})
	if spec.Host == "" || spec.Gateway != nil {
		return nil
	}
	return &networkingv1.Ingress{Name: server.Name, Annotations: maps.Clone(spec.Annotations), Spec: buildIngressSpec(spec, listRoutes(server))}
}

// BuildHTTPRoute returns nil unless spec.expose has a host and a gateway.
func BuildHTTPRoute(server *v1.Server) *gatewayv1.HTTPRoute {
	spec := ptr.Deref(server.Spec.Expose, v1.Expose{})
	if spec.Host == "" || spec.Gateway == nil {
		return nil
	}
	return &gatewayv1.HTTPRoute{Name: server.Name, Annotations: maps.Clone(spec.Annotations), Spec: buildHTTPRouteSpec(spec, listRoutes(server))}
}

func listRoutes(server *v1.Server) []v1.Route {
	return append(slices.Clone(server.Spec.Expose.Routes), v1.Route{Path: "/", Service: server.Name, Port: server.Spec.Port})
}

func buildIngressSpec(spec v1.Expose, routes []v1.Route) networkingv1.IngressSpec {
	rule := networkingv1.IngressRule{Host: spec.Host, HTTP: &networkingv1.HTTPIngressRuleValue{}}
	for _, route := range routes {
		rule.HTTP.Paths = append(rule.HTTP.Paths, networkingv1.HTTPIngressPath{
			Path:     route.Path,
			PathType: new(networkingv1.PathTypePrefix),
			Backend: networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{
				Name: route.Service, Port: networkingv1.ServiceBackendPort{Number: route.Port},
			}},
		})
	}
	result := networkingv1.IngressSpec{IngressClassName: optional[string](spec.ClassName), Rules: []networkingv1.IngressRule{rule}}
	if hasTLS(spec) {
		result.TLS = []networkingv1.IngressTLS{{Hosts: []string{spec.Host}, SecretName: spec.TLSSecretName}}
	}
	return result
}

func buildHTTPRouteSpec(spec v1.Expose, routes []v1.Route) gatewayv1.HTTPRouteSpec {
	result := gatewayv1.HTTPRouteSpec{Hostnames: []gatewayv1.Hostname{gatewayv1.Hostname(spec.Host)},
		ParentRefs: []gatewayv1.ParentReference{{
			Name:        gatewayv1.ObjectName(spec.Gateway.Name),
			Namespace:   optional[gatewayv1.Namespace](spec.Gateway.Namespace),
			SectionName: optional[gatewayv1.SectionName](spec.Gateway.SectionName),
		}}}
	for _, route := range routes {
		var backend gatewayv1.HTTPBackendRef
		backend.Name, backend.Port = gatewayv1.ObjectName(route.Service), &route.Port
		result.Rules = append(result.Rules, gatewayv1.HTTPRouteRule{
			Matches:     []gatewayv1.HTTPRouteMatch{{Path: &gatewayv1.HTTPPathMatch{Type: new(gatewayv1.PathMatchPathPrefix), Value: &route.Path}}},
			BackendRefs: []gatewayv1.HTTPBackendRef{backend},
		})
	}
	return result
}

func optional[T ~string](text string) *T {
	if text == "" {
		return nil
	}
	return new(T(text))
}

func hasTLS(spec v1.Expose) bool { return spec.TLS || spec.TLSSecretName != "" }

// GetURL returns where the server is reached. A node port has no one address.
func GetURL(server *v1.Server, service *corev1.Service) string {
	switch spec := ptr.Deref(server.Spec.Expose, v1.Expose{}); {
	case spec.Host != "" && hasTLS(spec):
		return "https://" + spec.Host
	case spec.Host != "":
		return "http://" + spec.Host
	}
	link := v1.Link{Scheme: server.Spec.Scheme, Host: server.Name + "." + server.Namespace + ".svc", Port: server.Spec.Port}
	if external := service.Status.LoadBalancer.Ingress; len(external) > 0 {
		link.Host = cmp.Or(external[0].Hostname, external[0].IP)
	}
	return wiring.URL(link)
}

package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Server runs the part of an application that takes requests from outside.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=brolly
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Pods,type=integer,JSONPath=`.status.readyReplicas`
// +kubebuilder:printcolumn:name=URL,type=string,JSONPath=`.status.url`
// +kubebuilder:printcolumn:name=Image,type=string,JSONPath=`.spec.image`,priority=1
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([a-z0-9-]*[a-z0-9])?$') && size(self.metadata.name) <= 63",message="metadata.name must have at most 63 characters, start with a letter, and hold only lower-case letters, digits and dashes: Services are named after it"
type Server struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What should run.
	Spec ServerSpec `json:"spec"`

	// What runs.
	// +optional
	// +kubebuilder:default={}
	Status ServerStatus `json:"status,omitzero"`
}

// ServerList is a list of Servers.
//
// +kubebuilder:object:root=true
type ServerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Server `json:"items"`
}

// Common returns the parts that every kind has.
func (s *Server) Common() (*Lifecycle, *Status) { return &s.Spec.Lifecycle, &s.Status.Status }

// ServerSpec is what a Server runs.
//
// +kubebuilder:validation:XValidation:rule="has(self.port)",message="port is required: the port that the server listens on"
// +kubebuilder:validation:XValidation:rule="!has(self.expose) || !has(self.expose.routes) || self.expose.routes.all(r, has(r.port))",message="each of expose.routes needs the port of its Service"
type ServerSpec struct {
	Workload `json:",inline"`

	// Makes the server reachable from outside the cluster.
	// +optional
	Expose *Expose `json:"expose,omitempty"`
}

// Expose makes a server reachable through an Ingress, an HTTPRoute or its Service.
//
// +kubebuilder:validation:XValidation:rule="has(self.host) || has(self.type)",message="set host for an Ingress or an HTTPRoute, or type for a NodePort or LoadBalancer Service"
// +kubebuilder:validation:XValidation:rule="has(self.host) || !(has(self.routes) || has(self.gateway) || has(self.className) || has(self.tlsSecretName))",message="routes, gateway, className and tlsSecretName need host"
// +kubebuilder:validation:XValidation:rule="!has(self.gateway) || !(has(self.className) || has(self.tlsSecretName))",message="a Gateway has its own class and certificate: remove className and tlsSecretName, and set tls: true if its listener is HTTPS"
type Expose struct {
	// The host name. It makes an Ingress, or an HTTPRoute if gateway is set.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.matches('^([*][.])?[a-z0-9]([a-z0-9.-]*[a-z0-9])?$')",message="a host name in lower case, with no scheme, port or path, as in shop.example.com"
	Host string `json:"host,omitempty"`

	// A Secret with the Ingress's certificate.
	// +optional
	TLSSecretName string `json:"tlsSecretName,omitempty"`

	// Declares that the host is served over HTTPS with a certificate that the Gateway or the ingress
	// controller already has.
	// +optional
	TLS bool `json:"tls,omitempty"`

	// The IngressClass. The default is the cluster's.
	// +optional
	ClassName string `json:"className,omitempty"`

	// The Gateway to attach an HTTPRoute to.
	// +optional
	Gateway *Gateway `json:"gateway,omitempty"`

	// Annotations for the Ingress or the HTTPRoute; without host, for the Service.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`

	// Paths that go to services, not to the server.
	// +optional
	// +listType=map
	// +listMapKey=path
	// +kubebuilder:validation:MaxItems=15
	Routes []Route `json:"routes,omitempty"`

	// The type of the server's Service.
	// +optional
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	Type corev1.ServiceType `json:"type,omitempty"`
}

// Gateway names a Gateway of the Gateway API.
type Gateway struct {
	// The Gateway's name.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`

	// The Gateway's namespace, if it is another. The Gateway decides whether to allow the route.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// One listener of the Gateway. The default is all that fit.
	// +optional
	SectionName string `json:"sectionName,omitempty"`
}

// Route sends a path, and all below it, to a service.
type Route struct {
	// The path, such as /cart.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="self.startsWith('/') && self != '/'",message="a path starts with a slash, as in /cart; / itself is the server's"
	Path string `json:"path"`

	// In a Stack, one of its services. In a Server, the name of a Service.
	// +kubebuilder:validation:MinLength=1
	Service string `json:"service"`

	// The service's port. In a Stack the default is its main port.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`
}

// ServerStatus is what a Server reports.
type ServerStatus struct {
	WorkloadStatus `json:",inline"`

	// Where the server is reached: from outside if it is exposed, and else from inside the cluster.
	// +optional
	URL string `json:"url,omitempty"`
}

package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AppService runs a web service, a worker or a scheduled job.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=brolly
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Pods,type=integer,JSONPath=`.status.readyReplicas`
// +kubebuilder:printcolumn:name=Schedule,type=string,JSONPath=`.spec.schedule`
// +kubebuilder:printcolumn:name=Image,type=string,JSONPath=`.spec.image`,priority=1
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([a-z0-9-]*[a-z0-9])?$') && size(self.metadata.name) <= 63",message="metadata.name must have at most 63 characters, start with a letter, and hold only lower-case letters, digits and dashes: Services are named after it"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.schedule) || size(self.metadata.name) <= 52",message="with a schedule, metadata.name must have at most 52 characters: a CronJob is named after it"
type AppService struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What should run.
	Spec AppServiceSpec `json:"spec"`

	// What runs.
	// +optional
	// +kubebuilder:default={}
	Status AppServiceStatus `json:"status,omitzero"`
}

// AppServiceList is a list of AppServices.
//
// +kubebuilder:object:root=true
type AppServiceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []AppService `json:"items"`
}

// Common returns the parts that every kind has.
func (a *AppService) Common() (*Lifecycle, *Status) { return &a.Spec.Lifecycle, &a.Status.Status }

// AppServiceSpec is what an AppService runs.
//
// +kubebuilder:validation:XValidation:rule="!has(self.schedule) || !(has(self.port) || has(self.autoscale) || has(self.health) || has(self.strategy) || (has(self.replicas) && self.replicas != 1))",message="a scheduled job has no port, replicas, autoscale, health or strategy: remove them, or schedule"
// +kubebuilder:validation:XValidation:rule="!has(self.suspend) || has(self.schedule)",message="suspend needs schedule: to turn another service off, set replicas to 0"
type AppServiceSpec struct {
	Workload `json:",inline"`
	Timing   `json:",inline"`

	// Starts no more runs of a scheduled job. It applies at once, and is no release.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// Timing makes a service a scheduled job.
//
// +kubebuilder:validation:XValidation:rule="!has(self.timeZone) || has(self.schedule)",message="timeZone needs schedule"
type Timing struct {
	// Runs the program to its end on this cron schedule, such as "0 3 * * *" or "@daily". Runs never
	// overlap. Of those that could not start on time, as while it was stopped, one starts late.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Schedule string `json:"schedule,omitempty"`

	// The schedule's time zone, such as Europe/Paris. The default is UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`
}

// AppServiceStatus is what an AppService reports.
type AppServiceStatus struct {
	WorkloadStatus `json:",inline"`

	// When a scheduled job last started.
	// +optional
	LastScheduleTime *metav1.Time `json:"lastScheduleTime,omitempty"`

	// When a scheduled job last succeeded.
	// +optional
	LastSuccessfulTime *metav1.Time `json:"lastSuccessfulTime,omitempty"`
}

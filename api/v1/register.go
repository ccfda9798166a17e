// Package v1 holds the kinds of brolly.dev/v1. A field's comment is the user's reference text.
//
// +kubebuilder:object:generate=true
// +groupName=brolly.dev
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of every kind here.
var GroupVersion = schema.GroupVersion{Group: "brolly.dev", Version: "v1"}

// AddToScheme registers every kind.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Stack{}, &StackList{},
		&Server{}, &ServerList{},
		&AppService{}, &AppServiceList{},
		&Database{}, &DatabaseList{},
		&StackBackup{}, &StackBackupList{},
		&StackRestore{}, &StackRestoreList{},
		&DatabaseBackup{}, &DatabaseBackupList{},
		&DatabaseRestore{}, &DatabaseRestoreList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

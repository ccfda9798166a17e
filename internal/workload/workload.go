// Package workload builds the objects of a Server or an AppService, and evaluates their health. It is pure.
package workload

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/hint"
	"brolly.dev/brolly/internal/pods"
)

// Workload is everything that a workload's objects are built from.
type Workload struct {
	// Name is the name of the resource, and of all its objects.
	Name string
	Spec *v1.Workload
	// Label is the key of the pod label whose value is Name.
	Label string
	// Labels are the labels that all of its objects have.
	Labels map[string]string
	// RestartRequest is the value of the resource's v1.RequestRestart.
	RestartRequest string
	// ConfigMapCopies holds the digests of the keys of ConfigMaps that may not have been created yet, by their names.
	ConfigMapCopies map[string]map[string]string

	Resolved
}

// Resolved is what a pod template depends on besides the spec.
type Resolved struct {
	// Restricted says that the namespace enforces the restricted Pod Security profile.
	Restricted bool
	// ProvidedVariables holds the variables that envFrom sets.
	ProvidedVariables sets.Set[string]
	// ContentDigest is a digest of the Secrets and ConfigMaps that the pods read, and of RestartRequest.
	ContentDigest string
	// IsNodeBound holds the mounted claims that only one node can use at a time.
	NodeBoundClaims []string
	// Adopted is what an adopted Deployment and Service have left behind.
	Adopted Adopted
}

// Selector returns the label that this workload's pods have, and no others.
func (w Workload) Selector() map[string]string { return map[string]string{w.Label: w.Name} }

func (w Workload) buildObjectMeta() metav1.ObjectMeta { return metav1.ObjectMeta{Name: w.Name} }

// Check returns what is wrong with a spec that the CRD's rules cannot see. The message starts with
// the field's name.
func Check(spec *v1.Workload) error {
	var volumes []string
	for _, volume := range spec.Volumes {
		volumes = append(volumes, volume.Name)
	}
	if err := CheckMounts(spec.Mounts, volumes); err != nil {
		return err
	}
	if errs := metavalidation.ValidateLabels(spec.PodLabels, field.NewPath("podLabels")); len(errs) > 0 {
		return errs[0]
	}
	if err := pods.CheckResources(spec.Resources); err != nil {
		return err
	}
	_, err := Workload{Spec: spec, Label: v1.LabelServer}.BuildTemplate()
	return err
}

// CheckMounts returns an error for a mount that names none of the volumes.
func CheckMounts(mounts []v1.Mount, volumes []string) error {
	for i, mount := range mounts {
		if !slices.Contains(volumes, mount.Name) {
			return fmt.Errorf("mounts[%d].name: no volume %q%s", i, mount.Name, hint.SuggestClosest(mount.Name, volumes))
		}
	}
	return nil
}

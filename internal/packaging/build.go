package packaging

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/operator-framework/api/pkg/lib/version"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	v1 "brolly.dev/brolly/api/v1"
)

// build makes a bundle from config/.
func (t *Tree) build(release Release, pkg string) (*Bundle, error) {
	b := &Bundle{Release: release, Package: pkg, Files: Files{}}
	for _, base := range []string{"common", pkg} {
		if err := readYAML(filepath.Join(t.Root, "config/manifests", base+".yaml"), &b.CSV); err != nil {
			return nil, err
		}
	}
	b.CSV.Name = release.csvName(pkg)
	b.CSV.Spec.Version = version.OperatorVersion{Version: release.Version}
	b.CSV.Annotations["olm.skipRange"] = t.skipRange(release)
	b.CSV.Annotations["containerImage"] = release.placeholderImage(pkg)
	if err := errors.Join(t.addKinds(b), t.addOperator(b)); err != nil {
		return nil, err
	}
	if pkg == v1.StackOperator {
		var requires []property.Property
		for _, sibling := range v1.Operators[1:] {
			requires = append(requires, property.MustBuildPackageRequired(sibling, release.siblingRange()))
		}
		if err := b.Files.addYAML(propertiesFile, map[string][]property.Property{"properties": requires}); err != nil {
			return nil, err
		}
	}
	// The catalog alone says which channels have it: a promotion must not change the bundle.
	const prefix = "operators.operatorframework.io.bundle."
	labels := map[string]string{
		prefix + "mediatype.v1": "registry+v1", prefix + "manifests.v1": "manifests/", prefix + "metadata.v1": "metadata/",
		prefix + "package.v1": pkg, prefix + "channels.v1": Stable, prefix + "channel.default.v1": Stable,
	}
	csv, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&b.CSV)
	delete(csv, "status")
	return b, errors.Join(err, b.Files.addYAML(b.csvFile(), csv),
		b.Files.addYAML(annotationsFile, map[string]map[string]string{"annotations": labels}))
}

// addKinds adds the CRDs that the CSV owns, with their descriptions and samples.
func (t *Tree) addKinds(b *Bundle) error {
	var samples []json.RawMessage
	for i := range b.CSV.Spec.CustomResourceDefinitions.Owned {
		owned := &b.CSV.Spec.CustomResourceDefinitions.Owned[i]
		plural, group, _ := strings.Cut(owned.Name, ".")
		file := group + "_" + plural + ".yaml"
		content, err := os.ReadFile(filepath.Join(t.Root, "config/crd", file))
		var crd apiextensionsv1.CustomResourceDefinition
		if err := cmp.Or(err, yaml.Unmarshal(content, &crd)); err != nil {
			return err
		}
		b.Files["manifests/"+file] = content
		served := crd.Spec.Versions[0]
		owned.Kind, owned.Version = crd.Spec.Names.Kind, served.Name
		owned.Description = strings.ReplaceAll(served.Schema.OpenAPIV3Schema.Description, "\n", " ")
		addDescriptors(owned, served.Schema.OpenAPIV3Schema)

		var sample json.RawMessage
		if err := readYAML(filepath.Join(t.Root, "config/samples", crd.Spec.Names.Singular+".yaml"), &sample); err != nil {
			return err
		}
		samples = append(samples, sample)
	}
	examples, err := json.MarshalIndent(samples, "", "  ")
	b.CSV.Annotations["alm-examples"] = string(examples)
	return err
}

// addOperator puts the Deployment and the ClusterRole in the CSV, and the rest beside it.
func (t *Tree) addOperator(b *Bundle) error {
	objects, err := Kustomize(filepath.Join(t.Root, "config/manager", strings.TrimPrefix(b.Package, "brolly-")))
	if err != nil {
		return err
	}
	b.CSV.Spec.InstallStrategy.StrategyName = olm.InstallStrategyNameDeployment
	install := &b.CSV.Spec.InstallStrategy.StrategySpec
	for _, object := range objects {
		switch object.GetKind() {
		case "ServiceAccount", "ClusterRoleBinding": // OLM makes these.
		case "ClusterRole":
			var role rbacv1.ClusterRole
			err = runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, &role, true)
			install.ClusterPermissions = append(install.ClusterPermissions, olm.StrategyDeploymentPermissions{
				ServiceAccountName: b.Package, Rules: role.Rules,
			})
		case "Deployment":
			var deployment appsv1.Deployment
			err = runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, &deployment, true)
			if err == nil {
				b.setVersionAndImages(&deployment)
				install.DeploymentSpecs = append(install.DeploymentSpecs, olm.StrategyDeploymentSpec{
					Name: deployment.Name, Label: deployment.Labels, Spec: deployment.Spec,
				})
			}
		default:
			err = b.Files.addYAML(fmt.Sprintf("manifests/%s.%s.yaml", object.GetName(),
				strings.ToLower(object.GetKind())), object)
		}
		if err != nil {
			return fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

// setVersionAndImages gives a Deployment the release's version and images.
func (b *Bundle) setVersionAndImages(deployment *appsv1.Deployment) {
	deployment.Labels[v1.LabelVersion] = b.Version.String()
	deployment.Spec.Template.Labels[v1.LabelVersion] = b.Version.String()
	replace := func(reference *string) {
		if image, isPlaceholder := strings.CutPrefix(*reference, placeholderRegistry); isPlaceholder {
			*reference = b.placeholderImage(image)
			b.CSV.Spec.RelatedImages = append(b.CSV.Spec.RelatedImages, olm.RelatedImage{Name: image, Image: *reference})
		}
	}
	for i := range deployment.Spec.Template.Spec.Containers {
		container := &deployment.Spec.Template.Spec.Containers[i]
		replace(&container.Image)
		for j := range container.Env {
			replace(&container.Env[j].Value)
		}
	}
}

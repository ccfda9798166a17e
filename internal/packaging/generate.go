package packaging

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/validation"

	v1 "brolly.dev/brolly/api/v1"
)

// Generate writes the working tree's bundles, the catalog and its graph.
func (t *Tree) Generate() error { return t.generate(nil) }

func (t *Tree) generate(newBundles []*Bundle) error {
	bundles, err := t.bundles(newBundles)
	if err != nil {
		return err
	}
	files := Files{
		"docs/upgrade-graph.md": t.renderGraph(),
		"config/manager/version/kustomization.yaml": fmt.Appendf(nil, `# Generated: the working tree's version, by which the stack operator knows the others'.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
labels:
  - pairs: {%s: %s}
    includeTemplates: true
`, v1.LabelVersion, t.Next().Version),
	}
	before := map[string]*Bundle{}
	for _, bundle := range bundles {
		if old := before[bundle.Package]; old != nil {
			err = errors.Join(err, checkCompatibility(old, bundle))
		}
		before[bundle.Package] = bundle
		for path, content := range bundle.Files {
			files[filepath.Join(bundle.dir(), path)] = content
		}
		err = errors.Join(err, bundle.validate())
	}
	catalog, catalogErr := t.catalog(bundles, func(b *Bundle) string { return b.placeholderImage(bundleImage(b.Package)) })
	if err := errors.Join(err, catalogErr); err != nil {
		return err
	}
	for path, content := range catalog {
		files[filepath.Join("catalog", path)] = content
	}
	if err := os.RemoveAll(filepath.Join(t.Root, "bundle")); err != nil {
		return err
	}
	return files.write(t.Root)
}

func (f Files) write(dir string) error {
	for path, content := range f {
		path = filepath.Join(dir, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644)); err != nil { //nolint:gosec // They are public.
			return err
		}
	}
	return nil
}

// validate runs the default, OperatorHub and good-practices validators. A warning fails it too.
func (b *Bundle) validate() error {
	dir, err := os.MkdirTemp("", "brolly-bundle")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := b.Files.write(dir); err != nil {
		return err
	}
	bundle, err := manifests.GetBundleFromDir(dir)
	if err != nil {
		return fmt.Errorf("%s: %w", b.dir(), err)
	}
	validators := validation.DefaultBundleValidators.WithValidators(
		validation.OperatorHubV2Validator, validation.StandardCapabilitiesValidator, validation.StandardCategoriesValidator,
		validation.GoodPracticesValidator,
	)
	var errs []error
	for _, result := range validators.Validate(bundle.ObjectsToValidate()...) {
		for _, validationErr := range append(result.Errors, result.Warnings...) {
			errs = append(errs, fmt.Errorf("%s: %w", b.dir(), validationErr))
		}
	}
	return errors.Join(errs...)
}

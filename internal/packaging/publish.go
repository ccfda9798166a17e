package packaging

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	oci "github.com/google/go-containerregistry/pkg/v1"

	"brolly.dev/brolly/internal/images"
	"brolly.dev/brolly/internal/install"
)

const (
	catalogImage = "brolly-catalog"
	// olmV1Suffix ends the tags of the images for OLM v1, which does not support dependencies.
	olmV1Suffix = "-olmv1"
)

// Publication holds the options of Publish.
type Publication struct {
	Registry string
	// Channel is the one that the manifests in dist/ subscribe to.
	Channel string
	Archs   []string
	// Progress gets the name of each image, by digest.
	Progress io.Writer
}

// Publish pushes every image, the bundles and the catalogs, and writes the manifests in dist/.
func (t *Tree) Publish(ctx context.Context, publication Publication) error {
	publication.Registry = strings.TrimSuffix(publication.Registry, "/")
	if _, err := name.NewRepository(publication.Registry+"/"+catalogImage, name.StrictValidation); err != nil {
		return fmt.Errorf("%q is not a valid registry; give a host and a path in lower case, as in registry.example.com/brolly", publication.Registry)
	}
	if !slices.Contains(t.channels(), publication.Channel) {
		return fmt.Errorf("there is no channel %q, only %v", publication.Channel, t.channels())
	}
	bundles, err := t.Bundles()
	if err != nil {
		return err
	}
	references := map[string]string{}
	for _, release := range t.allReleases() {
		if err := t.publishImages(ctx, publication, release, bundles, references); err != nil {
			return err
		}
	}
	var pairs []string
	// A longer version first, so that v0.1.1 is not found in v0.1.10.
	for _, from := range slices.Backward(slices.Sorted(maps.Keys(references))) {
		pairs = append(pairs, from, references[from])
	}
	for i := range bundles {
		if bundles[i], err = bundles[i].replaceImages(strings.NewReplacer(pairs...)); err != nil {
			return err
		}
	}
	catalog, err := t.publishCatalog(ctx, publication, bundles, "")
	if err != nil {
		return err
	}
	for _, bundle := range bundles {
		delete(bundle.Files, propertiesFile)
	}
	olmV1Catalog, err := t.publishCatalog(ctx, publication, bundles, olmV1Suffix)
	if err != nil {
		return err
	}
	subscription, subscriptionErr := marshalManifest(install.Objects(install.Options{
		Catalog: catalog, Channel: publication.Channel,
	}))
	extensions, err := marshalManifest(buildClusterExtensions(olmV1Catalog, publication.Channel))
	if err := errors.Join(subscriptionErr, err); err != nil {
		return err
	}
	return Files{"install.yaml": subscription, "install-olmv1.yaml": extensions,
		"plain/kustomization.yaml": t.renderOverlay(references)}.write(filepath.Join(t.Root, "dist"))
}

// publishImages builds those of a release's images that the registry lacks, and records all of them in references.
func (t *Tree) publishImages(ctx context.Context, publication Publication, release Release, bundles []*Bundle,
	references map[string]string) error {
	var names []string
	for _, bundle := range bundles {
		for _, image := range bundle.CSV.Spec.RelatedImages {
			if bundle.Version.EQ(release.Version) {
				names = append(names, image.Name)
			}
		}
	}
	find := func() (missing []string, err error) {
		for _, name := range names {
			found, err := images.Find(ctx, publication.Registry+"/"+name+":"+release.tag())
			if err != nil {
				return nil, err
			}
			references[release.placeholderImage(name)] = found
			if found == "" {
				missing = append(missing, name)
			}
		}
		return missing, nil
	}
	missing, err := find()
	switch {
	case err != nil:
	case release.Commit == "":
		err = t.PushImages(ctx, publication.Registry, release.tag(), publication.Archs, names)
	case missing != nil:
		err = t.pushFromCommit(ctx, publication, release, missing)
	}
	if err == nil {
		missing, err = find()
	}
	if err != nil || missing != nil {
		return fmt.Errorf("the images %v of %s: %w", missing, release.Version, err)
	}
	for _, name := range names {
		_, _ = fmt.Fprintln(publication.Progress, references[release.placeholderImage(name)])
	}
	return nil
}

// pushFromCommit has a release's own tool build its images, as only that knows how they were made.
func (t *Tree) pushFromCommit(ctx context.Context, publication Publication, release Release, names []string) error {
	dir, err := os.MkdirTemp("", "brolly-release")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if _, err := t.git(ctx, "archive", "--output="+filepath.Join(dir, "source.tar"), release.Commit); err != nil {
		return fmt.Errorf("%w; in a shallow clone, run git fetch --unshallow", err)
	}
	for _, args := range [][]string{
		{"tar", "-xf", "source.tar"},
		append([]string{"go", "run", "-trimpath", "-buildvcs=false", "./cmd/release", "images",
			"--arch=" + strings.Join(publication.Archs, ","), publication.Registry, release.tag()}, names...),
	} {
		command := exec.CommandContext(ctx, args[0], args[1:]...)
		command.Dir, command.Stderr, command.Env = dir, os.Stderr, append(os.Environ(), "CGO_ENABLED=0")
		if err := command.Run(); err != nil {
			return fmt.Errorf("building commit %s: %w", release.Commit, err)
		}
	}
	return nil
}

func (t *Tree) publishCatalog(ctx context.Context, publication Publication, bundles []*Bundle,
	suffix string) (string, error) {
	// These hold only data, so one serves every architecture.
	push := func(repository, tag string, config oci.Config, files Files) (string, error) {
		var all []oci.Image
		for _, arch := range publication.Archs {
			image, err := images.New(arch, config, files, 0o644)
			if err != nil {
				return "", err
			}
			all = append(all, image)
		}
		// The tag keeps registries from collecting the image. Everything refers to the digest.
		reference, err := images.Push(ctx, publication.Registry+"/"+repository+":"+tag+suffix, all...)
		if err == nil && suffix == "" {
			_, _ = fmt.Fprintln(publication.Progress, reference)
		}
		return reference, err
	}
	pushed := map[*Bundle]string{}
	for _, bundle := range bundles {
		labels, err := bundle.labels()
		if err == nil {
			pushed[bundle], err = push(bundleImage(bundle.Package), bundle.tag(), oci.Config{Labels: labels}, bundle.Files)
		}
		if err != nil {
			return "", err
		}
	}
	catalog, err := t.catalog(bundles, func(b *Bundle) string { return pushed[b] })
	if err != nil {
		return "", err
	}
	configs := Files{}
	for path, content := range catalog {
		configs["configs/"+path] = content
	}
	// OLM serves it with its own opm.
	return push(catalogImage, "latest", oci.Config{User: "1001",
		Labels: map[string]string{"operators.operatorframework.io.index.configs.v1": "/configs"}}, configs)
}

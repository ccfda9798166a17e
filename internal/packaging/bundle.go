package packaging

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"
	"sigs.k8s.io/yaml"
)

// Files maps paths to contents.
type Files map[string][]byte

func (f Files) addYAML(path string, value any) (err error) {
	f[path], err = yaml.Marshal(value)
	return err
}

// Bundle is one version of one package.
type Bundle struct {
	Release
	Package string
	Files   Files
	// CSV is the one in Files.
	CSV olm.ClusterServiceVersion
}

const (
	annotationsFile = "metadata/annotations.yaml"
	propertiesFile  = "metadata/properties.yaml"
	// placeholderRegistry is the registry that config/ and the generated files name. Publishing replaces it.
	placeholderRegistry = "brolly.dev/"
)

func (b *Bundle) csvFile() string { return "manifests/" + b.Package + ".clusterserviceversion.yaml" }

func (b *Bundle) dir() string { return filepath.Join("bundle", b.Package, b.Version.String()) }

func (b *Bundle) digest() string {
	sum := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(b.Files)) {
		_, _ = fmt.Fprintf(sum, "%s %x\n", path, sha256.Sum256(b.Files[path]))
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}

// placeholderImage names an image in the generated files, which cannot know where it will be pushed.
func (r Release) placeholderImage(image string) string {
	return placeholderRegistry + image + ":v" + r.Version.String()
}

// labels returns what goes on the bundle's image.
func (b *Bundle) labels() (map[string]string, error) {
	var file struct{ Annotations map[string]string }
	err := yaml.Unmarshal(b.Files[annotationsFile], &file)
	return file.Annotations, err
}

// requiredProperties returns the packages that OLM must install with it.
func (b *Bundle) requiredProperties() ([]property.Property, error) {
	var file struct{ Properties []property.Property }
	err := yaml.Unmarshal(b.Files[propertiesFile], &file)
	return file.Properties, err
}

// replaceImages returns the bundle with other names for its images.
func (b *Bundle) replaceImages(images *strings.Replacer) (*Bundle, error) {
	replaced := &Bundle{Release: b.Release, Package: b.Package, Files: maps.Clone(b.Files)}
	replaced.Files[b.csvFile()] = []byte(images.Replace(string(b.Files[b.csvFile()])))
	return replaced, yaml.Unmarshal(replaced.Files[b.csvFile()], &replaced.CSV)
}

// Bundles returns those of every release, and then the working tree's.
func (t *Tree) Bundles() ([]*Bundle, error) { return t.bundles(nil) }

func (t *Tree) bundles(newBundles []*Bundle) ([]*Bundle, error) {
	var all []*Bundle
	for _, release := range t.allReleases() {
		for _, pkg := range release.packages() {
			open := t.read
			i := slices.IndexFunc(newBundles,
				func(b *Bundle) bool { return b.Package == pkg && b.Version.EQ(release.Version) })
			if i >= 0 {
				all = append(all, newBundles[i])
				continue
			} else if release.Commit == "" {
				open = t.build
			}
			bundle, err := open(release, pkg)
			if err != nil {
				return nil, err
			}
			all = append(all, bundle)
		}
	}
	return all, nil
}

// read returns a released bundle.
func (t *Tree) read(release Release, pkg string) (*Bundle, error) {
	b := &Bundle{Release: release, Package: pkg, Files: Files{}}
	dir := os.DirFS(filepath.Join(t.Root, b.dir()))
	paths, err := fs.Glob(dir, "*/*")
	for _, path := range paths {
		if b.Files[path], err = fs.ReadFile(dir, path); err != nil {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	if b.digest() != release.Bundles[pkg] {
		return nil, fmt.Errorf("%s has changed, and a released bundle never does: restore it from Git, and cut a patch",
			b.dir())
	}
	return b, yaml.Unmarshal(b.Files[b.csvFile()], &b.CSV)
}

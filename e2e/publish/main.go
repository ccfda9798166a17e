// Command publish publishes the working tree to the sandbox's registry, as `release publish` does, with two savings.
// It caches the images of released commits, and without -all it omits the releases before the last stable minor version.
// Run it at the repository's root.
//
//	publish [-all] CACHE_DIRECTORY REGISTRY
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"

	"brolly.dev/brolly/internal/packaging"
)

// cachedImage is a released image: its tag in the registry, and the directory of its OCI layout.
type cachedImage struct{ tag, directory string }

func main() {
	allReleases := flag.Bool("all", false, "publish every release")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: publish [-all] CACHE_DIRECTORY REGISTRY")
	}
	if err := publishTree(context.Background(), flag.Arg(0), flag.Arg(1), *allReleases); err != nil {
		log.Fatal(err)
	}
}

func publishTree(ctx context.Context, cacheDirectory, registry string, allReleases bool) error {
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	tree, err := packaging.Open(root)
	if err != nil {
		return err
	}
	if !allReleases {
		tree.Releases = selectRecentReleases(tree.Releases)
	}
	images, err := listReleasedImages(tree, cacheDirectory, registry)
	if err != nil {
		return err
	}

	// Publish builds only the released images that the registry lacks.
	var uncached []cachedImage
	for _, image := range images {
		if _, err := os.Stat(image.directory); errors.Is(err, os.ErrNotExist) {
			uncached = append(uncached, image)
		} else if err := image.pushFromCache(); err != nil {
			return fmt.Errorf("pushing %s from %s; delete that directory to rebuild it: %w", image.tag, image.directory, err)
		}
	}
	publication := packaging.Publication{Registry: registry, Channel: packaging.Fast, Archs: []string{runtime.GOARCH}, Progress: os.Stdout}
	if err := tree.Publish(ctx, publication); err != nil {
		return err
	}
	for _, image := range uncached {
		if err := image.saveToCache(); err != nil {
			return fmt.Errorf("saving %s in %s: %w", image.tag, image.directory, err)
		}
	}
	return nil
}

// selectRecentReleases returns the last minor version on the channel stable, and all later releases.
func selectRecentReleases(releases []packaging.Release) []packaging.Release {
	for i, release := range slices.Backward(releases) {
		if release.Version.Patch == 0 && slices.Contains(release.Channels, packaging.Stable) {
			return releases[i:]
		}
	}
	return releases
}

func listReleasedImages(tree *packaging.Tree, cacheDirectory, registry string) ([]cachedImage, error) {
	bundles, err := tree.Bundles()
	var images []cachedImage
	for _, bundle := range bundles {
		if bundle.Commit == "" { // The working tree.
			continue
		}
		for _, related := range bundle.CSV.Spec.RelatedImages {
			image := cachedImage{
				tag:       fmt.Sprintf("%s/%s:v%s", registry, related.Name, bundle.Version),
				directory: filepath.Join(cacheDirectory, bundle.Commit+"-"+runtime.GOARCH, related.Name),
			}
			if !slices.Contains(images, image) {
				images = append(images, image)
			}
		}
	}
	return images, err
}

func (c cachedImage) pushFromCache() error {
	index, err := layout.ImageIndexFromPath(c.directory)
	if err != nil {
		return err
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return err
	}
	if count := len(manifest.Manifests); count != 1 {
		return fmt.Errorf("expected 1 image, actual %d", count)
	}
	image, err := index.Image(manifest.Manifests[0].Digest)
	if err != nil {
		return err
	}
	return crane.Push(image, c.tag)
}

// saveToCache renames the layout into place, so that an interrupted run leaves no partial entry.
func (c cachedImage) saveToCache() error {
	image, err := crane.Pull(c.tag)
	if err != nil {
		return err
	}
	temporaryDirectory := c.directory + ".tmp"
	if err := os.RemoveAll(temporaryDirectory); err != nil {
		return err
	}
	path, err := layout.Write(temporaryDirectory, empty.Index)
	if err != nil {
		return err
	}
	if err := path.AppendImage(image); err != nil {
		return err
	}
	return os.Rename(temporaryDirectory, c.directory)
}

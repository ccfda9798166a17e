// Package images assembles and pushes container images, reproducibly and without Docker.
package images

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	oci "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Compile builds static programs for Linux, in the module at dir.
func Compile(ctx context.Context, dir, arch, output string, packages ...string) error {
	build := exec.CommandContext(ctx, "go",
		append([]string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output}, packages...)...)
	build.Dir, build.Env, build.Stderr = dir, append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch), os.Stderr
	return build.Run()
}

// buildLayer packs files with no time, owner or order of their own, so that equal files give an equal digest.
func buildLayer(files map[string][]byte, mode int64) (oci.Layer, error) {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	created := map[string]bool{}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(files)) {
		dir := ""
		for part := range strings.SplitSeq(path.Dir(name), "/") {
			dir = path.Join(dir, part)
			if dir != "." && !created[dir] {
				created[dir] = true
				errs = append(errs, archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: dir + "/", Mode: 0o755}))
			}
		}
		errs = append(errs, archive.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(files[name]))}))
		_, err := archive.Write(files[name])
		errs = append(errs, err)
	}
	if err := errors.Join(append(errs, archive.Close())...); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}

// New puts files on top of the given layers.
func New(arch string, config oci.Config, files map[string][]byte, mode int64, baseLayers ...oci.Layer) (oci.Image, error) {
	top, err := buildLayer(files, mode)
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1),
		types.OCIConfigJSON),
		&oci.ConfigFile{OS: "linux", Architecture: arch, Config: config, RootFS: oci.RootFS{Type: "layers"}})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, append(baseLayers, top)...)
}

func buildRemoteOptions(ctx context.Context) []remote.Option {
	return []remote.Option{remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)}
}

// Push pushes an image under a tag, with the user's credentials, and returns its name by digest.
// Several are one image for several architectures.
func Push(ctx context.Context, tagged string, images ...oci.Image) (string, error) {
	tag, err := name.NewTag(tagged)
	if err != nil {
		return "", err
	}
	var pushed interface {
		remote.Taggable
		Digest() (oci.Hash, error)
	} = images[0]
	if len(images) > 1 {
		index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
		for _, image := range images {
			config, err := image.ConfigFile()
			if err != nil {
				return "", err
			}
			index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Platform: config.Platform()})
		}
		pushed = index
	}
	if err := remote.Push(tag, pushed, buildRemoteOptions(ctx)...); err != nil {
		return "", fmt.Errorf("pushing %s: %w", tag, err)
	}
	digest, err := pushed.Digest()
	return tag.Context().Digest(digest.String()).Name(), err
}

// Find returns the name by digest of what a tag has, or nothing if the registry has no such tag.
func Find(ctx context.Context, tagged string) (string, error) {
	tag, err := name.NewTag(tagged)
	if err != nil {
		return "", err
	}
	found, err := remote.Head(tag, buildRemoteOptions(ctx)...)
	if response, ok := errors.AsType[*transport.Error](err); ok && response.StatusCode == http.StatusNotFound {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("looking for %s: %w", tag, err)
	}
	return tag.Context().Digest(found.Digest.String()).Name(), nil
}

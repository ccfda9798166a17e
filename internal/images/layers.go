package images

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	oci "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// BuildCachedLayer returns the layer that a script writes to the tar file which follows its args. It runs once for each name and
// content of the script.
func BuildCachedLayer(ctx context.Context, name, script string, args ...string) (oci.Layer, error) {
	recipe, err := os.ReadFile(script)
	cache, cacheErr := os.UserCacheDir()
	if err := errors.Join(err, cacheErr); err != nil {
		return nil, err
	}
	cached := filepath.Join(cache, "brolly", fmt.Sprintf("%s-%.6x.tar.gz", name, sha256.Sum256(recipe)))
	if _, err := os.Stat(cached); err != nil {
		partial := strings.TrimSuffix(cached, ".tar.gz") + ".partial.tar.gz"
		build := exec.CommandContext(ctx, script, append(args, partial)...)
		build.Stderr = os.Stderr
		if err := errors.Join(os.MkdirAll(filepath.Dir(cached), 0o750), build.Run()); err != nil {
			return nil, fmt.Errorf("building the image %s: %w", name, err)
		}
		if err := os.Rename(partial, cached); err != nil {
			return nil, err
		}
	}
	return tarball.LayerFromFile(cached, tarball.WithMediaType(types.OCILayer))
}

package packaging

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	oci "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/images"
	"brolly.dev/brolly/operators/database/agentapi"
	volumeapi "brolly.dev/brolly/stack/volumebackup/agentapi"
)

const (
	postgresImage = "brolly-postgresql"
	volumesImage  = volumeapi.Program
	// resticModule pins restic's version. Its packaged builds need a C library, and so could not run in every workload's image.
	resticModule = "stack/volumebackup/image"
)

// getProgramName returns the name of an image's program, and of its directory in cmd.
func getProgramName(image string) string {
	if image == postgresImage {
		return "brolly-agent"
	}
	return image
}

// PushImages builds images from the tree, and pushes them under a tag. The PostgreSQL image is for
// this machine's architecture alone, as Debian's packages must run to be installed.
func (t *Tree) PushImages(ctx context.Context, registry, tag string, archs, names []string) error {
	archsOf := func(name string) []string {
		if name == postgresImage {
			return []string{runtime.GOARCH}
		}
		return archs
	}
	mains := map[string][]string{}
	for _, name := range names {
		if name != postgresImage && name != volumesImage && !slices.Contains(v1.Operators, name) {
			return fmt.Errorf("no image %q", name)
		}
		for _, arch := range archsOf(name) {
			mains[arch] = append(mains[arch], "./cmd/"+getProgramName(name))
		}
	}
	var debian oci.Layer
	var work errgroup.Group
	if slices.Contains(names, postgresImage) {
		work.Go(func() (err error) {
			debian, err = images.BuildCachedLayer(ctx, "postgresql", filepath.Join(t.Root, "operators/database/image/rootfs.sh"))
			return err
		})
	}
	work.Go(func() (err error) {
		for arch, packages := range mains {
			output := filepath.Join(t.Root, "dist/bin", arch) + "/"
			err = errors.Join(err, images.Compile(ctx, t.Root, arch, output, packages...))
			if slices.Contains(names, volumesImage) {
				err = errors.Join(err, images.Compile(ctx, filepath.Join(t.Root, resticModule), arch, output, "tool"))
			}
		}
		return err
	})
	if err := work.Wait(); err != nil {
		return err
	}
	for _, name := range names {
		work.Go(func() error {
			var built []oci.Image
			for _, arch := range archsOf(name) {
				image, err := t.buildImage(name, arch, debian)
				if err != nil {
					return err
				}
				built = append(built, image)
			}
			_, err := images.Push(ctx, registry+"/"+name+":"+tag, built...)
			return err
		})
	}
	return work.Wait()
}

func (t *Tree) buildImage(name, arch string, debian oci.Layer) (oci.Image, error) {
	program, err := os.ReadFile(filepath.Join(t.Root, "dist/bin", arch, getProgramName(name)))
	if err != nil {
		return nil, err
	}
	files := Files{name: program}
	if name == volumesImage {
		if files[volumeapi.Restic], err = os.ReadFile(filepath.Join(t.Root, "dist/bin", arch, volumeapi.Restic)); err != nil {
			return nil, err
		}
	}
	if name != postgresImage {
		return images.New(arch, oci.Config{User: "65532:65532", Entrypoint: []string{"/" + name}}, files, 0o755)
	}
	return images.New(arch, oci.Config{
		User:       "100:102", // Debian's postgres
		Entrypoint: []string{"tini", "--", "brolly-agent"},
		Cmd:        []string{agentapi.CommandInstance},
		Env: []string{
			"PATH=/usr/lib/postgresql/17/bin:/usr/local/bin:/usr/bin", "LANG=C.UTF-8", "HOME=" + agentapi.RunDir,
			// So that psql, patronictl and pgbackrest work as they are in `kubectl exec`.
			"PGHOST=" + agentapi.RunDir, "PGUSER=postgres", "PATRONICTL_CONFIG_FILE=" + agentapi.RunDir + "/patroni.yaml",
			"PGBACKREST_CONFIG=" + agentapi.RunDir + "/pgbackrest.conf",
		},
	}, Files{"usr/local/bin/brolly-agent": program}, 0o755, debian)
}

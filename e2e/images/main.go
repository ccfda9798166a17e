// Command images pushes the images that the demo and the tests run. Run it at the repository's root.
//
//	images REGISTRY shop|testapp|miniflux|redis|gitea|mailman|cloudnative-pg...
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	oci "github.com/google/go-containerregistry/pkg/v1"

	"brolly.dev/brolly/internal/images"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: images REGISTRY shop|testapp|miniflux|redis|gitea|mailman|cloudnative-pg...")
	}
	for _, name := range os.Args[2:] {
		if err := buildImage(context.Background(), os.Args[1]+"/"+name, name); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

func buildImage(ctx context.Context, repository, name string) error {
	const nobody = "65534"
	type variant struct{ tag, user, env, module, pkg string }
	variants, known := map[string][]variant{
		"shop": {{"1.0.0", nobody, "SHOP_VERSION", ".", "./e2e/shop"}, {"2.0.0", nobody, "SHOP_VERSION", ".", "./e2e/shop"}},
		"testapp": {
			{"1", nobody, "VERSION", ".", "./e2e/testapp"}, {"2", nobody, "VERSION", ".", "./e2e/testapp"},
			{"3", nobody, "VERSION", ".", "./e2e/testapp"}, {"root", "", "VERSION", ".", "./e2e/testapp"},
		},
		"miniflux": {
			{"2.3.5", nobody, "", "e2e/tools/miniflux-2.3.5", "miniflux.app/v2"}, {"2.3.6", nobody, "", "e2e/tools/miniflux-2.3.6", "miniflux.app/v2"},
		},
	}[name]
	switch {
	case name == "redis":
		return buildRedis(ctx, repository)
	case name == "gitea" || name == "mailman":
		return buildDebianImage(ctx, repository, name)
	case name == "cloudnative-pg":
		return buildCloudNativePG(ctx, repository)
	case !known:
		return fmt.Errorf("no image %q", name)
	}
	for _, v := range variants {
		output, err := filepath.Abs(filepath.Join("dist/test", v.module, name))
		if err == nil {
			err = images.Compile(ctx, v.module, runtime.GOARCH, output, v.pkg)
		}
		if err != nil {
			return err
		}
		config := oci.Config{User: v.user, Entrypoint: []string{"/usr/bin/" + name}}
		if v.env != "" {
			config.Env = []string{v.env + "=" + v.tag}
		} else { // As in Miniflux's own image.
			config.Entrypoint, config.Cmd, config.Env = nil, config.Entrypoint, []string{"LISTEN_ADDR=0.0.0.0:8080"}
		}
		if err := pushImage(ctx, repository+":"+v.tag, config, map[string]string{"/usr/bin/" + name: output}); err != nil {
			return err
		}
	}
	return nil
}

func buildCloudNativePG(ctx context.Context, repository string) error {
	manager, err := filepath.Abs("dist/test/cloudnative-pg")
	if err == nil {
		err = images.Compile(ctx, "e2e/tools/cloudnative-pg", runtime.GOARCH, manager, "github.com/cloudnative-pg/cloudnative-pg/cmd/manager")
	}
	if err != nil {
		return err
	}
	return pushImage(ctx, repository+":1.31.0", oci.Config{User: "65532", Entrypoint: []string{"/manager"}},
		map[string]string{"/manager": manager, "/operator/manager_" + runtime.GOARCH: manager})
}

// buildRedis packs the redis-server that is on the PATH, with the libraries that it loads.
func buildRedis(ctx context.Context, repository string) error {
	program, err := exec.LookPath("redis-server")
	if err != nil {
		return err
	}
	listing, err := exec.CommandContext(ctx, "ldd", program).Output()
	if err != nil {
		return err
	}
	paths := map[string]string{"/usr/bin/redis-server": program}
	for _, match := range regexp.MustCompile(`(?m)^\s*(?:(\S+) => )?(/\S+)`).FindAllStringSubmatch(string(listing), -1) {
		if match[1] == "" || strings.HasPrefix(match[1], "/") {
			paths[match[2]] = match[2] // The loader.
		} else {
			paths["/usr/lib/"+match[1]] = match[2]
		}
	}
	return pushImage(ctx, repository+":8", oci.Config{User: "999", Entrypoint: []string{"/usr/bin/redis-server"}, Env: []string{"LD_LIBRARY_PATH=/usr/lib"}}, paths)
}

func buildDebianImage(ctx context.Context, repository, name string) error {
	debian, err := images.BuildCachedLayer(ctx, name, "e2e/images/rootfs.sh", name)
	if err != nil {
		return err
	}
	image, err := images.New(runtime.GOARCH, oci.Config{User: "65534", Env: []string{"PATH=/usr/local/bin:/usr/bin", "HOME=/tmp"}}, nil, 0, debian)
	if err == nil {
		_, err = images.Push(ctx, repository+":1", image)
	}
	return err
}

// pushImage makes an image of files on this machine, keyed by their paths in the image.
func pushImage(ctx context.Context, tag string, config oci.Config, paths map[string]string) error {
	files := map[string][]byte{}
	for imagePath, hostPath := range paths {
		content, err := os.ReadFile(hostPath)
		if err != nil {
			return err
		}
		files[strings.TrimPrefix(imagePath, "/")] = content
	}
	image, err := images.New(runtime.GOARCH, config, files, 0o755)
	if err == nil {
		_, err = images.Push(ctx, tag, image)
	}
	return err
}

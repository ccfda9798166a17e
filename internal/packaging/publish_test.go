package packaging

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/registry"
	oci "github.com/google/go-containerregistry/pkg/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/images"
)

// startAuthenticatedRegistry starts a registry that requires a password, and returns its address.
func startAuthenticatedRegistry(t *testing.T) string {
	inner := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user+":"+password != "user:secret" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		inner.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestPublishingKeepsReleasedImagesAndUsesCredentials(t *testing.T) {
	root, _ := createCheckout(t)
	address, config, tree := startAuthenticatedRegistry(t), t.TempDir(), must(Open(root))
	must(0, tree.Cut(t.Context(), semver.MustParse("0.1.0")))
	release, all := tree.Releases[0], must(tree.Bundles())
	publication := Publication{Registry: address, Archs: []string{"amd64", "arm64"}, Progress: io.Discard}
	references := map[string]string{}
	t.Setenv("DOCKER_CONFIG", config)
	must(0, os.WriteFile(filepath.Join(config, "config.json"), []byte(`{}`), 0o600))
	if err := tree.publishImages(t.Context(), publication, release, all, references); err == nil ||
		!strings.Contains(err.Error(), "401") {
		t.Fatalf("with no credentials: %v", err)
	}

	// The commit has no source, so nothing could be built.
	must(0, os.WriteFile(filepath.Join(config, "config.json"),
		[]byte(`{"auths": {"`+address+`": {"username": "user", "password": "secret"}}}`), 0o600))
	var kept string
	for _, name := range append([]string{postgresImage, volumesImage}, v1.Operators...) {
		kept = must(images.Push(t.Context(), address+"/"+name+":v0.1.0",
			must(images.New("amd64", oci.Config{}, Files{"old": nil}, 0o644))))
	}
	must(0, tree.publishImages(t.Context(), publication, release, all, references))
	_, digest, _ := strings.Cut(kept, "@")
	if len(references) != 6 || !strings.HasSuffix(references["brolly.dev/brolly-server:v0.1.0"], digest) {
		t.Errorf("got %v", references)
	}

	catalog := must(tree.publishCatalog(t.Context(), publication, all, ""))
	if again := must(tree.publishCatalog(t.Context(), publication, must(tree.Bundles()), "")); again != catalog {
		t.Errorf("one tree gave %s and %s", catalog, again)
	}
	if index := string(must(crane.Manifest(catalog))); !strings.Contains(index, "amd64") ||
		!strings.Contains(index, "arm64") {
		t.Errorf("the catalog is %s", index)
	}
}

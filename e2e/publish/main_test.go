package main

import (
	"io"
	"log"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/random"

	"brolly.dev/brolly/internal/packaging"
)

func TestTheCacheKeepsAnImagesDigest(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	startRegistry := func() string {
		server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
		t.Cleanup(server.Close)
		return strings.TrimPrefix(server.URL, "http://")
	}
	image, err := random.Image(100, 2)
	must(err)
	cached := cachedImage{tag: startRegistry() + "/image:v1", directory: filepath.Join(t.TempDir(), "commit", "image")}
	must(crane.Push(image, cached.tag))
	must(cached.saveToCache())

	cached.tag = startRegistry() + "/image:v1"
	must(cached.pushFromCache())
	expected, err := image.Digest()
	must(err)
	if actual, err := crane.Digest(cached.tag); actual != expected.String() {
		t.Errorf("digest: expected %s, actual %s (%v)", expected, actual, err)
	}
}

func TestRecentReleasesStartAtTheLastStableMinorVersion(t *testing.T) {
	stable := []string{packaging.Stable}
	recent := selectRecentReleases([]packaging.Release{
		{Version: semver.MustParse("0.1.0"), Channels: stable},
		{Version: semver.MustParse("0.2.0"), Channels: stable},
		{Version: semver.MustParse("0.2.1"), Channels: stable},
		{Version: semver.MustParse("0.3.0")},
	})
	if len(recent) != 3 {
		t.Errorf("expected the releases from 0.2.0 on, actual %v", recent)
	}
}

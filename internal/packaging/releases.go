// Package packaging makes Brolly's OLM bundles, its catalog and its images, from config/ and
// catalog/releases.yaml.
package packaging

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/blang/semver/v4"
	"sigs.k8s.io/yaml"

	v1 "brolly.dev/brolly/api/v1"
)

// The channels that are not named after a minor version.
const (
	Stable = "stable"
	Fast   = "fast"
)

const (
	releasesFile   = "catalog/releases.yaml"
	releasesHeader = "# The one record of versions, channels and source commits. `go run ./cmd/release` changes it.\n"
)

// Release is one version of the four operators, or a patch of one.
type Release struct {
	Version semver.Version `json:"version"`
	// Commit is what its images are built from. The working tree has none.
	Commit   string   `json:"commit"`
	Channels []string `json:"channels"`
	// Bundles holds the digest of the bundle of each package that it has.
	Bundles map[string]string `json:"bundles"`
	// Deprecated is what its users are told.
	Deprecated string `json:"deprecated,omitempty"`
}

// Tree is a checkout of Brolly.
type Tree struct {
	Root string `json:"-"`
	// Releases is in order, lowest version first.
	Releases []Release `json:"releases"`
}

// Open reads the tree's record of releases.
func Open(root string) (*Tree, error) {
	t := &Tree{Root: root}
	if err := readYAML(filepath.Join(root, releasesFile), t); err != nil {
		return nil, err
	}
	if err := t.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", releasesFile, err)
	}
	return t, nil
}

func readYAML(path string, into any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := yaml.UnmarshalStrict(content, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Next is the working tree: the minor version after the last release, on the channel fast.
func (t *Tree) Next() Release {
	next := Release{Version: semver.Version{Minor: 1}, Channels: []string{Fast}, Bundles: map[string]string{}}
	if len(t.Releases) > 0 {
		last := t.Releases[len(t.Releases)-1].Version
		next.Version = semver.Version{Major: last.Major, Minor: last.Minor + 1}
	}
	for _, pkg := range v1.Operators {
		next.Bundles[pkg] = ""
	}
	return next
}

func (t *Tree) allReleases() []Release { return append(slices.Clone(t.Releases), t.Next()) }

// filterReleases returns the versions of a package on a channel, or with none named, all of them.
func (t *Tree) filterReleases(pkg, channel string) []Release {
	return slices.DeleteFunc(t.allReleases(), func(release Release) bool {
		return !release.hasPackage(pkg) || (channel != "" && !slices.Contains(release.Channels, channel))
	})
}

func (t *Tree) channels() []string {
	var names []string
	for _, release := range t.allReleases() {
		names = append(names, release.Channels...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// DefaultChannel is stable, once anything is on that.
func (t *Tree) DefaultChannel() string {
	if slices.Contains(t.channels(), Stable) {
		return Stable
	}
	return Fast
}

var fullHash = regexp.MustCompile(`^[0-9a-f]{40}$`)

// check sorts the releases, and validates them.
func (t *Tree) check() error {
	slices.SortFunc(t.Releases, func(a, b Release) int { return a.Version.Compare(b.Version) })
	for i, release := range t.Releases {
		if err := release.check(); err != nil {
			return fmt.Errorf("%s: %w", release.Version, err)
		}
		if i > 0 && t.Releases[i-1].Version.EQ(release.Version) {
			return fmt.Errorf("%s is released already, and a release never changes", release.Version)
		}
	}
	for _, channel := range t.channels() {
		for _, pkg := range v1.Operators {
			if err := t.checkPath(pkg, channel); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r Release) check() error {
	switch known := []string{Stable, Fast, r.Series()}; {
	case len(r.Version.Pre)+len(r.Version.Build) > 0:
		return errors.New("a version is three numbers, as in 1.4.2")
	case !fullHash.MatchString(r.Commit):
		return errors.New("commit must be a full hash")
	case len(r.Channels) == 0 || slices.ContainsFunc(r.Channels, func(channel string) bool {
		return !slices.Contains(known, channel)
	}):
		return fmt.Errorf("channels must be some of %v", known)
	case r.Version.Patch == 0 && len(r.packages()) < len(v1.Operators):
		return errors.New("a minor version has all four packages")
	case len(r.Bundles) == 0 || len(r.packages()) < len(r.Bundles):
		return fmt.Errorf("the packages are %v", v1.Operators)
	}
	return nil
}

// checkPath makes sure that each version on a channel leads to the next, one minor version at a time.
func (t *Tree) checkPath(pkg, channel string) error {
	entries := t.filterReleases(pkg, channel)
	for i, entry := range entries {
		switch {
		case entry.Version.Patch > 0 && (i == 0 || entries[i-1].Series() != entry.Series()):
			return fmt.Errorf("%s cannot be on channel %s without %d.%d.0, which has the other operators",
				entry.Version, channel, entry.Version.Major, entry.Version.Minor)
		case i > 0 && entries[i-1].Version.LT(t.computeSkipFloor(entry)):
			return fmt.Errorf("%s would have no path to the head of channel %s: %s is more than one minor version on",
				entries[i-1].Version, channel, entry.Version)
		}
	}
	return nil
}

// computeSkipFloor returns the first version of the minor version before a release's.
func (t *Tree) computeSkipFloor(r Release) semver.Version {
	floor := semver.Version{Major: r.Version.Major, Minor: max(r.Version.Minor, 1) - 1}
	for _, earlier := range t.Releases {
		if r.Version.Minor == 0 && earlier.Version.Major+1 == r.Version.Major {
			floor = semver.Version{Major: earlier.Version.Major, Minor: earlier.Version.Minor}
		}
	}
	return floor
}

// skipRange lets OLM come to a release in one step from anywhere in the minor version before.
func (t *Tree) skipRange(r Release) string {
	return fmt.Sprintf(">=%s <%s", t.computeSkipFloor(r), r.Version)
}

func (r Release) hasPackage(pkg string) bool { _, has := r.Bundles[pkg]; return has }

func (r Release) packages() []string {
	return slices.DeleteFunc(slices.Clone(v1.Operators), func(pkg string) bool { return !r.hasPackage(pkg) })
}

// Series names the channel that has only this minor version.
func (r Release) Series() string {
	return fmt.Sprintf("%s-%d.%d", Stable, r.Version.Major, r.Version.Minor)
}

func (r Release) csvName(pkg string) string { return pkg + ".v" + r.Version.String() }

// tag returns the tag of its images. The working tree's must never be mistaken for a release's.
func (r Release) tag() string {
	if r.Commit == "" {
		return "v" + r.Version.String() + "-dev"
	}
	return "v" + r.Version.String()
}

// siblingRange is the range of the other operators that the stack operator is installed with.
func (r Release) siblingRange() string {
	return fmt.Sprintf(">=%d.%d.0 <%d.%d.0", r.Version.Major, r.Version.Minor, r.Version.Major, r.Version.Minor+1)
}

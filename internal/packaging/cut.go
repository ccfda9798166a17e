package packaging

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"sigs.k8s.io/yaml"

	v1 "brolly.dev/brolly/api/v1"
)

func (t *Tree) git(ctx context.Context, args ...string) (string, error) {
	var log bytes.Buffer
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.Stderr = t.Root, &log
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(log.Bytes()))
	}
	return strings.TrimSpace(string(output)), nil
}

// Cut records HEAD as a release on the channel fast, and freezes its bundles. With no package named, it has all four.
func (t *Tree) Cut(ctx context.Context, version semver.Version, packages ...string) error {
	if changes, err := t.git(ctx, "status", "--porcelain"); err != nil || changes != "" {
		return errors.Join(err, errors.New("a release is built from a commit, so commit or remove these first:\n"+changes))
	}
	release := Release{Version: version, Channels: []string{Fast}, Bundles: map[string]string{}}
	var err error
	if release.Commit, err = t.git(ctx, "rev-parse", "HEAD"); err != nil {
		return err
	}
	if len(packages) == 0 {
		packages = v1.Operators
	}
	for _, pkg := range packages {
		release.Bundles[pkg] = ""
	}
	t.Releases = append(t.Releases, release)
	if err := t.check(); err != nil {
		return err
	}
	var newBundles []*Bundle
	for _, pkg := range packages {
		bundle, err := t.build(release, pkg)
		if err != nil {
			return err
		}
		release.Bundles[pkg] = bundle.digest()
		newBundles = append(newBundles, bundle)
	}
	return t.save(newBundles...)
}

// Promote puts a release on the channel stable, and on that of its minor version.
func (t *Tree) Promote(version semver.Version) error {
	return t.updateRelease(version, func(release *Release) { release.Channels = []string{Fast, Stable, release.Series()} })
}

// Deprecate makes OLM warn the users of a release. It stays in the catalog, so that they have an upgrade path.
func (t *Tree) Deprecate(version semver.Version, message string) error {
	if strings.TrimSpace(message) == "" {
		return errors.New("give a message that tells its users what to do")
	}
	return t.updateRelease(version, func(release *Release) { release.Deprecated = message })
}

func (t *Tree) updateRelease(version semver.Version, edit func(*Release)) error {
	i := slices.IndexFunc(t.Releases, func(release Release) bool { return release.Version.EQ(version) })
	if i < 0 {
		return fmt.Errorf("%s is not released: cut it first", version)
	}
	edit(&t.Releases[i])
	if err := t.check(); err != nil {
		return err
	}
	return t.save()
}

// save writes nothing unless every bundle and the catalog are valid.
func (t *Tree) save(newBundles ...*Bundle) error {
	record, err := yaml.Marshal(t)
	if err != nil {
		return err
	}
	if err := t.generate(newBundles); err != nil {
		return err
	}
	return Files{releasesFile: append([]byte(releasesHeader), record...)}.write(t.Root)
}

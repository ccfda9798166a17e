package packaging

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	v1 "brolly.dev/brolly/api/v1"
)

func bundleImage(pkg string) string { return pkg + "-bundle" }

// catalog returns the file-based catalog of the bundles, whose images are where locate says.
func (t *Tree) catalog(bundles []*Bundle, locate func(*Bundle) string) (Files, error) {
	files := Files{}
	for _, pkg := range v1.Operators {
		var catalog declcfg.DeclarativeConfig
		var newest *Bundle
		deprecated := declcfg.Deprecation{Schema: declcfg.SchemaDeprecation, Package: pkg}
		for _, b := range bundles {
			if b.Package != pkg {
				continue
			}
			entry, err := b.entry(locate(b))
			if err != nil {
				return nil, err
			}
			catalog.Bundles = append(catalog.Bundles, entry)
			newest = b
			if b.Deprecated != "" {
				deprecated.Entries = append(deprecated.Entries,
					declcfg.DeprecationEntry{
						Reference: declcfg.PackageScopedReference{Schema: declcfg.SchemaBundle, Name: entry.Name},
						Message:   b.Deprecated,
					})
			}
		}
		if deprecated.Entries != nil {
			catalog.Deprecations = []declcfg.Deprecation{deprecated}
		}
		icon, iconErr := base64.StdEncoding.DecodeString(newest.CSV.Spec.Icon[0].Data)
		catalog.Packages = []declcfg.Package{{
			Schema: declcfg.SchemaPackage, Name: pkg, DefaultChannel: t.DefaultChannel(),
			Description: newest.CSV.Annotations["description"],
			Icon:        &declcfg.Icon{Data: icon, MediaType: newest.CSV.Spec.Icon[0].MediaType},
		}}
		for _, name := range t.channels() {
			channel, before := declcfg.Channel{Schema: declcfg.SchemaChannel, Package: pkg, Name: name}, ""
			for _, release := range t.filterReleases(pkg, name) {
				channel.Entries = append(channel.Entries, declcfg.ChannelEntry{
					Name: release.csvName(pkg), Replaces: before, SkipRange: t.skipRange(release),
				})
				before = release.csvName(pkg)
			}
			catalog.Channels = append(catalog.Channels, channel)
		}
		var written bytes.Buffer
		_, err := declcfg.ConvertToModel(catalog)
		if err := errors.Join(iconErr, err, declcfg.WriteYAML(catalog, &written)); err != nil {
			return nil, fmt.Errorf("the catalog of %s: %w", pkg, err)
		}
		files[pkg+"/catalog.yaml"] = written.Bytes()
	}
	return files, nil
}

func (b *Bundle) entry(image string) (declcfg.Bundle, error) {
	requires, err := b.requiredProperties()
	entry := declcfg.Bundle{
		Schema: declcfg.SchemaBundle, Package: b.Package, Name: b.CSV.Name, Image: image,
		Properties:    append([]property.Property{property.MustBuildPackage(b.Package, b.Version.String())}, requires...),
		RelatedImages: []declcfg.RelatedImage{{Name: bundleImage(b.Package), Image: image}},
	}
	for _, owned := range b.CSV.Spec.CustomResourceDefinitions.Owned {
		entry.Properties = append(entry.Properties, property.MustBuildGVK(v1.GroupVersion.Group, owned.Version, owned.Kind))
	}
	entry.Properties = append(entry.Properties, property.MustBuildCSVMetadata(b.CSV))
	for _, image := range b.CSV.Spec.RelatedImages {
		entry.RelatedImages = append(entry.RelatedImages, declcfg.RelatedImage{Name: image.Name, Image: image.Image})
	}
	return entry, err
}

// renderGraph draws each channel, as a page of the docs.
func (t *Tree) renderGraph() []byte {
	page := []byte("# The upgrade graph\n\nGenerated from `catalog/releases.yaml`. An arrow is a `replaces`. OLM may also skip ahead, within one minor version or to the next.\n\n" +
		"```mermaid\nflowchart LR\n")
	for i, channel := range t.channels() {
		page = fmt.Appendf(page, "  subgraph c%d [%q]\n    direction LR\n", i, channel)
		node := func(release Release) string {
			return fmt.Sprintf("c%d_%s", i, strings.ReplaceAll(release.Version.String(), ".", "_"))
		}
		var edges []string
		for _, release := range t.allReleases() {
			if slices.Contains(release.Channels, channel) {
				page = fmt.Appendf(page, "    %s[%q]\n", node(release), release.title())
			}
		}
		for _, pkg := range v1.Operators {
			entries := t.filterReleases(pkg, channel)
			for j := 1; j < len(entries); j++ {
				edges = append(edges, fmt.Sprintf("    %s --> %s\n", node(entries[j-1]), node(entries[j])))
			}
		}
		slices.Sort(edges)
		page = fmt.Appendf(page, "%s  end\n", strings.Join(slices.Compact(edges), ""))
	}
	return append(page, "```\n"...)
}

func (r Release) title() string {
	words := []string{r.Version.String()}
	if packages := r.packages(); len(packages) < len(v1.Operators) {
		words = append(words, packages...)
	}
	if r.Commit == "" {
		words = append(words, "the working tree")
	}
	if r.Deprecated != "" {
		words = append(words, "deprecated")
	}
	return strings.Join(words, ", ")
}

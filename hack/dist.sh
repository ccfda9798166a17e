#!/usr/bin/env bash
# Writes the plugin's archives and its krew manifest to dist/plugin. Run it by make dist.
set -euo pipefail
version=${VERSION:-$(grep -oE '[0-9]+\.[0-9]+\.[0-9]+' config/manager/version/kustomization.yaml)-dev}
version=v${version#v}
out=$PWD/dist/plugin
rm -rf "$out" && mkdir -p "$out"

cat >"$out/brolly.yaml" <<YAML
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata: {name: brolly}
spec:
  version: $version
  shortDescription: Show and drive Brolly's Stacks
  description: Installs Brolly, checks and plans Stacks, shows their status, and rolls back, backs up, restores and clones them.
  platforms:
YAML
for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64}; do
  os=${platform%/*} arch=${platform#*/}
  archive=kubectl-brolly_${version}_${os}_$arch.tar.gz program=kubectl-brolly$(GOOS=$os go env GOEXE)
  GOOS=$os GOARCH=$arch go build -ldflags "-s -w -X brolly.dev/brolly/internal/cli.version=$version -X brolly.dev/brolly/internal/cli.catalog=${CATALOG:-}" -o "$out/$program" ./cmd/kubectl-brolly
  tar -C "$out" -czf "$out/$archive" "$program"
  rm "$out/$program"
  cat >>"$out/brolly.yaml" <<YAML
    - selector: {matchLabels: {os: $os, arch: $arch}}
      uri: "${URL:-file://$out}/$archive"
      sha256: $(sha256sum <"$out/$archive" | cut -d' ' -f1)
      bin: $program
YAML
  echo "$out/$archive"
done

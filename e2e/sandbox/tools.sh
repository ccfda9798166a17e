# shellcheck shell=bash
# Installs the upstream programs, once for each machine.
KUBERNETES=1.34.3

# once NAME KEY TITLE CMD... runs the command, unless it has succeeded with this key.
once() {
  local stamp=$CACHE/$1.stamp key=$2; shift 2
  [[ -f $stamp && $(<"$stamp") == "$key" ]] && return
  rm -f "$stamp"
  step "$@"
  echo "$key" >"$stamp"
}

conda_tools() {
  local group=$1; shift
  [[ -f $CACHE/$group.stamp ]] || require micromamba "see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
  once "$group" "$*" "Installing $group programs from conda-forge" conda_create "$CACHE/$group" "$@"
}

conda_create() {
  local prefix=$1; shift
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

# The flags are the product's, and the first module has the library versions of 0.1.0: both
# share one build cache.
go_build() { CGO_ENABLED=0 go build -C "$ROOT/e2e/tools/$1" -trimpath -ldflags='-s -w' -tags containers_image_openpgp -o "$CACHE/go/" tool; }

go_tools() {
  go_build .
  mv "$CACHE/go/server" "$CACHE/go/etcd"
  mv "$CACHE/go/grpc-health-probe" "$CACHE/go/grpc_health_probe"
}

build_kro() { go_build kro && mv "$CACHE/go/controller" "$CACHE/go/kro"; }

apt_install() { apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "$@"; }

# conda-forge's Prometheus has no promtool, and Debian's cannot discover pods. The package is not
# installed, as that would start it as a service.
unpack_promtool() {
  local dir
  require apt-get "put promtool, from Prometheus, on PATH"
  mkdir -p "$CACHE/go"
  dir=$(mktemp -d) && cd "$dir" || return
  apt-get download prometheus || { apt-get update && apt-get download prometheus; } || return
  dpkg-deb --extract prometheus_*.deb . && mv usr/bin/promtool "$CACHE/go/" && rm -rf "$dir"
}

system_tools() {
  local missing=()
  for pair in containerd runc iptables socat mmdebstrap curl ip:iproute2 pkill:procps; do
    command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
  done
  [[ -x /usr/lib/cni/bridge ]] || missing+=(containernetworking-plugins)
  if ! command -v busybox >/dev/null || ldd "$(command -v busybox)" >/dev/null 2>&1; then missing+=(busybox-static); fi
  ((${#missing[@]})) || return 0
  require apt-get "install these Debian packages, or their equals: ${missing[*]}"
  require_root
  step "Installing ${missing[*]}" apt_install "${missing[@]}"
}

# The race detector needs cgo.
install_c_compiler() {
  echo '#include <stdlib.h>' | "$(go env CC)" -E - >/dev/null 2>&1 && return
  require apt-get "install a C compiler and the C library's headers"
  require_root
  step "Installing gcc" apt_install gcc libc6-dev
}

install_tools() {
  (($#)) || return 0
  [[ $(uname -s) == Linux ]] || die "this needs Linux; on other systems, see docs/development.md"
  require go "install Go 1.27 or later from https://go.dev/dl"
  mkdir -p "$CACHE"
  for group in "$@"; do
    case $group in
    dev)
      conda_tools dev "kubernetes-server=$KUBERNETES" "kubernetes-client=$KUBERNETES" crane=0.21.6
      once go "$(cksum <"$ROOT/e2e/tools/go.mod")" "Building OLM, etcd and other Go programs (minutes, once)" go_tools
      ;;
    cluster)
      system_tools
      conda_tools cluster "kubernetes-node=$KUBERNETES" coredns=1.8.4 traefik=3.7.1 kubernetes-helm=4.2.0 minio-server=2025.01.20.14.49.07 openssl=3
      ;;
    metrics)
      once metrics "$(cksum <"$ROOT/e2e/tools/metrics-server/go.mod")" "Building metrics-server (minutes, once)" go_build metrics-server
      ;;
    test)
      conda_tools test redis-server=8 prometheus=2
      ;;
    promtool)
      command -v promtool >/dev/null || step "Unpacking Debian's promtool" unpack_promtool
      ;;
    race)
      install_c_compiler
      ;;
    lint)
      conda_tools lint shellcheck=0.11.0
      # It reads no code for a newer Go than the one that built it.
      once golangci "$(cksum <"$ROOT/e2e/tools/golangci-lint/go.mod")" "Building golangci-lint (minutes, once)" go_build golangci-lint
      ;;
    fleet)
      once kwok "$(cksum <"$ROOT/e2e/tools/kwok/go.mod")" "Building kwok (minutes, once)" go_build kwok
      once kro "$(cksum <"$ROOT/e2e/tools/kro/go.mod")" "Building kro (minutes, once)" build_kro
      ;;
    *) die "tools takes dev, cluster, promtool, test, metrics, race, lint or fleet" ;;
    esac
  done
}

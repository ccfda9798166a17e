# shellcheck shell=bash disable=SC2034 # The other files read these settings.
# Settings, and helpers for processes and network namespaces.
ROOT=$(realpath "$HERE/../..")
STATE=/var/tmp/brolly-sandbox
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/brolly
TOOLS_PATH=$CACHE/go:$CACHE/dev/bin:$CACHE/cluster/bin:$CACHE/test/bin:$CACHE/lint/bin
NODES=(1 2 3)
HUB=10.200.0.1
# These three are the same on the host's loopback and inside the cluster's network.
API_PORT=16443
REGISTRY=127.0.0.1:15000
DEMO_PORT=18080
export KUBECONFIG=$STATE/admin.conf KUBECACHEDIR=$STATE/kubectl PATH=$ROOT/bin:$TOOLS_PATH:$PATH:/usr/sbin:/sbin

die() { echo "sandbox: $*" >&2; exit 1; }
require() { command -v "$1" >/dev/null || die "$1 is missing: $2"; }
require_root() { ((EUID == 0)) || die "this needs root, to make namespaces and cgroups: sudo env \"PATH=\$PATH\" make ..."; }
require_running() { alive etcd || die "not running: start it with make sandbox"; }

# step TITLE CMD... shows that a long command is at work, and its output only if it fails.
step() {
  local title=$1 log job began=$SECONDS ticks=0; shift
  log=$(mktemp)
  printf '%s ' "$title" >&2
  "$@" >"$log" 2>&1 &
  job=$!
  # shellcheck disable=SC2064 # A background job ignores Ctrl-C.
  trap "pkill -P $job; kill $job; rm -f $log; exit 130" INT TERM
  while kill -0 $job 2>/dev/null; do sleep 0.1; ((++ticks % 50)) || printf . >&2; done
  trap - INT TERM
  wait $job || { echo " failed" >&2; tail -n 40 "$log" >&2; rm "$log"; exit 1; }
  rm "$log"
  echo " $((SECONDS - began)) s" >&2
}

await() {
  local deadline=$((SECONDS + 240))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { "$@" || die "timed out on: $*; logs are in $STATE/log"; }
    sleep 0.3
  done
}

namespace() { echo "/run/netns/brolly-$1"; }

# nsenter, because `ip netns exec` remounts /sys and hides the cgroups.
inside() { local where=$1; shift; nsenter --net="$(namespace "$where")" "$@"; }

remove_namespace() {
  [[ -e $(namespace "$1") ]] || return 0
  ip netns pids "brolly-$1" 2>/dev/null | xargs -r kill -9 2>/dev/null || true
  ip netns del "brolly-$1"
}

# A process is known by its id and its start time, so that a reused id is never signalled. It shows
# as a zombie while its other threads still hold its ports.
identity() { awk '$3 != "Z" || $20 > 1 {print $1, $22}' "/proc/$1/stat" 2>/dev/null; }
alive() { local known; [[ -f $STATE/pid/$1 ]] && known=$(<"$STATE/pid/$1") && [[ -n $known && $(identity "${known% *}") == "$known" ]]; }
gone() { ! alive "$1"; }

daemon() {
  local name=$1; shift
  (cd / && exec setsid "$@") >>"$STATE/log/$name.log" 2>&1 </dev/null &
  identity $! >"$STATE/pid/$name"
  disown $!
}

hub_daemon() { local name=$1; shift; daemon "$name" nsenter --net="$(namespace hub)" "$@"; }

stop() {
  if alive "$1"; then kill -9 -- "-$(command cut -d' ' -f1 "$STATE/pid/$1")"; await gone "$1"; fi
  rm -f "$STATE/pid/$1"
}

# publish PORT ADDRESS makes an address of the cluster reachable on the host's loopback. It goes
# through a Unix socket, so the two networks stay apart.
publish() {
  local port=$1 socket=$STATE/$1.sock
  stop "host-$port"; stop "hub-$port"
  [[ -z $(ss -Hltn "sport = $port") ]] || die "port $port is in use; the sandbox needs it on 127.0.0.1"
  hub_daemon "hub-$port" socat -b 262144 "UNIX-LISTEN:$socket,fork,unlink-early,backlog=128" "TCP:$2,nodelay"
  daemon "host-$port" socat -b 262144 "TCP-LISTEN:$port,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=128" "UNIX-CONNECT:$socket"
}

# image NAME ENTRYPOINT PROGRAM... pushes an image that holds busybox and static programs.
image() {
  local name=$1 entrypoint=$2 root; shift 2
  root=$(mktemp -d -p "$STATE")
  chmod 755 "$root"; mkdir "$root/bin"; mkdir -m 1777 "$root/tmp"
  for program in busybox "$@"; do cp "$(type -P "$program")" "$root/bin/"; done
  for applet in $(busybox --list); do [[ -e $root/bin/$applet ]] || ln -s busybox "$root/bin/$applet"; done
  tar -C "$root" -cf - . | gzip -1 >"$root.tgz"
  crane append --oci-empty-base -f "$root.tgz" -t "$REGISTRY/$name"
  crane mutate --set-platform "linux/$(go env GOARCH)" --user "${IMAGE_USER:-1001}" --env PATH=/bin --entrypoint "$entrypoint" "$REGISTRY/$name"
  rm -rf "$root" "$root.tgz"
}

# shellcheck shell=bash
# The nodes. Each has its own network, mount, PID and cgroup namespaces.

nodes() {
  image pause:1 sleep,inf
  for n in "${NODES[@]}"; do node_files "$n"; start_node "$n"; done
  await kubectl wait --for condition=Ready --timeout 1s "${NODES[@]/#/node/node}"
  # Makes Services reachable from `run`, whichever node is down. kube-proxy needs some node's name.
  hub_daemon proxy kube-proxy --kubeconfig "$KUBECONFIG" --hostname-override node1 --oom-score-adj 0 --conntrack-max-per-core 0
}

cut() { inside hub ip link set "node$1" nomaster; }
heal() { inside hub ip link set "node$1" master br0; }

# The cable goes first: a machine that loses power does not close its connections.
stop_node() { cut "$1"; stop "node$1"; }

start_node() {
  alive "node$1" && return
  remove_node "$1" # Dead pods' cgroups would hold the kubelet up for a minute.
  node_network "$1"
  daemon "node$1" nsenter --net="$(namespace "node$1")" "$SELF" node-enter "$1"
}

remove_node() {
  inside hub ip link del "node$1" 2>/dev/null || true
  remove_namespace "node$1"
  for dir in $(find /sys/fs/cgroup -type d -name "brolly-node$1" -prune 2>/dev/null || true); do await remove_cgroup "$dir"; done
}

remove_cgroup() { [[ ! -d $1 ]] || find "$1" -depth -type d -delete; }

node_network() {
  local n=$1
  ip netns add "brolly-node$n"
  inside hub ip link add "node$n" type veth peer name eth0 address "02:00:00:00:00:1$n" netns "brolly-node$n"
  inside hub sh -ec "ip link set node$n master br0 up; ip route replace 10.244.$n.0/24 via 10.200.0.1$n"
  [[ -d /proc/sys/net/bridge ]] || modprobe br_netfilter || die "the kernel lacks the br_netfilter module"
  inside "node$n" sh -ec "ip link set lo up; ip addr add 10.200.0.1$n/24 dev eth0; ip link set eth0 up
    ip route add default via $HUB; sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1"
  for peer in "${NODES[@]}"; do
    [[ $peer == "$n" ]] || inside "node$n" ip route add "10.244.$peer.0/24" via "10.200.0.1$peer"
  done
}

node_files() {
  local n=$1 dir=$STATE/node$1
  mkdir -p "$dir"/{cni,lib,log,opt,"certs.d/$REGISTRY"}
  echo "[host.\"http://$HUB:${REGISTRY#*:}\"]" >"$dir/certs.d/$REGISTRY/hosts.toml"
  # restrict_oom_score_adj: without CAP_SYS_RESOURCE, runc cannot lower a score and every pod fails.
  cat >"$dir/containerd.toml" <<TOML
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$REGISTRY/pause:1"
restrict_oom_score_adj = true
disable_hugetlb_controller = true
cni = { bin_dir = "/usr/lib/cni", conf_dir = "$dir/cni" }
registry = { config_path = "$dir/certs.d" }
TOML
  cat >"$dir/cni/pods.conflist" <<JSON
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "cni0", "isDefaultGateway": true,
 "hairpinMode": true, "ipam": {"type": "host-local", "subnet": "10.244.$n.0/24", "dataDir": "/run/cni-ipam"}}]}
JSON
  cat >"$dir/kubelet.yaml" <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: $PKI/ca.crt}}
clusterDNS: [$HUB]
clusterDomain: cluster.local
resolvConf: ""
failSwapOn: false
oomScoreAdj: 0
maxOpenFiles: $(ulimit -Hn)
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: 0%, imagefs.available: 0%}
YAML
}

cgroup_v2() { [[ -f /sys/fs/cgroup/cgroup.controllers ]]; }
delegate() { sed 's/[^ ][^ ]*/+&/g' "$1/cgroup.controllers" >"$1/cgroup.subtree_control"; }

# Under cgroup v1 a node nests below the caller, whose limits then cover every pod. Under v2 a
# cgroup that has processes cannot delegate, so the node goes below the root.
node_cgroups() {
  if cgroup_v2; then delegate /sys/fs/cgroup; echo "/sys/fs/cgroup/brolly-node$1"; return; fi
  while IFS=: read -r id controller path; do
    [[ $id == 0 ]] || echo "/sys/fs/cgroup/${controller#name=}${path%/}/brolly-node$1"
  done </proc/self/cgroup
}

node_enter() {
  for dir in $(node_cgroups "$1"); do
    mkdir -p "$dir"
    if [[ $dir == */cpuset/* ]]; then for f in cpus mems; do cat "$dir/../cpuset.$f" >"$dir/cpuset.$f"; done; fi
    echo $$ >"$dir/cgroup.procs"
  done
  # Under v2 the node's root cgroup delegates in turn, so this process leaves it for a leaf as soon
  # as the cgroup namespace has its root.
  # shellcheck disable=SC2016
  exec unshare --cgroup sh -ec '[ ! -f "$0/cgroup.controllers" ] || { mkdir "$0/init"; echo $$ >"$0/init/cgroup.procs"; }; exec "$@"' "$dir" \
    unshare --mount --uts --ipc --pid --fork --kill-child --mount-proc "$SELF" node-init "$1"
}

mount_cgroups() {
  local unified=$1
  if $unified; then
    umount /sys/fs/cgroup 2>/dev/null || true
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    delegate /sys/fs/cgroup
    return
  fi
  mount -t tmpfs tmpfs /sys/fs/cgroup
  while IFS=: read -r id controller _; do
    [[ $id == 0 ]] && continue
    local point=/sys/fs/cgroup/${controller#name=} options=$controller
    [[ $controller == name=* ]] && options=none,$controller
    mkdir "$point"; mount -t cgroup -o "$options" cgroup "$point"
  done </proc/self/cgroup
}

# PID 1 of a node: its death ends every pod at once, as a power cut would.
node_init() {
  local n=$1 dir=$STATE/node$1 unified=false standin
  cgroup_v2 && unified=true
  hostname "node$n"
  mount -t sysfs -o ro sysfs /sys 2>/dev/null || true
  mount_cgroups $unified
  for path in /proc/sys/vm /proc/sys/kernel; do mount --bind -o ro $path $path; done
  mount -t tmpfs tmpfs /run
  mkdir /run/small; mount -t tmpfs -o size=48m tmpfs /run/small # A disk that a test can fill.
  # The kubelet insists on these values. Show it stubs, so that the host's own stay as they are.
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1; do
    standin=$(mktemp -p /run)
    echo "${setting#*=}" >"$standin"; mount --bind "$standin" "/proc/sys/${setting%=*}"
  done
  mount --bind "$dir/lib" /var/lib; mount --bind "$dir/log" /var/log; mount --bind "$dir/opt" /opt
  mount --make-rshared /
  containerd --config "$dir/containerd.toml" &
  await test -S /run/containerd/containerd.sock
  # It exits if containerd is still recovering its containers, which is after the socket has appeared.
  until kubelet --config "$dir/kubelet.yaml" --kubeconfig "$STATE/node.conf" --node-ip "10.200.0.1$n" \
    --volume-plugin-dir /var/lib/volume-plugins --node-labels "topology.kubernetes.io/zone=zone$n"; do sleep 1; done &
  kube-proxy --kubeconfig "$STATE/node.conf" --cluster-cidr 10.244.0.0/16 --oom-score-adj 0 --conntrack-max-per-core 0 &
  wait
}

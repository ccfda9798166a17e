# shellcheck shell=bash
# The control plane. It lives in the hub: a network namespace with no default route and no link to
# the host, so no packet leaves the cluster.
PKI=$STATE/pki
# shellcheck disable=SC2034 # resume reads it.
PARTS=(apiserver controllers scheduler)

control_plane() {
  ip netns add brolly-hub
  # With a fixed address, because a bridge otherwise takes that of a port, and ports come and go.
  inside hub sh -ec "ip link set lo up; ip link add br0 address 02:00:00:00:00:01 type bridge
    ip addr add $HUB/24 dev br0; ip link set br0 up; ip route add 10.96.0.0/16 dev br0"
  credentials
  hub_daemon etcd etcd --data-dir "$STATE/etcd" --log-level warn
  hub_daemon registry crane registry serve --address ":${REGISTRY#*:}" --disk "$STATE/registry"
  publish "$API_PORT" "127.0.0.1:$API_PORT"
  publish "${REGISTRY#*:}" "$REGISTRY"
  for part in "${PARTS[@]}"; do "start_$part"; done
  kubectl create clusterrolebinding kubelet-api --clusterrole system:kubelet-api-admin --user kube-apiserver-kubelet-client
  printf 'cluster.local:53 {\n kubernetes cluster.local {\n  kubeconfig %s\n }\n}\n' "$STATE/node.conf" >"$STATE/Corefile"
  hub_daemon dns coredns -conf "$STATE/Corefile"
}

credentials() {
  local flags=(--cert-dir "$PKI" --apiserver-advertise-address "$HUB" --kubernetes-version "v$KUBERNETES")
  mkdir -p "$STATE/registry"
  inside hub kubeadm init phase certs all "${flags[@]}" --apiserver-cert-extra-sans 127.0.0.1
  inside hub kubeadm init phase kubeconfig super-admin "${flags[@]}" --kubeconfig-dir "$STATE" --apiserver-bind-port "$API_PORT"
  mv "$STATE/super-admin.conf" "$STATE/node.conf"
  sed "s/$HUB/127.0.0.1/" "$STATE/node.conf" >"$KUBECONFIG"
}

start_apiserver() {
  hub_daemon apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$HUB" --secure-port "$API_PORT" \
    --service-cluster-ip-range 10.96.0.0/16 --authorization-mode Node,RBAC --enable-aggregator-routing --allow-privileged \
    --enable-admission-plugins OwnerReferencesPermissionEnforcement \
    --audit-policy-file "$HERE/audit.yaml" --audit-log-path "$STATE/log/audit.log" \
    --client-ca-file "$PKI/ca.crt" --tls-cert-file "$PKI/apiserver.crt" --tls-private-key-file "$PKI/apiserver.key" \
    --kubelet-client-certificate "$PKI/apiserver-kubelet-client.crt" --kubelet-client-key "$PKI/apiserver-kubelet-client.key" \
    --kubelet-preferred-address-types InternalIP --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file "$PKI/sa.pub" --service-account-signing-key-file "$PKI/sa.key" \
    --requestheader-client-ca-file "$PKI/front-proxy-ca.crt" --requestheader-allowed-names front-proxy-client \
    --requestheader-username-headers X-Remote-User --requestheader-group-headers X-Remote-Group \
    --requestheader-extra-headers-prefix X-Remote-Extra- \
    --proxy-client-cert-file "$PKI/front-proxy-client.crt" --proxy-client-key-file "$PKI/front-proxy-client.key"
  await kubectl get --raw /readyz
}

start_controllers() {
  hub_daemon controllers kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false \
    --root-ca-file "$PKI/ca.crt" --service-account-private-key-file "$PKI/sa.key" --use-service-account-credentials \
    --flex-volume-plugin-dir "$STATE/flex" --kube-api-qps 500 --kube-api-burst 1000
}

start_scheduler() {
  hub_daemon scheduler kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --kube-api-qps 500 --kube-api-burst 1000
}

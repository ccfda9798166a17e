# shellcheck shell=bash
# What a cluster brings along: a default StorageClass, S3, an ingress controller, and the Operator Lifecycle Manager.

addons() {
  storage
  s3
  ingress
  olm
}

module_dir() { go mod download -C "$1" "$2" && go list -C "$1" -m -f '{{.Dir}}' "$2"; }

# Traefik, for Ingress and the Gateway API. It listens in the hub, on ports 80 and 443.
ingress() {
  kubectl apply --server-side -f "$(module_dir "$ROOT" sigs.k8s.io/gateway-api)/config/crd/standard"
  await kubectl wait --for condition=Established crd --all
  kubectl apply -f "$HERE/ingress.yaml"
  hub_daemon traefik traefik --global.checknewversion=false --global.sendanonymoususage=false --providers.providersthrottleduration=100ms \
    --entrypoints.web.address=:80 --entrypoints.websecure.address=:443 --entrypoints.websecure.http.tls \
    --providers.kubernetesingress --providers.kubernetesgateway
}

# It is started on request, as its build takes minutes and only autoscaling needs it.
start_metrics() {
  local flags=()
  require metrics-server "build it with bin/sandbox tools metrics"
  for flag in "" authentication- authorization-; do flags+=("--${flag}kubeconfig" "$KUBECONFIG"); done
  hub_daemon metrics metrics-server "${flags[@]}" --cert-dir "$STATE/metrics" --secure-port 4443 --metric-resolution 10s \
    --kubelet-request-timeout 5s --kubelet-insecure-tls --kubelet-preferred-address-types InternalIP
  sed "s|HUB|$HUB|" "$HERE/metrics.yaml" | kubectl apply -f -
  await kubectl get --raw /apis/metrics.k8s.io/v1beta1
}

storage() {
  IMAGE_USER=0 image busybox:1 sh
  sed "s|REGISTRY|$REGISTRY|" "$HERE/storage.yaml" | kubectl apply -f -
  hub_daemon storage local-path-provisioner start --kubeconfig "$KUBECONFIG" --namespace kube-system \
    --service-account-name default --helper-image "$REGISTRY/busybox:1"
}

# MinIO, with the bucket "backups". The Secret s3 in kube-system has its address, its keys and its authority.
s3() {
  mkdir -p "$STATE/s3/data/backups"
  "$CACHE/cluster/bin/openssl" req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650 -subj /CN=s3 -addext "subjectAltName=IP:$HUB" \
    -keyout "$STATE/s3/private.key" -out "$STATE/s3/public.crt"
  "$CACHE/cluster/bin/openssl" rand -hex 16 >"$STATE/s3/secret"
  start_s3
  kubectl -n kube-system create secret generic s3 --from-literal "endpoint=https://$HUB:9000" --from-file "ca.crt=$STATE/s3/public.crt" \
    --from-literal AWS_ACCESS_KEY_ID=sandbox --from-file "AWS_SECRET_ACCESS_KEY=$STATE/s3/secret"
}

start_s3() {
  MINIO_ROOT_USER=sandbox MINIO_ROOT_PASSWORD=$(<"$STATE/s3/secret") MINIO_UPDATE=off MINIO_BROWSER=off \
    hub_daemon s3 minio server --quiet --address "$HUB:9000" --certs-dir "$STATE/s3" "$STATE/s3/data"
  await inside hub curl --noproxy '*' --fail --cacert "$STATE/s3/public.crt" "https://$HUB:9000/minio/health/cluster"
}

olm() {
  local chart
  chart=$(module_dir "$ROOT/e2e/tools" github.com/operator-framework/operator-lifecycle-manager)/deploy/chart
  image opm:1 opm opm grpc_health_probe &
  image olm:1 olm olm catalog package-server cpb copy-content
  wait $!
  kubectl apply --server-side -f "$chart/crds"
  await kubectl wait --for condition=Established crd --all
  # The chart, because OLM's quickstart manifests are stale. installType=local leaves out the public catalog.
  helm template "$chart" --set "namespace=olm,catalog_namespace=olm,installType=local,package.replicaCount=1" \
    --set "olm.image.ref=$REGISTRY/olm:1,catalog.image.ref=$REGISTRY/olm:1,package.image.ref=$REGISTRY/olm:1" \
    --set "catalog.opmImageArgs=--opmImage=$REGISTRY/opm:1" | kubectl apply -f -
  kubectl -n olm wait --for condition=Available deploy/olm-operator deploy/catalog-operator --timeout 240s
}

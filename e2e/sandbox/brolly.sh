# shellcheck shell=bash
# Installs this tree's Brolly as a user would, and runs the demo.
OPERATORS=(brolly-stack brolly-server brolly-services brolly-database)

in_tree() { cd "$ROOT" && CGO_ENABLED=0 go run -trimpath -buildvcs=false "$@"; }

install_brolly() {
  step "Building and publishing Brolly" in_tree ./e2e/publish "$@" "$CACHE/images" "$REGISTRY"
  step "Installing Brolly from one Subscription" subscribe
}

subscribe() {
  kubectl apply --server-side --force-conflicts --dry-run=server -k "$ROOT/config/crd" # OLM would try a bad one for minutes.
  # A changed tree has the same version as before, and OLM would see nothing to do.
  if kubectl get namespace brolly-system && ! cmp -s "$ROOT/dist/install.yaml" "$STATE/installed.yaml"; then
    rm -f "$STATE/installed.yaml"
    kubectl -n brolly-system delete subscriptions,catalogsources --all --cascade=foreground
    kubectl -n brolly-system delete clusterserviceversions,installplans --all --cascade=foreground
    kubectl -n olm delete pods -l app=catalog-operator # Its resolver remembers the old catalog by name.
  fi
  kubectl apply -f "$ROOT/dist/install.yaml"
  for operator in "${OPERATORS[@]}"; do await succeeded "$operator"; current "$operator"; done
  rm -rf "$KUBECACHEDIR" # kubectl looks again for a kind that it does not know, but not for a category.
  cp "$ROOT/dist/install.yaml" "$STATE/installed.yaml"
}

succeeded() {
  kubectl -n brolly-system get clusterserviceversions -l "operators.coreos.com/$1.brolly-system" -o 'jsonpath={..status.phase}' | grep -q Succeeded
}

current() {
  local pushed running
  pushed=$(crane digest "$REGISTRY/$1:$(crane ls "$REGISTRY/$1" | grep -- -dev | sort -V | tail -n 1)")
  running=$(kubectl -n brolly-system get deployment "$1" -o 'jsonpath={..image}')
  [[ $running == *"$pushed" ]] || die "OLM installed an older build of $1; run make sandbox-down, and try again"
}

demo() {
  step "Building the shop" in_tree ./e2e/images "$REGISTRY" shop
  step "Starting the Stack" start_shop
  publish "$DEMO_PORT" "$(kubectl -n demo get service shop-server -o 'jsonpath={.spec.clusterIP}'):8080"
  await curl --noproxy '*' --fail --silent --max-time 3 "http://127.0.0.1:$DEMO_PORT/healthz"
  kubectl brolly -n demo status shop
  printf '\nTo look around: export KUBECONFIG=%s PATH=%s:%s\n' "$ROOT/.sandbox/kubeconfig" "$ROOT/bin:$CACHE/dev/bin" "\$PATH"
  echo "The shop is at http://127.0.0.1:$DEMO_PORT/"
}

start_shop() {
  kubectl create namespace demo --dry-run=client -o yaml | kubectl apply -f -
  sed "s|example.com/|$REGISTRY/|" "$ROOT/config/samples/stack.yaml" | kubectl -n demo apply -f -
  kubectl -n demo wait --for condition=Ready stack/shop --timeout 5m || { kubectl -n demo get brolly; return 1; }
}

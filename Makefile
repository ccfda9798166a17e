SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.NOTPARALLEL:

# One set of flags for everything, so that the product, its tests and its tools share one build cache.
export CGO_ENABLED := 0
export GOFLAGS := -trimpath -buildvcs=false
export PATH := $(CURDIR)/bin:$(shell bin/sandbox tools):$(PATH)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-16s %s\n", $$1, $$2}' Makefile

demo: sandbox ## Run the sample Stack in the sandbox, and print its URL
	@bin/sandbox demo

cli: ## Build kubectl-brolly, in bin/
	go build -o bin/ ./cmd/kubectl-brolly
	@ln -sf kubectl-brolly bin/kubectl_complete-brolly

sandbox: cli ## Start three nodes with OLM, and install this tree's Brolly
	@bin/sandbox up
	@bin/sandbox install $(if $(FULL),--all)

sandbox-down: ## Stop the sandbox, and remove all that it stored
	@bin/sandbox down

test: test-unit test-e2e ## Run the unit, integration and quick cluster tests

test-full: test-unit ## Run every test: also the race detector, long fault runs, older releases and real applications
	@$(MAKE) --no-print-directory test-e2e FULL=1 MEANWHILE=test-race

# It prints each test's time, and fails on a skipped test if CI is set.
REPORT := go run ./e2e/testreport

test-unit: ## Run the table, property and integration tests
	@bin/sandbox tools dev promtool >/dev/null
	go test -json -vet=off -parallel 32 ./... | $(REPORT)

test-race: tools ## Run the table and property tests with the race detector
	@bin/sandbox tools race >/dev/null
	CGO_ENABLED=1 go test -json -vet=off -race -timeout 30m $$(go list ./... | grep -v /e2e/integration) | $(REPORT)

# FULL=1 adds the long tests, and what only they need. RUN selects tests by name from all of them, and so implies FULL unless that is set.
# MEANWHILE names a target to make concurrently. With KUBECONFIG and REGISTRY both set, that cluster is used.
test-e2e: FULL ?= $(if $(RUN),1)
PARALLEL ?= 4
E2E = go test -json -vet=off -tags e2e$(if $(FULL),$(COMMA)full) -count 1 -timeout $(if $(FULL),120m,40m) -parallel $(PARALLEL) -run '$(RUN)'
E2E_IMAGES = shop testapp $(if $(FULL),redis miniflux gitea mailman)
COMMA := ,
# A variable, because `make -n` executes any recipe line that names MAKE directly, and that line also runs the tests.
MAKE_MEANWHILE = $(if $(MEANWHILE),nice -n 19 $(MAKE) --no-print-directory $(MEANWHILE),true)
test-e2e: ## Run the cluster tests, in the sandbox or given KUBECONFIG and REGISTRY; FULL=1 adds the long ones
	@bin/sandbox tools dev $(if $(FULL),test) >/dev/null
ifeq ($(and $(KUBECONFIG),$(REGISTRY)),)
	@bin/sandbox tools $(if $(FULL),metrics) >/dev/null
	@$(MAKE) --no-print-directory sandbox FULL=$(FULL)
	go run ./e2e/images $$(bin/sandbox registry) $(E2E_IMAGES)
	@# The serial tests come first and mostly wait, which leaves CPU time for MEANWHILE.
	$(MAKE_MEANWHILE) & \
	status=0; $(E2E) -exec '$(CURDIR)/bin/sandbox run' ./e2e/cluster | $(REPORT) -v || status=$$?; wait $$! && exit $$status
else
	@$(MAKE) --no-print-directory $(MEANWHILE) cli publish CHANNEL=fast
	go run ./e2e/images '$(REGISTRY)' $(E2E_IMAGES)
	kubectl apply -f dist/install.yaml
	KUBECONFIG='$(abspath $(KUBECONFIG))' $(E2E) ./e2e/cluster | $(REPORT) -v
endif

metrics-server:
	@bin/sandbox tools metrics >/dev/null

bench: bench-database bench-backup bench-release bench-size bench-upgrade bench-fleet bench-scale ## Run every benchmark

BENCH := go test -vet=off -tags e2e -count 1 -timeout 120m -run '^$$' -benchtime 1x -exec '$(CURDIR)/bin/sandbox run'
bench-database: sandbox ## Measure failover beside CloudNativePG
	go run ./e2e/images $$(bin/sandbox registry) cloudnative-pg
	$(BENCH) -bench Database -v ./e2e/bench

bench-backup: sandbox metrics-server ## Measure backups and restores beside pgBackRest and restic alone
	bin/sandbox start metrics
	go run ./e2e/images $$(bin/sandbox registry) testapp
	$(BENCH) -bench Backup -v ./e2e/bench

bench-release: sandbox ## Measure rollbacks, and the gaps between a release's steps
	go run ./e2e/images $$(bin/sandbox registry) testapp
	$(BENCH) -bench Release -v ./e2e/bench

bench-size: sandbox ## Measure failover, clones, upgrades and rollbacks at a small size and at ten times that
	go run ./e2e/images $$(bin/sandbox registry) testapp
	$(BENCH) -bench Size -v ./e2e/bench

bench-upgrade: sandbox ## Measure an upgrade by one Subscription beside one by all four
	$(BENCH) -bench Upgrade -v ./e2e/bench

soak: sandbox ## Mix changes with faults for 30 minutes; SEED and TIME choose another run
	go run ./e2e/images $$(bin/sandbox registry) testapp
	$(BENCH) -bench Soak -v ./e2e/bench -soak.seed $(or $(SEED),1) -soak.time $(or $(TIME),30m)

# In a network of its own, where every pod's address leads to the stub for PostgreSQL.
FLEET := TMPDIR=$(CURDIR)/dist/fleet/tmp unshare --net --pid --kill-child --mount-proc sh -ec 'ip link set lo up; ip route add local 10.244.0.0/16 dev lo; exec dist/fleet/fleet "$$@"' fleet
fleet:
	@bin/sandbox tools dev fleet >/dev/null
	@rm -rf dist/fleet/tmp && mkdir -p dist/fleet/tmp
	go build -o dist/fleet/ ./e2e/fleet ./cmd/kubectl-brolly $(addprefix ./cmd/brolly-,stack server services database)

bench-fleet: fleet ## Measure 200 Stacks beside kro, and beside the same objects created directly
	$(FLEET) compare

bench-scale: fleet ## Measure 2,000 Stacks, a crowded cluster, 64 services and broken neighbors; RUN picks some
	$(FLEET) $(or $(RUN),crowded wide broken large)

publish: ## Push images, bundles and the catalog to REGISTRY, and write dist/install.yaml
	@test -n '$(REGISTRY)' || { echo 'set REGISTRY, as in: make publish REGISTRY=registry.example.com/brolly' >&2; exit 2; }
	go run ./cmd/release publish $(if $(CHANNEL),--channel='$(CHANNEL)') $(if $(ARCH),--arch='$(ARCH)') '$(REGISTRY)'

dist: ## Write the plugin's archives and a krew manifest; URL is where they will be, and CATALOG what install defaults to
	hack/dist.sh

# The stack operator only resolves references by internal/workload/controller, and so needs none of its other permissions.
role = controller-gen rbac:roleName=brolly paths='./internal/operator;./internal/monitors;$(2)' output:rbac:dir=config/rbac/$(1)
generate: tools ## Write the CRDs, RBAC, bundles, catalog and API reference
	controller-gen object crd paths=./api/... output:crd:dir=config/crd
	@# The stock pattern admits quantities such as 1e1.5, and one that Go cannot read would stop a whole watch.
	perl -pi -e 's/\Q[eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))\E/[eE](\\+|-)?[0-9]{1,2}/' config/crd/brolly.dev_*.yaml
	@# A released field gains no default, and the stock type gives a condition's message one.
	perl -0pi -e 's/^( +message:\n) +default: ""\n/$$1/mg' config/crd/brolly.dev_*.yaml
	$(call role,stack,./stack/controller;./internal/storage;./internal/admission)
	$(call role,server,./operators/server;./internal/workload/controller)
	$(call role,services,./operators/services;./internal/workload/controller)
	$(call role,database,./operators/database/controller;./internal/storage)
	go run ./cmd/release generate
	opm validate catalog
	go run ./cmd/reference config/crd >docs/api.md

lint: ## Run go vet, golangci-lint and shellcheck
	@bin/sandbox tools lint >/dev/null
	go vet -tags e2e,full ./...
	go vet -tags e2e ./e2e/cluster
	@# In a cache that checkouts share, findings keep the paths of the checkout that was linted first.
	GOLANGCI_LINT_CACHE=$(CURDIR)/dist/.lint golangci-lint run --build-tags e2e,full
	git ls-files '*.sh' e2e/sandbox/sandbox .ci/run | xargs shellcheck --external-sources --source-path SCRIPTDIR

tools:
	@bin/sandbox tools dev >/dev/null

.PHONY: help demo cli sandbox sandbox-down test test-full test-unit test-race test-e2e metrics-server bench bench-database bench-backup bench-release bench-size bench-upgrade fleet bench-fleet bench-scale soak publish dist generate lint tools

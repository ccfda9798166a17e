version: "2"
run:
  timeout: 20m
linters:
  enable: [bodyclose, copyloopvar, depguard, errorlint, forbidigo, gocritic, gosec, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    gosec:
      # These flag every path and command that comes from a variable, and tools here take both from their user.
      excludes: [G204, G304, G702, G703, G706]
    forbidigo:
      forbid:
        - {pattern: '^(time\.(Now|Since|Until)|metav1\.Now)$', msg: "a controller takes the time from its client's Clock"}
    # docs/architecture.md explains these rules. In lax mode, the longest matching prefix decides.
    depguard:
      rules:
        api:
          files: ["${base-path}/api/**"]
          deny: [{pkg: brolly.dev/brolly, desc: the API imports no project package}]
        stack:
          files: ["${base-path}/stack/**"]
          deny: [{pkg: brolly.dev/brolly/operators, desc: operators never import each other}]
        server:
          files: ["${base-path}/operators/server/**"]
          list-mode: lax
          allow: [brolly.dev/brolly/operators/server]
          deny: &operators
            - {pkg: brolly.dev/brolly/operators, desc: this imports no other operator}
            - {pkg: brolly.dev/brolly/stack, desc: this imports no other operator}
        services:
          files: ["${base-path}/operators/services/**"]
          list-mode: lax
          allow: [brolly.dev/brolly/operators/services]
          deny: *operators
        database:
          files: ["${base-path}/operators/database/**"]
          list-mode: lax
          allow: [brolly.dev/brolly/operators/database]
          deny: *operators
        internal:
          files: ["${base-path}/internal/**", "!${base-path}/internal/cli/**", "!${base-path}/internal/packaging/**"]
          deny: *operators
        packaging:
          files: ["${base-path}/internal/packaging/**"]
          list-mode: lax
          allow: [brolly.dev/brolly/operators/database/agentapi, brolly.dev/brolly/stack/volumebackup/agentapi]
          deny: *operators
        cli:
          files: ["${base-path}/internal/cli/**"]
          list-mode: lax
          allow:
            - brolly.dev/brolly/operators/database/agentapi
            - brolly.dev/brolly/operators/database/retained
            - brolly.dev/brolly/operators/database/specs
            - brolly.dev/brolly/stack/compose
            - brolly.dev/brolly/stack/dryrun
            - brolly.dev/brolly/stack/olm
            - brolly.dev/brolly/stack/release
            - brolly.dev/brolly/stack/revision
            - brolly.dev/brolly/stack/specs
          deny: *operators
        agent:
          files: [$all, "!${base-path}/operators/database/agent/**", "!${base-path}/cmd/brolly-agent/**"]
          deny: [{pkg: brolly.dev/brolly/operators/database/agent/, desc: only the agent's program imports its packages; use agentapi}]
        volumes-agent:
          files: [$all, "!${base-path}/stack/volumebackup/agent/**", "!${base-path}/cmd/brolly-volumes/**"]
          deny: [{pkg: brolly.dev/brolly/stack/volumebackup/agent$, desc: only the agent's program imports it; use agentapi}]
        pure:
          files:
            - ${base-path}/api/**
            - ${base-path}/internal/{claims,digest,generated,hint,objectmeta,pods,status,timing,verification,wiring,workload}/*.go
            - ${base-path}/stack/{compose,release,revision,specs,volumebackup}/*.go
            - ${base-path}/stack/volumebackup/{agentapi,snapshots}/*.go
            - ${base-path}/operators/*/specs/*.go
            - ${base-path}/operators/database/{agentapi,archive,credentials,patroni,pki,rollout,stored,tuning,volumeset}/*.go
          deny:
            - {pkg: sigs.k8s.io/controller-runtime, desc: a pure package has no client}
            - {pkg: k8s.io/client-go, desc: a pure package has no client}
            - {pkg: brolly.dev/brolly/internal/apply, desc: a pure package has no client}
            - {pkg: brolly.dev/brolly/internal/kube, desc: a pure package has no client}
            - {pkg: brolly.dev/brolly/internal/reconciler, desc: a pure package has no client}
            - {pkg: brolly.dev/brolly/internal/workload/controller, desc: a pure package has no client}
  exclusions:
    rules:
      - {path-except: '(/controller|^internal/reconciler|^stack/observe|^operators/(server|services))/', linters: [forbidigo]}
      # Tests hold made-up passwords, and talk to servers that they have started.
      - {path: '^e2e/|_test\.go$', linters: [gosec]}
      # The body is closed by the helper that every response goes to.
      - {path: '^e2e/.*_test\.go$', linters: [bodyclose]}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [brolly.dev/brolly]

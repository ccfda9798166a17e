resources: [../base, ../../rbac/stack]
nameSuffix: -stack
labels:
  - pairs: {app.kubernetes.io/name: brolly-stack}
    includeSelectors: true
images:
  - {name: operator, newName: brolly.dev/brolly-stack}
patches:
  # In its own namespace only: to see the other operators, and keep their Subscriptions on its channel.
  - target: {kind: Role}
    patch: |
      - op: add
        path: /rules/-
        value: {apiGroups: [apps], resources: [deployments], verbs: [list, watch]}
      - op: add
        path: /rules/-
        value: {apiGroups: [operators.coreos.com], resources: [subscriptions], verbs: [list, watch, patch]}
      - op: add
        path: /rules/-
        value: {apiGroups: [operators.coreos.com], resources: [installplans], verbs: [list, watch]}
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: RELATED_IMAGE_VOLUMES, value: brolly.dev/brolly-volumes}

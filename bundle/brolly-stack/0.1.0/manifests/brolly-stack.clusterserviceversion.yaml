apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "brolly.dev/v1",
          "kind": "Stack",
          "metadata": {
            "name": "shop"
          },
          "spec": {
            "database": {},
            "migration": {
              "args": [
                "migrate"
              ]
            },
            "server": {
              "args": [
                "server"
              ],
              "health": {
                "path": "/healthz"
              },
              "image": "example.com/shop:1.0.0",
              "port": 8080
            },
            "services": [
              {
                "args": [
                  "service"
                ],
                "image": "example.com/shop:1.0.0",
                "name": "catalog",
                "port": 8080
              },
              {
                "args": [
                  "service"
                ],
                "image": "example.com/shop:1.0.0",
                "name": "cart",
                "needs": [
                  "catalog"
                ],
                "port": 8080
              },
              {
                "args": [
                  "service"
                ],
                "image": "example.com/shop:1.0.0",
                "name": "payments",
                "port": 8080
              }
            ],
            "version": "1.0.0"
          }
        },
        {
          "apiVersion": "brolly.dev/v1",
          "kind": "StackBackup",
          "metadata": {
            "name": "shop-before-sale"
          },
          "spec": {
            "stack": "shop"
          }
        },
        {
          "apiVersion": "brolly.dev/v1",
          "kind": "StackRestore",
          "metadata": {
            "name": "shop-back-to-before-sale"
          },
          "spec": {
            "backup": "shop-before-sale",
            "stack": "shop"
          }
        }
      ]
    capabilities: Seamless Upgrades
    categories: Application Runtime, Database
    containerImage: brolly.dev/brolly-stack:v0.1.0
    description: Runs a server, its services and PostgreSQL from one resource.
    olm.skipRange: '>=0.0.0 <0.1.0'
    operatorframework.io/suggested-namespace: brolly-system
  name: brolly-stack.v0.1.0
spec:
  apiservicedefinitions: {}
  cleanup:
    enabled: false
  customresourcedefinitions:
    owned:
    - description: 'Stack runs a whole application: a server, its services and a PostgreSQL
        database.'
      displayName: Stack
      kind: Stack
      name: stacks.brolly.dev
      version: v1
    - description: StackBackup backs up a Stack's database and its revision. To delete
        it does not delete the backup.
      displayName: StackBackup
      kind: StackBackup
      name: stackbackups.brolly.dev
      version: v1
    - description: StackRestore returns a Stack's database to an earlier moment, with
        the revision that ran then.
      displayName: StackRestore
      kind: StackRestore
      name: stackrestores.brolly.dev
      version: v1
  description: |
    Brolly runs a whole application from one `Stack`: a server, its services and a PostgreSQL
    database. Releases go out in order, with their migrations, and roll back as one.

    Subscribe to this operator alone. It brings in the three that run the components.
  displayName: Brolly
  icon:
  - base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHBhdGggZD0iTTQgMzRhMjggMjggMCAwIDEgNTYgMHEtOS03LTE5IDBxLTktNy0xOCAwcS0xMC03LTE5IDB6IiBmaWxsPSIjMWY2ZmViIi8+PHBhdGggZD0iTTMyIDMxdjIyYTYgNiAwIDAgMS0xMiAwIiBmaWxsPSJub25lIiBzdHJva2U9IiMyNDI5MmYiIHN0cm9rZS13aWR0aD0iNCIgc3Ryb2tlLWxpbmVjYXA9InJvdW5kIi8+PC9zdmc+
    mediatype: image/svg+xml
  install:
    spec:
      clusterPermissions:
      - rules:
        - apiGroups:
          - ""
          resources:
          - configmaps
          - namespaces
          - pods/log
          - secrets
          verbs:
          - get
        - apiGroups:
          - ""
          resources:
          - persistentvolumeclaims
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - ""
          resources:
          - pods
          verbs:
          - list
          - watch
        - apiGroups:
          - apps
          resources:
          - controllerrevisions
          verbs:
          - create
          - delete
          - list
          - patch
          - watch
        - apiGroups:
          - authentication.k8s.io
          resources:
          - tokenreviews
          verbs:
          - create
        - apiGroups:
          - authorization.k8s.io
          resources:
          - subjectaccessreviews
          verbs:
          - create
        - apiGroups:
          - batch
          resources:
          - jobs
          verbs:
          - create
          - delete
          - list
          - patch
          - watch
        - apiGroups:
          - brolly.dev
          resources:
          - appservices
          - databasebackups
          - databaserestores
          - databases
          - servers
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - brolly.dev
          resources:
          - stackbackups
          - stacks
          verbs:
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - brolly.dev
          resources:
          - stackbackups/finalizers
          - stackrestores/finalizers
          - stacks/finalizers
          verbs:
          - update
        - apiGroups:
          - brolly.dev
          resources:
          - stackbackups/status
          - stackrestores/status
          - stacks/status
          verbs:
          - patch
        - apiGroups:
          - brolly.dev
          resources:
          - stackrestores
          verbs:
          - create
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - events.k8s.io
          resources:
          - events
          verbs:
          - create
          - patch
        - apiGroups:
          - storage.k8s.io
          resources:
          - storageclasses
          verbs:
          - get
        serviceAccountName: brolly-stack
      deployments:
      - label:
          app.kubernetes.io/name: brolly-stack
        name: brolly-stack
        spec:
          replicas: 1
          selector:
            matchLabels:
              app.kubernetes.io/name: brolly-stack
          strategy: {}
          template:
            metadata:
              labels:
                app.kubernetes.io/name: brolly-stack
            spec:
              containers:
              - env:
                - name: POD_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.namespace
                image: brolly.dev/brolly-stack:v0.1.0
                livenessProbe:
                  failureThreshold: 6
                  httpGet:
                    path: /healthz
                    port: health
                  timeoutSeconds: 5
                name: operator
                ports:
                - containerPort: 8443
                  name: metrics
                - containerPort: 8081
                  name: health
                readinessProbe:
                  httpGet:
                    path: /readyz
                    port: health
                  timeoutSeconds: 5
                resources:
                  limits:
                    memory: 512Mi
                  requests:
                    cpu: 20m
                    memory: 64Mi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                    - ALL
                  readOnlyRootFilesystem: true
                startupProbe:
                  failureThreshold: 120
                  httpGet:
                    path: /readyz
                    port: health
                  periodSeconds: 1
                terminationMessagePolicy: FallbackToLogsOnError
              securityContext:
                runAsNonRoot: true
                seccompProfile:
                  type: RuntimeDefault
              serviceAccountName: brolly-stack
              terminationGracePeriodSeconds: 10
    strategy: deployment
  installModes:
  - supported: true
    type: AllNamespaces
  - supported: false
    type: OwnNamespace
  - supported: false
    type: SingleNamespace
  - supported: false
    type: MultiNamespace
  keywords:
  - application
  - postgresql
  - patroni
  - release
  maturity: alpha
  minKubeVersion: 1.31.0
  provider:
    name: Brolly
  relatedImages:
  - image: brolly.dev/brolly-stack:v0.1.0
    name: brolly-stack
  version: 0.1.0

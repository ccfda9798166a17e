apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "brolly.dev/v1",
          "kind": "Database",
          "metadata": {
            "name": "orders"
          },
          "spec": {
            "extensions": [
              "vector"
            ],
            "instances": 3,
            "parameters": {
              "log_min_duration_statement": "500ms"
            },
            "resources": {
              "requests": {
                "cpu": "500m",
                "memory": "1Gi"
              }
            },
            "storage": {
              "size": "20Gi"
            }
          }
        },
        {
          "apiVersion": "brolly.dev/v1",
          "kind": "DatabaseBackup",
          "metadata": {
            "name": "orders-before-sale"
          },
          "spec": {
            "database": "orders"
          }
        },
        {
          "apiVersion": "brolly.dev/v1",
          "kind": "DatabaseRestore",
          "metadata": {
            "name": "orders-back-to-before-sale"
          },
          "spec": {
            "backup": "orders-before-sale",
            "database": "orders"
          }
        }
      ]
    capabilities: Seamless Upgrades
    categories: Application Runtime, Database
    containerImage: brolly.dev/brolly-database:v0.1.0
    description: Runs PostgreSQL under Patroni.
    olm.skipRange: '>=0.0.0 <0.1.0'
    operatorframework.io/suggested-namespace: brolly-system
  name: brolly-database.v0.1.0
spec:
  apiservicedefinitions: {}
  cleanup:
    enabled: false
  customresourcedefinitions:
    owned:
    - description: Database runs PostgreSQL under Patroni. The application's credentials
        are in the Secret of the same name.
      displayName: Database
      kind: Database
      name: databases.brolly.dev
      version: v1
    - description: DatabaseBackup backs up a Database. To delete it does not delete
        the backup.
      displayName: DatabaseBackup
      kind: DatabaseBackup
      name: databasebackups.brolly.dev
      version: v1
    - description: DatabaseRestore returns a Database to an earlier moment. It builds
        on fresh volumes, and keeps the old ones.
      displayName: DatabaseRestore
      kind: DatabaseRestore
      name: databaserestores.brolly.dev
      version: v1
  description: |
    Runs a `Database`: PostgreSQL under Patroni, with TLS, generated credentials, synchronous
    replicas, failover, backups by pgBackRest, restores to any moment and major upgrades.
    The Brolly operator brings this one in. It is also useful alone.
  displayName: Brolly Database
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
          - endpoints
          - persistentvolumeclaims
          - pods
          - secrets
          - serviceaccounts
          - services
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
          - endpoints/restricted
          verbs:
          - create
        - apiGroups:
          - apps
          resources:
          - controllerrevisions
          verbs:
          - get
        - apiGroups:
          - apps
          resources:
          - deployments
          - statefulsets
          verbs:
          - create
          - delete
          - get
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
          - brolly.dev
          resources:
          - databasebackups
          - databaserestores
          - databases
          verbs:
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - brolly.dev
          resources:
          - databasebackups/status
          - databaserestores/status
          - databases/status
          verbs:
          - patch
        - apiGroups:
          - brolly.dev
          resources:
          - databases/finalizers
          verbs:
          - update
        - apiGroups:
          - events.k8s.io
          resources:
          - events
          verbs:
          - create
          - patch
        - apiGroups:
          - networking.k8s.io
          resources:
          - networkpolicies
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - policy
          resources:
          - poddisruptionbudgets
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - rbac.authorization.k8s.io
          resources:
          - rolebindings
          - roles
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - storage.k8s.io
          resources:
          - storageclasses
          verbs:
          - get
        serviceAccountName: brolly-database
      deployments:
      - label:
          app.kubernetes.io/name: brolly-database
        name: brolly-database
        spec:
          replicas: 1
          selector:
            matchLabels:
              app.kubernetes.io/name: brolly-database
          strategy: {}
          template:
            metadata:
              labels:
                app.kubernetes.io/name: brolly-database
            spec:
              containers:
              - env:
                - name: POD_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.namespace
                - name: RELATED_IMAGE_POSTGRESQL
                  value: brolly.dev/brolly-postgresql:v0.1.0
                image: brolly.dev/brolly-database:v0.1.0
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
              serviceAccountName: brolly-database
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
  - image: brolly.dev/brolly-database:v0.1.0
    name: brolly-database
  - image: brolly.dev/brolly-postgresql:v0.1.0
    name: brolly-postgresql
  version: 0.1.0

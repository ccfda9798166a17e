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
    capabilities: Auto Pilot
    categories: Application Runtime, Database
    containerImage: brolly.dev/brolly-database:v0.3.0
    description: Runs PostgreSQL under Patroni.
    features.operators.openshift.io/disconnected: "true"
    olm.skipRange: '>=0.2.0 <0.3.0'
    operatorframework.io/suggested-namespace: brolly-system
  labels:
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
    operatorframework.io/os.linux: supported
  name: brolly-database.v0.3.0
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
      specDescriptors:
      - description: Who may connect besides the application's own workloads, as NetworkPolicy
          peers.
        displayName: Allow From
        path: allowFrom
      - description: Backups. By default they go to a volume of their own, and any
          timestamp of the last week can be restored.
        displayName: Backup
        path: backup
      - description: Where the data of a new database comes from. It has no effect
          on one that has data.
        displayName: Bootstrap
        path: bootstrap
      - description: Further databases beside app. Each has its own owner, whose credentials
          are in the Secret <database>-owner-<name>. Removing one from the list drops
          nothing.
        displayName: Databases
        path: databases
      - description: What becomes of the volumes, the backups, the credentials and
          Patroni's state when this is deleted. With Retain, a Database of the same
          name reuses them. In a Stack, Delete applies only when the Stack is deleted.
        displayName: Deletion Policy
        path: deletionPolicy
      - description: Extensions to create in the application's database, such as vector.
          Removing one from the list does not drop it.
        displayName: Extensions
        path: extensions
      - description: Uses a server that exists, and runs none.
        displayName: External
        path: external
      - description: 'The image to run: one that status offers as an update, or one
          built on it. Without this, a database keeps the image that it has.'
        displayName: Image
        path: image
      - description: Secrets that hold credentials for pulling the image.
        displayName: Image Pull Secrets
        path: imagePullSecrets
      - description: 'The number of servers: one primary, and replicas. With two,
          a commit waits for the replica while it is up. From three, it always waits
          for one. No replica that lacks an acknowledged commit is promoted.'
        displayName: Instances
        path: instances
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:podCount
      - description: Runs the instances only on nodes with these labels.
        displayName: Node Selector
        path: nodeSelector
      - description: 'PostgreSQL settings that override the derived ones, such as
          work_mem: 16MB. A preflight check tests them first.'
        displayName: Parameters
        path: parameters
      - description: A Secret of your own with the application's password. By default
          one is generated.
        displayName: Password Secret
        path: passwordSecret
      - description: Stops all management, repair included. What runs keeps running.
        displayName: Paused
        path: paused
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: Each instance's CPU and memory, from which its settings are derived.
          The default requests are 100m and 512Mi, with no limit.
        displayName: Resources
        path: resources
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:resourceRequirements
      - description: The user and groups that the instances run as. Any but root will
          do.
        displayName: Security Context
        path: securityContext
      - description: Each instance's volume.
        displayName: Storage
        path: storage
      - description: Whether the application must connect over TLS.
        displayName: Tls
        path: tls
      - description: Taints that the instances tolerate.
        displayName: Tolerations
        path: tolerations
      - description: With Automatic, the image of each new operator version is rolled
          out automatically, replicas first.
        displayName: Update Policy
        path: updatePolicy
      - description: PostgreSQL's major version, 16 or 17. To raise it upgrades the
          data, onto new volumes.
        displayName: Version
        path: version
      statusDescriptors:
      - description: What can be restored.
        displayName: Backups
        path: backups
      - description: The Secret with the credentials, as the Service Binding specification
          has it.
        displayName: Binding
        path: binding
      - description: Where the data came from, if spec.bootstrap was used.
        displayName: Bootstrap
        path: bootstrap
      - description: Ready, with Reconciling while work is in progress, or Stalled
          while something needs a person.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: What the data records of its Stack's generatedSecrets.
        displayName: Generated Secrets
        path: generatedSecrets
      - description: The image that the instances run, or are moving to.
        displayName: Image
        path: image
      - description: The number of instances.
        displayName: Instances
        path: instances
      - description: Each instance.
        displayName: Members
        path: members
      - description: The lock that a Stack's migration is waiting for.
        displayName: Migration Lock
        path: migrationLock
      - description: The generation of the spec that this status describes.
        displayName: Observed Generation
        path: observedGeneration
      - description: Claims that restores and upgrades have replaced.
        displayName: Old Volumes
        path: oldVolumes
      - description: A restore, an upgrade or a bootstrap that is under way.
        displayName: Operation
        path: operation
      - description: 'The settings in force: the derived ones, with parameters over
          them.'
        displayName: Parameters
        path: parameters
      - description: The instance that takes writes.
        displayName: Primary
        path: primary
      - description: The number of instances that take writes or follow the primary.
        displayName: Ready Instances
        path: readyInstances
      - description: Selects the pods, for the scale subresource.
        displayName: Selector
        path: selector
      - description: The size that the volumes have been asked for.
        displayName: Size
        path: size
      - description: The major version of the data.
        displayName: Version
        path: version
      version: v1
    - description: DatabaseBackup backs up a Database. To delete it does not delete
        the backup.
      displayName: DatabaseBackup
      kind: DatabaseBackup
      name: databasebackups.brolly.dev
      specDescriptors:
      - description: The Database's name.
        displayName: Database
        path: database
      - description: 'Incremental stores only what has changed since the last backup.
          RestorePoint copies nothing: it waits until the current time can be restored,
          and gives that as its time.'
        displayName: Type
        path: type
      statusDescriptors:
      - description: Ready, with Reconciling while work is in progress, or Stalled
          while something needs a person.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: The size of what it restores.
        displayName: Database Size
        path: databaseSize
      - description: How long it took.
        displayName: Duration
        path: duration
      - description: pgBackRest's name for it.
        displayName: Label
        path: label
      - description: The generation of the spec that this status describes.
        displayName: Observed Generation
        path: observedGeneration
      - description: Whether the repository is a volume, and so would be lost with
          this cluster.
        displayName: Only On This Cluster
        path: onlyOnThisCluster
      - description: A claim, or a path in a bucket.
        displayName: Repository
        path: repository
      - description: What it added to the repository.
        displayName: Size
        path: size
      - description: The timestamp that it holds.
        displayName: Time
        path: time
      version: v1
    - description: DatabaseRestore returns a Database to an earlier timestamp. It
        builds on new volumes, and keeps the old ones.
      displayName: DatabaseRestore
      kind: DatabaseRestore
      name: databaserestores.brolly.dev
      specDescriptors:
      - description: The name of a StackBackup or a DatabaseBackup, which need not
          exist any more, or a backup's label.
        displayName: Backup
        path: backup
      - description: The Database's name.
        displayName: Database
        path: database
      - description: Builds the new volume, and leaves the database as it is until
          this is removed.
        displayName: Hold
        path: hold
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: A timestamp, such as 2027-01-02T10:00:00Z. Commits up to it are
          restored.
        displayName: Time
        path: time
      - description: An earlier restore's name. Returns to the volumes that it replaced.
        displayName: Undo
        path: undo
      statusDescriptors:
      - description: The label of the backup that it started from.
        displayName: Backup
        path: backup
      - description: Ready, with Reconciling while work is in progress, or Stalled
          while something needs a person.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: The generation of the spec that this status describes.
        displayName: Observed Generation
        path: observedGeneration
      - description: A label selector for the claims that it replaced. It matches
          none of them while an undo has them in use.
        displayName: Old Volumes
        path: oldVolumes
      - description: The ControllerRevision that the repository has for that timestamp.
        displayName: Revision
        path: revision
      - description: The timestamp that the data shows.
        displayName: Time
        path: time
      version: v1
  description: |
    Runs a `Database`: PostgreSQL under Patroni, with TLS, generated credentials, synchronous
    replicas, failover, backups by pgBackRest, point-in-time restores and major upgrades.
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
          - ""
          resources:
          - pods
          verbs:
          - create
          - delete
          - list
          - patch
          - watch
        - apiGroups:
          - apiextensions.k8s.io
          resources:
          - customresourcedefinitions
          verbs:
          - list
          - watch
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
          - batch
          resources:
          - cronjobs
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - batch
          resources:
          - jobs
          verbs:
          - list
        - apiGroups:
          - brolly.dev
          resources:
          - databasebackups
          - databaserestores
          verbs:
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
          - databases
          verbs:
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - brolly.dev
          resources:
          - databases/finalizers
          verbs:
          - update
        - apiGroups:
          - brolly.dev
          resources:
          - stacks
          verbs:
          - get
        - apiGroups:
          - events.k8s.io
          resources:
          - events
          verbs:
          - create
          - patch
        - apiGroups:
          - monitoring.coreos.com
          resources:
          - podmonitors
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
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
          app.kubernetes.io/version: 0.3.0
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
                app.kubernetes.io/version: 0.3.0
            spec:
              containers:
              - env:
                - name: POD_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.namespace
                - name: GOMEMLIMIT
                  valueFrom:
                    resourceFieldRef:
                      divisor: "0"
                      resource: limits.memory
                - name: RELATED_IMAGE_POSTGRESQL
                  value: brolly.dev/brolly-postgresql:v0.3.0
                image: brolly.dev/brolly-database:v0.3.0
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
              tolerations:
              - effect: NoExecute
                key: node.kubernetes.io/not-ready
                operator: Exists
                tolerationSeconds: 10
              - effect: NoExecute
                key: node.kubernetes.io/unreachable
                operator: Exists
                tolerationSeconds: 10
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
  minKubeVersion: 1.34.0
  provider:
    name: Brolly
  relatedImages:
  - image: brolly.dev/brolly-database:v0.3.0
    name: brolly-database
  - image: brolly.dev/brolly-postgresql:v0.3.0
    name: brolly-postgresql
  version: 0.3.0

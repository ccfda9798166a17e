---
defaultChannel: stable
description: Runs a server, its services and PostgreSQL from one resource.
icon:
  base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHBhdGggZD0iTTQgMzRhMjggMjggMCAwIDEgNTYgMHEtOS03LTE5IDBxLTktNy0xOCAwcS0xMC03LTE5IDB6IiBmaWxsPSIjMWY2ZmViIi8+PHBhdGggZD0iTTMyIDMxdjIyYTYgNiAwIDAgMS0xMiAwIiBmaWxsPSJub25lIiBzdHJva2U9IiMyNDI5MmYiIHN0cm9rZS13aWR0aD0iNCIgc3Ryb2tlLWxpbmVjYXA9InJvdW5kIi8+PC9zdmc+
  mediatype: image/svg+xml
name: brolly-stack
schema: olm.package
---
entries:
- name: brolly-stack.v0.1.0
  skipRange: '>=0.0.0 <0.1.0'
- name: brolly-stack.v0.2.0
  replaces: brolly-stack.v0.1.0
  skipRange: '>=0.1.0 <0.2.0'
- name: brolly-stack.v0.3.0
  replaces: brolly-stack.v0.2.0
  skipRange: '>=0.2.0 <0.3.0'
name: fast
package: brolly-stack
schema: olm.channel
---
entries:
- name: brolly-stack.v0.1.0
  skipRange: '>=0.0.0 <0.1.0'
- name: brolly-stack.v0.2.0
  replaces: brolly-stack.v0.1.0
  skipRange: '>=0.1.0 <0.2.0'
name: stable
package: brolly-stack
schema: olm.channel
---
entries:
- name: brolly-stack.v0.1.0
  skipRange: '>=0.0.0 <0.1.0'
name: stable-0.1
package: brolly-stack
schema: olm.channel
---
entries:
- name: brolly-stack.v0.2.0
  skipRange: '>=0.1.0 <0.2.0'
name: stable-0.2
package: brolly-stack
schema: olm.channel
---
image: brolly.dev/brolly-stack-bundle:v0.1.0
name: brolly-stack.v0.1.0
package: brolly-stack
properties:
- type: olm.package
  value:
    packageName: brolly-stack
    version: 0.1.0
- type: olm.package.required
  value:
    packageName: brolly-server
    versionRange: '>=0.1.0 <0.2.0'
- type: olm.package.required
  value:
    packageName: brolly-services
    versionRange: '>=0.1.0 <0.2.0'
- type: olm.package.required
  value:
    packageName: brolly-database
    versionRange: '>=0.1.0 <0.2.0'
- type: olm.gvk
  value:
    group: brolly.dev
    kind: Stack
    version: v1
- type: olm.gvk
  value:
    group: brolly.dev
    kind: StackBackup
    version: v1
- type: olm.gvk
  value:
    group: brolly.dev
    kind: StackRestore
    version: v1
- type: olm.csv.metadata
  value:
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
      capabilities: Full Lifecycle
      categories: Application Runtime, Database
      containerImage: brolly.dev/brolly-stack:v0.1.0
      description: Runs a server, its services and PostgreSQL from one resource.
      features.operators.openshift.io/disconnected: "true"
      olm.skipRange: '>=0.0.0 <0.1.0'
      operatorframework.io/suggested-namespace: brolly-system
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: 'Stack runs a whole application: a server, its services and a
          PostgreSQL database.'
        displayName: Stack
        kind: Stack
        name: stacks.brolly.dev
        specDescriptors:
        - description: Takes over existing Deployments and Services that have the
            components' names. Without it, they are reported as conflicts.
          displayName: Adopt
          path: adopt
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: A PostgreSQL database, which every workload waits for and is
            wired to. {} is enough.
          displayName: Database
          path: database
        - description: What deleting the Stack does. Retain keeps volumes, backups
            and credentials for a Stack of the same name. Delete removes them. Orphan
            leaves everything running.
          displayName: Deletion Policy
          path: deletionPolicy
        - description: Environment variables. A value can refer to a wired variable,
            as in $(PGHOST).
          displayName: Env
          path: env
        - description: Secrets and ConfigMaps whose keys become environment variables.
            They win over wired ones.
          displayName: Env From
          path: envFrom
        - description: Secrets that hold credentials for pulling images.
          displayName: Image Pull Secrets
          path: imagePullSecrets
        - description: A Job that runs before new code goes out, once for each release
            that changes its image, command or args.
          displayName: Migration
          path: migration
        - description: Stops all management, repair included. What runs keeps running.
          displayName: Paused
          path: paused
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: A Job that runs when a release has succeeded and all old code
            has stopped, once for each release that changes its image, command or
            args.
          displayName: Post Migration
          path: postMigration
        - description: How releases go out.
          displayName: Release
          path: release
        - description: The workload that takes requests from outside.
          displayName: Server
          path: server
        - description: Web services, workers and scheduled jobs.
          displayName: Services
          path: services
        - description: Turns the workloads off, and keeps the database up.
          displayName: Stopped
          path: stopped
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: A Job that runs when new code is out. If it fails, so does
            the release.
          displayName: Verify
          path: verify
        - description: A name for this release, shown in status. Quote one that looks
            like a number.
          displayName: Version
          path: version
        - description: Volumes that workloads can mount.
          displayName: Volumes
          path: volumes
        statusDescriptors:
        - description: What can be restored.
          displayName: Backups
          path: backups
        - description: Each component, after those that it needs.
          displayName: Components
          path: components
        - description: Ready, with Reconciling while work goes on, or Stalled while
            something needs a person.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: The major version of the database's data.
          displayName: Database Version
          path: databaseVersion
        - description: The generation of the spec that this status describes.
          displayName: Observed Generation
          path: observedGeneration
        - description: The version of each operator.
          displayName: Operators
          path: operators
        - description: The latest release, until it has succeeded.
          displayName: Release
          path: release
        - description: The number of the last good revision.
          displayName: Revision
          path: revision
        - description: Where the server is reached.
          displayName: Url
          path: url
          x-descriptors:
          - urn:alm:descriptor:org.w3:link
        - description: 'The version that runs: that of the last good revision.'
          displayName: Version
          path: version
        version: v1
      - description: StackBackup backs up a Stack's database and its revision. To
          delete it does not delete the backup.
        displayName: StackBackup
        kind: StackBackup
        name: stackbackups.brolly.dev
        specDescriptors:
        - description: The Stack's name.
          displayName: Stack
          path: stack
        - description: Incremental stores only what has changed since the last backup.
          displayName: Type
          path: type
        statusDescriptors:
        - description: Ready, with Reconciling while work goes on, or Stalled while
            something needs a person.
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
        - description: What the Stack uses and the backup does not hold.
          displayName: Excludes
          path: excludes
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
        - description: The moment that it holds.
          displayName: Time
          path: time
        version: v1
      - description: StackRestore returns a Stack's database to an earlier moment,
          with the revision that ran then.
        displayName: StackRestore
        kind: StackRestore
        name: stackrestores.brolly.dev
        specDescriptors:
        - description: The name of a StackBackup or a DatabaseBackup, which need not
            exist any more, or a backup's label.
          displayName: Backup
          path: backup
        - description: Restores the moment just before this revision went out.
          displayName: Before Revision
          path: beforeRevision
        - description: The Stack's name.
          displayName: Stack
          path: stack
        - description: A moment, such as 2027-01-02T10:00:00Z. Commits up to it are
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
        - description: Ready, with Reconciling while work goes on, or Stalled while
            something needs a person.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: What the Stack uses and the restore left as it was.
          displayName: Excludes
          path: excludes
        - description: The generation of the spec that this status describes.
          displayName: Observed Generation
          path: observedGeneration
        - description: A label selector for the claims that it replaced. They stay
            until you delete them.
          displayName: Old Volumes
          path: oldVolumes
        - description: The number of the revision that it brought back.
          displayName: Revision
          path: revision
        - description: The moment that the data shows.
          displayName: Time
          path: time
        version: v1
    description: |
      Brolly runs a whole application from one `Stack`: a server, its services and a PostgreSQL
      database. Releases go out in order, with their migrations, and roll back as one. A restore
      brings back code and data together, and an upgrade of the operators restarts none of your pods.

      Subscribe to this operator alone. It brings in the three that run the components.
    displayName: Brolly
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
    labels:
      operatorframework.io/arch.amd64: supported
      operatorframework.io/arch.arm64: supported
      operatorframework.io/os.linux: supported
    maturity: alpha
    minKubeVersion: 1.31.0
    provider:
      name: Brolly
relatedImages:
- image: brolly.dev/brolly-stack-bundle:v0.1.0
  name: brolly-stack-bundle
- image: brolly.dev/brolly-stack:v0.1.0
  name: brolly-stack
schema: olm.bundle
---
image: brolly.dev/brolly-stack-bundle:v0.2.0
name: brolly-stack.v0.2.0
package: brolly-stack
properties:
- type: olm.package
  value:
    packageName: brolly-stack
    version: 0.2.0
- type: olm.package.required
  value:
    packageName: brolly-server
    versionRange: '>=0.2.0 <0.3.0'
- type: olm.package.required
  value:
    packageName: brolly-services
    versionRange: '>=0.2.0 <0.3.0'
- type: olm.package.required
  value:
    packageName: brolly-database
    versionRange: '>=0.2.0 <0.3.0'
- type: olm.gvk
  value:
    group: brolly.dev
    kind: Stack
    version: v1
- type: olm.gvk
  value:
    group: brolly.dev
    kind: StackBackup
    version: v1
- type: olm.gvk
  value:
    group: brolly.dev
    kind: StackRestore
    version: v1
- type: olm.csv.metadata
  value:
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
      capabilities: Auto Pilot
      categories: Application Runtime, Database
      containerImage: brolly.dev/brolly-stack:v0.2.0
      description: Runs a server, its services and PostgreSQL from one resource.
      features.operators.openshift.io/disconnected: "true"
      olm.skipRange: '>=0.1.0 <0.2.0'
      operatorframework.io/suggested-namespace: brolly-system
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: 'Stack runs a whole application: a server, its services and a
          PostgreSQL database.'
        displayName: Stack
        kind: Stack
        name: stacks.brolly.dev
        specDescriptors:
        - description: Takes over existing Deployments and Services that have the
            components' names. Without it, they are reported as conflicts.
          displayName: Adopt
          path: adopt
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: A PostgreSQL database, which every workload waits for and is
            wired to. {} is enough.
          displayName: Database
          path: database
        - description: What deleting the Stack does. Retain keeps volumes, backups
            and credentials for a Stack of the same name. Delete removes them. Orphan
            leaves everything running.
          displayName: Deletion Policy
          path: deletionPolicy
        - description: Environment variables. A value can refer to a wired variable,
            as in $(PGHOST).
          displayName: Env
          path: env
        - description: Secrets and ConfigMaps whose keys become environment variables.
            They win over wired ones.
          displayName: Env From
          path: envFrom
        - description: Secrets that hold credentials for pulling images.
          displayName: Image Pull Secrets
          path: imagePullSecrets
        - description: A Job that runs before new code goes out, once for each release
            that changes its image, command or args.
          displayName: Migration
          path: migration
        - description: Stops all management, repair included. What runs keeps running.
          displayName: Paused
          path: paused
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: A Job that runs when a release has succeeded and all old code
            has stopped, once for each release that changes its image, command or
            args.
          displayName: Post Migration
          path: postMigration
        - description: How releases go out.
          displayName: Release
          path: release
        - description: The workload that takes requests from outside.
          displayName: Server
          path: server
        - description: Web services, workers and scheduled jobs.
          displayName: Services
          path: services
        - description: Turns the workloads off, and keeps the database up.
          displayName: Stopped
          path: stopped
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: A Job that runs when new code is out. If it fails, so does
            the release.
          displayName: Verify
          path: verify
        - description: A name for this release, shown in status. Quote one that looks
            like a number.
          displayName: Version
          path: version
        - description: Volumes that workloads can mount.
          displayName: Volumes
          path: volumes
        statusDescriptors:
        - description: What can be restored.
          displayName: Backups
          path: backups
        - description: Each component, after those that it needs.
          displayName: Components
          path: components
        - description: Ready, with Reconciling while work goes on, or Stalled while
            something needs a person.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: The major version of the database's data.
          displayName: Database Version
          path: databaseVersion
        - description: The generation of the spec that this status describes.
          displayName: Observed Generation
          path: observedGeneration
        - description: The version of each operator.
          displayName: Operators
          path: operators
        - description: The latest release, until it has succeeded.
          displayName: Release
          path: release
        - description: The number of the last good revision.
          displayName: Revision
          path: revision
        - description: Where the server is reached.
          displayName: Url
          path: url
          x-descriptors:
          - urn:alm:descriptor:org.w3:link
        - description: 'The version that runs: that of the last good revision.'
          displayName: Version
          path: version
        version: v1
      - description: StackBackup backs up a Stack's database and its revision. To
          delete it does not delete the backup.
        displayName: StackBackup
        kind: StackBackup
        name: stackbackups.brolly.dev
        specDescriptors:
        - description: The Stack's name.
          displayName: Stack
          path: stack
        - description: Incremental stores only what has changed since the last backup.
          displayName: Type
          path: type
        statusDescriptors:
        - description: Ready, with Reconciling while work goes on, or Stalled while
            something needs a person.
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
        - description: What the Stack uses and the backup does not hold.
          displayName: Excludes
          path: excludes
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
        - description: The moment that it holds.
          displayName: Time
          path: time
        version: v1
      - description: StackRestore returns a Stack's database to an earlier moment,
          with the revision that ran then.
        displayName: StackRestore
        kind: StackRestore
        name: stackrestores.brolly.dev
        specDescriptors:
        - description: The name of a StackBackup or a DatabaseBackup, which need not
            exist any more, or a backup's label.
          displayName: Backup
          path: backup
        - description: Restores the moment just before this revision went out.
          displayName: Before Revision
          path: beforeRevision
        - description: The Stack's name.
          displayName: Stack
          path: stack
        - description: A moment, such as 2027-01-02T10:00:00Z. Commits up to it are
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
        - description: Ready, with Reconciling while work goes on, or Stalled while
            something needs a person.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: What the Stack uses and the restore left as it was.
          displayName: Excludes
          path: excludes
        - description: The generation of the spec that this status describes.
          displayName: Observed Generation
          path: observedGeneration
        - description: A label selector for the claims that it replaced. They stay
            until you delete them.
          displayName: Old Volumes
          path: oldVolumes
        - description: The number of the revision that it brought back.
          displayName: Revision
          path: revision
        - description: The moment that the data shows.
          displayName: Time
          path: time
        version: v1
    description: |
      Brolly runs a whole application from one `Stack`: a server, its services and a PostgreSQL
      database. Releases go out in order, with their migrations, and roll back as one. A restore
      brings back code and data together, and an upgrade of the operators restarts none of your pods.

      Subscribe to this operator alone. It brings in the three that run the components.
    displayName: Brolly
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
    labels:
      operatorframework.io/arch.amd64: supported
      operatorframework.io/arch.arm64: supported
      operatorframework.io/os.linux: supported
    maturity: alpha
    minKubeVersion: 1.34.0
    provider:
      name: Brolly
relatedImages:
- image: brolly.dev/brolly-stack-bundle:v0.2.0
  name: brolly-stack-bundle
- image: brolly.dev/brolly-stack:v0.2.0
  name: brolly-stack
schema: olm.bundle
---
image: brolly.dev/brolly-stack-bundle:v0.3.0
name: brolly-stack.v0.3.0
package: brolly-stack
properties:
- type: olm.package
  value:
    packageName: brolly-stack
    version: 0.3.0
- type: olm.package.required
  value:
    packageName: brolly-server
    versionRange: '>=0.3.0 <0.4.0'
- type: olm.package.required
  value:
    packageName: brolly-services
    versionRange: '>=0.3.0 <0.4.0'
- type: olm.package.required
  value:
    packageName: brolly-database
    versionRange: '>=0.3.0 <0.4.0'
- type: olm.gvk
  value:
    group: brolly.dev
    kind: Stack
    version: v1
- type: olm.gvk
  value:
    group: brolly.dev
    kind: StackBackup
    version: v1
- type: olm.gvk
  value:
    group: brolly.dev
    kind: StackRestore
    version: v1
- type: olm.csv.metadata
  value:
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
      capabilities: Auto Pilot
      categories: Application Runtime, Database
      containerImage: brolly.dev/brolly-stack:v0.3.0
      description: Runs a server, its services and PostgreSQL from one resource.
      features.operators.openshift.io/disconnected: "true"
      olm.skipRange: '>=0.2.0 <0.3.0'
      operatorframework.io/suggested-namespace: brolly-system
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: 'Stack runs a whole application: a server, its services and a
          PostgreSQL database.'
        displayName: Stack
        kind: Stack
        name: stacks.brolly.dev
        specDescriptors:
        - description: Takes over existing Deployments and Services that have the
            components' names. Without it, they are reported as conflicts.
          displayName: Adopt
          path: adopt
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: A PostgreSQL database, which every workload waits for and is
            wired to. {} is enough.
          displayName: Database
          path: database
        - description: What deleting the Stack does. Retain keeps volumes, backups
            and credentials for a Stack of the same name. Delete removes them. Orphan
            leaves everything running.
          displayName: Deletion Policy
          path: deletionPolicy
        - description: Environment variables. A value can refer to a wired variable,
            as in $(PGHOST).
          displayName: Env
          path: env
        - description: Secrets and ConfigMaps whose keys become environment variables.
            They win over wired ones.
          displayName: Env From
          path: envFrom
        - description: Random values, such as a session key, that every workload gets
            as environment variables.
          displayName: Generated Secrets
          path: generatedSecrets
        - description: Secrets that hold credentials for pulling images.
          displayName: Image Pull Secrets
          path: imagePullSecrets
        - description: A Job that runs before new code is rolled out, once for each
            release that changes its own image, command, args, env or mounted ConfigMaps,
            or the server's image.
          displayName: Migration
          path: migration
        - description: Stops all management, repair included. What runs keeps running.
          displayName: Paused
          path: paused
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: A Job that runs when a release has succeeded and all old code
            has stopped, after the same changes as the migration.
          displayName: Post Migration
          path: postMigration
        - description: How releases are rolled out.
          displayName: Release
          path: release
        - description: The workload that takes requests from outside.
          displayName: Server
          path: server
        - description: Web services, workers and scheduled jobs.
          displayName: Services
          path: services
        - description: Turns the workloads off, and keeps the database up.
          displayName: Stopped
          path: stopped
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: A Job that runs when new code is out. If it fails, so does
            the release.
          displayName: Verify
          path: verify
        - description: A name for this release, shown in status. Quote one that looks
            like a number.
          displayName: Version
          path: version
        - description: The backups of the volumes. By default each gets an hourly
            snapshot, in the database's bucket or on a claim.
          displayName: Volume Backup
          path: volumeBackup
        - description: Volumes that workloads can mount.
          displayName: Volumes
          path: volumes
        statusDescriptors:
        - description: What can be restored of the database.
          displayName: Backups
          path: backups
        - description: Each component, after those that it needs.
          displayName: Components
          path: components
        - description: Ready, with Reconciling while work is in progress, or Stalled
            while something needs a person.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: The major version of the database's data.
          displayName: Database Version
          path: databaseVersion
        - description: The generation of the spec that this status describes.
          displayName: Observed Generation
          path: observedGeneration
        - description: The version of each operator.
          displayName: Operators
          path: operators
        - description: The latest release, until it is complete.
          displayName: Release
          path: release
        - description: The number of the last successful revision.
          displayName: Revision
          path: revision
        - description: Where the server is reached.
          displayName: Url
          path: url
          x-descriptors:
          - urn:alm:descriptor:org.w3:link
        - description: 'The version that runs: that of the last successful revision.'
          displayName: Version
          path: version
        - description: Each volume that is a claim, and what can be restored of it.
          displayName: Volumes
          path: volumes
        version: v1
      - description: StackBackup backs up a Stack's database, its volumes and its
          revision. To delete it does not delete the backup.
        displayName: StackBackup
        kind: StackBackup
        name: stackbackups.brolly.dev
        specDescriptors:
        - description: The Stack's name.
          displayName: Stack
          path: stack
        - description: Incremental stores only what has changed in the database since
            the last backup. A volume's snapshot always does.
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
        - description: What the Stack uses and the backup does not hold.
          displayName: Excludes
          path: excludes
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
        - description: The snapshot of each volume.
          displayName: Volumes
          path: volumes
        version: v1
      - description: StackRestore returns a Stack's database and volumes to an earlier
          timestamp, with the revision that ran then.
        displayName: StackRestore
        kind: StackRestore
        name: stackrestores.brolly.dev
        specDescriptors:
        - description: The name of a StackBackup or a DatabaseBackup, which need not
            exist any more, or a backup's label.
          displayName: Backup
          path: backup
        - description: Restores the timestamp just before this revision was rolled
            out.
          displayName: Before Revision
          path: beforeRevision
        - description: 'Restores only these: database, and the names of volumes. Without
            database, the code stays as it is.'
          displayName: Components
          path: components
        - description: The Stack's name.
          displayName: Stack
          path: stack
        - description: A timestamp, such as 2027-01-02T10:00:00Z. Commits up to it
            are restored.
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
        - description: What the Stack uses and the restore left as it was.
          displayName: Excludes
          path: excludes
        - description: The generation of the spec that this status describes.
          displayName: Observed Generation
          path: observedGeneration
        - description: A label selector for the claims that it replaced. It matches
            none of them while an undo has them in use.
          displayName: Old Volumes
          path: oldVolumes
        - description: The number of the revision that it brought back.
          displayName: Revision
          path: revision
        - description: The timestamp that the data shows.
          displayName: Time
          path: time
        - description: What became of each volume.
          displayName: Volumes
          path: volumes
        version: v1
    description: |
      Brolly runs a whole application from one `Stack`: a server, its services and a PostgreSQL
      database. Releases go out in order, with their migrations, and roll back as one. A restore
      brings back code and data together, and an upgrade of the operators restarts none of your pods.

      Subscribe to this operator alone. It brings in the three that run the components.
    displayName: Brolly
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
    labels:
      operatorframework.io/arch.amd64: supported
      operatorframework.io/arch.arm64: supported
      operatorframework.io/os.linux: supported
    maturity: alpha
    minKubeVersion: 1.34.0
    provider:
      name: Brolly
relatedImages:
- image: brolly.dev/brolly-stack-bundle:v0.3.0
  name: brolly-stack-bundle
- image: brolly.dev/brolly-stack:v0.3.0
  name: brolly-stack
- image: brolly.dev/brolly-volumes:v0.3.0
  name: brolly-volumes
schema: olm.bundle

---
defaultChannel: stable
description: Runs PostgreSQL under Patroni.
icon:
  base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHBhdGggZD0iTTQgMzRhMjggMjggMCAwIDEgNTYgMHEtOS03LTE5IDBxLTktNy0xOCAwcS0xMC03LTE5IDB6IiBmaWxsPSIjMWY2ZmViIi8+PHBhdGggZD0iTTMyIDMxdjIyYTYgNiAwIDAgMS0xMiAwIiBmaWxsPSJub25lIiBzdHJva2U9IiMyNDI5MmYiIHN0cm9rZS13aWR0aD0iNCIgc3Ryb2tlLWxpbmVjYXA9InJvdW5kIi8+PC9zdmc+
  mediatype: image/svg+xml
name: brolly-database
schema: olm.package
---
entries:
- name: brolly-database.v0.1.0
  skipRange: '>=0.0.0 <0.1.0'
name: fast
package: brolly-database
schema: olm.channel
---
entries:
- name: brolly-database.v0.1.0
  skipRange: '>=0.0.0 <0.1.0'
name: stable
package: brolly-database
schema: olm.channel
---
entries:
- name: brolly-database.v0.1.0
  skipRange: '>=0.0.0 <0.1.0'
name: stable-0.1
package: brolly-database
schema: olm.channel
---
image: brolly.dev/brolly-database-bundle:v0.1.0
name: brolly-database.v0.1.0
package: brolly-database
properties:
- type: olm.package
  value:
    packageName: brolly-database
    version: 0.1.0
- type: olm.gvk
  value:
    group: brolly.dev
    kind: Database
    version: v1
- type: olm.gvk
  value:
    group: brolly.dev
    kind: DatabaseBackup
    version: v1
- type: olm.gvk
  value:
    group: brolly.dev
    kind: DatabaseRestore
    version: v1
- type: olm.csv.metadata
  value:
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
    apiServiceDefinitions: {}
    crdDescriptions:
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
- image: brolly.dev/brolly-database-bundle:v0.1.0
  name: brolly-database-bundle
- image: brolly.dev/brolly-database:v0.1.0
  name: brolly-database
- image: brolly.dev/brolly-postgresql:v0.1.0
  name: brolly-postgresql
schema: olm.bundle

# The written part of this operator's ClusterServiceVersion. common.yaml has what all four share.
metadata:
  annotations:
    description: Runs PostgreSQL under Patroni.
spec:
  displayName: Brolly Database
  description: |
    Runs a `Database`: PostgreSQL under Patroni, with TLS, generated credentials, synchronous
    replicas, failover, backups by pgBackRest, point-in-time restores and major upgrades.
    The Brolly operator brings this one in. It is also useful alone.
  customresourcedefinitions:
    owned:
      - name: databases.brolly.dev
        displayName: Database
      - name: databasebackups.brolly.dev
        displayName: DatabaseBackup
      - name: databaserestores.brolly.dev
        displayName: DatabaseRestore

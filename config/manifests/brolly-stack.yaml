# The written part of this operator's ClusterServiceVersion. common.yaml has what all four share.
metadata:
  annotations:
    description: Runs a server, its services and PostgreSQL from one resource.
spec:
  displayName: Brolly
  description: |
    Brolly runs a whole application from one `Stack`: a server, its services and a PostgreSQL
    database. Releases go out in order, with their migrations, and roll back as one. A restore
    brings back code and data together, and an upgrade of the operators restarts none of your pods.

    Subscribe to this operator alone. It brings in the three that run the components.
  customresourcedefinitions:
    owned:
      - name: stacks.brolly.dev
        displayName: Stack
      - name: stackbackups.brolly.dev
        displayName: StackBackup
      - name: stackrestores.brolly.dev
        displayName: StackRestore

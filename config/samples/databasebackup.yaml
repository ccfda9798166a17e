apiVersion: brolly.dev/v1
kind: DatabaseBackup
metadata:
  name: orders-before-sale
spec:
  database: orders

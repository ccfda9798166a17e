apiVersion: brolly.dev/v1
kind: DatabaseRestore
metadata:
  name: orders-back-to-before-sale
spec:
  database: orders
  backup: orders-before-sale

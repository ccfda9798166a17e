apiVersion: brolly.dev/v1
kind: StackBackup
metadata:
  name: shop-before-sale
spec:
  stack: shop

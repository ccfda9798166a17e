apiVersion: brolly.dev/v1
kind: StackRestore
metadata:
  name: shop-back-to-before-sale
spec:
  stack: shop
  backup: shop-before-sale

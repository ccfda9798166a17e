apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: brolly-database
  name: brolly-database
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: brolly-database
subjects:
- kind: ServiceAccount
  name: brolly-database

apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: brolly-server
  name: brolly-server
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: brolly-server
subjects:
- kind: ServiceAccount
  name: brolly-server

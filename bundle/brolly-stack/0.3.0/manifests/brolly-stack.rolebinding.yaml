apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: brolly-stack
  name: brolly-stack
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: brolly-stack
subjects:
- kind: ServiceAccount
  name: brolly-stack

apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: brolly-services
  name: brolly-services
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: brolly-services
subjects:
- kind: ServiceAccount
  name: brolly-services

apiVersion: v1
kind: ServiceAccount
metadata:
  name: brolly
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: brolly
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: brolly}
subjects: [{kind: ServiceAccount, name: brolly}]
---
# Leader election, and the monitoring of the operator itself. These go in the bundle as they are: OLM would make a CSV's own permissions cluster-wide.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: brolly
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  - {apiGroups: [""], resources: [services], verbs: [get]}
  - {apiGroups: [monitoring.coreos.com], resources: [servicemonitors, prometheusrules], verbs: [get, create, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: brolly
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: brolly}
subjects: [{kind: ServiceAccount, name: brolly}]

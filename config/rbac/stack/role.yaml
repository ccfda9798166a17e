---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: brolly
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  - persistentvolumeclaims
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - namespaces
  - pods/log
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - create
  - delete
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - delete
  - get
  - patch
- apiGroups:
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - controllerrevisions
  verbs:
  - create
  - delete
  - list
  - patch
  - watch
- apiGroups:
  - authentication.k8s.io
  resources:
  - tokenreviews
  verbs:
  - create
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
- apiGroups:
  - batch
  resources:
  - cronjobs
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - create
  - delete
  - list
  - patch
  - watch
- apiGroups:
  - brolly.dev
  resources:
  - appservices
  - databasebackups
  - databaserestores
  - databases
  - servers
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - brolly.dev
  resources:
  - stackbackups
  verbs:
  - list
  - patch
  - watch
- apiGroups:
  - brolly.dev
  resources:
  - stackbackups/finalizers
  - stackrestores/finalizers
  - stacks/finalizers
  verbs:
  - update
- apiGroups:
  - brolly.dev
  resources:
  - stackbackups/status
  - stackrestores/status
  - stacks/status
  verbs:
  - patch
- apiGroups:
  - brolly.dev
  resources:
  - stackrestores
  verbs:
  - create
  - list
  - patch
  - watch
- apiGroups:
  - brolly.dev
  resources:
  - stacks
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
  verbs:
  - get

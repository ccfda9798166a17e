# What the four ClusterServiceVersions share.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  labels:
    operatorframework.io/os.linux: supported
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
  annotations:
    capabilities: Auto Pilot
    features.operators.openshift.io/disconnected: "true"
    categories: Application Runtime, Database
    operatorframework.io/suggested-namespace: brolly-system
spec:
  provider: {name: Brolly}
  maturity: alpha
  keywords: [application, postgresql, patroni, release]
  # From here on, a Job is reported as ended only when its pods have.
  # Older API servers take a quantity to be megabytes long, and refuse the Stack's rules as too costly.
  minKubeVersion: 1.34.0
  installModes:
    - {type: AllNamespaces, supported: true}
    - {type: OwnNamespace, supported: false}
    - {type: SingleNamespace, supported: false}
    - {type: MultiNamespace, supported: false}
  icon:
    - mediatype: image/svg+xml
      base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHBhdGggZD0iTTQgMzRhMjggMjggMCAwIDEgNTYgMHEtOS03LTE5IDBxLTktNy0xOCAwcS0xMC03LTE5IDB6IiBmaWxsPSIjMWY2ZmViIi8+PHBhdGggZD0iTTMyIDMxdjIyYTYgNiAwIDAgMS0xMiAwIiBmaWxsPSJub25lIiBzdHJva2U9IiMyNDI5MmYiIHN0cm9rZS13aWR0aD0iNCIgc3Ryb2tlLWxpbmVjYXA9InJvdW5kIi8+PC9zdmc+

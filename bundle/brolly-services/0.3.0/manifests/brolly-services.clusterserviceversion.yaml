apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "brolly.dev/v1",
          "kind": "AppService",
          "metadata": {
            "name": "sweep"
          },
          "spec": {
            "args": [
              "migrate"
            ],
            "image": "example.com/shop:1.0.0",
            "schedule": "0 3 * * *",
            "timeZone": "Europe/Paris",
            "wiring": {
              "database": "orders"
            }
          }
        }
      ]
    capabilities: Auto Pilot
    categories: Application Runtime, Database
    containerImage: brolly.dev/brolly-services:v0.3.0
    description: Runs the services, workers and scheduled jobs of a Brolly Stack.
    features.operators.openshift.io/disconnected: "true"
    olm.skipRange: '>=0.2.0 <0.3.0'
    operatorframework.io/suggested-namespace: brolly-system
  labels:
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
    operatorframework.io/os.linux: supported
  name: brolly-services.v0.3.0
spec:
  apiservicedefinitions: {}
  cleanup:
    enabled: false
  customresourcedefinitions:
    owned:
    - description: AppService runs a web service, a worker or a scheduled job.
      displayName: AppService
      kind: AppService
      name: appservices.brolly.dev
      specDescriptors:
      - description: Takes over an existing Deployment and Service of this name.
        displayName: Adopt
        path: adopt
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: Replaces the image's arguments.
        displayName: Args
        path: args
      - description: Lets a HorizontalPodAutoscaler choose the number of pods.
        displayName: Autoscale
        path: autoscale
      - description: Replaces the image's entrypoint.
        displayName: Command
        path: command
      - description: Environment variables. A value can refer to a wired variable,
          as in $(PGHOST).
        displayName: Env
        path: env
      - description: Secrets and ConfigMaps whose keys become environment variables.
          They win over wired ones.
        displayName: Env From
        path: envFrom
      - description: Further ports for the Service, such as SSH. One named metrics
          gets a PodMonitor.
        displayName: Extra Ports
        path: extraPorts
      - description: When a pod is ready for requests. By default, when its port accepts
          connections.
        displayName: Health
        path: health
      - description: The container image.
        displayName: Image
        path: image
      - description: Secrets that hold credentials for pulling images.
        displayName: Image Pull Secrets
        path: imagePullSecrets
      - description: Volumes to mount, by their names in spec.volumes.
        displayName: Mounts
        path: mounts
      - description: Stops all management, repair included. What runs keeps running.
        displayName: Paused
        path: paused
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: Further annotations for the pods.
        displayName: Pod Annotations
        path: podAnnotations
      - description: Further labels for the pods.
        displayName: Pod Labels
        path: podLabels
      - description: A strategic merge patch on the pod template, for sidecars, init
          containers and placement. The program's own container is named "app".
        displayName: Pod Template
        path: podTemplate
      - description: The port that the program listens on, and the port of its Service.
          A worker has none.
        displayName: Port
        path: port
      - description: The number of pods. It has no effect while autoscale is set.
        displayName: Replicas
        path: replicas
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:podCount
      - description: CPU and memory, as for any container.
        displayName: Resources
        path: resources
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:resourceRequirements
      - description: Runs the program to its end on this cron schedule, such as "0
          3 * * *" or "@daily". Runs never overlap. Of those that could not start
          on time, as while it was stopped, one starts late.
        displayName: Schedule
        path: schedule
      - description: The scheme of the URL by which others reach the port, such as
          redis. The default is http.
        displayName: Scheme
        path: scheme
      - description: The user that the program runs as, and what it may do.
        displayName: Security Context
        path: securityContext
      - description: The pods' ServiceAccount. They get an API token only if this
          is set.
        displayName: Service Account Name
        path: serviceAccountName
      - description: Runs no pods.
        displayName: Stopped
        path: stopped
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: RollingUpdate starts new pods before it stops old ones; Recreate
          stops the old ones first. The default is Recreate for one replica with a
          ReadWriteOnce volume, and else RollingUpdate.
        displayName: Strategy
        path: strategy
      - description: Starts no more runs of a scheduled job. It applies at once, and
          is no release.
        displayName: Suspend
        path: suspend
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: The schedule's time zone, such as Europe/Paris. The default is
          UTC.
        displayName: Time Zone
        path: timeZone
      - description: The volumes that mounts can name.
        displayName: Volumes
        path: volumes
      - description: What the program is told about its database and the services
          that it needs.
        displayName: Wiring
        path: wiring
      statusDescriptors:
      - description: Ready, with Reconciling while work is in progress, or Stalled
          while something needs a person.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: A digest of the Secrets and ConfigMaps that the pods were started
          with, and of the last restart request.
        displayName: Contents
        path: contents
      - description: Whether pods of an earlier spec have yet to end.
        displayName: Draining
        path: draining
      - description: When a container of this spec last exited, if it has done so
          at least twice.
        displayName: Last Repeated Crash
        path: lastRepeatedCrash
      - description: When a scheduled job last started.
        displayName: Last Schedule Time
        path: lastScheduleTime
      - description: When a scheduled job last succeeded.
        displayName: Last Successful Time
        path: lastSuccessfulTime
      - description: The generation of the spec that this status describes.
        displayName: Observed Generation
        path: observedGeneration
      - description: The current value of that digest, while the restart waits for
          the Stack to allow it.
        displayName: Pending Contents
        path: pendingContents
      - description: The number of pods that are ready.
        displayName: Ready Replicas
        path: readyReplicas
      - description: The number of pods.
        displayName: Replicas
        path: replicas
      - description: Selects the pods, for the scale subresource.
        displayName: Selector
        path: selector
      - description: Whether the program has run under this spec, even if only to
          fail.
        displayName: Started
        path: started
      version: v1
  description: |
    Runs an `AppService`: a web service, a worker or a scheduled job. The Brolly operator brings
    this one in. It is also useful alone.
  displayName: Brolly Services
  icon:
  - base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHBhdGggZD0iTTQgMzRhMjggMjggMCAwIDEgNTYgMHEtOS03LTE5IDBxLTktNy0xOCAwcS0xMC03LTE5IDB6IiBmaWxsPSIjMWY2ZmViIi8+PHBhdGggZD0iTTMyIDMxdjIyYTYgNiAwIDAgMS0xMiAwIiBmaWxsPSJub25lIiBzdHJva2U9IiMyNDI5MmYiIHN0cm9rZS13aWR0aD0iNCIgc3Ryb2tlLWxpbmVjYXA9InJvdW5kIi8+PC9zdmc+
    mediatype: image/svg+xml
  install:
    spec:
      clusterPermissions:
      - rules:
        - apiGroups:
          - ""
          resources:
          - configmaps
          - namespaces
          - persistentvolumeclaims
          - secrets
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - ""
          resources:
          - pods
          verbs:
          - list
          - watch
        - apiGroups:
          - ""
          resources:
          - services
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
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
          - deployments
          verbs:
          - create
          - delete
          - get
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
          - autoscaling
          resources:
          - horizontalpodautoscalers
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
          - delete
        - apiGroups:
          - brolly.dev
          resources:
          - appservices
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - brolly.dev
          resources:
          - appservices/finalizers
          verbs:
          - update
        - apiGroups:
          - brolly.dev
          resources:
          - appservices/status
          verbs:
          - patch
        - apiGroups:
          - brolly.dev
          resources:
          - databases
          verbs:
          - list
          - watch
        - apiGroups:
          - discovery.k8s.io
          resources:
          - endpointslices
          verbs:
          - create
          - delete
          - list
        - apiGroups:
          - events.k8s.io
          resources:
          - events
          verbs:
          - create
          - patch
        - apiGroups:
          - monitoring.coreos.com
          resources:
          - podmonitors
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - policy
          resources:
          - poddisruptionbudgets
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        serviceAccountName: brolly-services
      deployments:
      - label:
          app.kubernetes.io/name: brolly-services
          app.kubernetes.io/version: 0.3.0
        name: brolly-services
        spec:
          replicas: 1
          selector:
            matchLabels:
              app.kubernetes.io/name: brolly-services
          strategy: {}
          template:
            metadata:
              labels:
                app.kubernetes.io/name: brolly-services
                app.kubernetes.io/version: 0.3.0
            spec:
              containers:
              - env:
                - name: POD_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.namespace
                - name: GOMEMLIMIT
                  valueFrom:
                    resourceFieldRef:
                      divisor: "0"
                      resource: limits.memory
                image: brolly.dev/brolly-services:v0.3.0
                livenessProbe:
                  failureThreshold: 6
                  httpGet:
                    path: /healthz
                    port: health
                  timeoutSeconds: 5
                name: operator
                ports:
                - containerPort: 8443
                  name: metrics
                - containerPort: 8081
                  name: health
                readinessProbe:
                  httpGet:
                    path: /readyz
                    port: health
                  timeoutSeconds: 5
                resources:
                  limits:
                    memory: 512Mi
                  requests:
                    cpu: 20m
                    memory: 64Mi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                    - ALL
                  readOnlyRootFilesystem: true
                startupProbe:
                  failureThreshold: 120
                  httpGet:
                    path: /readyz
                    port: health
                  periodSeconds: 1
                terminationMessagePolicy: FallbackToLogsOnError
              securityContext:
                runAsNonRoot: true
                seccompProfile:
                  type: RuntimeDefault
              serviceAccountName: brolly-services
              terminationGracePeriodSeconds: 10
              tolerations:
              - effect: NoExecute
                key: node.kubernetes.io/not-ready
                operator: Exists
                tolerationSeconds: 10
              - effect: NoExecute
                key: node.kubernetes.io/unreachable
                operator: Exists
                tolerationSeconds: 10
    strategy: deployment
  installModes:
  - supported: true
    type: AllNamespaces
  - supported: false
    type: OwnNamespace
  - supported: false
    type: SingleNamespace
  - supported: false
    type: MultiNamespace
  keywords:
  - application
  - postgresql
  - patroni
  - release
  maturity: alpha
  minKubeVersion: 1.34.0
  provider:
    name: Brolly
  relatedImages:
  - image: brolly.dev/brolly-services:v0.3.0
    name: brolly-services
  version: 0.3.0

---
defaultChannel: stable
description: Runs the services, workers and scheduled jobs of a Brolly Stack.
icon:
  base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHBhdGggZD0iTTQgMzRhMjggMjggMCAwIDEgNTYgMHEtOS03LTE5IDBxLTktNy0xOCAwcS0xMC03LTE5IDB6IiBmaWxsPSIjMWY2ZmViIi8+PHBhdGggZD0iTTMyIDMxdjIyYTYgNiAwIDAgMS0xMiAwIiBmaWxsPSJub25lIiBzdHJva2U9IiMyNDI5MmYiIHN0cm9rZS13aWR0aD0iNCIgc3Ryb2tlLWxpbmVjYXA9InJvdW5kIi8+PC9zdmc+
  mediatype: image/svg+xml
name: brolly-services
schema: olm.package
---
entries:
- name: brolly-services.v0.1.0
  skipRange: '>=0.0.0 <0.1.0'
- name: brolly-services.v0.2.0
  replaces: brolly-services.v0.1.0
  skipRange: '>=0.1.0 <0.2.0'
- name: brolly-services.v0.3.0
  replaces: brolly-services.v0.2.0
  skipRange: '>=0.2.0 <0.3.0'
name: fast
package: brolly-services
schema: olm.channel
---
entries:
- name: brolly-services.v0.1.0
  skipRange: '>=0.0.0 <0.1.0'
- name: brolly-services.v0.2.0
  replaces: brolly-services.v0.1.0
  skipRange: '>=0.1.0 <0.2.0'
name: stable
package: brolly-services
schema: olm.channel
---
entries:
- name: brolly-services.v0.1.0
  skipRange: '>=0.0.0 <0.1.0'
name: stable-0.1
package: brolly-services
schema: olm.channel
---
entries:
- name: brolly-services.v0.2.0
  skipRange: '>=0.1.0 <0.2.0'
name: stable-0.2
package: brolly-services
schema: olm.channel
---
image: brolly.dev/brolly-services-bundle:v0.1.0
name: brolly-services.v0.1.0
package: brolly-services
properties:
- type: olm.package
  value:
    packageName: brolly-services
    version: 0.1.0
- type: olm.gvk
  value:
    group: brolly.dev
    kind: AppService
    version: v1
- type: olm.csv.metadata
  value:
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
      capabilities: Full Lifecycle
      categories: Application Runtime, Database
      containerImage: brolly.dev/brolly-services:v0.1.0
      description: Runs the services, workers and scheduled jobs of a Brolly Stack.
      features.operators.openshift.io/disconnected: "true"
      olm.skipRange: '>=0.0.0 <0.1.0'
      operatorframework.io/suggested-namespace: brolly-system
    apiServiceDefinitions: {}
    crdDescriptions:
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
        - description: Further ports for the Service, such as SSH.
          displayName: Extra Ports
          path: extraPorts
        - description: When a pod is ready for requests. By default, when its port
            accepts connections.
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
        - description: A strategic merge patch on the pod template, for sidecars,
            init containers and placement. The program's own container is named "app".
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
        - description: Runs the program to its end on this cron schedule, such as
            "0 3 * * *" or "@daily". A run is left out while the one before it goes
            on.
          displayName: Schedule
          path: schedule
        - description: The scheme of the URL by which others reach the port, such
            as redis. The default is http.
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
            stops the old ones first. The default is Recreate for one replica with
            a ReadWriteOnce volume, and else RollingUpdate.
          displayName: Strategy
          path: strategy
        - description: The schedule's time zone, such as Europe/Paris. The default
            is UTC.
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
        - description: Ready, with Reconciling while work goes on, or Stalled while
            something needs a person.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: Whether pods of an earlier spec have yet to end.
          displayName: Draining
          path: draining
        - description: When a scheduled job last started.
          displayName: Last Schedule Time
          path: lastScheduleTime
        - description: When a scheduled job last succeeded.
          displayName: Last Successful Time
          path: lastSuccessfulTime
        - description: The generation of the spec that this status describes.
          displayName: Observed Generation
          path: observedGeneration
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
    labels:
      operatorframework.io/arch.amd64: supported
      operatorframework.io/arch.arm64: supported
      operatorframework.io/os.linux: supported
    maturity: alpha
    minKubeVersion: 1.31.0
    provider:
      name: Brolly
relatedImages:
- image: brolly.dev/brolly-services-bundle:v0.1.0
  name: brolly-services-bundle
- image: brolly.dev/brolly-services:v0.1.0
  name: brolly-services
schema: olm.bundle
---
image: brolly.dev/brolly-services-bundle:v0.2.0
name: brolly-services.v0.2.0
package: brolly-services
properties:
- type: olm.package
  value:
    packageName: brolly-services
    version: 0.2.0
- type: olm.gvk
  value:
    group: brolly.dev
    kind: AppService
    version: v1
- type: olm.csv.metadata
  value:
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
      containerImage: brolly.dev/brolly-services:v0.2.0
      description: Runs the services, workers and scheduled jobs of a Brolly Stack.
      features.operators.openshift.io/disconnected: "true"
      olm.skipRange: '>=0.1.0 <0.2.0'
      operatorframework.io/suggested-namespace: brolly-system
    apiServiceDefinitions: {}
    crdDescriptions:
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
        - description: When a pod is ready for requests. By default, when its port
            accepts connections.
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
        - description: A strategic merge patch on the pod template, for sidecars,
            init containers and placement. The program's own container is named "app".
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
        - description: Runs the program to its end on this cron schedule, such as
            "0 3 * * *" or "@daily". Runs never overlap. Of those that could not start
            on time, as while it was stopped, one starts late.
          displayName: Schedule
          path: schedule
        - description: The scheme of the URL by which others reach the port, such
            as redis. The default is http.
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
            stops the old ones first. The default is Recreate for one replica with
            a ReadWriteOnce volume, and else RollingUpdate.
          displayName: Strategy
          path: strategy
        - description: Starts no more runs of a scheduled job. It applies at once,
            and is no release.
          displayName: Suspend
          path: suspend
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: The schedule's time zone, such as Europe/Paris. The default
            is UTC.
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
        - description: Ready, with Reconciling while work goes on, or Stalled while
            something needs a person.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: Whether pods of an earlier spec have yet to end.
          displayName: Draining
          path: draining
        - description: When a scheduled job last started.
          displayName: Last Schedule Time
          path: lastScheduleTime
        - description: When a scheduled job last succeeded.
          displayName: Last Successful Time
          path: lastSuccessfulTime
        - description: The generation of the spec that this status describes.
          displayName: Observed Generation
          path: observedGeneration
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
    labels:
      operatorframework.io/arch.amd64: supported
      operatorframework.io/arch.arm64: supported
      operatorframework.io/os.linux: supported
    maturity: alpha
    minKubeVersion: 1.34.0
    provider:
      name: Brolly
relatedImages:
- image: brolly.dev/brolly-services-bundle:v0.2.0
  name: brolly-services-bundle
- image: brolly.dev/brolly-services:v0.2.0
  name: brolly-services
schema: olm.bundle
---
image: brolly.dev/brolly-services-bundle:v0.3.0
name: brolly-services.v0.3.0
package: brolly-services
properties:
- type: olm.package
  value:
    packageName: brolly-services
    version: 0.3.0
- type: olm.gvk
  value:
    group: brolly.dev
    kind: AppService
    version: v1
- type: olm.csv.metadata
  value:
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
    apiServiceDefinitions: {}
    crdDescriptions:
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
        - description: When a pod is ready for requests. By default, when its port
            accepts connections.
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
        - description: A strategic merge patch on the pod template, for sidecars,
            init containers and placement. The program's own container is named "app".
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
        - description: Runs the program to its end on this cron schedule, such as
            "0 3 * * *" or "@daily". Runs never overlap. Of those that could not start
            on time, as while it was stopped, one starts late.
          displayName: Schedule
          path: schedule
        - description: The scheme of the URL by which others reach the port, such
            as redis. The default is http.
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
            stops the old ones first. The default is Recreate for one replica with
            a ReadWriteOnce volume, and else RollingUpdate.
          displayName: Strategy
          path: strategy
        - description: Starts no more runs of a scheduled job. It applies at once,
            and is no release.
          displayName: Suspend
          path: suspend
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: The schedule's time zone, such as Europe/Paris. The default
            is UTC.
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
    labels:
      operatorframework.io/arch.amd64: supported
      operatorframework.io/arch.arm64: supported
      operatorframework.io/os.linux: supported
    maturity: alpha
    minKubeVersion: 1.34.0
    provider:
      name: Brolly
relatedImages:
- image: brolly.dev/brolly-services-bundle:v0.3.0
  name: brolly-services-bundle
- image: brolly.dev/brolly-services:v0.3.0
  name: brolly-services
schema: olm.bundle

---
defaultChannel: stable
description: Runs the server of a Brolly Stack.
icon:
  base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHBhdGggZD0iTTQgMzRhMjggMjggMCAwIDEgNTYgMHEtOS03LTE5IDBxLTktNy0xOCAwcS0xMC03LTE5IDB6IiBmaWxsPSIjMWY2ZmViIi8+PHBhdGggZD0iTTMyIDMxdjIyYTYgNiAwIDAgMS0xMiAwIiBmaWxsPSJub25lIiBzdHJva2U9IiMyNDI5MmYiIHN0cm9rZS13aWR0aD0iNCIgc3Ryb2tlLWxpbmVjYXA9InJvdW5kIi8+PC9zdmc+
  mediatype: image/svg+xml
name: brolly-server
schema: olm.package
---
entries:
- name: brolly-server.v0.1.0
  skipRange: '>=0.0.0 <0.1.0'
- name: brolly-server.v0.2.0
  replaces: brolly-server.v0.1.0
  skipRange: '>=0.1.0 <0.2.0'
- name: brolly-server.v0.3.0
  replaces: brolly-server.v0.2.0
  skipRange: '>=0.2.0 <0.3.0'
name: fast
package: brolly-server
schema: olm.channel
---
entries:
- name: brolly-server.v0.1.0
  skipRange: '>=0.0.0 <0.1.0'
- name: brolly-server.v0.2.0
  replaces: brolly-server.v0.1.0
  skipRange: '>=0.1.0 <0.2.0'
name: stable
package: brolly-server
schema: olm.channel
---
entries:
- name: brolly-server.v0.1.0
  skipRange: '>=0.0.0 <0.1.0'
name: stable-0.1
package: brolly-server
schema: olm.channel
---
entries:
- name: brolly-server.v0.2.0
  skipRange: '>=0.1.0 <0.2.0'
name: stable-0.2
package: brolly-server
schema: olm.channel
---
image: brolly.dev/brolly-server-bundle:v0.1.0
name: brolly-server.v0.1.0
package: brolly-server
properties:
- type: olm.package
  value:
    packageName: brolly-server
    version: 0.1.0
- type: olm.gvk
  value:
    group: brolly.dev
    kind: Server
    version: v1
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: |-
        [
          {
            "apiVersion": "brolly.dev/v1",
            "kind": "Server",
            "metadata": {
              "name": "web"
            },
            "spec": {
              "args": [
                "service"
              ],
              "expose": {
                "host": "web.example.com"
              },
              "image": "example.com/shop:1.0.0",
              "port": 8080,
              "replicas": 2
            }
          }
        ]
      capabilities: Full Lifecycle
      categories: Application Runtime, Database
      containerImage: brolly.dev/brolly-server:v0.1.0
      description: Runs the server of a Brolly Stack.
      features.operators.openshift.io/disconnected: "true"
      olm.skipRange: '>=0.0.0 <0.1.0'
      operatorframework.io/suggested-namespace: brolly-system
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: Server runs the part of an application that takes requests from
          outside.
        displayName: Server
        kind: Server
        name: servers.brolly.dev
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
        - description: Makes the server reachable from outside the cluster.
          displayName: Expose
          path: expose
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
        - description: 'Where the server is reached: from outside if it is exposed,
            and else from inside the cluster.'
          displayName: Url
          path: url
          x-descriptors:
          - urn:alm:descriptor:org.w3:link
        version: v1
    description: |
      Runs a `Server`: a Deployment and its Service, with an Ingress or an HTTPRoute, an autoscaler
      and a disruption budget. The Brolly operator brings this one in. It is also useful alone.
    displayName: Brolly Server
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
- image: brolly.dev/brolly-server-bundle:v0.1.0
  name: brolly-server-bundle
- image: brolly.dev/brolly-server:v0.1.0
  name: brolly-server
schema: olm.bundle
---
image: brolly.dev/brolly-server-bundle:v0.2.0
name: brolly-server.v0.2.0
package: brolly-server
properties:
- type: olm.package
  value:
    packageName: brolly-server
    version: 0.2.0
- type: olm.gvk
  value:
    group: brolly.dev
    kind: Server
    version: v1
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: |-
        [
          {
            "apiVersion": "brolly.dev/v1",
            "kind": "Server",
            "metadata": {
              "name": "web"
            },
            "spec": {
              "args": [
                "service"
              ],
              "expose": {
                "host": "web.example.com"
              },
              "image": "example.com/shop:1.0.0",
              "port": 8080,
              "replicas": 2
            }
          }
        ]
      capabilities: Auto Pilot
      categories: Application Runtime, Database
      containerImage: brolly.dev/brolly-server:v0.2.0
      description: Runs the server of a Brolly Stack.
      features.operators.openshift.io/disconnected: "true"
      olm.skipRange: '>=0.1.0 <0.2.0'
      operatorframework.io/suggested-namespace: brolly-system
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: Server runs the part of an application that takes requests from
          outside.
        displayName: Server
        kind: Server
        name: servers.brolly.dev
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
        - description: Makes the server reachable from outside the cluster.
          displayName: Expose
          path: expose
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
        - description: 'Where the server is reached: from outside if it is exposed,
            and else from inside the cluster.'
          displayName: Url
          path: url
          x-descriptors:
          - urn:alm:descriptor:org.w3:link
        version: v1
    description: |
      Runs a `Server`: a Deployment and its Service, with an Ingress or an HTTPRoute, an autoscaler
      and a disruption budget. The Brolly operator brings this one in. It is also useful alone.
    displayName: Brolly Server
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
- image: brolly.dev/brolly-server-bundle:v0.2.0
  name: brolly-server-bundle
- image: brolly.dev/brolly-server:v0.2.0
  name: brolly-server
schema: olm.bundle
---
image: brolly.dev/brolly-server-bundle:v0.3.0
name: brolly-server.v0.3.0
package: brolly-server
properties:
- type: olm.package
  value:
    packageName: brolly-server
    version: 0.3.0
- type: olm.gvk
  value:
    group: brolly.dev
    kind: Server
    version: v1
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: |-
        [
          {
            "apiVersion": "brolly.dev/v1",
            "kind": "Server",
            "metadata": {
              "name": "web"
            },
            "spec": {
              "args": [
                "service"
              ],
              "expose": {
                "host": "web.example.com"
              },
              "image": "example.com/shop:1.0.0",
              "port": 8080,
              "replicas": 2
            }
          }
        ]
      capabilities: Auto Pilot
      categories: Application Runtime, Database
      containerImage: brolly.dev/brolly-server:v0.3.0
      description: Runs the server of a Brolly Stack.
      features.operators.openshift.io/disconnected: "true"
      olm.skipRange: '>=0.2.0 <0.3.0'
      operatorframework.io/suggested-namespace: brolly-system
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: Server runs the part of an application that takes requests from
          outside.
        displayName: Server
        kind: Server
        name: servers.brolly.dev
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
        - description: Makes the server reachable from outside the cluster.
          displayName: Expose
          path: expose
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
        - description: 'Where the server is reached: from outside if it is exposed,
            and else from inside the cluster.'
          displayName: Url
          path: url
          x-descriptors:
          - urn:alm:descriptor:org.w3:link
        version: v1
    description: |
      Runs a `Server`: a Deployment and its Service, with an Ingress or an HTTPRoute, an autoscaler
      and a disruption budget. The Brolly operator brings this one in. It is also useful alone.
    displayName: Brolly Server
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
- image: brolly.dev/brolly-server-bundle:v0.3.0
  name: brolly-server-bundle
- image: brolly.dev/brolly-server:v0.3.0
  name: brolly-server
schema: olm.bundle

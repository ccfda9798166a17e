---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: appservices.brolly.dev
spec:
  group: brolly.dev
  names:
    categories:
    - brolly
    kind: AppService
    listKind: AppServiceList
    plural: appservices
    singular: appservice
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.readyReplicas
      name: Pods
      type: integer
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .spec.image
      name: Image
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: AppService runs a web service, a worker or a scheduled job.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: What should run.
            properties:
              adopt:
                description: Takes over an existing Deployment and Service of this
                  name.
                type: boolean
              args:
                description: Replaces the image's arguments.
                items:
                  type: string
                maxItems: 256
                type: array
              autoscale:
                description: Lets a HorizontalPodAutoscaler choose the number of pods.
                properties:
                  cpuPercent:
                    default: 80
                    description: The use of CPU to aim for, in percent of resources.requests.cpu,
                      or of 100m if that is unset.
                    format: int32
                    minimum: 1
                    type: integer
                  max:
                    description: The most pods.
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                  min:
                    default: 1
                    description: The fewest pods.
                    format: int32
                    minimum: 1
                    type: integer
                required:
                - max
                type: object
                x-kubernetes-validations:
                - message: min must not be above max
                  rule: self.min <= self.max
              command:
                description: Replaces the image's entrypoint.
                items:
                  type: string
                maxItems: 256
                type: array
              env:
                description: Environment variables. A value can refer to a wired variable,
                  as in $(PGHOST).
                items:
                  description: EnvVar represents an environment variable present in
                    a Container.
                  properties:
                    name:
                      description: |-
                        name is the name of the environment variable.
                        May consist of any printable ASCII characters except '='.
                      type: string
                    value:
                      description: |-
                        value is the value of the environment variable. Variable references $(VAR_NAME) are expanded
                        using the previously defined environment variables in the container and
                        any service environment variables. If a variable cannot be resolved,
                        the reference in the input string will be unchanged. Double $$ are reduced
                        to a single $, which allows for escaping the $(VAR_NAME) syntax: i.e.
                        "$$(VAR_NAME)" will produce the string literal "$(VAR_NAME)".
                        Escaped references will never be expanded, regardless of whether the variable
                        exists or not.
                        Defaults to "".
                      type: string
                    valueFrom:
                      description: valueFrom is the source for the environment variable's
                        value. Cannot be used if value is not empty.
                      properties:
                        configMapKeyRef:
                          description: configMapKeyRef selects a key of a ConfigMap.
                          properties:
                            key:
                              description: |-
                                key is the key to select from the ConfigMap's Data field.
                                Keys in the BinaryData field are not currently propagated to container env vars.
                              type: string
                            name:
                              default: ""
                              description: |-
                                name of the referent.
                                This field is effectively required, but due to backwards compatibility is
                                allowed to be empty. Instances of this type with an empty value here are
                                almost certainly wrong.
                                More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                              type: string
                            optional:
                              description: optional specifies whether the ConfigMap
                                or its key must be defined
                              type: boolean
                          required:
                          - key
                          type: object
                          x-kubernetes-map-type: atomic
                        fieldRef:
                          description: |-
                            fieldRef selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                            spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs.
                          properties:
                            apiVersion:
                              description: apiVersion is the version of the schema
                                the FieldPath is written in terms of, defaults to
                                "v1".
                              type: string
                            fieldPath:
                              description: fieldPath is the path of the field to select
                                in the specified API version.
                              type: string
                          required:
                          - fieldPath
                          type: object
                          x-kubernetes-map-type: atomic
                        fileKeyRef:
                          description: |-
                            fileKeyRef selects a key of the env file.
                            Requires the EnvFiles feature gate to be enabled.
                          properties:
                            key:
                              description: |-
                                key is the key within the env file. An invalid key will prevent the pod from starting.
                                The keys defined within a source may consist of any printable ASCII characters except '='.
                                During Alpha stage of the EnvFiles feature gate, the key size is limited to 128 characters.
                              type: string
                            optional:
                              default: false
                              description: |-
                                optional specifies whether the file or its key must be defined. If the file or key
                                does not exist, then the env var is not published.
                                If optional is set to true and the specified key does not exist,
                                the environment variable will not be set in the Pod's containers.

                                If optional is set to false and the specified key does not exist,
                                an error will be returned during Pod creation.
                              type: boolean
                            path:
                              description: |-
                                path is the path within the volume from which to select the file.
                                Must be relative and may not contain the '..' path or start with '..'.
                              type: string
                            volumeName:
                              description: volumeName is the name of the volume mount
                                containing the env file.
                              type: string
                          required:
                          - key
                          - path
                          - volumeName
                          type: object
                          x-kubernetes-map-type: atomic
                        resourceFieldRef:
                          description: |-
                            resourceFieldRef selects a resource of the container: only resources limits and requests
                            (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported.
                          properties:
                            containerName:
                              description: 'containerName is the name of the container:
                                required for volumes, optional for env vars'
                              type: string
                            divisor:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                divisor optionally indicates how the resource from the container should be scaled.
                                If unset or 0, the resource is not scaled (divisor is treated as 1).
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                              x-kubernetes-int-or-string: true
                            resource:
                              description: resource is the resource to select
                              type: string
                          required:
                          - resource
                          type: object
                          x-kubernetes-map-type: atomic
                        secretKeyRef:
                          description: secretKeyRef selects a key of a secret in the
                            pod's namespace
                          properties:
                            key:
                              description: key is the key of the secret to select
                                from.  Must be a valid secret key.
                              type: string
                            name:
                              default: ""
                              description: |-
                                name of the referent.
                                This field is effectively required, but due to backwards compatibility is
                                allowed to be empty. Instances of this type with an empty value here are
                                almost certainly wrong.
                                More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                              type: string
                            optional:
                              description: optional specifies whether the Secret or
                                its key must be defined
                              type: boolean
                          required:
                          - key
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                  required:
                  - name
                  type: object
                maxItems: 1024
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              envFrom:
                description: Secrets and ConfigMaps whose keys become environment
                  variables. They win over wired ones.
                items:
                  description: EnvFromSource represents the source of a set of ConfigMaps
                    or Secrets
                  properties:
                    configMapRef:
                      description: configMapRef is the ConfigMap to select from
                      properties:
                        name:
                          default: ""
                          description: |-
                            name of the referent.
                            This field is effectively required, but due to backwards compatibility is
                            allowed to be empty. Instances of this type with an empty value here are
                            almost certainly wrong.
                            More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                          type: string
                        optional:
                          description: optional specifies whether the ConfigMap must
                            be defined
                          type: boolean
                      type: object
                      x-kubernetes-map-type: atomic
                    prefix:
                      description: |-
                        prefix is the text to prepend to the name of each environment variable.
                        May consist of any printable ASCII characters except '='.
                      type: string
                    secretRef:
                      description: secretRef is the Secret to select from
                      properties:
                        name:
                          default: ""
                          description: |-
                            name of the referent.
                            This field is effectively required, but due to backwards compatibility is
                            allowed to be empty. Instances of this type with an empty value here are
                            almost certainly wrong.
                            More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                          type: string
                        optional:
                          description: optional specifies whether the Secret must
                            be defined
                          type: boolean
                      type: object
                      x-kubernetes-map-type: atomic
                  type: object
                maxItems: 64
                type: array
              extraPorts:
                description: Further ports for the Service, such as SSH. One named
                  metrics gets a PodMonitor.
                items:
                  description: Port is a further port of a workload.
                  properties:
                    name:
                      description: The port's name in the Service.
                      maxLength: 15
                      pattern: ^[a-z]([a-z0-9-]*[a-z0-9])?$
                      type: string
                      x-kubernetes-validations:
                      - message: 'main is the name of the main port: choose another'
                        rule: self != 'main'
                    port:
                      description: The port's number, in the pod and in the Service.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    protocol:
                      default: TCP
                      description: TCP or UDP.
                      enum:
                      - TCP
                      - UDP
                      type: string
                  required:
                  - name
                  - port
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              health:
                description: When a pod is ready for requests. By default, when its
                  port accepts connections.
                properties:
                  host:
                    description: The Host header to send, for a program that answers
                      only to its own name.
                    maxLength: 253
                    type: string
                  path:
                    description: An HTTP path that must answer with success. Without
                      it, the port must accept connections.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: a path starts with a slash, as in /healthz
                      rule: self.startsWith('/')
                  port:
                    description: The port to check, if it is not the main one.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                  startupSeconds:
                    description: How long the program may take to start before it
                      is restarted. The default is 300.
                    format: int32
                    maximum: 86400
                    minimum: 1
                    type: integer
                type: object
              image:
                description: The container image.
                maxLength: 512
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: an image's name has no spaces, as in example.com/shop/web:2.4.0
                  rule: '!self.contains('' '')'
              imagePullSecrets:
                description: Secrets that hold credentials for pulling images.
                items:
                  description: |-
                    LocalObjectReference contains enough information to let you locate the
                    referenced object inside the same namespace.
                  properties:
                    name:
                      default: ""
                      description: |-
                        name of the referent.
                        This field is effectively required, but due to backwards compatibility is
                        allowed to be empty. Instances of this type with an empty value here are
                        almost certainly wrong.
                        More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                      type: string
                  type: object
                  x-kubernetes-map-type: atomic
                maxItems: 16
                type: array
              mounts:
                description: Volumes to mount, by their names in spec.volumes.
                items:
                  description: Mount puts a volume in a container.
                  properties:
                    name:
                      description: The volume's name in spec.volumes.
                      maxLength: 63
                      type: string
                    path:
                      description: Where the volume appears.
                      maxLength: 1024
                      pattern: ^/
                      type: string
                    readOnly:
                      description: Refuses writes.
                      type: boolean
                    subPath:
                      description: Mounts only this file or directory of the volume.
                      type: string
                  required:
                  - name
                  - path
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - path
                x-kubernetes-list-type: map
              paused:
                description: Stops all management, repair included. What runs keeps
                  running.
                type: boolean
              podAnnotations:
                additionalProperties:
                  type: string
                description: Further annotations for the pods.
                maxProperties: 64
                type: object
              podLabels:
                additionalProperties:
                  type: string
                description: Further labels for the pods.
                maxProperties: 64
                type: object
              podTemplate:
                description: |-
                  A strategic merge patch on the pod template, for sidecars, init containers and placement.
                  The program's own container is named "app".
                type: object
                x-kubernetes-preserve-unknown-fields: true
              port:
                description: The port that the program listens on, and the port of
                  its Service. A worker has none.
                format: int32
                maximum: 65535
                minimum: 1
                type: integer
              replicas:
                default: 1
                description: The number of pods. It has no effect while autoscale
                  is set.
                format: int32
                maximum: 1000
                minimum: 0
                type: integer
              resources:
                description: CPU and memory, as for any container.
                properties:
                  claims:
                    description: |-
                      claims lists the names of resources, defined in spec.resourceClaims,
                      that are used by this container.

                      This field is immutable. It can only be set for containers.
                    items:
                      description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                      properties:
                        name:
                          description: |-
                            name must match the name of one entry in pod.spec.resourceClaims of
                            the Pod where this field is used. It makes that resource available
                            inside a container.
                          type: string
                        request:
                          description: |-
                            request is the name chosen for a request in the referenced claim.
                            If empty, everything from the claim is made available, otherwise
                            only the result of this request.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  limits:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      limits describes the maximum amount of compute resources allowed.
                      For kubelet cgroup enforcement:
                      - cpu and memory: a limit of 0 is treated the same as an unspecified limit. If
                        neither the container nor the pod specifies a limit, the resource is not limited.
                      - hugepages: an unspecified limit is treated the same as a limit of 0.
                      More details: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                    type: object
                  requests:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      requests describes the minimum amount of compute resources required.
                      If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                      otherwise to an implementation-defined value. Requests cannot exceed Limits.
                      More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                    type: object
                type: object
              schedule:
                description: |-
                  Runs the program to its end on this cron schedule, such as "0 3 * * *" or "@daily". Runs never
                  overlap. Of those that could not start on time, as while it was stopped, one starts late.
                maxLength: 256
                minLength: 1
                type: string
              scheme:
                description: The scheme of the URL by which others reach the port,
                  such as redis. The default is http.
                maxLength: 32
                pattern: ^[a-z][a-z0-9+.-]*$
                type: string
              securityContext:
                description: The user that the program runs as, and what it may do.
                properties:
                  capabilities:
                    description: Capabilities to add or drop.
                    properties:
                      add:
                        description: add lists the capabilities to add to the container.
                        items:
                          description: Capability represent POSIX capabilities type
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      drop:
                        description: drop lists the capabilities to remove from the
                          container.
                        items:
                          description: Capability represent POSIX capabilities type
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  fsGroup:
                    description: A group that owns the pod's volumes, so that a user
                      other than root can write to them.
                    format: int64
                    minimum: 0
                    type: integer
                  readOnlyRootFilesystem:
                    description: Makes the image's files read-only. /tmp stays writable.
                    type: boolean
                  runAsGroup:
                    description: The group's id. The default is the image's.
                    format: int64
                    minimum: 0
                    type: integer
                  runAsNonRoot:
                    description: |-
                      Refuses to run as root, and drops every capability. It is the default where runAsUser is
                      not 0, and in a namespace that enforces the restricted Pod Security profile.
                    type: boolean
                  runAsUser:
                    description: The user's id. The default is the image's.
                    format: int64
                    minimum: 0
                    type: integer
                type: object
              serviceAccountName:
                description: The pods' ServiceAccount. They get an API token only
                  if this is set.
                type: string
              stopped:
                description: Runs no pods.
                type: boolean
              strategy:
                description: |-
                  RollingUpdate starts new pods before it stops old ones; Recreate stops the old ones first.
                  The default is Recreate for one replica with a ReadWriteOnce volume, and else RollingUpdate.
                enum:
                - RollingUpdate
                - Recreate
                type: string
              suspend:
                description: Starts no more runs of a scheduled job. It applies at
                  once, and is no release.
                type: boolean
              timeZone:
                description: The schedule's time zone, such as Europe/Paris. The default
                  is UTC.
                maxLength: 64
                type: string
              volumes:
                description: The volumes that mounts can name.
                items:
                  description: Volume names something that exists, for workloads to
                    mount.
                  properties:
                    claimName:
                      description: A PersistentVolumeClaim of your own.
                      minLength: 1
                      type: string
                    configMap:
                      description: A ConfigMap's name. Each key becomes a file.
                      minLength: 1
                      type: string
                    name:
                      description: The name that mounts use.
                      maxLength: 56
                      pattern: ^[a-z0-9]([a-z0-9-]*[a-z0-9])?$
                      type: string
                      x-kubernetes-validations:
                      - message: names that start with brolly- are reserved
                        rule: '!self.startsWith(''brolly-'')'
                    secret:
                      description: A Secret's name. Each key becomes a file.
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of claimName, configMap and secret
                    rule: '[has(self.claimName), has(self.configMap), has(self.secret)].exists_one(x,
                      x)'
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              wiring:
                description: What the program is told about its database and the services
                  that it needs.
                properties:
                  database:
                    description: A Database in this namespace. The program gets DATABASE_URL
                      and the PG variables for it.
                    maxLength: 63
                    type: string
                  databaseName:
                    description: The one of that Database's databases that the variables
                      lead to. The default is app.
                    maxLength: 63
                    type: string
                  links:
                    description: Services for which the program gets NAME_URL, NAME_HOST
                      and NAME_PORT.
                    items:
                      description: Link is the address of a service that a workload
                        needs.
                      properties:
                        host:
                          description: The service's host name.
                          type: string
                        name:
                          description: 'The start of the variables'' names: cart-api
                            gives CART_API_URL.'
                          type: string
                        port:
                          description: The service's port.
                          format: int32
                          maximum: 65535
                          minimum: 1
                          type: integer
                        scheme:
                          description: The URL's scheme. The default is http.
                          type: string
                      required:
                      - host
                      - name
                      - port
                      type: object
                    maxItems: 256
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  nodeGroup:
                    description: |-
                      Pods of one group run on one node, if they mount a ReadWriteOnce volume. The default is the
                      first of their claims' names.
                    type: string
                type: object
            required:
            - image
            type: object
            x-kubernetes-validations:
            - message: 'a scheduled job has no port, replicas, autoscale, health or
                strategy: remove them, or schedule'
              rule: '!has(self.schedule) || !(has(self.port) || has(self.autoscale)
                || has(self.health) || has(self.strategy) || (has(self.replicas) &&
                self.replicas != 1))'
            - message: 'suspend needs schedule: to turn another service off, set replicas
                to 0'
              rule: '!has(self.suspend) || has(self.schedule)'
            - message: timeZone needs schedule
              rule: '!has(self.timeZone) || has(self.schedule)'
            - message: 'health has nothing to check: set port, or health.port'
              rule: '!has(self.health) || has(self.health.port) || has(self.port)'
            - message: 'extraPorts needs port: put the main port there'
              rule: '!has(self.extraPorts) || has(self.port)'
            - message: 'extraPorts repeats port: list only the other ports there'
              rule: '!has(self.extraPorts) || !has(self.port) || self.extraPorts.all(p,
                p.port != self.port || p.protocol != ''TCP'')'
          status:
            default: {}
            description: What runs.
            properties:
              conditions:
                description: Ready, with Reconciling while work is in progress, or
                  Stalled while something needs a person.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              contents:
                description: A digest of the Secrets and ConfigMaps that the pods
                  were started with, and of the last restart request.
                type: string
              draining:
                description: Whether pods of an earlier spec have yet to end.
                type: boolean
              lastRepeatedCrash:
                description: When a container of this spec last exited, if it has
                  done so at least twice.
                format: date-time
                type: string
              lastScheduleTime:
                description: When a scheduled job last started.
                format: date-time
                type: string
              lastSuccessfulTime:
                description: When a scheduled job last succeeded.
                format: date-time
                type: string
              observedGeneration:
                default: -1
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              pendingContents:
                description: The current value of that digest, while the restart waits
                  for the Stack to allow it.
                type: string
              readyReplicas:
                description: The number of pods that are ready.
                format: int32
                type: integer
              replicas:
                description: The number of pods.
                format: int32
                type: integer
              selector:
                description: Selects the pods, for the scale subresource.
                type: string
              started:
                description: Whether the program has run under this spec, even if
                  only to fail.
                type: boolean
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name must have at most 63 characters, start with a letter,
            and hold only lower-case letters, digits and dashes: Services are named
            after it'
          rule: self.metadata.name.matches('^[a-z]([a-z0-9-]*[a-z0-9])?$') && size(self.metadata.name)
            <= 63
        - message: 'with a schedule, metadata.name must have at most 52 characters:
            a CronJob is named after it'
          rule: '!has(self.spec.schedule) || size(self.metadata.name) <= 52'
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}

---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: databases.brolly.dev
spec:
  group: brolly.dev
  names:
    categories:
    - brolly
    kind: Database
    listKind: DatabaseList
    plural: databases
    singular: database
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.readyInstances
      name: Pods
      type: integer
    - jsonPath: .status.primary
      name: Primary
      type: string
    - jsonPath: .status.image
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
        description: |-
          Database runs PostgreSQL under Patroni. The application's credentials are in the Secret of the
          same name.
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
            default: {}
            description: What should run.
            properties:
              allowFrom:
                description: Who may connect besides the application's own workloads,
                  as NetworkPolicy peers.
                items:
                  description: |-
                    NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                    fields are allowed
                  properties:
                    ipBlock:
                      description: |-
                        ipBlock defines policy on a particular IPBlock. If this field is set then
                        neither of the other fields can be.
                      properties:
                        cidr:
                          description: |-
                            cidr is a string representing the IPBlock
                            Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                          type: string
                        except:
                          description: |-
                            except is a slice of CIDRs that should not be included within an IPBlock
                            Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                            Except values will be rejected if they are outside the cidr range
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - cidr
                      type: object
                    namespaceSelector:
                      description: |-
                        namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                        standard label selector semantics; if present but empty, it selects all namespaces.

                        If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                        the pods matching podSelector in the namespaces selected by namespaceSelector.
                        Otherwise it selects all pods in the namespaces selected by namespaceSelector.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    podSelector:
                      description: |-
                        podSelector is a label selector which selects pods. This field follows standard label
                        selector semantics; if present but empty, it selects all pods.

                        If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                        the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                        Otherwise it selects the pods matching podSelector in the policy's own namespace.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                  type: object
                maxItems: 64
                type: array
              backup:
                default: {}
                description: Backups. By default they go to a volume of their own,
                  and any timestamp of the last week can be restored.
                properties:
                  enabled:
                    default: true
                    description: Whether WAL is archived and backups are taken.
                    type: boolean
                  includeSecrets:
                    description: |-
                      Whether the backups hold the values of the Stack's generatedSecrets. The default is true, except for an unencrypted
                      bucket, with which this must be set.
                    type: boolean
                  resources:
                    description: CPU and memory of the pod that takes backups. The
                      default requests are 10m and 64Mi.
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
                  retentionDays:
                    default: 7
                    description: For how many days back any timestamp can be restored.
                    format: int32
                    maximum: 3660
                    minimum: 1
                    type: integer
                  s3:
                    description: Puts the repository in a bucket, under <path>/<namespace>/<database>.
                    properties:
                      bucket:
                        description: The bucket's name. It must exist.
                        maxLength: 255
                        type: string
                        x-kubernetes-validations:
                        - message: give the bucket's name alone, as in my-backups,
                            and the rest as path
                          rule: self.matches('^[a-zA-Z0-9][a-zA-Z0-9._-]+$')
                      caSecretName:
                        description: A Secret with the endpoint's authority as ca.crt.
                        maxLength: 253
                        minLength: 1
                        type: string
                      encryptionSecretName:
                        description: |-
                          A Secret with a passphrase, under that key. All in the repository is encrypted with it, and is
                          lost without it. It cannot change.
                        maxLength: 253
                        minLength: 1
                        type: string
                      endpoint:
                        description: The service's address, such as https://s3.example.com:9000.
                          The default is Amazon's, for the region.
                        maxLength: 280
                        type: string
                        x-kubernetes-validations:
                        - message: an endpoint is a host and perhaps a port, as in
                            https://s3.example.com:9000; pgBackRest speaks to S3 over
                            TLS only
                          rule: self.matches('^(https://)?[a-zA-Z0-9.-]+(:[0-9]{1,5})?/?$')
                      path:
                        description: A directory in the bucket.
                        maxLength: 512
                        type: string
                        x-kubernetes-validations:
                        - message: a path holds only letters, digits and the signs
                            /._=@+-, and no ..
                          rule: self.matches('^[a-zA-Z0-9/._=@+-]*$') && !self.contains('..')
                      pathStyle:
                        description: |-
                          Whether the bucket's name goes in the path of a request, and not before the host. The default
                          is true where endpoint is set.
                        type: boolean
                      region:
                        default: us-east-1
                        description: The bucket's region.
                        maxLength: 64
                        pattern: ^[a-zA-Z0-9_-]+$
                        type: string
                      secretName:
                        description: A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
                          It may have AWS_SESSION_TOKEN.
                        maxLength: 253
                        minLength: 1
                        type: string
                      serviceAccountName:
                        description: A ServiceAccount whose pods the cluster gives
                          AWS_ROLE_ARN and AWS_WEB_IDENTITY_TOKEN_FILE.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - bucket
                    type: object
                    x-kubernetes-validations:
                    - message: 'a repository is encrypted from its start or not at
                        all: choose another path as well'
                      rule: 'has(self.encryptionSecretName) == has(oldSelf.encryptionSecretName)
                        || self.bucket != oldSelf.bucket || (has(self.path) ? !has(oldSelf.path)
                        || self.path != oldSelf.path : has(oldSelf.path))'
                    - message: set one of secretName, for keys, and serviceAccountName,
                        for workload identity
                      rule: has(self.secretName) != has(self.serviceAccountName)
                  schedule:
                    description: |-
                      When to take a backup, in cron's form. The default is once a night, at a time that follows
                      from the database's name.
                    maxLength: 128
                    type: string
                  storage:
                    description: The repository's volume.
                    properties:
                      size:
                        anyOf:
                        - type: integer
                        - type: string
                        description: The volume's size. The default is twice that
                          of an instance's. It can grow. A claim that is larger keeps
                          its size.
                        maxLength: 20
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: 'a size needs a unit, as in 10Gi, and a repository
                            at least 32Mi: a bare number counts bytes'
                          rule: '!isQuantity(string(self)) || !quantity(string(self)).isLessThan(quantity(''32Mi''))'
                      storageClassName:
                        description: Its StorageClass. The default is that of the
                          instances' volumes.
                        type: string
                    type: object
                  timeZone:
                    description: The schedule's time zone, such as Europe/Paris. The
                      default is UTC.
                    maxLength: 64
                    type: string
                  verify:
                    description: Regularly restores the latest data onto a scratch
                      claim, and checks it. It needs room for one more instance's
                      volume.
                    properties:
                      schedule:
                        description: When to do so, in cron's form, such as @weekly.
                        maxLength: 128
                        minLength: 1
                        type: string
                    required:
                    - schedule
                    type: object
                type: object
                x-kubernetes-validations:
                - message: 'set s3 or storage, not both: there is one repository'
                  rule: '!(has(self.s3) && has(self.storage))'
              bootstrap:
                description: Where the data of a new database comes from. It has no
                  effect on one that has data.
                properties:
                  backup:
                    description: The name of a StackBackup or a DatabaseBackup, which
                      need not exist any more, or a backup's label.
                    maxLength: 63
                    type: string
                  database:
                    description: The same for a Database that is in no Stack.
                    maxLength: 49
                    minLength: 1
                    type: string
                  postgres:
                    description: A running server, which is copied with pg_dump.
                    properties:
                      databases:
                        description: The sources of the further databases. One that
                          is not listed starts empty.
                        items:
                          description: ImportedDatabase is the source of one of the
                            further databases.
                          properties:
                            name:
                              description: Its name in databases.
                              maxLength: 63
                              type: string
                            secretName:
                              description: |-
                                A Secret with host, username, password and database, or with uri. It may have port, sslmode
                                and ca.crt.
                              minLength: 1
                              type: string
                          required:
                          - name
                          - secretName
                          type: object
                        maxItems: 32
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      secretName:
                        description: |-
                          A Secret with host, username, password and database, or with uri. It may have port, sslmode
                          and ca.crt.
                        minLength: 1
                        type: string
                    required:
                    - secretName
                    type: object
                  s3:
                    description: A repository in a bucket. The path is the repository's,
                      or that of a directory with only one below it.
                    properties:
                      bucket:
                        description: The bucket's name. It must exist.
                        maxLength: 255
                        type: string
                        x-kubernetes-validations:
                        - message: give the bucket's name alone, as in my-backups,
                            and the rest as path
                          rule: self.matches('^[a-zA-Z0-9][a-zA-Z0-9._-]+$')
                      caSecretName:
                        description: A Secret with the endpoint's authority as ca.crt.
                        maxLength: 253
                        minLength: 1
                        type: string
                      encryptionSecretName:
                        description: |-
                          A Secret with a passphrase, under that key. All in the repository is encrypted with it, and is
                          lost without it. It cannot change.
                        maxLength: 253
                        minLength: 1
                        type: string
                      endpoint:
                        description: The service's address, such as https://s3.example.com:9000.
                          The default is Amazon's, for the region.
                        maxLength: 280
                        type: string
                        x-kubernetes-validations:
                        - message: an endpoint is a host and perhaps a port, as in
                            https://s3.example.com:9000; pgBackRest speaks to S3 over
                            TLS only
                          rule: self.matches('^(https://)?[a-zA-Z0-9.-]+(:[0-9]{1,5})?/?$')
                      path:
                        description: A directory in the bucket.
                        maxLength: 512
                        type: string
                        x-kubernetes-validations:
                        - message: a path holds only letters, digits and the signs
                            /._=@+-, and no ..
                          rule: self.matches('^[a-zA-Z0-9/._=@+-]*$') && !self.contains('..')
                      pathStyle:
                        description: |-
                          Whether the bucket's name goes in the path of a request, and not before the host. The default
                          is true where endpoint is set.
                        type: boolean
                      region:
                        default: us-east-1
                        description: The bucket's region.
                        maxLength: 64
                        pattern: ^[a-zA-Z0-9_-]+$
                        type: string
                      secretName:
                        description: A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
                          It may have AWS_SESSION_TOKEN.
                        maxLength: 253
                        minLength: 1
                        type: string
                      serviceAccountName:
                        description: A ServiceAccount whose pods the cluster gives
                          AWS_ROLE_ARN and AWS_WEB_IDENTITY_TOKEN_FILE.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - bucket
                    type: object
                    x-kubernetes-validations:
                    - message: set one of secretName, for keys, and serviceAccountName,
                        for workload identity
                      rule: has(self.secretName) != has(self.serviceAccountName)
                  stack:
                    description: Another Stack in this namespace, whose backups to
                      start from.
                    maxLength: 40
                    minLength: 1
                    type: string
                  time:
                    description: A timestamp, such as 2027-01-02T10:00:00Z. Commits
                      up to it are restored.
                    maxLength: 40
                    type: string
                    x-kubernetes-validations:
                    - message: a time needs a date, seconds and a zone, as in 2027-01-02T10:00:00Z
                        or 2027-01-02T11:00:00+01:00
                      rule: self.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[+-][0-9]{2}:[0-9]{2})$')
                  withRevision:
                    description: Has a Stack run the revision that ran at that timestamp,
                      until its own spec changes.
                    type: boolean
                type: object
                x-kubernetes-validations:
                - message: set exactly one of stack, database, s3 and postgres
                  rule: '[has(self.stack), has(self.database), has(self.s3), has(self.postgres)].exists_one(x,
                    x)'
                - message: set only one of backup and time
                  rule: '!(has(self.backup) && has(self.time))'
                - message: 'a running server is copied as it is: remove backup, time
                    and withRevision'
                  rule: '!has(self.postgres) || !(has(self.backup) || has(self.time)
                    || self.?withRevision.orValue(false))'
              databases:
                description: |-
                  Further databases beside app. Each has its own owner, whose credentials are in the Secret <database>-owner-<name>.
                  Removing one from the list drops nothing.
                items:
                  description: ExtraDatabase is a further database on the same server.
                  properties:
                    extensions:
                      description: Extensions to create in it.
                      items:
                        maxLength: 63
                        pattern: ^[a-z][a-z0-9_-]*$
                        type: string
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: set
                    name:
                      description: The name of the database, and of the role that
                        owns it.
                      maxLength: 60
                      type: string
                      x-kubernetes-validations:
                      - message: a name starts with a letter, and holds only lower-case
                          letters, digits and underscores
                        rule: self.matches('^[a-z]([a-z0-9_]*[a-z0-9])?$')
                      - message: 'this name belongs to PostgreSQL or to the default
                          database: choose another'
                        rule: '!(self in [''app'', ''postgres'', ''template0'', ''template1'',
                          ''public'', ''none'']) && !self.startsWith(''pg_'')'
                  required:
                  - name
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              deletionPolicy:
                default: Retain
                description: |-
                  What becomes of the volumes, the backups, the credentials and Patroni's state when this is deleted. With
                  Retain, a Database of the same name reuses them. In a Stack, Delete applies only when the Stack is deleted.
                enum:
                - Retain
                - Delete
                type: string
              extensions:
                description: |-
                  Extensions to create in the application's database, such as vector. Removing one from the
                  list does not drop it.
                items:
                  maxLength: 63
                  pattern: ^[a-z][a-z0-9_-]*$
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
              external:
                description: Uses a server that exists, and runs none.
                properties:
                  secretName:
                    description: |-
                      A Secret with host, username, password and database, or with uri. It may have port, sslmode
                      and ca.crt.
                    minLength: 1
                    type: string
                required:
                - secretName
                type: object
              image:
                description: |-
                  The image to run: one that status offers as an update, or one built on it. Without this, a
                  database keeps the image that it has.
                maxLength: 512
                type: string
              imagePullSecrets:
                description: Secrets that hold credentials for pulling the image.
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
              instances:
                default: 1
                description: |-
                  The number of servers: one primary, and replicas. With two, a commit waits for the replica
                  while it is up. From three, it always waits for one. No replica that lacks an acknowledged commit is promoted.
                format: int32
                maximum: 9
                minimum: 1
                type: integer
              nodeSelector:
                additionalProperties:
                  type: string
                description: Runs the instances only on nodes with these labels.
                type: object
              parameters:
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                description: |-
                  PostgreSQL settings that override the derived ones, such as work_mem: 16MB. A preflight check
                  tests them first.
                maxProperties: 256
                type: object
              passwordSecret:
                description: A Secret of your own with the application's password.
                  By default one is generated.
                properties:
                  key:
                    default: password
                    description: The key in the Secret.
                    type: string
                  name:
                    description: The Secret's name.
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              paused:
                description: Stops all management, repair included. What runs keeps
                  running.
                type: boolean
              resources:
                description: |-
                  Each instance's CPU and memory, from which its settings are derived. The default requests
                  are 100m and 512Mi, with no limit.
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
              securityContext:
                description: The user and groups that the instances run as. Any but
                  root will do.
                properties:
                  fsGroup:
                    description: A group that owns the pod's volumes, so that a user
                      other than root can write to them.
                    format: int64
                    minimum: 0
                    type: integer
                  runAsGroup:
                    description: The group's id. The default is the image's.
                    format: int64
                    minimum: 0
                    type: integer
                  runAsUser:
                    description: The user's id. The default is the image's.
                    format: int64
                    minimum: 0
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: PostgreSQL does not run as root
                  rule: '!has(self.runAsUser) || self.runAsUser != 0'
              storage:
                default: {}
                description: Each instance's volume.
                properties:
                  autoGrow:
                    description: Grows the volumes by half whenever one is 80% full.
                    properties:
                      limit:
                        anyOf:
                        - type: integer
                        - type: string
                        description: The size at which growth stops.
                        maxLength: 20
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: 'a size needs a unit, as in 10Gi: a bare number
                            counts bytes, and m is a thousandth of one'
                          rule: '!isQuantity(string(self)) || !quantity(string(self)).isLessThan(quantity(''1M''))'
                    required:
                    - limit
                    type: object
                  size:
                    anyOf:
                    - type: integer
                    - type: string
                    default: 10Gi
                    description: The volume's size. It can grow, where the StorageClass
                      allows that. A claim that is larger keeps its size.
                    maxLength: 20
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: 'a size needs a unit, as in 10Gi, and a database at
                        least 256Mi: a bare number counts bytes'
                      rule: '!isQuantity(string(self)) || !quantity(string(self)).isLessThan(quantity(''256Mi''))'
                  storageClassName:
                    description: The StorageClass of new volumes. The default is the
                      cluster's.
                    type: string
                type: object
              tls:
                default: Required
                description: Whether the application must connect over TLS.
                enum:
                - Required
                - Optional
                type: string
              tolerations:
                description: Taints that the instances tolerate.
                items:
                  description: |-
                    The pod this Toleration is attached to tolerates any taint that matches
                    the triple <key,value,effect> using the matching operator <operator>.
                  properties:
                    effect:
                      description: |-
                        effect indicates the taint effect to match. Empty means match all taint effects.
                        When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                      type: string
                    key:
                      description: |-
                        key is the taint key that the toleration applies to. Empty means match all taint keys.
                        If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                      type: string
                    operator:
                      description: |-
                        operator represents a key's relationship to the value.
                        Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                        Exists is equivalent to wildcard for value, so that a pod can
                        tolerate all taints of a particular category.
                        Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                      type: string
                    tolerationSeconds:
                      description: |-
                        tolerationSeconds represents the period of time the toleration (which must be
                        of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                        it is not set, which means tolerate the taint forever (do not evict). Zero and
                        negative values will be treated as 0 (evict immediately) by the system.
                      format: int64
                      type: integer
                    value:
                      description: |-
                        value is the taint value the toleration matches to.
                        If the operator is Exists, the value should be empty, otherwise just a regular string.
                      type: string
                  type: object
                maxItems: 64
                type: array
              updatePolicy:
                default: Manual
                description: With Automatic, the image of each new operator version
                  is rolled out automatically, replicas first.
                enum:
                - Manual
                - Automatic
                type: string
              version:
                anyOf:
                - type: integer
                - type: string
                default: 17
                description: PostgreSQL's major version, 16 or 17. To raise it upgrades
                  the data, onto new volumes.
                maxLength: 8
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: the supported major versions are 16 and 17
                  rule: string(self) in ['16', '17']
            type: object
            x-kubernetes-validations:
            - message: 'securityContext.runAsUser cannot change: that user owns the
                data files'
              rule: self.?securityContext.?runAsUser == oldSelf.?securityContext.?runAsUser
            - message: 'a database cannot change between external and managed: remove
                it first (its data stays), then add the other'
              rule: has(self.external) == has(oldSelf.external)
            - message: 'an external database is not managed here: remove instances,
                extensions, passwordSecret, resources, image, allowFrom, backup and
                bootstrap'
              rule: '!has(self.external) || !(has(self.extensions) || has(self.passwordSecret)
                || has(self.resources) || has(self.image) || has(self.allowFrom) ||
                has(self.bootstrap) || has(self.backup.s3) || has(self.backup.schedule)
                || self.instances > 1)'
          status:
            default: {}
            description: What runs.
            properties:
              backups:
                description: What can be restored.
                properties:
                  excludes:
                    description: What a Stack uses and its backups do not hold.
                    items:
                      type: string
                    type: array
                  last:
                    description: The latest backup.
                    properties:
                      databaseSize:
                        anyOf:
                        - type: integer
                        - type: string
                        description: The size of what it restores.
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                        x-kubernetes-int-or-string: true
                      duration:
                        description: How long it took.
                        type: string
                      label:
                        description: pgBackRest's name for it.
                        type: string
                      size:
                        anyOf:
                        - type: integer
                        - type: string
                        description: What it added to the repository.
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                        x-kubernetes-int-or-string: true
                      time:
                        description: The timestamp that it holds.
                        maxLength: 40
                        type: string
                    type: object
                  onlyOnThisCluster:
                    description: Whether the repository is a volume, and so would
                      be lost with this cluster.
                    type: boolean
                  repository:
                    description: A claim, or a path in a bucket.
                    type: string
                  schedule:
                    description: When backups are taken.
                    type: string
                  verification:
                    description: The last verification.
                    properties:
                      duration:
                        description: How long the restore and its checks took.
                        type: string
                      failure:
                        description: Why it failed. It is absent after a success.
                        type: string
                      time:
                        description: When it ended.
                        format: date-time
                        type: string
                    required:
                    - duration
                    - time
                    type: object
                  windows:
                    description: The intervals in which any timestamp can be restored.
                      Between them are gaps.
                    items:
                      description: Window is an interval that can be restored.
                      properties:
                        from:
                          description: Its first timestamp.
                          maxLength: 40
                          type: string
                        until:
                          description: Its last timestamp. Without this, it reaches
                            to the present.
                          maxLength: 40
                          type: string
                      required:
                      - from
                      type: object
                    type: array
                type: object
              binding:
                description: The Secret with the credentials, as the Service Binding
                  specification has it.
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
              bootstrap:
                description: Where the data came from, if spec.bootstrap was used.
                properties:
                  backup:
                    description: The label of the backup that it started from.
                    type: string
                  completionTime:
                    description: When it was copied.
                    format: date-time
                    type: string
                  path:
                    description: With s3, the path of the repository in its bucket.
                    type: string
                  revision:
                    description: With withRevision, the ControllerRevision that the
                      source had for that timestamp.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  time:
                    description: The timestamp that the data showed.
                    maxLength: 40
                    type: string
                  warnings:
                    description: What an import could not carry over from its source,
                      such as a setting or a collation.
                    items:
                      type: string
                    type: array
                required:
                - completionTime
                - time
                type: object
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
              generatedSecrets:
                description: What the data records of its Stack's generatedSecrets.
                properties:
                  lost:
                    description: Those of the names whose values are in neither the
                      Secret nor the backups.
                    items:
                      type: string
                    type: array
                  names:
                    description: The names of those that the data has been used with.
                    items:
                      type: string
                    type: array
                type: object
              image:
                description: The image that the instances run, or are moving to.
                type: string
              instances:
                description: The number of instances.
                format: int32
                type: integer
              members:
                description: Each instance.
                items:
                  description: Member is one instance of a Database.
                  properties:
                    name:
                      description: The pod's name.
                      type: string
                    node:
                      description: The node that it is on.
                      type: string
                    role:
                      description: primary or replica.
                      type: string
                    state:
                      description: What it is doing, such as running or streaming.
                      type: string
                  required:
                  - name
                  - role
                  - state
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              migrationLock:
                description: The lock that a Stack's migration is waiting for.
                properties:
                  address:
                    description: Its client's address.
                    type: string
                  application:
                    description: Its application_name.
                    type: string
                  pid:
                    description: The blocking session's process ID, as in pg_stat_activity.
                      It is 0 for a prepared transaction.
                    format: int32
                    type: integer
                  queued:
                    description: The number of other sessions that wait behind the
                      migration.
                    format: int32
                    type: integer
                  relation:
                    description: The table or the index that is locked, if the lock
                      is on one.
                    type: string
                  state:
                    description: Its state, such as "idle in transaction".
                    type: string
                  transactionStart:
                    description: When its transaction began.
                    format: date-time
                    type: string
                  user:
                    description: Its role.
                    type: string
                required:
                - pid
                - queued
                type: object
              observedGeneration:
                default: -1
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              oldVolumes:
                description: Claims that restores and upgrades have replaced.
                items:
                  description: OldVolumes is a set of claims that a restore or an
                    upgrade has replaced.
                  properties:
                    replacedBy:
                      description: The restore that replaced them, or the upgrade.
                      type: string
                    selector:
                      description: A label selector for the claims. It never matches
                        one that is in use. They stay until kubectl brolly prune deletes
                        them.
                      type: string
                    time:
                      description: When that was.
                      format: date-time
                      type: string
                  required:
                  - replacedBy
                  - selector
                  - time
                  type: object
                type: array
              operation:
                description: A restore, an upgrade or a bootstrap that is under way.
                properties:
                  message:
                    description: What it is doing.
                    type: string
                  name:
                    description: The restore's name, or what else it is.
                    type: string
                  step:
                    description: Checking, Building, Prepared, Stopping, Starting
                      or Returning.
                    type: string
                  switchingSince:
                    description: When it stopped the instances, if it has.
                    format: date-time
                    type: string
                required:
                - name
                - step
                type: object
              parameters:
                additionalProperties:
                  type: string
                description: 'The settings in force: the derived ones, with parameters
                  over them.'
                type: object
              primary:
                description: The instance that takes writes.
                type: string
              readyInstances:
                description: The number of instances that take writes or follow the
                  primary.
                format: int32
                type: integer
              selector:
                description: Selects the pods, for the scale subresource.
                type: string
              size:
                anyOf:
                - type: integer
                - type: string
                description: The size that the volumes have been asked for.
                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                x-kubernetes-int-or-string: true
              version:
                description: The major version of the data.
                format: int32
                type: integer
            type: object
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name must have at most 49 characters, start with a letter,
            and hold only lower-case letters, digits and dashes: Services are named
            after it'
          rule: self.metadata.name.matches('^[a-z]([a-z0-9-]*[a-z0-9])?$') && size(self.metadata.name)
            <= 49
        - fieldPath: .spec.version
          message: the major version cannot be lowered
          rule: int(self.spec.version) >= int(oldSelf.spec.version) || int(self.spec.version)
            == oldSelf.?status.?version.orValue(0)
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.instances
        statusReplicasPath: .status.instances
      status: {}

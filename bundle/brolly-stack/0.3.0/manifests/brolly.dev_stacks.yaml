---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: stacks.brolly.dev
spec:
  group: brolly.dev
  names:
    categories:
    - brolly
    kind: Stack
    listKind: StackList
    plural: stacks
    singular: stack
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.url
      name: URL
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
        description: 'Stack runs a whole application: a server, its services and a
          PostgreSQL database.'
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
              adopt:
                description: |-
                  Takes over existing Deployments and Services that have the components' names. Without it,
                  they are reported as conflicts.
                type: boolean
              database:
                description: A PostgreSQL database, which every workload waits for
                  and is wired to. {} is enough.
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
                    description: Backups. By default they go to a volume of their
                      own, and any timestamp of the last week can be restored.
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
                        description: CPU and memory of the pod that takes backups.
                          The default requests are 10m and 64Mi.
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
                            description: A Secret with the endpoint's authority as
                              ca.crt.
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
                            - message: an endpoint is a host and perhaps a port, as
                                in https://s3.example.com:9000; pgBackRest speaks
                                to S3 over TLS only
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
                        - message: 'a repository is encrypted from its start or not
                            at all: choose another path as well'
                          rule: 'has(self.encryptionSecretName) == has(oldSelf.encryptionSecretName)
                            || self.bucket != oldSelf.bucket || (has(self.path) ?
                            !has(oldSelf.path) || self.path != oldSelf.path : has(oldSelf.path))'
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
                              of an instance's. It can grow. A claim that is larger
                              keeps its size.
                            maxLength: 20
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: 'a size needs a unit, as in 10Gi, and a repository
                                at least 32Mi: a bare number counts bytes'
                              rule: '!isQuantity(string(self)) || !quantity(string(self)).isLessThan(quantity(''32Mi''))'
                          storageClassName:
                            description: Its StorageClass. The default is that of
                              the instances' volumes.
                            type: string
                        type: object
                      timeZone:
                        description: The schedule's time zone, such as Europe/Paris.
                          The default is UTC.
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
                    description: Where the data of a new database comes from. It has
                      no effect on one that has data.
                    properties:
                      backup:
                        description: The name of a StackBackup or a DatabaseBackup,
                          which need not exist any more, or a backup's label.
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
                            description: The sources of the further databases. One
                              that is not listed starts empty.
                            items:
                              description: ImportedDatabase is the source of one of
                                the further databases.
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
                            description: A Secret with the endpoint's authority as
                              ca.crt.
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
                            - message: an endpoint is a host and perhaps a port, as
                                in https://s3.example.com:9000; pgBackRest speaks
                                to S3 over TLS only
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
                        description: Another Stack in this namespace, whose backups
                          to start from.
                        maxLength: 40
                        minLength: 1
                        type: string
                      time:
                        description: A timestamp, such as 2027-01-02T10:00:00Z. Commits
                          up to it are restored.
                        maxLength: 40
                        type: string
                        x-kubernetes-validations:
                        - message: a time needs a date, seconds and a zone, as in
                            2027-01-02T10:00:00Z or 2027-01-02T11:00:00+01:00
                          rule: self.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[+-][0-9]{2}:[0-9]{2})$')
                      withRevision:
                        description: Has a Stack run the revision that ran at that
                          timestamp, until its own spec changes.
                        type: boolean
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of stack, database, s3 and postgres
                      rule: '[has(self.stack), has(self.database), has(self.s3), has(self.postgres)].exists_one(x,
                        x)'
                    - message: set only one of backup and time
                      rule: '!(has(self.backup) && has(self.time))'
                    - message: 'a running server is copied as it is: remove backup,
                        time and withRevision'
                      rule: '!has(self.postgres) || !(has(self.backup) || has(self.time)
                        || self.?withRevision.orValue(false))'
                  databases:
                    description: |-
                      Further databases beside app. Each has its own owner, whose credentials are in the Secret <database>-owner-<name>.
                      Removing one from the list drops nothing.
                    items:
                      description: ExtraDatabase is a further database on the same
                        server.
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
                            rule: '!(self in [''app'', ''postgres'', ''template0'',
                              ''template1'', ''public'', ''none'']) && !self.startsWith(''pg_'')'
                      required:
                      - name
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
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
                    description: The user and groups that the instances run as. Any
                      but root will do.
                    properties:
                      fsGroup:
                        description: A group that owns the pod's volumes, so that
                          a user other than root can write to them.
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
                        description: Grows the volumes by half whenever one is 80%
                          full.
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
                        - message: 'a size needs a unit, as in 10Gi, and a database
                            at least 256Mi: a bare number counts bytes'
                          rule: '!isQuantity(string(self)) || !quantity(string(self)).isLessThan(quantity(''256Mi''))'
                      storageClassName:
                        description: The StorageClass of new volumes. The default
                          is the cluster's.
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
                    description: PostgreSQL's major version, 16 or 17. To raise it
                      upgrades the data, onto new volumes.
                    maxLength: 8
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: the supported major versions are 16 and 17
                      rule: string(self) in ['16', '17']
                type: object
                x-kubernetes-validations:
                - message: 'securityContext.runAsUser cannot change: that user owns
                    the data files'
                  rule: self.?securityContext.?runAsUser == oldSelf.?securityContext.?runAsUser
                - message: 'a database cannot change between external and managed:
                    remove it first (its data stays), then add the other'
                  rule: has(self.external) == has(oldSelf.external)
                - message: 'an external database is not managed here: remove instances,
                    extensions, passwordSecret, resources, image, allowFrom, backup
                    and bootstrap'
                  rule: '!has(self.external) || !(has(self.extensions) || has(self.passwordSecret)
                    || has(self.resources) || has(self.image) || has(self.allowFrom)
                    || has(self.bootstrap) || has(self.backup.s3) || has(self.backup.schedule)
                    || self.instances > 1)'
              deletionPolicy:
                default: Retain
                description: |-
                  What deleting the Stack does. Retain keeps volumes, backups and credentials for a Stack of the same
                  name. Delete removes them. Orphan leaves everything running.
                enum:
                - Retain
                - Delete
                - Orphan
                type: string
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
              generatedSecrets:
                description: Random values, such as a session key, that every workload
                  gets as environment variables.
                items:
                  description: GeneratedSecret is a random value that is generated
                    once, and kept with the Stack's data.
                  properties:
                    encoding:
                      default: hex
                      description: How the bytes are written. A change has no effect
                        on a value that exists.
                      enum:
                      - hex
                      - base64
                      type: string
                    length:
                      default: 32
                      description: The number of random bytes, before they are encoded.
                        A change has no effect on a value that exists.
                      format: int32
                      maximum: 1024
                      minimum: 8
                      type: integer
                    name:
                      description: The environment variable that workloads get it
                        as, and its key in the Secret <stack>-generated.
                      maxLength: 128
                      type: string
                      x-kubernetes-validations:
                      - message: a name holds only letters, digits and underscores,
                          as in SECRET_KEY_BASE
                        rule: self.matches('^[A-Za-z_][A-Za-z0-9_]*$')
                  required:
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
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
              migration:
                description: |-
                  A Job that runs before new code is rolled out, once for each release that changes its own image, command,
                  args, env or mounted ConfigMaps, or the server's image.
                properties:
                  args:
                    description: Replaces the image's arguments.
                    items:
                      type: string
                    maxItems: 256
                    type: array
                  command:
                    description: Replaces the image's entrypoint.
                    items:
                      type: string
                    maxItems: 256
                    type: array
                  database:
                    description: The one of database.databases that the Job is wired
                      to. The default is the server's.
                    maxLength: 63
                    type: string
                  env:
                    description: Environment variables. A value can refer to a wired
                      variable, as in $(PGHOST).
                    items:
                      description: EnvVar represents an environment variable present
                        in a Container.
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
                          description: valueFrom is the source for the environment
                            variable's value. Cannot be used if value is not empty.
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
                                    the FieldPath is written in terms of, defaults
                                    to "v1".
                                  type: string
                                fieldPath:
                                  description: fieldPath is the path of the field
                                    to select in the specified API version.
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
                                  description: volumeName is the name of the volume
                                    mount containing the env file.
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
                              description: secretKeyRef selects a key of a secret
                                in the pod's namespace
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
                                  description: optional specifies whether the Secret
                                    or its key must be defined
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
                      description: EnvFromSource represents the source of a set of
                        ConfigMaps or Secrets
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
                              description: optional specifies whether the ConfigMap
                                must be defined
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
                  image:
                    description: The container image. The default is the server's.
                    maxLength: 512
                    type: string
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
                  lockTimeout:
                    description: |-
                      How long one of the Job's statements may wait for a lock before it is cancelled, such as 10s. The default is no
                      limit, because a cancelled CREATE INDEX CONCURRENTLY leaves an invalid index.
                    maxLength: 20
                    type: string
                    x-kubernetes-validations:
                    - message: a time needs a unit and is above zero, as in 90s, 10m
                        or 1h30m
                      rule: self.matches('^([0-9]{1,5}[hms])+$') && self.matches('[1-9]')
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
                  securityContext:
                    description: The user that the program runs as, and what it may
                      do.
                    properties:
                      capabilities:
                        description: Capabilities to add or drop.
                        properties:
                          add:
                            description: add lists the capabilities to add to the
                              container.
                            items:
                              description: Capability represent POSIX capabilities
                                type
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          drop:
                            description: drop lists the capabilities to remove from
                              the container.
                            items:
                              description: Capability represent POSIX capabilities
                                type
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      fsGroup:
                        description: A group that owns the pod's volumes, so that
                          a user other than root can write to them.
                        format: int64
                        minimum: 0
                        type: integer
                      readOnlyRootFilesystem:
                        description: Makes the image's files read-only. /tmp stays
                          writable.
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
                  timeout:
                    description: How long the Job may run, such as 90s or 2h. The
                      default is release.timeout.
                    maxLength: 20
                    type: string
                    x-kubernetes-validations:
                    - message: a time needs a unit and is above zero, as in 90s, 10m
                        or 1h30m
                      rule: self.matches('^([0-9]{1,5}[hms])+$') && self.matches('[1-9]')
                type: object
                x-kubernetes-validations:
                - message: 'set args, command or image: without them this would run
                    the server, and never end'
                  rule: has(self.image) || has(self.command) || has(self.args)
              paused:
                description: Stops all management, repair included. What runs keeps
                  running.
                type: boolean
              postMigration:
                description: |-
                  A Job that runs when a release has succeeded and all old code has stopped, after the same changes as
                  the migration.
                properties:
                  args:
                    description: Replaces the image's arguments.
                    items:
                      type: string
                    maxItems: 256
                    type: array
                  command:
                    description: Replaces the image's entrypoint.
                    items:
                      type: string
                    maxItems: 256
                    type: array
                  database:
                    description: The one of database.databases that the Job is wired
                      to. The default is the server's.
                    maxLength: 63
                    type: string
                  env:
                    description: Environment variables. A value can refer to a wired
                      variable, as in $(PGHOST).
                    items:
                      description: EnvVar represents an environment variable present
                        in a Container.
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
                          description: valueFrom is the source for the environment
                            variable's value. Cannot be used if value is not empty.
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
                                    the FieldPath is written in terms of, defaults
                                    to "v1".
                                  type: string
                                fieldPath:
                                  description: fieldPath is the path of the field
                                    to select in the specified API version.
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
                                  description: volumeName is the name of the volume
                                    mount containing the env file.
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
                              description: secretKeyRef selects a key of a secret
                                in the pod's namespace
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
                                  description: optional specifies whether the Secret
                                    or its key must be defined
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
                      description: EnvFromSource represents the source of a set of
                        ConfigMaps or Secrets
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
                              description: optional specifies whether the ConfigMap
                                must be defined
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
                  image:
                    description: The container image. The default is the server's.
                    maxLength: 512
                    type: string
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
                  lockTimeout:
                    description: |-
                      How long one of the Job's statements may wait for a lock before it is cancelled, such as 10s. The default is no
                      limit, because a cancelled CREATE INDEX CONCURRENTLY leaves an invalid index.
                    maxLength: 20
                    type: string
                    x-kubernetes-validations:
                    - message: a time needs a unit and is above zero, as in 90s, 10m
                        or 1h30m
                      rule: self.matches('^([0-9]{1,5}[hms])+$') && self.matches('[1-9]')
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
                  securityContext:
                    description: The user that the program runs as, and what it may
                      do.
                    properties:
                      capabilities:
                        description: Capabilities to add or drop.
                        properties:
                          add:
                            description: add lists the capabilities to add to the
                              container.
                            items:
                              description: Capability represent POSIX capabilities
                                type
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          drop:
                            description: drop lists the capabilities to remove from
                              the container.
                            items:
                              description: Capability represent POSIX capabilities
                                type
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      fsGroup:
                        description: A group that owns the pod's volumes, so that
                          a user other than root can write to them.
                        format: int64
                        minimum: 0
                        type: integer
                      readOnlyRootFilesystem:
                        description: Makes the image's files read-only. /tmp stays
                          writable.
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
                  timeout:
                    description: How long the Job may run, such as 90s or 2h. The
                      default is release.timeout.
                    maxLength: 20
                    type: string
                    x-kubernetes-validations:
                    - message: a time needs a unit and is above zero, as in 90s, 10m
                        or 1h30m
                      rule: self.matches('^([0-9]{1,5}[hms])+$') && self.matches('[1-9]')
                type: object
                x-kubernetes-validations:
                - message: 'set args, command or image: without them this would run
                    the server, and never end'
                  rule: has(self.image) || has(self.command) || has(self.args)
              release:
                default: {}
                description: How releases are rolled out.
                properties:
                  historyLimit:
                    default: 10
                    description: How many revisions to keep, with their Jobs. The
                      last successful one is always kept.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  observationPeriod:
                    description: |-
                      How long after a release has succeeded a changed component can still fail it, by crashing repeatedly. The Stack
                      is Ready in that time. The default is 60s, and 0s disables it.
                    maxLength: 20
                    pattern: ^([0-9]{1,5}[hms])+$
                    type: string
                  onFailure:
                    description: |-
                      What a failed release does. By default it rolls back, but holds where old code would start
                      afresh on a changed schema. Rollback and Hold do so always. Restore also returns the database
                      and the volumes to the restore point, if new code has run, and so discards the writes since.
                    enum:
                    - Rollback
                    - Hold
                    - Restore
                    type: string
                  timeout:
                    default: 10m
                    description: |-
                      How long one component may take to become ready, or one Job to end. A component always gets
                      its health.startupSeconds, if that is set, and a minute more.
                    maxLength: 20
                    type: string
                    x-kubernetes-validations:
                    - message: a time needs a unit and is above zero, as in 90s, 10m
                        or 1h30m
                      rule: self.matches('^([0-9]{1,5}[hms])+$') && self.matches('[1-9]')
                type: object
              server:
                description: The workload that takes requests from outside.
                properties:
                  args:
                    description: Replaces the image's arguments.
                    items:
                      type: string
                    maxItems: 256
                    type: array
                  autoscale:
                    description: Lets a HorizontalPodAutoscaler choose the number
                      of pods.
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
                  database:
                    description: The one of database.databases that this is wired
                      to. The default is app.
                    maxLength: 63
                    type: string
                  env:
                    description: Environment variables. A value can refer to a wired
                      variable, as in $(PGHOST).
                    items:
                      description: EnvVar represents an environment variable present
                        in a Container.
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
                          description: valueFrom is the source for the environment
                            variable's value. Cannot be used if value is not empty.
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
                                    the FieldPath is written in terms of, defaults
                                    to "v1".
                                  type: string
                                fieldPath:
                                  description: fieldPath is the path of the field
                                    to select in the specified API version.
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
                                  description: volumeName is the name of the volume
                                    mount containing the env file.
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
                              description: secretKeyRef selects a key of a secret
                                in the pod's namespace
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
                                  description: optional specifies whether the Secret
                                    or its key must be defined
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
                      description: EnvFromSource represents the source of a set of
                        ConfigMaps or Secrets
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
                              description: optional specifies whether the ConfigMap
                                must be defined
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
                  expose:
                    description: Makes the server reachable from outside the cluster.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations for the Ingress or the HTTPRoute;
                          without host, for the Service.
                        maxProperties: 64
                        type: object
                      className:
                        description: The IngressClass. The default is the cluster's.
                        type: string
                      gateway:
                        description: The Gateway to attach an HTTPRoute to.
                        properties:
                          name:
                            description: The Gateway's name.
                            minLength: 1
                            type: string
                          namespace:
                            description: The Gateway's namespace, if it is another.
                              The Gateway decides whether to allow the route.
                            type: string
                          sectionName:
                            description: One listener of the Gateway. The default
                              is all that fit.
                            type: string
                        required:
                        - name
                        type: object
                      host:
                        description: The host name. It makes an Ingress, or an HTTPRoute
                          if gateway is set.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: a host name in lower case, with no scheme, port
                            or path, as in shop.example.com
                          rule: self.matches('^([*][.])?[a-z0-9]([a-z0-9.-]*[a-z0-9])?$')
                      routes:
                        description: Paths that go to services, not to the server.
                        items:
                          description: Route sends a path, and all below it, to a
                            service.
                          properties:
                            path:
                              description: The path, such as /cart.
                              maxLength: 1024
                              type: string
                              x-kubernetes-validations:
                              - message: a path starts with a slash, as in /cart;
                                  / itself is the server's
                                rule: self.startsWith('/') && self != '/'
                            port:
                              description: The service's port. In a Stack the default
                                is its main port.
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                            service:
                              description: In a Stack, one of its services. In a Server,
                                the name of a Service.
                              minLength: 1
                              type: string
                          required:
                          - path
                          - service
                          type: object
                        maxItems: 15
                        type: array
                        x-kubernetes-list-map-keys:
                        - path
                        x-kubernetes-list-type: map
                      tls:
                        description: |-
                          Declares that the host is served over HTTPS with a certificate that the Gateway or the ingress
                          controller already has.
                        type: boolean
                      tlsSecretName:
                        description: A Secret with the Ingress's certificate.
                        type: string
                      type:
                        description: The type of the server's Service.
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: set host for an Ingress or an HTTPRoute, or type for
                        a NodePort or LoadBalancer Service
                      rule: has(self.host) || has(self.type)
                    - message: routes, gateway, className and tlsSecretName need host
                      rule: has(self.host) || !(has(self.routes) || has(self.gateway)
                        || has(self.className) || has(self.tlsSecretName))
                    - message: 'a Gateway has its own class and certificate: remove
                        className and tlsSecretName, and set tls: true if its listener
                        is HTTPS'
                      rule: '!has(self.gateway) || !(has(self.className) || has(self.tlsSecretName))'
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
                    description: When a pod is ready for requests. By default, when
                      its port accepts connections.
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
                        description: How long the program may take to start before
                          it is restarted. The default is 300.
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
                  needs:
                    description: |-
                      Services that must be ready first. For each that has a port, this workload gets NAME_URL,
                      NAME_HOST and NAME_PORT. Without it, the server needs every service that has a port.
                    items:
                      maxLength: 63
                      type: string
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: set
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
                    description: The port that the program listens on, and the port
                      of its Service. A worker has none.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                  replicas:
                    description: The number of pods. The default is 1. It has no effect
                      while autoscale is set.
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
                  scheme:
                    description: The scheme of the URL by which others reach the port,
                      such as redis. The default is http.
                    maxLength: 32
                    pattern: ^[a-z][a-z0-9+.-]*$
                    type: string
                  securityContext:
                    description: The user that the program runs as, and what it may
                      do.
                    properties:
                      capabilities:
                        description: Capabilities to add or drop.
                        properties:
                          add:
                            description: add lists the capabilities to add to the
                              container.
                            items:
                              description: Capability represent POSIX capabilities
                                type
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          drop:
                            description: drop lists the capabilities to remove from
                              the container.
                            items:
                              description: Capability represent POSIX capabilities
                                type
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      fsGroup:
                        description: A group that owns the pod's volumes, so that
                          a user other than root can write to them.
                        format: int64
                        minimum: 0
                        type: integer
                      readOnlyRootFilesystem:
                        description: Makes the image's files read-only. /tmp stays
                          writable.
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
                  strategy:
                    description: |-
                      RollingUpdate starts new pods before it stops old ones; Recreate stops the old ones first.
                      The default is Recreate for one replica with a ReadWriteOnce volume, and else RollingUpdate.
                    enum:
                    - RollingUpdate
                    - Recreate
                    type: string
                required:
                - image
                type: object
                x-kubernetes-validations:
                - message: 'port is required: the port that the server listens on'
                  rule: has(self.port)
                - message: 'health has nothing to check: set port, or health.port'
                  rule: '!has(self.health) || has(self.health.port) || has(self.port)'
                - message: 'extraPorts needs port: put the main port there'
                  rule: '!has(self.extraPorts) || has(self.port)'
                - message: 'extraPorts repeats port: list only the other ports there'
                  rule: '!has(self.extraPorts) || !has(self.port) || self.extraPorts.all(p,
                    p.port != self.port || p.protocol != ''TCP'')'
              services:
                description: Web services, workers and scheduled jobs.
                items:
                  description: StackService is one of a Stack's services.
                  properties:
                    args:
                      description: Replaces the image's arguments.
                      items:
                        type: string
                      maxItems: 256
                      type: array
                    autoscale:
                      description: Lets a HorizontalPodAutoscaler choose the number
                        of pods.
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
                    database:
                      description: The one of database.databases that this is wired
                        to. The default is app.
                      maxLength: 63
                      type: string
                    env:
                      description: Environment variables. A value can refer to a wired
                        variable, as in $(PGHOST).
                      items:
                        description: EnvVar represents an environment variable present
                          in a Container.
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
                            description: valueFrom is the source for the environment
                              variable's value. Cannot be used if value is not empty.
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
                                    description: apiVersion is the version of the
                                      schema the FieldPath is written in terms of,
                                      defaults to "v1".
                                    type: string
                                  fieldPath:
                                    description: fieldPath is the path of the field
                                      to select in the specified API version.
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
                                    description: volumeName is the name of the volume
                                      mount containing the env file.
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
                                    description: 'containerName is the name of the
                                      container: required for volumes, optional for
                                      env vars'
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
                                description: secretKeyRef selects a key of a secret
                                  in the pod's namespace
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
                                    description: optional specifies whether the Secret
                                      or its key must be defined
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
                        description: EnvFromSource represents the source of a set
                          of ConfigMaps or Secrets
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
                                description: optional specifies whether the ConfigMap
                                  must be defined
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
                                description: optional specifies whether the Secret
                                  must be defined
                                type: boolean
                            type: object
                            x-kubernetes-map-type: atomic
                        type: object
                      maxItems: 64
                      type: array
                    extraPorts:
                      description: Further ports for the Service, such as SSH. One
                        named metrics gets a PodMonitor.
                      items:
                        description: Port is a further port of a workload.
                        properties:
                          name:
                            description: The port's name in the Service.
                            maxLength: 15
                            pattern: ^[a-z]([a-z0-9-]*[a-z0-9])?$
                            type: string
                            x-kubernetes-validations:
                            - message: 'main is the name of the main port: choose
                                another'
                              rule: self != 'main'
                          port:
                            description: The port's number, in the pod and in the
                              Service.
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
                      description: When a pod is ready for requests. By default, when
                        its port accepts connections.
                      properties:
                        host:
                          description: The Host header to send, for a program that
                            answers only to its own name.
                          maxLength: 253
                          type: string
                        path:
                          description: An HTTP path that must answer with success.
                            Without it, the port must accept connections.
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
                          description: How long the program may take to start before
                            it is restarted. The default is 300.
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
                            description: Mounts only this file or directory of the
                              volume.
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
                    name:
                      description: The service's name. Its component and its Service
                        are named <stack>-<name>.
                      maxLength: 61
                      type: string
                      x-kubernetes-validations:
                      - message: a name starts with a letter, and holds only lower-case
                          letters, digits and dashes
                        rule: self.matches('^[a-z]([a-z0-9-]*[a-z0-9])?$')
                      - message: 'this name belongs to the Stack''s server or database:
                          choose another'
                        rule: '!(self in [''server'', ''database'', ''database-ro'',
                          ''database-config'', ''database-sync'', ''database-failover'',
                          ''database-backup''])'
                    needs:
                      description: |-
                        Services that must be ready first. For each that has a port, this workload gets NAME_URL,
                        NAME_HOST and NAME_PORT. Without it, the server needs every service that has a port.
                      items:
                        maxLength: 63
                        type: string
                      maxItems: 256
                      type: array
                      x-kubernetes-list-type: set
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
                      description: The port that the program listens on, and the port
                        of its Service. A worker has none.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    replicas:
                      description: The number of pods. The default is 1. It has no
                        effect while autoscale is set.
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
                      description: The scheme of the URL by which others reach the
                        port, such as redis. The default is http.
                      maxLength: 32
                      pattern: ^[a-z][a-z0-9+.-]*$
                      type: string
                    securityContext:
                      description: The user that the program runs as, and what it
                        may do.
                      properties:
                        capabilities:
                          description: Capabilities to add or drop.
                          properties:
                            add:
                              description: add lists the capabilities to add to the
                                container.
                              items:
                                description: Capability represent POSIX capabilities
                                  type
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            drop:
                              description: drop lists the capabilities to remove from
                                the container.
                              items:
                                description: Capability represent POSIX capabilities
                                  type
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        fsGroup:
                          description: A group that owns the pod's volumes, so that
                            a user other than root can write to them.
                          format: int64
                          minimum: 0
                          type: integer
                        readOnlyRootFilesystem:
                          description: Makes the image's files read-only. /tmp stays
                            writable.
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
                      description: The pods' ServiceAccount. They get an API token
                        only if this is set.
                      type: string
                    standalone:
                      description: 'For software such as Redis: it gets neither the
                        database nor the Stack''s env and envFrom.'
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
                      description: Starts no more runs of a scheduled job. It applies
                        at once, and is no release.
                      type: boolean
                    timeZone:
                      description: The schedule's time zone, such as Europe/Paris.
                        The default is UTC.
                      maxLength: 64
                      type: string
                  required:
                  - image
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: 'a scheduled job has no port, replicas, autoscale, health
                      or strategy: remove them, or schedule'
                    rule: '!has(self.schedule) || !(has(self.port) || has(self.autoscale)
                      || has(self.health) || has(self.strategy) || has(self.replicas))'
                  - message: 'suspend needs schedule: to turn another service off,
                      set replicas to 0'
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
                maxItems: 256
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              stopped:
                description: Turns the workloads off, and keeps the database up.
                type: boolean
              verify:
                description: A Job that runs when new code is out. If it fails, so
                  does the release.
                properties:
                  args:
                    description: Replaces the image's arguments.
                    items:
                      type: string
                    maxItems: 256
                    type: array
                  command:
                    description: Replaces the image's entrypoint.
                    items:
                      type: string
                    maxItems: 256
                    type: array
                  database:
                    description: The one of database.databases that the Job is wired
                      to. The default is the server's.
                    maxLength: 63
                    type: string
                  env:
                    description: Environment variables. A value can refer to a wired
                      variable, as in $(PGHOST).
                    items:
                      description: EnvVar represents an environment variable present
                        in a Container.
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
                          description: valueFrom is the source for the environment
                            variable's value. Cannot be used if value is not empty.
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
                                    the FieldPath is written in terms of, defaults
                                    to "v1".
                                  type: string
                                fieldPath:
                                  description: fieldPath is the path of the field
                                    to select in the specified API version.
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
                                  description: volumeName is the name of the volume
                                    mount containing the env file.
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
                              description: secretKeyRef selects a key of a secret
                                in the pod's namespace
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
                                  description: optional specifies whether the Secret
                                    or its key must be defined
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
                      description: EnvFromSource represents the source of a set of
                        ConfigMaps or Secrets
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
                              description: optional specifies whether the ConfigMap
                                must be defined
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
                  image:
                    description: The container image. The default is the server's.
                    maxLength: 512
                    type: string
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
                  lockTimeout:
                    description: |-
                      How long one of the Job's statements may wait for a lock before it is cancelled, such as 10s. The default is no
                      limit, because a cancelled CREATE INDEX CONCURRENTLY leaves an invalid index.
                    maxLength: 20
                    type: string
                    x-kubernetes-validations:
                    - message: a time needs a unit and is above zero, as in 90s, 10m
                        or 1h30m
                      rule: self.matches('^([0-9]{1,5}[hms])+$') && self.matches('[1-9]')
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
                  securityContext:
                    description: The user that the program runs as, and what it may
                      do.
                    properties:
                      capabilities:
                        description: Capabilities to add or drop.
                        properties:
                          add:
                            description: add lists the capabilities to add to the
                              container.
                            items:
                              description: Capability represent POSIX capabilities
                                type
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          drop:
                            description: drop lists the capabilities to remove from
                              the container.
                            items:
                              description: Capability represent POSIX capabilities
                                type
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      fsGroup:
                        description: A group that owns the pod's volumes, so that
                          a user other than root can write to them.
                        format: int64
                        minimum: 0
                        type: integer
                      readOnlyRootFilesystem:
                        description: Makes the image's files read-only. /tmp stays
                          writable.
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
                  timeout:
                    description: How long the Job may run, such as 90s or 2h. The
                      default is release.timeout.
                    maxLength: 20
                    type: string
                    x-kubernetes-validations:
                    - message: a time needs a unit and is above zero, as in 90s, 10m
                        or 1h30m
                      rule: self.matches('^([0-9]{1,5}[hms])+$') && self.matches('[1-9]')
                type: object
                x-kubernetes-validations:
                - message: 'set args, command or image: without them this would run
                    the server, and never end'
                  rule: has(self.image) || has(self.command) || has(self.args)
              version:
                description: A name for this release, shown in status. Quote one that
                  looks like a number.
                maxLength: 128
                type: string
              volumeBackup:
                description: The backups of the volumes. By default each gets an hourly
                  snapshot, in the database's bucket or on a claim.
                properties:
                  enabled:
                    description: Whether any volume is backed up. The default is database.backup.enabled,
                      or true.
                    type: boolean
                  includeSecrets:
                    description: |-
                      For a Stack that has no managed database: whether its generatedSecrets go into the bucket. The default is true
                      for an encrypted bucket. With an unencrypted one, this must be set.
                    type: boolean
                  resources:
                    description: |-
                      CPU and memory of the pods that back up and restore. The default is database.backup.resources, or requests of
                      10m and 64Mi.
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
                    description: For how many days snapshots are kept. The default
                      is database.backup.retentionDays, or 7.
                    format: int32
                    maximum: 3660
                    minimum: 1
                    type: integer
                  s3:
                    description: Puts the snapshots in a bucket, under <path>/<namespace>/<stack>-volumes.
                      The default is database.backup.s3.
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
                    description: When to take a snapshot, in cron's form. The default
                      is hourly, at a minute that follows from the Stack's name.
                    maxLength: 128
                    type: string
                  securityContext:
                    description: The user that reads and restores the files. The default
                      is that of the first workload that writes to the volume.
                    properties:
                      fsGroup:
                        description: A group that owns the pod's volumes, so that
                          a user other than root can write to them.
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
                  storage:
                    description: |-
                      The claim that holds each volume's snapshots, if they are in no bucket. By default it has twice the volume's size,
                      and the class of database.backup.storage or else of the volume.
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
                    description: The time zone of both schedules, such as Europe/Paris.
                      The default is database.backup.timeZone, or UTC.
                    maxLength: 64
                    type: string
                  verify:
                    description: |-
                      Regularly restores each volume's last snapshot onto a scratch claim, and checks it. The default is
                      database.backup.verify.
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
                - message: 'set s3 or storage, not both: a volume has one repository'
                  rule: '!(has(self.s3) && has(self.storage))'
              volumes:
                description: Volumes that workloads can mount.
                items:
                  description: StackVolume is a volume that the Stack makes, or one
                    that exists.
                  properties:
                    accessMode:
                      description: |-
                        The claim's access mode. With ReadWriteOnce, the default, its pods share one node. A bound
                        claim keeps the one it has.
                      enum:
                      - ReadWriteOnce
                      - ReadWriteMany
                      type: string
                    backup:
                      description: Whether the volume is backed up. The default is
                        true with size, and false with claimName.
                      type: boolean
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
                    size:
                      anyOf:
                      - type: integer
                      - type: string
                      description: |-
                        Makes a claim of this size, named <stack>-<name> until a restore replaces it. It can grow.
                        A claim that is larger keeps its size.
                      maxLength: 20
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: 'a size needs a unit, as in 10Gi: a bare number counts
                          bytes, and m is a thousandth of one'
                        rule: '!isQuantity(string(self)) || !quantity(string(self)).isLessThan(quantity(''1M''))'
                    storageClassName:
                      description: The claim's StorageClass. The default is the cluster's.
                        A bound claim keeps the one it has.
                      type: string
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of size, claimName, configMap and secret
                    rule: '[has(self.size), has(self.claimName), has(self.configMap),
                      has(self.secret)].exists_one(x, x)'
                  - message: storageClassName and accessMode go with size
                    rule: has(self.size) || !(has(self.storageClassName) || has(self.accessMode))
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            type: object
          status:
            default: {}
            description: What runs.
            properties:
              backups:
                description: What can be restored of the database.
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
              components:
                description: Each component, after those that it needs.
                items:
                  description: ComponentStatus is how one component of a Stack is
                    doing.
                  properties:
                    image:
                      description: The image that it runs, or is moving to.
                      type: string
                    kind:
                      description: The kind of its resource.
                      type: string
                    message:
                      description: Why it is not.
                      type: string
                    name:
                      description: server, database, or a service's name.
                      type: string
                    ready:
                      description: Whether it is ready.
                      type: boolean
                    unpinned:
                      description: |-
                        True if the image is only a tag: it was loaded onto the nodes and has no digest that can be pulled, or it was
                        released before digests were recorded.
                      type: boolean
                    version:
                      description: The version of the release that last changed it.
                      type: string
                  required:
                  - kind
                  - name
                  - ready
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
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
              databaseVersion:
                description: The major version of the database's data.
                format: int32
                type: integer
              observedGeneration:
                default: -1
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              operators:
                additionalProperties:
                  type: string
                description: The version of each operator.
                type: object
              release:
                description: The latest release, until it is complete.
                properties:
                  failure:
                    description: Why it failed.
                    type: string
                  log:
                    description: The last lines of the log of the Job that failed
                      or of the container that crashed, without the values of its
                      Secrets.
                    type: string
                  observedUntil:
                    description: When its observation period ends.
                    format: date-time
                    type: string
                  restorePoint:
                    description: The timestamp before it changed anything, once that
                      is confirmed as archived.
                    maxLength: 40
                    type: string
                  revision:
                    description: The revision's number.
                    format: int64
                    type: integer
                  startTime:
                    description: When it began.
                    format: date-time
                    type: string
                  step:
                    description: The step that it is at, or how it ended.
                    type: string
                  version:
                    description: The revision's version.
                    type: string
                required:
                - revision
                - startTime
                - step
                type: object
              revision:
                description: The number of the last successful revision.
                format: int64
                type: integer
              url:
                description: Where the server is reached.
                type: string
              version:
                description: 'The version that runs: that of the last successful revision.'
                type: string
              volumes:
                description: Each volume that is a claim, and what can be restored
                  of it.
                items:
                  description: VolumeStatus is the state of one of a Stack's volumes,
                    and of its backups.
                  properties:
                    backups:
                      description: Its backups. This is absent if it is not backed
                        up.
                      properties:
                        failureCount:
                          description: The number of snapshots that have failed so
                            far.
                          format: int32
                          type: integer
                        from:
                          description: The first timestamp that can be restored.
                          maxLength: 40
                          type: string
                        last:
                          description: The latest snapshot.
                          properties:
                            duration:
                              description: How long it took.
                              type: string
                            fileCount:
                              description: The number of those files.
                              format: int64
                              type: integer
                            id:
                              description: restic's short ID for it.
                              type: string
                            size:
                              anyOf:
                              - type: integer
                              - type: string
                              description: What it added to the repository.
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                              x-kubernetes-int-or-string: true
                            time:
                              description: When it ended.
                              maxLength: 40
                              type: string
                            volumeSize:
                              anyOf:
                              - type: integer
                              - type: string
                              description: The size of the files that it restores.
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                              x-kubernetes-int-or-string: true
                          required:
                          - duration
                          - fileCount
                          - id
                          - size
                          - time
                          - volumeSize
                          type: object
                        message:
                          description: The cause and the next action.
                          type: string
                        onlyOnThisCluster:
                          description: Whether the repository is a volume, and so
                            would be lost with this cluster.
                          type: boolean
                        reason:
                          description: Why the volume's current files could not be
                            restored, as one of the reasons of BackupsHealthy.
                          type: string
                        repository:
                          description: A claim, or a path in a bucket.
                          type: string
                        schedule:
                          description: When snapshots are taken.
                          type: string
                        snapshotCount:
                          description: The number of snapshots in the repository.
                          format: int32
                          type: integer
                        timeZone:
                          description: The schedule's time zone, unless that is UTC.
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
                      required:
                      - schedule
                      type: object
                    claim:
                      description: The claim that workloads mount. Each restore puts
                        the files on a new one.
                      type: string
                    message:
                      description: Why a bootstrap has left it empty.
                      type: string
                    name:
                      description: The volume's name in the spec.
                      type: string
                    oldClaims:
                      description: Claims that restores have replaced. They stay until
                        kubectl brolly prune deletes them.
                      items:
                        type: string
                      type: array
                  required:
                  - claim
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            type: object
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name must have at most 40 characters, start with a letter,
            and hold only lower-case letters, digits and dashes: Services are named
            after it'
          rule: self.metadata.name.matches('^[a-z]([a-z0-9-]*[a-z0-9])?$') && size(self.metadata.name)
            <= 40
        - fieldPath: .spec.services
          message: a service's full name, <stack>-<service>, must have at most 63
            characters, or 52 with a schedule
          rule: '!has(self.spec.services) || self.spec.services.all(s, size(self.metadata.name)
            + 1 + size(s.name) <= (has(s.schedule) ? 52 : 63))'
        - fieldPath: .spec.database.version
          message: the major version cannot be lowered
          rule: '!has(self.spec.database) || !has(oldSelf.spec.database) || int(self.spec.database.version)
            >= int(oldSelf.spec.database.version) || int(self.spec.database.version)
            == oldSelf.?status.?databaseVersion.orValue(0)'
    served: true
    storage: true
    subresources:
      status: {}

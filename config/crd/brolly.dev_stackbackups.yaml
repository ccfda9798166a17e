---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: stackbackups.brolly.dev
spec:
  group: brolly.dev
  names:
    categories:
    - brolly
    kind: StackBackup
    listKind: StackBackupList
    plural: stackbackups
    singular: stackbackup
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .spec.stack
      name: Stack
      type: string
    - jsonPath: .status.size
      name: Size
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
        description: StackBackup backs up a Stack's database, its volumes and its
          revision. To delete it does not delete the backup.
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
            description: What to do, once.
            properties:
              stack:
                description: The Stack's name.
                maxLength: 40
                minLength: 1
                type: string
              type:
                default: Full
                description: Incremental stores only what has changed in the database
                  since the last backup. A volume's snapshot always does.
                enum:
                - Full
                - Incremental
                type: string
            required:
            - stack
            type: object
            x-kubernetes-validations:
            - message: 'a backup is taken once: create another'
              rule: self == oldSelf
          status:
            default: {}
            description: How it went.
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
              excludes:
                description: What the Stack uses and the backup does not hold.
                items:
                  type: string
                type: array
              label:
                description: pgBackRest's name for it.
                type: string
              observedGeneration:
                default: -1
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              onlyOnThisCluster:
                description: Whether the repository is a volume, and so would be lost
                  with this cluster.
                type: boolean
              repository:
                description: A claim, or a path in a bucket.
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
              volumes:
                description: The snapshot of each volume.
                items:
                  description: VolumeSnapshot is what a StackBackup holds of one volume.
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
                    name:
                      description: The volume's name.
                      type: string
                    onlyOnThisCluster:
                      description: Whether the repository is a volume, and so would
                        be lost with this cluster.
                      type: boolean
                    repository:
                      description: A claim, or a path in a bucket.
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
                  - name
                  - size
                  - time
                  - volumeSize
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must have at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}

---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: stackrestores.brolly.dev
spec:
  group: brolly.dev
  names:
    categories:
    - brolly
    kind: StackRestore
    listKind: StackRestoreList
    plural: stackrestores
    singular: stackrestore
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .spec.stack
      name: Stack
      type: string
    - jsonPath: .status.time
      name: Time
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
        description: StackRestore returns a Stack's database and volumes to an earlier
          timestamp, with the revision that ran then.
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
              backup:
                description: The name of a StackBackup or a DatabaseBackup, which
                  need not exist any more, or a backup's label.
                maxLength: 63
                type: string
              beforeRevision:
                description: Restores the timestamp just before this revision was
                  rolled out.
                format: int64
                minimum: 1
                type: integer
              components:
                description: 'Restores only these: database, and the names of volumes.
                  Without database, the code stays as it is.'
                items:
                  maxLength: 63
                  type: string
                maxItems: 65
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              stack:
                description: The Stack's name.
                maxLength: 40
                minLength: 1
                type: string
              time:
                description: A timestamp, such as 2027-01-02T10:00:00Z. Commits up
                  to it are restored.
                maxLength: 40
                type: string
                x-kubernetes-validations:
                - message: a time needs a date, seconds and a zone, as in 2027-01-02T10:00:00Z
                    or 2027-01-02T11:00:00+01:00
                  rule: self.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[+-][0-9]{2}:[0-9]{2})$')
              undo:
                description: An earlier restore's name. Returns to the volumes that
                  it replaced.
                maxLength: 63
                type: string
            required:
            - stack
            type: object
            x-kubernetes-validations:
            - message: 'a restore is done once: create another'
              rule: self == oldSelf
            - message: set only one of backup, time, beforeRevision and undo
              rule: '[has(self.backup), has(self.time), has(self.beforeRevision),
                has(self.undo)].filter(x, x).size() <= 1'
          status:
            default: {}
            description: How it went.
            properties:
              backup:
                description: The label of the backup that it started from.
                type: string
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
              excludes:
                description: What the Stack uses and the restore left as it was.
                items:
                  type: string
                type: array
              observedGeneration:
                default: -1
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              oldVolumes:
                description: A label selector for the claims that it replaced. It
                  matches none of them while an undo has them in use.
                type: string
              revision:
                description: The number of the revision that it brought back.
                format: int64
                type: integer
              time:
                description: The timestamp that the data shows.
                maxLength: 40
                type: string
              volumes:
                description: What became of each volume.
                items:
                  description: RestoredVolume is what a StackRestore has done with
                    one volume.
                  properties:
                    claim:
                      description: The claim that has the restored files. It is absent
                        if the volume was left as it was.
                      type: string
                    message:
                      description: Why the volume was left as it was, or what the
                        snapshot lacks.
                      type: string
                    name:
                      description: The volume's name.
                      type: string
                    nextSnapshot:
                      description: |-
                        The time of the first snapshot after the timestamp, which gave the files that were last changed before that. A file
                        that was both created and removed between the two snapshots is in neither.
                      maxLength: 40
                      type: string
                    snapshot:
                      description: 'The time of the snapshot that was restored: the
                        backup''s own, or the last one before the timestamp.'
                      maxLength: 40
                      type: string
                  required:
                  - name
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

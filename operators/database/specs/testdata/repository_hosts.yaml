- metadata:
    labels:
      app.kubernetes.io/name: database-backup
      brolly.dev/component: database-backup
      brolly.dev/database: db
    name: db-backup
  spec:
    replicas: 1
    revisionHistoryLimit: 0
    selector:
      matchLabels:
        brolly.dev/component: database-backup
        brolly.dev/database: db
    strategy:
      type: Recreate
    template:
      metadata:
        labels:
          app.kubernetes.io/instance: db
          app.kubernetes.io/managed-by: brolly-database
          app.kubernetes.io/name: database-backup
          app.kubernetes.io/part-of: db
          brolly.dev/component: database-backup
          brolly.dev/database: db
          brolly.dev/stack: db
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    brolly.dev/database: db
                    brolly.dev/member: "true"
                topologyKey: kubernetes.io/hostname
              weight: 100
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    brolly.dev/database: db
                    brolly.dev/member: "true"
                topologyKey: topology.kubernetes.io/zone
              weight: 100
        automountServiceAccountToken: false
        containers:
        - args:
          - keep
          env:
          - name: BROLLY_TASK
            value: '{"primary":"db..svc","lineage":"l","schedule":"CRON_TZ=UTC 32
              0 * * *","retentionDays":0}'
          - name: BROLLY_IP
            valueFrom:
              fieldRef:
                fieldPath: status.podIP
          image: i
          name: keeper
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
          - mountPath: /run/postgresql
            name: run
          - mountPath: /tmp
            name: tmp
          - mountPath: /etc/brolly/tls
            name: tls
            readOnly: true
          - mountPath: /var/lib/pgbackrest
            name: repository
        enableServiceLinks: false
        securityContext:
          fsGroup: 26
          fsGroupChangePolicy: OnRootMismatch
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        terminationGracePeriodSeconds: 10
        volumes:
        - emptyDir: {}
          name: run
        - emptyDir: {}
          name: tmp
        - name: tls
          secret:
            defaultMode: 288
            items:
            - key: ca.crt
              path: ca.crt
            - key: tls.crt
              path: tls.crt
            - key: tls.key
              path: tls.key
            secretName: db-tls
        - name: repository
          persistentVolumeClaim:
            claimName: backup-db
  status: {}
- metadata:
    labels:
      app.kubernetes.io/name: database-backup
      brolly.dev/component: database-backup
      brolly.dev/database: db
    name: db-backup
  spec:
    replicas: 1
    revisionHistoryLimit: 0
    selector:
      matchLabels:
        brolly.dev/component: database-backup
        brolly.dev/database: db
    strategy:
      type: Recreate
    template:
      metadata:
        labels:
          app.kubernetes.io/instance: db
          app.kubernetes.io/managed-by: brolly-database
          app.kubernetes.io/name: database-backup
          app.kubernetes.io/part-of: db
          brolly.dev/component: database-backup
          brolly.dev/database: db
          brolly.dev/stack: db
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    brolly.dev/database: db
                    brolly.dev/member: "true"
                topologyKey: kubernetes.io/hostname
              weight: 100
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    brolly.dev/database: db
                    brolly.dev/member: "true"
                topologyKey: topology.kubernetes.io/zone
              weight: 100
        automountServiceAccountToken: false
        containers:
        - args:
          - keep
          env:
          - name: BROLLY_TASK
            value: '{"primary":"db..svc","lineage":"l","schedule":"CRON_TZ=UTC 32
              0 * * *","retentionDays":0,"s3":{"bucket":"b","path":"/p/db","region":"r","endpoint":"s3.r.amazonaws.com"}}'
          - name: BROLLY_IP
            valueFrom:
              fieldRef:
                fieldPath: status.podIP
          image: i
          name: keeper
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
          - mountPath: /run/postgresql
            name: run
          - mountPath: /tmp
            name: tmp
          - mountPath: /etc/brolly/tls
            name: tls
            readOnly: true
          - mountPath: /etc/brolly/s3-keys
            name: s3-keys
            readOnly: true
          - mountPath: /etc/brolly/s3-ca
            name: s3-ca
            readOnly: true
          - mountPath: /etc/brolly/s3-encryption
            name: s3-encryption
            readOnly: true
        enableServiceLinks: false
        securityContext:
          fsGroup: 26
          fsGroupChangePolicy: OnRootMismatch
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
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
        volumes:
        - emptyDir: {}
          name: run
        - emptyDir: {}
          name: tmp
        - name: tls
          secret:
            defaultMode: 288
            items:
            - key: ca.crt
              path: ca.crt
            - key: tls.crt
              path: tls.crt
            - key: tls.key
              path: tls.key
            secretName: db-tls
        - name: s3-keys
          secret:
            defaultMode: 288
            secretName: s
        - name: s3-ca
          secret:
            defaultMode: 288
            secretName: c
        - name: s3-encryption
          secret:
            defaultMode: 288
            secretName: e
  status: {}

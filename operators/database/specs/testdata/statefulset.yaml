metadata:
  name: db
spec:
  podManagementPolicy: Parallel
  replicas: 3
  selector:
    matchLabels:
      brolly.dev/database: db
      brolly.dev/member: "true"
  serviceName: db-config
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: db
        app.kubernetes.io/managed-by: brolly-database
        app.kubernetes.io/name: database
        app.kubernetes.io/part-of: db
        brolly.dev/component: database
        brolly.dev/database: db
        brolly.dev/member: "true"
        brolly.dev/stack: db
        brolly.dev/volumes: db.1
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
      containers:
      - args:
        - run
        env:
        - name: BROLLY_VERSION
          value: "17"
        - name: BROLLY_SETTINGS
          value: '{"effective_cache_size":"384MB","maintenance_work_mem":"32MB","max_parallel_maintenance_workers":"0","max_parallel_workers":"1","max_parallel_workers_per_gather":"0","shared_buffers":"128MB","work_mem":"4MB"}'
        - name: BROLLY_DATABASE
          value: db
        - name: BROLLY_POD
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: BROLLY_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: BROLLY_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: i
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /liveness
            port: 8008
            scheme: HTTPS
          periodSeconds: 10
          timeoutSeconds: 5
        name: postgres
        ports:
        - containerPort: 5432
          name: postgres
          protocol: TCP
        - containerPort: 8008
          name: patroni
          protocol: TCP
        - containerPort: 8432
          name: pgbackrest
          protocol: TCP
        - containerPort: 9187
          name: metrics
          protocol: TCP
        readinessProbe:
          failureThreshold: 3
          httpGet:
            path: /readiness
            port: 8008
            scheme: HTTPS
          periodSeconds: 3
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 100m
            memory: 512Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        startupProbe:
          failureThreshold: 2147483647
          httpGet:
            path: /readiness
            port: 8008
            scheme: HTTPS
          periodSeconds: 1
          timeoutSeconds: 5
        volumeMounts:
        - mountPath: /run/postgresql
          name: run
        - mountPath: /tmp
          name: tmp
        - mountPath: /dev/shm
          name: shm
        - mountPath: /etc/brolly/tls
          name: tls
          readOnly: true
        - mountPath: /var/lib/postgresql/data
          name: data
      enableServiceLinks: false
      securityContext:
        fsGroup: 26
        fsGroupChangePolicy: OnRootMismatch
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: db
      terminationGracePeriodSeconds: 180
      volumes:
      - emptyDir: {}
        name: run
      - emptyDir: {}
        name: tmp
      - emptyDir:
          medium: Memory
        name: shm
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
  updateStrategy:
    type: OnDelete
  volumeClaimTemplates:
  - metadata:
      annotations:
        brolly.dev/postgresql: "17"
      labels:
        app.kubernetes.io/instance: db
        app.kubernetes.io/managed-by: brolly-database
        app.kubernetes.io/name: database
        app.kubernetes.io/part-of: db
        brolly.dev/component: database
        brolly.dev/stack: db
        brolly.dev/volumes: db.1
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 1Gi
    status: {}
status:
  availableReplicas: 0
  replicas: 0

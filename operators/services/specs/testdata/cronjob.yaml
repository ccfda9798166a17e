metadata:
  name: sweep
spec:
  concurrencyPolicy: Forbid
  jobTemplate:
    metadata:
      labels:
        brolly.dev/stack: shop
    spec:
      backoffLimit: 2
      template:
        metadata:
          annotations:
            brolly.dev/template: 2dfde841764ed301
          labels:
            brolly.dev/appservice: sweep
            brolly.dev/database-client: db
            brolly.dev/stack: shop
        spec:
          affinity:
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - podAffinityTerm:
                  labelSelector:
                    matchLabels:
                      brolly.dev/appservice: sweep
                  topologyKey: kubernetes.io/hostname
                weight: 100
              - podAffinityTerm:
                  labelSelector:
                    matchLabels:
                      brolly.dev/appservice: sweep
                  topologyKey: topology.kubernetes.io/zone
                weight: 100
          automountServiceAccountToken: false
          containers:
          - args:
            - sweep
            env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef:
                  key: workload-uri
                  name: db
            - name: PGHOST
              valueFrom:
                secretKeyRef:
                  key: host
                  name: db
            - name: PGPORT
              valueFrom:
                secretKeyRef:
                  key: port
                  name: db
            - name: PGDATABASE
              valueFrom:
                secretKeyRef:
                  key: database
                  name: db
            - name: PGUSER
              valueFrom:
                secretKeyRef:
                  key: username
                  name: db
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef:
                  key: password
                  name: db
            - name: PGSSLMODE
              valueFrom:
                secretKeyRef:
                  key: sslmode
                  name: db
            - name: PGSSLROOTCERT
              valueFrom:
                secretKeyRef:
                  key: workload-sslrootcert
                  name: db
                  optional: true
            image: i
            name: app
            resources: {}
            securityContext:
              allowPrivilegeEscalation: false
            volumeMounts:
            - mountPath: /var/run/brolly/database
              name: brolly-database
          enableServiceLinks: false
          restartPolicy: Never
          securityContext:
            seccompProfile:
              type: RuntimeDefault
          volumes:
          - name: brolly-database
            secret:
              items:
              - key: ca.crt
                path: ca.crt
              optional: true
              secretName: db
  schedule: '@daily'
  suspend: false
  timeZone: Etc/UTC
status: {}

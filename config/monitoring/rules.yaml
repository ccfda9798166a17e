# Each operator makes a PrometheusRule of the group that has its name. Without the Prometheus Operator, load this file as it is.
groups:
  - name: brolly-stack
    rules:
      - alert: BrollyOperatorDown
        expr: up{job=~"brolly-(stack|server|services|database)"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The operator {{ $labels.job }} cannot be scraped.
          runbook: docs/monitoring.md#brollyoperatordown
      - alert: BrollyStackNotReady
        expr: brolly_ready{kind="Stack"} + brolly_stalled{kind="Stack"} + brolly_paused{kind="Stack"} == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Stack {{ $labels.namespace }}/{{ $labels.name }} has not been ready for 15 minutes.
          runbook: docs/monitoring.md#brollystacknotready
      - alert: BrollyStackStalled
        expr: brolly_stalled{kind="Stack"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Stack {{ $labels.namespace }}/{{ $labels.name }} needs a person.
          runbook: docs/monitoring.md#brollystackstalled
      - alert: BrollyReleaseFailed
        expr: increase(brolly_stack_releases_total{outcome="failed"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A release of {{ $labels.namespace }}/{{ $labels.name }} has failed.
          runbook: docs/monitoring.md#brollyreleasefailed
      - alert: BrollyOperatorsNotCurrent
        expr: min(brolly_stack_operators_current) == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: An upgrade of Brolly's operators waits or has failed.
          runbook: docs/monitoring.md#brollyoperatorsnotcurrent
      - alert: BrollySnapshotFailed
        expr: increase(brolly_volume_snapshot_failures_total[30m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A snapshot of volume {{ $labels.volume }} of {{ $labels.namespace }}/{{ $labels.name }} has failed.
          runbook: docs/monitoring.md#brollysnapshotfailed
      - alert: BrollySnapshotOverdue
        expr: time() - brolly_volume_snapshot_due_timestamp_seconds > 3 * 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The scheduled snapshot of volume {{ $labels.volume }} of {{ $labels.namespace }}/{{ $labels.name }} is three hours late.
          runbook: docs/monitoring.md#brollysnapshotoverdue
      - alert: BrollySnapshotRepositoryFull
        expr: brolly_volume_repository_full == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The snapshot repository of volume {{ $labels.volume }} of {{ $labels.namespace }}/{{ $labels.name }} is full.
          runbook: docs/monitoring.md#brollysnapshotrepositoryfull
      - alert: BrollyCannotRestoreVolume
        expr: brolly_volume_backups_healthy == 0
        for: 3h
        labels: {severity: critical}
        annotations:
          summary: The current files of volume {{ $labels.volume }} of {{ $labels.namespace }}/{{ $labels.name }} could not be restored.
          runbook: docs/monitoring.md#brollycannotrestorevolume
  - name: brolly-server
    rules:
      - alert: BrollyServerDown
        expr: brolly_workload_ready_replicas{kind="Server"} == 0 and brolly_workload_desired_replicas > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Server {{ $labels.namespace }}/{{ $labels.name }} has no pod that is ready.
          runbook: docs/monitoring.md#brollyserverdown
  - name: brolly-services
    rules:
      - alert: BrollyServiceDown
        expr: brolly_workload_ready_replicas{kind="AppService"} == 0 and brolly_workload_desired_replicas > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Service {{ $labels.namespace }}/{{ $labels.name }} has no pod that is ready.
          runbook: docs/monitoring.md#brollyservicedown
      - alert: BrollyScheduledJobFailing
        expr: brolly_job_last_success_timestamp_seconds < brolly_job_last_start_timestamp_seconds unless changes(brolly_job_last_success_timestamp_seconds[1h]) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Job {{ $labels.namespace }}/{{ $labels.name }} has not succeeded for an hour since a run started.
          runbook: docs/monitoring.md#brollyscheduledjobfailing
  - name: brolly-database
    rules:
      - alert: BrollyDatabaseUnavailable
        expr: brolly_database_available == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Database {{ $labels.namespace }}/{{ $labels.name }} takes no writes.
          runbook: docs/monitoring.md#brollydatabaseunavailable
      - alert: BrollyDatabaseFailedOver
        expr: increase(brolly_database_failovers_total[15m]) > 0
        labels: {severity: info}
        annotations:
          summary: Database {{ $labels.namespace }}/{{ $labels.name }} has a new primary.
          runbook: docs/monitoring.md#brollydatabasefailedover
      - alert: BrollyDatabaseImageAtRisk
        expr: brolly_database_image_at_risk == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The image of {{ $labels.namespace }}/{{ $labels.name }} has a fault that can lose data.
          runbook: docs/monitoring.md#brollydatabaseimageatrisk
      - alert: BrollyReplicationLag
        expr: brolly_database_replication_lag_seconds > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Replica {{ $labels.namespace }}/{{ $labels.member }} is over a minute behind.
          runbook: docs/monitoring.md#brollyreplicationlag
      - alert: BrollyVolumeFilling
        expr: brolly_database_volume_used_bytes / (brolly_database_volume_used_bytes + brolly_database_volume_free_bytes) > 0.85
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The volume of {{ $labels.namespace }}/{{ $labels.member }} is over 85% full.
          runbook: docs/monitoring.md#brollyvolumefilling
      - alert: BrollyBackupFailed
        expr: increase(brolly_database_backup_failures_total[30m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A backup of {{ $labels.namespace }}/{{ $labels.name }} has failed.
          runbook: docs/monitoring.md#brollybackupfailed
      - alert: BrollyBackupOverdue
        expr: time() - brolly_database_backup_due_timestamp_seconds > 6 * 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The scheduled backup of {{ $labels.namespace }}/{{ $labels.name }} is six hours late.
          runbook: docs/monitoring.md#brollybackupoverdue
      - alert: BrollyCannotRestore
        expr: brolly_database_backups_healthy == 0
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: The present state of {{ $labels.namespace }}/{{ $labels.name }} could not be restored.
          runbook: docs/monitoring.md#brollycannotrestore

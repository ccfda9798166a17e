# For `promtool test rules`. Each alert is quiet at first, and then fires for a and not for b.
rule_files: [rules.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="brolly-server"}', values: 0x20}
      - {series: 'up{job="brolly-stack"}', values: 1x20}
      - {series: 'up{job="other"}', values: 0x20}
    alert_rule_test:
      - {alertname: BrollyOperatorDown, eval_time: 9m}
      - alertname: BrollyOperatorDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: {job: brolly-server, severity: warning}
            exp_annotations: {summary: "The operator brolly-server cannot be scraped.", runbook: "docs/monitoring.md#brollyoperatordown"}
  - interval: 1m
    input_series:
      - {series: 'brolly_ready{namespace="n", name="a", kind="Stack"}', values: 0x20}
      - {series: 'brolly_ready{namespace="n", name="b", kind="Stack"}', values: 0x20}
      - {series: 'brolly_stalled{namespace="n", name="a", kind="Stack"}', values: 0x20}
      - {series: 'brolly_stalled{namespace="n", name="b", kind="Stack"}', values: 0x20}
      - {series: 'brolly_paused{namespace="n", name="a", kind="Stack"}', values: 0x20}
      - {series: 'brolly_paused{namespace="n", name="b", kind="Stack"}', values: 1x20}
    alert_rule_test:
      - {alertname: BrollyStackNotReady, eval_time: 14m}
      - alertname: BrollyStackNotReady
        eval_time: 16m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, kind: Stack, severity: warning}
            exp_annotations: {summary: "Stack n/a has not been ready for 15 minutes.", runbook: "docs/monitoring.md#brollystacknotready"}
  - interval: 1m
    input_series:
      - {series: 'brolly_stalled{namespace="n", name="a", kind="Stack"}', values: 1x9}
      - {series: 'brolly_stalled{namespace="n", name="b", kind="Stack"}', values: 1 1 0x7}
    alert_rule_test:
      - {alertname: BrollyStackStalled, eval_time: 4m}
      - alertname: BrollyStackStalled
        eval_time: 6m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, kind: Stack, severity: warning}
            exp_annotations: {summary: "Stack n/a needs a person.", runbook: "docs/monitoring.md#brollystackstalled"}
  - interval: 1m
    input_series:
      - {series: 'brolly_stack_releases_total{namespace="n", name="a", outcome="failed"}', values: 0x3 1x5}
      - {series: 'brolly_stack_releases_total{namespace="n", name="b", outcome="failed"}', values: 4x9}
    alert_rule_test:
      - {alertname: BrollyReleaseFailed, eval_time: 3m}
      - alertname: BrollyReleaseFailed
        eval_time: 5m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, outcome: failed, severity: warning}
            exp_annotations: {summary: "A release of n/a has failed.", runbook: "docs/monitoring.md#brollyreleasefailed"}
  - interval: 1m
    input_series:
      - {series: 'brolly_stack_operators_current{namespace="n", name="a"}', values: 0x70}
      - {series: 'brolly_stack_operators_current{namespace="n", name="b"}', values: 0x70}
    alert_rule_test:
      - {alertname: BrollyOperatorsNotCurrent, eval_time: 59m}
      - alertname: BrollyOperatorsNotCurrent
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "An upgrade of Brolly's operators waits or has failed.", runbook: "docs/monitoring.md#brollyoperatorsnotcurrent"}
  - interval: 1m
    input_series:
      - {series: 'brolly_workload_ready_replicas{namespace="n", name="a", kind="Server"}', values: 0x9}
      - {series: 'brolly_workload_ready_replicas{namespace="n", name="b", kind="Server"}', values: 0x9}
      - {series: 'brolly_workload_desired_replicas{namespace="n", name="a", kind="Server"}', values: 2x9}
      - {series: 'brolly_workload_desired_replicas{namespace="n", name="b", kind="Server"}', values: 0x9}
    alert_rule_test:
      - {alertname: BrollyServerDown, eval_time: 4m}
      - alertname: BrollyServerDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, kind: Server, severity: critical}
            exp_annotations: {summary: "Server n/a has no pod that is ready.", runbook: "docs/monitoring.md#brollyserverdown"}
  - interval: 1m
    input_series:
      - {series: 'brolly_workload_ready_replicas{namespace="n", name="a", kind="AppService"}', values: 0x9}
      - {series: 'brolly_workload_ready_replicas{namespace="n", name="b", kind="AppService"}', values: 1x9}
      - {series: 'brolly_workload_desired_replicas{namespace="n", name="a", kind="AppService"}', values: 2x9}
      - {series: 'brolly_workload_desired_replicas{namespace="n", name="b", kind="AppService"}', values: 2x9}
    alert_rule_test:
      - {alertname: BrollyServiceDown, eval_time: 4m}
      - alertname: BrollyServiceDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, kind: AppService, severity: critical}
            exp_annotations: {summary: "Service n/a has no pod that is ready.", runbook: "docs/monitoring.md#brollyservicedown"}
  - interval: 1m
    input_series:
      - {series: 'brolly_job_last_success_timestamp_seconds{namespace="n", name="a"}', values: 0x70}
      - {series: 'brolly_job_last_success_timestamp_seconds{namespace="n", name="b"}', values: 0+60x70}
      - {series: 'brolly_job_last_start_timestamp_seconds{namespace="n", name="a"}', values: 60+60x70}
      - {series: 'brolly_job_last_start_timestamp_seconds{namespace="n", name="b"}', values: 30+60x70}
    alert_rule_test:
      - {alertname: BrollyScheduledJobFailing, eval_time: 59m}
      - alertname: BrollyScheduledJobFailing
        eval_time: 62m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, severity: warning}
            exp_annotations: {summary: "Job n/a has not succeeded for an hour since a run started.", runbook: "docs/monitoring.md#brollyscheduledjobfailing"}
  - interval: 1m
    input_series:
      - {series: 'brolly_database_available{namespace="n", name="a"}', values: 0x9}
      - {series: 'brolly_database_available{namespace="n", name="b"}', values: 1 1 0 1x6}
    alert_rule_test:
      - {alertname: BrollyDatabaseUnavailable, eval_time: 2m}
      - alertname: BrollyDatabaseUnavailable
        eval_time: 4m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, severity: critical}
            exp_annotations: {summary: "Database n/a takes no writes.", runbook: "docs/monitoring.md#brollydatabaseunavailable"}
  - interval: 1m
    input_series:
      - {series: 'brolly_database_failovers_total{namespace="n", name="a"}', values: 0x3 1x5}
      - {series: 'brolly_database_failovers_total{namespace="n", name="b"}', values: 3x3 0x5}
    alert_rule_test:
      - {alertname: BrollyDatabaseFailedOver, eval_time: 3m}
      - alertname: BrollyDatabaseFailedOver
        eval_time: 5m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, severity: info}
            exp_annotations: {summary: "Database n/a has a new primary.", runbook: "docs/monitoring.md#brollydatabasefailedover"}
  - interval: 1m
    input_series:
      - {series: 'brolly_database_replication_lag_seconds{namespace="n", name="a", member="m"}', values: 90x9}
      - {series: 'brolly_database_replication_lag_seconds{namespace="n", name="b", member="m"}', values: 5x9}
    alert_rule_test:
      - {alertname: BrollyReplicationLag, eval_time: 4m}
      - alertname: BrollyReplicationLag
        eval_time: 6m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, member: m, severity: warning}
            exp_annotations: {summary: "Replica n/m is over a minute behind.", runbook: "docs/monitoring.md#brollyreplicationlag"}
  - interval: 1m
    input_series:
      - {series: 'brolly_database_volume_used_bytes{namespace="n", name="a", member="m"}', values: 90x9}
      - {series: 'brolly_database_volume_used_bytes{namespace="n", name="b", member="m"}', values: 80x9}
      - {series: 'brolly_database_volume_free_bytes{namespace="n", name="a", member="m"}', values: 10x9}
      - {series: 'brolly_database_volume_free_bytes{namespace="n", name="b", member="m"}', values: 20x9}
    alert_rule_test:
      - {alertname: BrollyVolumeFilling, eval_time: 4m}
      - alertname: BrollyVolumeFilling
        eval_time: 6m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, member: m, severity: warning}
            exp_annotations: {summary: "The volume of n/m is over 85% full.", runbook: "docs/monitoring.md#brollyvolumefilling"}
  - interval: 1m
    input_series:
      - {series: 'brolly_database_backup_failures_total{namespace="n", name="a"}', values: 0x3 1x5}
      - {series: 'brolly_database_backup_failures_total{namespace="n", name="b"}', values: 2x9}
    alert_rule_test:
      - {alertname: BrollyBackupFailed, eval_time: 3m}
      - alertname: BrollyBackupFailed
        eval_time: 5m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, severity: warning}
            exp_annotations: {summary: "A backup of n/a has failed.", runbook: "docs/monitoring.md#brollybackupfailed"}
  - interval: 1m
    input_series:
      - {series: 'brolly_database_backup_due_timestamp_seconds{namespace="n", name="a"}', values: 0x370}
      - {series: 'brolly_database_backup_due_timestamp_seconds{namespace="n", name="b"}', values: 86400x370}
    alert_rule_test:
      - {alertname: BrollyBackupOverdue, eval_time: 360m}
      - alertname: BrollyBackupOverdue
        eval_time: 368m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, severity: warning}
            exp_annotations: {summary: "The scheduled backup of n/a is six hours late.", runbook: "docs/monitoring.md#brollybackupoverdue"}
  - interval: 1m
    input_series:
      - {series: 'brolly_database_backups_healthy{namespace="n", name="a"}', values: 0x40}
      - {series: 'brolly_database_backups_healthy{namespace="n", name="b"}', values: 0x20 1x20}
    alert_rule_test:
      - {alertname: BrollyCannotRestore, eval_time: 29m}
      - alertname: BrollyCannotRestore
        eval_time: 31m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, severity: critical}
            exp_annotations: {summary: "The present state of n/a could not be restored.", runbook: "docs/monitoring.md#brollycannotrestore"}
  - interval: 1m
    input_series:
      - {series: 'brolly_database_image_at_risk{namespace="n", name="a"}', values: 1x20}
      - {series: 'brolly_database_image_at_risk{namespace="n", name="b"}', values: 1x10 0x10}
    alert_rule_test:
      - {alertname: BrollyDatabaseImageAtRisk, eval_time: 14m}
      - alertname: BrollyDatabaseImageAtRisk
        eval_time: 16m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, severity: warning}
            exp_annotations: {summary: "The image of n/a has a fault that can lose data.", runbook: "docs/monitoring.md#brollydatabaseimageatrisk"}
  - interval: 1m
    input_series:
      - {series: 'brolly_volume_snapshot_failures_total{namespace="n", name="a", volume="v"}', values: 0x3 1x5}
      - {series: 'brolly_volume_snapshot_failures_total{namespace="n", name="b", volume="v"}', values: 2x9}
    alert_rule_test:
      - {alertname: BrollySnapshotFailed, eval_time: 3m}
      - alertname: BrollySnapshotFailed
        eval_time: 5m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, volume: v, severity: warning}
            exp_annotations: {summary: "A snapshot of volume v of n/a has failed.", runbook: "docs/monitoring.md#brollysnapshotfailed"}
  - interval: 1m
    input_series:
      - {series: 'brolly_volume_snapshot_due_timestamp_seconds{namespace="n", name="a", volume="v"}', values: 0x190}
      - {series: 'brolly_volume_snapshot_due_timestamp_seconds{namespace="n", name="b", volume="v"}', values: 86400x190}
    alert_rule_test:
      - {alertname: BrollySnapshotOverdue, eval_time: 180m}
      - alertname: BrollySnapshotOverdue
        eval_time: 188m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, volume: v, severity: warning}
            exp_annotations: {summary: "The scheduled snapshot of volume v of n/a is three hours late.", runbook: "docs/monitoring.md#brollysnapshotoverdue"}
  - interval: 1m
    input_series:
      - {series: 'brolly_volume_repository_full{namespace="n", name="a", volume="v"}', values: 1x10}
      - {series: 'brolly_volume_repository_full{namespace="n", name="b", volume="v"}', values: 1x2 0x8}
    alert_rule_test:
      - {alertname: BrollySnapshotRepositoryFull, eval_time: 4m}
      - alertname: BrollySnapshotRepositoryFull
        eval_time: 6m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, volume: v, severity: warning}
            exp_annotations: {summary: "The snapshot repository of volume v of n/a is full.", runbook: "docs/monitoring.md#brollysnapshotrepositoryfull"}
  - interval: 1m
    input_series:
      - {series: 'brolly_volume_backups_healthy{namespace="n", name="a", volume="v"}', values: 0x190}
      - {series: 'brolly_volume_backups_healthy{namespace="n", name="b", volume="v"}', values: 0x100 1x90}
    alert_rule_test:
      - {alertname: BrollyCannotRestoreVolume, eval_time: 179m}
      - alertname: BrollyCannotRestoreVolume
        eval_time: 181m
        exp_alerts:
          - exp_labels: {namespace: 'n', name: a, volume: v, severity: critical}
            exp_annotations: {summary: "The current files of volume v of n/a could not be restored.", runbook: "docs/monitoring.md#brollycannotrestorevolume"}

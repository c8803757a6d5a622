# Alerts for zkfc. Scrape /metrics of every sidecar in a job named zkfc, and list this file under
# rule_files.
groups:
  - name: zkfc
    rules:
      - alert: ZkfcNoActive
        expr: max by (job, ha_cluster) (zkfc_active) == 0
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: "No sidecar of {{ $labels.ha_cluster }} has a serving active"
          description: Run haadmin -status. Each member says what it is waiting for.

      - alert: ZkfcActiveAiling
        expr: zkfc_active == 1 and zkfc_healthy == 0
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.member }} of {{ $labels.ha_cluster }} is kept active, but is unhealthy or gives its sidecar no answer"
          description: Run haadmin -status for what ails it, and why no standby has taken over.

      - alert: ZkfcTwoActives
        expr: sum by (job, ha_cluster) (zkfc_role{role="active"}) > 1
        # Members are scraped at different moments, so each failover shows two for a while.
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} services of {{ $labels.ha_cluster }} say that they are active"
          description: Stop the one that haadmin -getActive does not name, and check the fence methods.

      - alert: ZkfcNoEligibleStandby
        expr: sum by (job, ha_cluster) (zkfc_eligible_standby) == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "No member of {{ $labels.ha_cluster }} could take over"
          description: Run haadmin -status to see why each standby could not.

      - alert: ZkfcSidecarDown
        # A sidecar that is down cannot say that it is drained, so its last word counts.
        expr: |
          up{job="zkfc"} == 0 unless on (job, instance) (
            last_over_time(zkfc_drained[1d]) == 1
            and on (job, ha_cluster) zkfc_drained_members > 0)
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "The sidecar at {{ $labels.instance }} does not answer"
          description: Read its log, and start it.

      - alert: ZkfcZooKeeperUnusable
        expr: zkfc_zookeeper_connected == 0 unless zkfc_drained == 1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.member }} of {{ $labels.ha_cluster }} cannot use ZooKeeper"
          description: It cannot take over until it can. Run zkfc -check on its host.

      - alert: ZkfcServiceUnhealthy
        expr: zkfc_healthy == 0 unless zkfc_drained == 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "The service of {{ $labels.member }} in {{ $labels.ha_cluster }} is down or unhealthy"
          description: Run haadmin -status for its reason.

      - alert: ZkfcServiceHindered
        expr: zkfc_hindered == 1 unless zkfc_drained == 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "The service of {{ $labels.member }} in {{ $labels.ha_cluster }} is not ready, or could not change its role"
          description: Run haadmin -status for the cause, such as a changed password or too many clients.

      - alert: ZkfcFenceFailed
        expr: increase(zkfc_fence_attempts_total{outcome="failure"}[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "The fence method {{ $labels.method }} failed on {{ $labels.member }} of {{ $labels.ha_cluster }}"
          description: Read that sidecar's log, and run zkfc -check on its host.

      - alert: ZkfcFlapping
        expr: sum by (job, ha_cluster) (increase(zkfc_failovers_total{cause!~"handover|shutdown"}[15m])) >= 3
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.ha_cluster }} keeps failing over"
          description: Run haadmin -history for the causes.

      - alert: ZkfcLeftPaused
        expr: max by (job, ha_cluster) (zkfc_paused) == 1
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "Automatic failover of {{ $labels.ha_cluster }} has been paused for an hour"
          description: Run haadmin -resume once the work is done.

      - alert: ZkfcLeftDrained
        expr: max by (job, ha_cluster) (zkfc_drained_members) > 0
        for: 12h
        labels:
          severity: warning
        annotations:
          summary: "A member of {{ $labels.ha_cluster }} has been drained for 12 hours"
          description: Run haadmin -undrain once the work is done, or remove the member.

      - alert: ZkfcReloadRefused
        expr: zkfc_reload_refused == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.member }} of {{ $labels.ha_cluster }} refused its file, and runs with older settings"
          description: Run haadmin -reload for the cause. With a mistake in its file, that sidecar could not restart.

      - alert: ZkfcSettingsDiffer
        expr: max by (job, ha_cluster) (zkfc_settings_differing) > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "The sidecars of {{ $labels.ha_cluster }} have run with different settings for an hour"
          description: Run haadmin -status to see which, give every host the same file, and run haadmin -reload.

      - alert: ZkfcHookFailed
        expr: increase(zkfc_hook_runs_total{outcome!="success"}[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "The hook of {{ $labels.member }} in {{ $labels.ha_cluster }} ended in {{ $labels.outcome }}"
          description: Whatever it updates may be out of date. That sidecar's log has its output.

# For promtool test rules. The service of b is down and the sidecar of c too; only the first cluster's are drained.
rule_files: [prometheus-alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'zkfc_drained_members{job="zkfc",ha_cluster="planned",instance="b1"}', values: 2x30}
      - {series: 'zkfc_drained{job="zkfc",ha_cluster="planned",instance="b1"}', values: 1x30}
      - {series: 'zkfc_healthy{job="zkfc",ha_cluster="planned",instance="b1"}', values: 0x30}
      - {series: 'zkfc_drained{job="zkfc",ha_cluster="planned",instance="c1"}', values: 1 stale}
      - {series: 'up{job="zkfc",instance="c1"}', values: 1 0x29}
      - {series: 'zkfc_drained_members{job="zkfc",ha_cluster="broken",instance="b2"}', values: 0x30}
      - {series: 'zkfc_drained{job="zkfc",ha_cluster="broken",instance="b2"}', values: 0x30}
      - {series: 'zkfc_healthy{job="zkfc",ha_cluster="broken",instance="b2"}', values: 0x30}
      - {series: 'zkfc_drained{job="zkfc",ha_cluster="broken",instance="c2"}', values: 1 stale}
      - {series: 'up{job="zkfc",instance="c2"}', values: 1 0x29}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="ZkfcServiceUnhealthy",instance="b2"}', value: 1}
          - {labels: '{alertname="ZkfcSidecarDown",instance="c2"}', value: 1}

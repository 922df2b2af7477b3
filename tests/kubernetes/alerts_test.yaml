rule_files: [../../deploy/helm/pacer/files/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'pacer_store_up{instance="a"}', values: 1x20}
      - {series: 'pacer_run_deadline_seconds{instance="a", job_name="etl", run="1"}', values: 600x20}
      - {series: 'pacer_run_deadline_seconds{instance="b", job_name="etl", run="1"}', values: 600x20}
      - {series: 'pacer_run_elapsed_seconds{instance="a", job_name="etl", run="1"}', values: 0+60x20}
      - {series: 'pacer_run_elapsed_seconds{instance="b", job_name="etl", run="1"}', values: 0+60x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: PacerDeadlinePassed}
      - {eval_time: 9m, alertname: PacerDown}
      - eval_time: 12m
        alertname: PacerDeadlinePassed
        exp_alerts:
          - exp_labels: {severity: critical, job_name: etl, run: "1"}
            exp_annotations: {summary: "etl still runs, 2m 0s after its deadline."}
      - eval_time: 30m
        alertname: PacerDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No pacer server answers. Steered jobs go on at a safe size.}

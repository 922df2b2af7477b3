# Prometheus's alert rules for pacer. All servers of one store tell of the same runs, so each rule takes their maximum.
groups:
  - name: pacer
    rules:
      - alert: PacerDown
        expr: absent(pacer_store_up)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No pacer server answers. Steered jobs go on at a safe size.
      - alert: PacerDatabaseAway
        expr: min(pacer_store_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: pacer cannot reach its database. New jobs run unsteered, and no machine is added.
      - alert: PacerMachinesMayBeLeft
        expr: max(pacer_crashed_rentals) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The pacer of a run with rented machines has died. 'pacer runs' says how to resume it or release them.
      - alert: PacerDeadlineAtRisk
        expr: max by (job_name, run) (pacer_run_forecast_seconds - pacer_run_deadline_seconds) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} is forecast to end {{ $value | humanizeDuration }} late."
      - alert: PacerDeadlinePassed
        expr: max by (job_name, run) (pacer_run_elapsed_seconds - pacer_run_deadline_seconds) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job_name }} still runs, {{ $value | humanizeDuration }} after its deadline."
      - alert: PacerImportFailing
        expr: max by (source) (pacer_import_failing) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "pacer cannot import from {{ $labels.source }}. The server's log says why."

# Alerts on models at the stage `production`, and on the service. Tested by rules_test.yml.
groups:
  - name: fhat-models
    interval: 5m
    rules:
      # What all replicas counted in 26 hours, which holds a daily batch even when the next is a little late.
      # increase() would miss each replica's first batch, since its counters were never seen at 0.
      - record: fhat:counts:26h
        expr: |
          sum by (model, stage, category, basis, count) (
            label_replace(
              last_over_time({__name__=~"fhat_(.+_items|labels|.+tives)_total", stage="production"}[26h]),
              "count", "$1", "__name__", "fhat_(.+)_total"
            )
            - (
              label_replace(
                last_over_time({__name__=~"fhat_(.+_items|labels|.+tives)_total", stage="production"}[1h] offset 26h),
                "count", "$1", "__name__", "fhat_(.+)_total"
              )
              and ignoring (count)
              last_over_time(fhat_counters_start_timestamp_seconds[1h] offset 26h)
              == last_over_time(fhat_counters_start_timestamp_seconds[26h])
            )
            or
            label_replace(
              last_over_time({__name__=~"fhat_(.+_items|labels|.+tives)_total", stage="production"}[26h]),
              "count", "$1", "__name__", "fhat_(.+)_total"
            )
          )

      # Fewer items, or on basis `labels` fewer labels, would fire by chance. A few labels a day are for FhatAlarm.
      - record: fhat:enough_counts:26h
        expr: |
          fhat:counts:26h
          and ignoring (count) (
            fhat:counts:26h{count="scored_items", basis!="labels"} >= 200
            or fhat:counts:26h{count="labels", basis="labels"} >= 200
          )

      # A batch that comes again with its labels counts under another basis, so bases are never summed.
      - record: fhat:value_ratio:26h
        expr: |
          label_replace(
            sum without (count) (fhat:enough_counts:26h{count="true_positives"})
            / sum without (count) (fhat:enough_counts:26h{count=~"true_positives|false_positives"}),
            "metric", "precision", "", ""
          )
          or label_replace(
            sum without (count) (fhat:enough_counts:26h{count="true_positives"})
            / sum without (count) (fhat:enough_counts:26h{count=~"true_positives|false_negatives"}),
            "metric", "recall", "", ""
          )
          or label_replace(
            2 / (
              1 + sum without (count) (fhat:enough_counts:26h{count=~"true_positives|false_.+"})
              / sum without (count) (fhat:enough_counts:26h{count="true_positives"})
            ),
            "metric", "f1", "", ""
          )
          or label_replace(
            1 - sum without (count) (fhat:enough_counts:26h{count=~"false_.+"})
            / sum without (count) (fhat:enough_counts:26h{count="scored_items"}),
            "metric", "accuracy", "", ""
          )

      # A gauge is a replica's last request. The time of the newest is carried from one evaluation to the next,
      # so that an older request never takes its place when its replica is gone.
      - record: fhat:estimate_timestamp_seconds:max
        expr: |
          max by (model, stage, category) (
            last_over_time(fhat_estimate_timestamp_seconds{stage="production"}[1h])
            or last_over_time(fhat:estimate_timestamp_seconds:max[1d])
          ) > time() - 30 * 86400

      - record: fhat:estimate_timestamp_seconds:newest
        expr: |
          last_over_time(fhat_estimate_timestamp_seconds{stage="production"}[1d])
          == on (model, stage, category) group_left () fhat:estimate_timestamp_seconds:max

      - record: fhat:value_ratio:newest
        expr: |
          max by (model, stage, category, basis, metric) (
            label_replace(
              last_over_time({__name__=~"fhat_(precision|recall|f1|accuracy)_ratio", stage="production"}[1d]),
              "metric", "$1", "__name__", "fhat_(.+)_ratio"
            )
            and ignoring (metric) fhat:estimate_timestamp_seconds:newest
          )

      - record: fhat:high_ratio:newest
        expr: |
          max by (model, stage, category, basis, metric) (
            label_replace(
              last_over_time({__name__=~"fhat_(precision|recall|f1|accuracy)_high_ratio", stage="production"}[1d]),
              "metric", "$1", "__name__", "fhat_(.+)_high_ratio"
            )
            and ignoring (metric) fhat:estimate_timestamp_seconds:newest
          )

      # A minimum is carried along with its time, for 400 days.
      - record: fhat:gate_timestamp_seconds:max
        expr: |
          max by (model, stage, category) (
            last_over_time(fhat_category_verdict_timestamp_seconds[1h])
            or last_over_time(fhat:gate_timestamp_seconds:max[1d])
          ) > time() - 400 * 86400

      - record: fhat:required_ratio:by_stage
        expr: |
          max by (model, stage, category, metric) (
            label_replace(
              last_over_time({__name__=~"fhat_.+_required_ratio"}[1h]),
              "metric", "$1", "__name__", "fhat_(.+)_required_ratio"
            )
            and ignoring (metric)
            last_over_time(fhat_category_verdict_timestamp_seconds[1h])
            == on (model, stage, category) group_left () fhat:gate_timestamp_seconds:max
          )
          or last_over_time(fhat:required_ratio:by_stage[1d]) and ignoring (metric) fhat:gate_timestamp_seconds:max

      # What the last gate in production required, or else the model's last gate at any stage.
      - record: fhat:required_ratio:newest
        expr: |
          max by (model, category, metric) (fhat:required_ratio:by_stage{stage="production"}) >= 0
          or
          max by (model, category, metric) (
            fhat:required_ratio:by_stage
            and ignoring (metric) topk by (model, category) (1, fhat:gate_timestamp_seconds:max)
          ) >= 0

      # So are the alarm and the doubt, for two weeks after the last trend.
      - record: fhat:alarm_timestamp_seconds:max
        expr: |
          max by (model, stage, category) (
            last_over_time(fhat_alarm_timestamp_seconds[1h])
            or last_over_time(fhat:alarm_timestamp_seconds:max[1d])
          ) > time() - 14 * 86400

      - record: fhat:alarm:newest
        expr: |
          max by (model, stage, category) (
            last_over_time(fhat_alarm[1h])
            and last_over_time(fhat_alarm_timestamp_seconds[1h])
            == on (model, stage, category) group_left () fhat:alarm_timestamp_seconds:max
          )
          or last_over_time(fhat:alarm:newest[1d]) and fhat:alarm_timestamp_seconds:max

      - record: fhat:undecided:newest
        expr: |
          max by (model, stage, category) (
            last_over_time(fhat_undecided[1h])
            and last_over_time(fhat_alarm_timestamp_seconds[1h])
            == on (model, stage, category) group_left () fhat:alarm_timestamp_seconds:max
          )
          or last_over_time(fhat:undecided:newest[1d]) and fhat:alarm_timestamp_seconds:max

      - alert: FhatAlarm
        expr: fhat:alarm:newest{stage=~"production|audit"} == 1
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.model }}, {{ $labels.category }}: random labels show that a limit is no longer met. `fhat trend` has which, and since when."

      # The gauge is NaN in a model's first days, while its first labels are on their way.
      - alert: FhatUndecided
        expr: fhat:undecided:newest{stage=~"production|audit"} == 1
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.model }}, {{ $labels.category }}: the trend has no alarm, but cannot vouch for the model. `fhat trend` has why."

      # A week lets labels come some days late.
      - alert: FhatAuditsStale
        expr: |
          time() - max by (model, stage, category) (
            max_over_time(fhat_last_audit_time_seconds{stage=~"production|audit"}[3d])
          ) > 7 * 86400
          or time() - fhat:alarm_timestamp_seconds:max{stage=~"production|audit"} > 7 * 86400
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.model }}, {{ $labels.category }}: no trend has had fresh labels for a week, so FhatAlarm cannot fire."

      # Written with `unless`, so that a value that became undefined (NaN) fires too.
      - alert: FhatBelowMinimum
        expr: |
          (fhat:value_ratio:26h and on (model, category, metric) fhat:required_ratio:newest)
          unless (fhat:value_ratio:26h >= on (model, category, metric) group_left () fhat:required_ratio:newest)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.model }}, {{ $labels.category }}: {{ $labels.metric }} is estimated at {{ $value | printf \"%.3f\" }} on basis {{ $labels.basis }}, and misses its minimum."

      # Among many batches one interval is bound to be low, so the whole day must be short too.
      - alert: FhatIntervalBelowMinimum
        expr: |
          fhat:high_ratio:newest < on (model, category, metric) group_left () fhat:required_ratio:newest
          and fhat:value_ratio:26h < on (model, category, metric) group_left () fhat:required_ratio:newest
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.model }}, {{ $labels.category }}: {{ $labels.metric }} is at most {{ $value | printf \"%.3f\" }} on basis {{ $labels.basis }}, which is below its minimum."

      - alert: FhatScoresDrifted
        expr: |
          max by (model, stage, category) (
            fhat:enough_counts:26h{count="drifted_items"} / ignoring (count) fhat:enough_counts:26h{count="scored_items"}
          ) > 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.model }}, {{ $labels.category }}: the scores no longer look like the reference's. Label a fresh sample."

      # 26 hours lets a daily job run a little late. The range must be longer than that.
      - alert: FhatEstimateStale
        expr: time() - max by (model, stage, category) (max_over_time(fhat_estimate_timestamp_seconds{stage="production"}[3d])) > 26 * 3600
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.model }}, {{ $labels.category }}: no estimate for {{ $value | humanizeDuration }}."

  - name: fhat-service
    rules:
      - alert: FhatServerErrors
        expr: sum(increase(fhat_requests_total{status="500"}[15m])) > 0
        labels:
          severity: critical
        annotations:
          summary: fhat answered with status 500. Its log has the request id and the place.

      - alert: FhatOverloaded
        expr: sum(rate(fhat_requests_total{status="503"}[10m])) / sum(rate(fhat_requests_total{route=~"/v1/.*"}[10m])) > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: fhat turns away more than 5% of its requests. Add replicas.

      - alert: FhatMetricsLost
        expr: sum(increase(fhat_dropped_series_total[15m])) + sum(increase(fhat_export_errors_total[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: Some estimates are missing from /metrics. Raise FHAT_MAX_SERIES, or see the log.

      # By a series of fhat itself, since the name of the job depends on how it is scraped.
      - alert: FhatDown
        expr: absent(fhat_build_info)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica of fhat answers Prometheus.

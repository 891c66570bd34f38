# promtool test rules deploy/prometheus/rules_test.yml
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: the day's value and the newest interval are held against the minimum of the release gate
    interval: 1m
    input_series:
      - series: fhat_f1_required_ratio{instance="a", model="m", stage="candidate", category="c", basis="labels"}
        values: 0.8x120
      - series: fhat_recall_required_ratio{instance="a", model="m", stage="candidate", category="c", basis="labels"}
        values: NaN
      - series: fhat_category_verdict_timestamp_seconds{instance="a", model="m", stage="candidate", category="c", basis="labels"}
        values: 1x120
      # Replica a holds a good value throughout, and is asked again at minute 90.
      - series: fhat_estimate_timestamp_seconds{instance="a", model="m", stage="production", category="c", basis="scores"}
        values: 2x89 5400x30
      - series: fhat_f1_ratio{instance="a", model="m", stage="production", category="c", basis="scores"}
        values: 0.9x120
      - series: fhat_f1_high_ratio{instance="a", model="m", stage="production", category="c", basis="scores"}
        values: 0.95x120
      # Replica b gets a worse one at minute 30, and is gone after minute 35.
      - series: fhat_estimate_timestamp_seconds{instance="b", model="m", stage="production", category="c", basis="labels"}
        values: _x30 1800x5 stale
      - series: fhat_f1_ratio{instance="b", model="m", stage="production", category="c", basis="labels"}
        values: _x30 0.7x5 stale
      - series: fhat_f1_high_ratio{instance="b", model="m", stage="production", category="c", basis="labels"}
        values: _x30 0.75x5 stale
      - series: fhat_recall_ratio{instance="b", model="m", stage="production", category="c", basis="labels"}
        values: _x30 0.1x5 stale
      - series: fhat_labels_total{instance="b", model="m", stage="production", category="c", basis="labels"}
        values: _x30 200x5 stale
      - series: fhat_true_positives_total{instance="b", model="m", stage="production", category="c", basis="labels"}
        values: _x30 70x5 stale
      - series: fhat_false_positives_total{instance="b", model="m", stage="production", category="c", basis="labels"}
        values: _x30 30x5 stale
      - series: fhat_false_negatives_total{instance="b", model="m", stage="production", category="c", basis="labels"}
        values: _x30 30x5 stale
    alert_rule_test:
      - {eval_time: 25m, alertname: FhatBelowMinimum, exp_alerts: []}
      - eval_time: 60m
        alertname: FhatBelowMinimum
        exp_alerts:
          - exp_labels: {severity: warning, model: m, stage: production, category: c, basis: labels, metric: f1}
            exp_annotations: {summary: "m, c: f1 is estimated at 0.700 on basis labels, and misses its minimum."}
      - eval_time: 60m
        alertname: FhatIntervalBelowMinimum
        exp_alerts:
          - exp_labels: {severity: critical, model: m, stage: production, category: c, basis: labels, metric: f1}
            exp_annotations: {summary: "m, c: f1 is at most 0.750 on basis labels, which is below its minimum."}
      - {eval_time: 95m, alertname: FhatIntervalBelowMinimum, exp_alerts: []}

  - name: an undefined value fires, once there are enough items
    interval: 1m
    input_series:
      - series: fhat_precision_required_ratio{model="m", stage="production", category="c"}
        values: 0.8x60
      - series: fhat_category_verdict_timestamp_seconds{model="m", stage="production", category="c"}
        values: 1x60
      - series: fhat_scored_items_total{model="m", stage="production", category="c", basis="scores"}
        values: 199x29 200x30
      - series: fhat_true_positives_total{model="m", stage="production", category="c", basis="scores"}
        values: 0x60
      - series: fhat_false_positives_total{model="m", stage="production", category="c", basis="scores"}
        values: 0x60
    alert_rule_test:
      - {eval_time: 29m, alertname: FhatBelowMinimum, exp_alerts: []}
      - eval_time: 55m
        alertname: FhatBelowMinimum
        exp_alerts:
          - exp_labels: {severity: warning, model: m, stage: production, category: c, basis: scores, metric: precision}
            exp_annotations: {summary: "m, c: precision is estimated at NaN on basis scores, and misses its minimum."}

  - name: a candidate neither fires nor replaces the minimum of production
    interval: 1m
    input_series:
      - series: fhat_recall_required_ratio{model="m", stage="production", category="c"}
        values: 0.8x30
      - series: fhat_category_verdict_timestamp_seconds{model="m", stage="production", category="c"}
        values: 1x30
      - series: fhat_recall_required_ratio{model="m", stage="candidate", category="c"}
        values: 0.99x30
      - series: fhat_category_verdict_timestamp_seconds{model="m", stage="candidate", category="c"}
        values: 2x30
      - series: fhat_scored_items_total{model="m", stage="production", category="c", basis="scores"}
        values: 500x30
      - series: fhat_true_positives_total{model="m", stage="production", category="c", basis="scores"}
        values: 85x30
      - series: fhat_false_negatives_total{model="m", stage="production", category="c", basis="scores"}
        values: 15x30
      - series: fhat_scored_items_total{model="m", stage="candidate", category="c", basis="scores"}
        values: 500x30
      - series: fhat_true_positives_total{model="m", stage="candidate", category="c", basis="scores"}
        values: 10x30
      - series: fhat_false_negatives_total{model="m", stage="candidate", category="c", basis="scores"}
        values: 90x30
    alert_rule_test:
      - {eval_time: 25m, alertname: FhatBelowMinimum, exp_alerts: []}

  - name: drift in most of the items
    interval: 1m
    input_series:
      - series: fhat_scored_items_total{model="m", stage="production", category="c", basis="reference"}
        values: 100+100x70
      - series: fhat_drifted_items_total{model="m", stage="production", category="c", basis="reference"}
        values: 0x19 100+100x50
    alert_rule_test:
      - {eval_time: 45m, alertname: FhatScoresDrifted, exp_alerts: []}
      - eval_time: 65m
        alertname: FhatScoresDrifted
        exp_alerts:
          - exp_labels: {severity: warning, model: m, stage: production, category: c}
            exp_annotations: {summary: "m, c: the scores no longer look like the reference's. Label a fresh sample."}

  - name: the alarm outlasts its replica, and only a newer trend ends it
    interval: 1h
    input_series:
      - series: fhat_alarm{instance="a", model="m", stage="production", category="c"}
        values: 0x40
      - series: fhat_alarm_timestamp_seconds{instance="a", model="m", stage="production", category="c"}
        values: 0x29 108000x10
      - series: fhat_alarm{instance="b", model="m", stage="production", category="c"}
        values: _ 1 stale
      - series: fhat_alarm_timestamp_seconds{instance="b", model="m", stage="production", category="c"}
        values: _ 3600 stale
      - series: fhat_last_audit_time_seconds{instance="a", model="m", stage="production", category="c"}
        values: -500000x40
    alert_rule_test:
      - {eval_time: 30m, alertname: FhatAlarm, exp_alerts: []}
      - eval_time: 29h
        alertname: FhatAlarm
        exp_alerts:
          - exp_labels: {severity: critical, model: m, stage: production, category: c}
            exp_annotations: {summary: "m, c: random labels show that a limit is no longer met. `fhat trend` has which, and since when."}
      - {eval_time: 31h, alertname: FhatAlarm, exp_alerts: []}
      - {eval_time: 28h, alertname: FhatAuditsStale, exp_alerts: []}
      - eval_time: 31h
        alertname: FhatAuditsStale
        exp_alerts:
          - exp_labels: {severity: warning, model: m, stage: production, category: c}
            exp_annotations: {summary: "m, c: no trend has had fresh labels for a week, so FhatAlarm cannot fire."}

  - name: a doubt spares the first days, outlasts its replica, and ends with a newer trend
    interval: 1h
    input_series:
      - series: fhat_undecided{instance="a", model="m", stage="production", category="c"}
        values: NaN NaN 1 stale
      - series: fhat_alarm_timestamp_seconds{instance="a", model="m", stage="production", category="c"}
        values: 0 0 7200 stale
      - series: fhat_undecided{instance="b", model="m", stage="production", category="c"}
        values: _x30 0x10
      - series: fhat_alarm_timestamp_seconds{instance="b", model="m", stage="production", category="c"}
        values: _x30 108000x10
    alert_rule_test:
      - {eval_time: 90m, alertname: FhatUndecided, exp_alerts: []}
      - eval_time: 29h
        alertname: FhatUndecided
        exp_alerts:
          - exp_labels: {severity: warning, model: m, stage: production, category: c}
            exp_annotations: {summary: "m, c: the trend has no alarm, but cannot vouch for the model. `fhat trend` has why."}
      - {eval_time: 31h, alertname: FhatUndecided, exp_alerts: []}

  - name: staleness outlasts the replica
    interval: 1h
    input_series:
      - series: fhat_estimate_timestamp_seconds{model="m", stage="production", category="c", basis="scores"}
        values: 0 0 stale
    alert_rule_test:
      - {eval_time: 25h, alertname: FhatEstimateStale, exp_alerts: []}
      - eval_time: 27h
        alertname: FhatEstimateStale
        exp_alerts:
          - exp_labels: {severity: warning, model: m, stage: production, category: c}
            exp_annotations: {summary: "m, c: no estimate for 1d 3h 0m 0s."}

  - name: the service
    interval: 1m
    input_series:
      - series: fhat_requests_total{route="/v1/gate", status="200"}
        values: 0+10x60
      - series: fhat_requests_total{route="/v1/gate", status="422"}
        values: 0+10x60
      - series: fhat_requests_total{route="/v1/gate", status="500"}
        values: 0x19 1x40
      - series: fhat_requests_total{route="/v1/gate", status="503"}
        values: 0x19 0+10x40
      - series: fhat_dropped_series_total
        values: 0x19 18x40
      - series: fhat_export_errors_total
        values: 0x60
      - series: fhat_build_info{job="kubernetes-pods"}
        values: 1x49 stale
    alert_rule_test:
      - {eval_time: 19m, alertname: FhatServerErrors, exp_alerts: []}
      - {eval_time: 19m, alertname: FhatOverloaded, exp_alerts: []}
      - {eval_time: 19m, alertname: FhatMetricsLost, exp_alerts: []}
      - {eval_time: 49m, alertname: FhatDown, exp_alerts: []}
      - eval_time: 22m
        alertname: FhatServerErrors
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: fhat answered with status 500. Its log has the request id and the place.}
      - eval_time: 22m
        alertname: FhatMetricsLost
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Some estimates are missing from /metrics. Raise FHAT_MAX_SERIES, or see the log."}
      - eval_time: 40m
        alertname: FhatOverloaded
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: fhat turns away more than 5% of its requests. Add replicas.}
      - eval_time: 56m
        alertname: FhatDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No replica of fhat answers Prometheus.}

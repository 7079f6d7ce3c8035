# For `promtool test rules`. Each value is one minute.
rule_files: [alerts.yaml]
group_eval_order: [pagewarden-events, pagewarden-service, pagewarden-sources]
tests:
  - name: one replica that is not ready is a warning, and both are an outage
    interval: 1m
    input_series:
      - {series: 'pagewarden_ready{job="pagewarden", instance="a"}', values: 1x4 0x20}
      - {series: 'pagewarden_ready{job="pagewarden", instance="b"}', values: 1x14 0x10}
    alert_rule_test:
      - {eval_time: 9m, alertname: PagewardenReplicaDown}
      - eval_time: 10m
        alertname: PagewardenReplicaDown
        exp_alerts:
          - exp_labels: {severity: warning, job: pagewarden, instance: a}
            exp_annotations: &replica_down {summary: "a cannot be scraped, or is not ready."}
      - {eval_time: 16m, alertname: PagewardenDown}
      - eval_time: 17m
        alertname: PagewardenDown
        exp_alerts: &down
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No replica is ready.}

  - name: a service that cannot be scraped is down
    interval: 1m
    input_series:
      - {series: 'up{job="pagewarden", instance="a"}', values: 0x10}
      - {series: 'up{job="other", instance="b"}', values: 0x10}
    alert_rule_test:
      - {eval_time: 5m, alertname: PagewardenDown, exp_alerts: *down}
      - eval_time: 5m
        alertname: PagewardenReplicaDown
        exp_alerts:
          - exp_labels: {severity: warning, job: pagewarden, instance: a}
            exp_annotations: *replica_down

  - name: a stop alerts when its series is born at 1, clears, and alerts again when it rises
    interval: 1m
    input_series:
      - {series: 'up{job="pagewarden", instance="a"}', values: 1x60}
      - series: 'pagewarden_scans_stopped_total{job="pagewarden", instance="a", source="s", reason="CURSOR_REPEATED"}'
        values: _x5 1x34 2x20
      - series: 'pagewarden_scans_stopped_total{job="pagewarden", instance="a", source="s", reason="END_OF_COLLECTION"}'
        values: 1+1x60
    alert_rule_test:
      - {eval_time: 4m, alertname: PagewardenSourceBroken}
      - eval_time: 5m
        alertname: PagewardenSourceBroken
        exp_alerts: &broken
          - exp_labels: {severity: warning, job: pagewarden, source: s, reason: CURSOR_REPEATED}
            exp_annotations: {summary: A scan of s stopped with CURSOR_REPEATED.}
      - {eval_time: 19m, alertname: PagewardenSourceBroken, exp_alerts: *broken}
      - {eval_time: 21m, alertname: PagewardenSourceBroken}
      - {eval_time: 40m, alertname: PagewardenSourceBroken, exp_alerts: *broken}
      - {eval_time: 40m, alertname: PagewardenSourceDenied}

  - name: a series that is back after a failed scrape is no news, but one born again after a restart is
    interval: 1m
    input_series:
      - {series: 'up{job="pagewarden", instance="a"}', values: 1x29 0 1x9 0 1x20}
      - series: 'pagewarden_scans_stopped_total{job="pagewarden", instance="a", source="s", reason="UPSTREAM_DENIED"}'
        values: 1x29 stale 1x9 stale _x3 1x10
    alert_rule_test:
      - {eval_time: 33m, alertname: PagewardenSourceDenied}
      - eval_time: 46m
        alertname: PagewardenSourceDenied
        exp_alerts:
          - exp_labels: {severity: warning, job: pagewarden, source: s, reason: UPSTREAM_DENIED}
            exp_annotations: {summary: "The credential for s was refused, or cannot be read."}

  - name: one failed call alerts, also after its replica has gone
    interval: 1m
    input_series:
      - series: 'pagewarden_rpcs_total{job="pagewarden", instance="a", method="NextPage", code="DATA_LOSS"}'
        values: _x5 1 1 stale
      - series: 'pagewarden_rpcs_total{job="pagewarden", instance="b", method="NextPage", code="INTERNAL"}'
        values: _x25 1x10
    alert_rule_test:
      - eval_time: 15m
        alertname: PagewardenStateLost
        exp_alerts:
          - exp_labels: {severity: critical, job: pagewarden, code: DATA_LOSS}
            exp_annotations: {summary: "A call found stored state missing, damaged or sealed under an unknown key."}
      - {eval_time: 15m, alertname: PagewardenInternalError}
      - {eval_time: 25m, alertname: PagewardenStateLost}
      - eval_time: 25m
        alertname: PagewardenInternalError
        exp_alerts:
          - exp_labels: {severity: warning, job: pagewarden, code: INTERNAL}
            exp_annotations: {summary: A call failed with INTERNAL.}

  - name: a takeover alerts, also before a new replica's first scrape
    interval: 1m
    input_series:
      - {series: 'pagewarden_lease_takeovers_total{job="pagewarden", instance="a"}', values: 0x4 1x40}
      - {series: 'pagewarden_lease_takeovers_total{job="pagewarden", instance="b"}', values: _x30 1x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: PagewardenLeaseTakenOver}
      - eval_time: 5m
        alertname: PagewardenLeaseTakenOver
        exp_alerts: &takeover
          - exp_labels: {severity: info, job: pagewarden}
            exp_annotations: {summary: A replica died or stalled while it held a scan.}
      - {eval_time: 29m, alertname: PagewardenLeaseTakenOver}
      - {eval_time: 30m, alertname: PagewardenLeaseTakenOver, exp_alerts: *takeover}

  - name: a rejected configuration alerts until it is mended
    interval: 1m
    input_series:
      - {series: 'pagewarden_config_rejected{job="pagewarden", instance="a"}', values: 0 1x9 0}
    alert_rule_test:
      - {eval_time: 5m, alertname: PagewardenConfigRejected}
      - eval_time: 6m
        alertname: PagewardenConfigRejected
        exp_alerts:
          - exp_labels: {severity: warning, job: pagewarden, instance: a}
            exp_annotations: {summary: "a rejected its configuration, and runs on an older one."}
      - {eval_time: 11m, alertname: PagewardenConfigRejected}

  - name: a short outage of Redis is let pass, and a long one is not
    interval: 1m
    input_series:
      - series: 'pagewarden_redis_failures_total{job="pagewarden", instance="a"}'
        values: 0 0 50x18 50+10x20
      - series: 'pagewarden_rpcs_total{job="pagewarden", instance="a", method="NextPage", code="OK"}'
        values: 0+90x41
      - series: 'pagewarden_rpcs_total{job="pagewarden", instance="a", method="NextPage", code="UNAVAILABLE"}'
        values: 0 0 50x18 50+10x20
    alert_rule_test:
      - {eval_time: 12m, alertname: PagewardenRedisFailing}
      - {eval_time: 12m, alertname: PagewardenCallsUnavailable}
      - eval_time: 40m
        alertname: PagewardenRedisFailing
        exp_alerts:
          - exp_labels: {severity: warning, job: pagewarden}
            exp_annotations: {summary: Redis keeps failing commands.}
      - eval_time: 40m
        alertname: PagewardenCallsUnavailable
        exp_alerts:
          - exp_labels: {severity: critical, job: pagewarden}
            exp_annotations: {summary: 10% of calls fail with UNAVAILABLE.}

  - name: Redis is slow once a tenth of its commands pass 250 ms
    interval: 1m
    input_series:
      - series: 'pagewarden_redis_command_seconds_bucket{job="pagewarden", instance="a", le="0.25"}'
        values: 0+100x20 2090+90x19
      - series: 'pagewarden_redis_command_seconds_bucket{job="pagewarden", instance="a", le="0.5"}'
        values: 0+100x40
      - series: 'pagewarden_redis_command_seconds_bucket{job="pagewarden", instance="a", le="+Inf"}'
        values: 0+100x40
    alert_rule_test:
      - {eval_time: 20m, alertname: PagewardenRedisSlow}
      - eval_time: 35m
        alertname: PagewardenRedisSlow
        exp_alerts:
          - exp_labels: {severity: warning, job: pagewarden}
            exp_annotations: {summary: More than 1% of Redis commands take over 250 ms.}

  - name: each source is judged by its own requests
    interval: 1m
    input_series:
      - series: 'pagewarden_upstream_requests_total{job="pagewarden", instance="a", source="failing", status="2xx"}'
        values: 0+7x20
      - series: 'pagewarden_upstream_requests_total{job="pagewarden", instance="a", source="failing", status="5xx"}'
        values: 0+2x20
      - series: 'pagewarden_upstream_requests_total{job="pagewarden", instance="b", source="failing", status="none"}'
        values: 0+1x20
      - series: 'pagewarden_upstream_throttled_total{job="pagewarden", instance="a", source="failing"}'
        values: 0x20
      - series: 'pagewarden_upstream_requests_total{job="pagewarden", instance="a", source="busy", status="2xx"}'
        values: 0+750x20
      - series: 'pagewarden_upstream_requests_total{job="pagewarden", instance="a", source="busy", status="4xx"}'
        values: 0+250x20
      - series: 'pagewarden_upstream_throttled_total{job="pagewarden", instance="a", source="busy"}'
        values: 0+250x20
    alert_rule_test:
      - {eval_time: 10m, alertname: PagewardenUpstreamFailing}
      - {eval_time: 15m, alertname: PagewardenUpstreamThrottling}
      - eval_time: 20m
        alertname: PagewardenUpstreamFailing
        exp_alerts:
          - exp_labels: {severity: warning, job: pagewarden, source: failing}
            exp_annotations: {summary: 30% of requests to failing fail.}
      - eval_time: 20m
        alertname: PagewardenUpstreamThrottling
        exp_alerts:
          - exp_labels: {severity: warning, job: pagewarden, source: busy}
            exp_annotations: {summary: 25% of requests to busy are throttled.}

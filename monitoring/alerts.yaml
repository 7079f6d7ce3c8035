# Alert rules for Prometheus, where the service's job is named "pagewarden".
# docs/operations.md says what to do about each.
groups:
  # What has happened even once in 15 minutes. increase() alone would miss it: a series can be 1 at
  # its first scrape, and never rise. So each rule adds the series that have just appeared, less
  # those that are only back after a failed scrape.
  - name: pagewarden-events
    rules:
      - record: pagewarden:scans_stopped:recent
        expr: |
          group by (job, source, reason) (
            increase(pagewarden_scans_stopped_total[15m]) > 0
            or last_over_time((
              pagewarden_scans_stopped_total > 0
              unless pagewarden_scans_stopped_total offset 1m
              unless on (job, instance) up offset 1m == 0
            )[15m:1m])
          )
      - record: pagewarden:rpcs:recent
        expr: |
          group by (job, code) (
            increase(pagewarden_rpcs_total[15m]) > 0
            or last_over_time((
              pagewarden_rpcs_total > 0
              unless pagewarden_rpcs_total offset 1m
              unless on (job, instance) up offset 1m == 0
            )[15m:1m])
          )
      - record: pagewarden:lease_takeovers:recent
        expr: |
          group by (job) (
            increase(pagewarden_lease_takeovers_total[15m]) > 0
            or last_over_time((
              pagewarden_lease_takeovers_total > 0
              unless pagewarden_lease_takeovers_total offset 1m
              unless on (job, instance) up offset 1m == 0
            )[15m:1m])
          )

  - name: pagewarden-service
    rules:
      - alert: PagewardenDown
        expr: absent(pagewarden_ready == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica is ready.
      - alert: PagewardenReplicaDown
        expr: up{job="pagewarden"} == 0 or pagewarden_ready == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped, or is not ready."
      - alert: PagewardenCallsUnavailable
        expr: |
          sum by (job) (rate(pagewarden_rpcs_total{code="UNAVAILABLE"}[5m]))
          / sum by (job) (rate(pagewarden_rpcs_total[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls fail with UNAVAILABLE."
      - alert: PagewardenStateLost
        expr: pagewarden:rpcs:recent{code="DATA_LOSS"}
        labels: {severity: critical}
        annotations:
          summary: A call found stored state missing, damaged or sealed under an unknown key.
      - alert: PagewardenInternalError
        expr: pagewarden:rpcs:recent{code="INTERNAL"}
        labels: {severity: warning}
        annotations:
          summary: A call failed with INTERNAL.
      - alert: PagewardenConfigRejected
        expr: pagewarden_config_rejected == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} rejected its configuration, and runs on an older one."
      - alert: PagewardenLeaseTakenOver
        expr: pagewarden:lease_takeovers:recent
        labels: {severity: info}
        annotations:
          summary: A replica died or stalled while it held a scan.
      - alert: PagewardenRedisFailing
        expr: sum by (job) (rate(pagewarden_redis_failures_total[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Redis keeps failing commands.
      - alert: PagewardenRedisSlow
        expr: |
          histogram_quantile(0.99, sum by (job, le) (rate(pagewarden_redis_command_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 1% of Redis commands take over 250 ms.

  - name: pagewarden-sources
    rules:
      - alert: PagewardenSourceBroken
        expr: |
          pagewarden:scans_stopped:recent{reason=~"CURSOR_REPEATED|NO_PROGRESS|INVALID_PAGE|FILTER_IGNORED"}
          or pagewarden:scans_stopped:recent{reason=~"UNSAFE_CONTINUATION|UNDECLARED_CONTINUATION"}
        labels: {severity: warning}
        annotations:
          summary: "A scan of {{ $labels.source }} stopped with {{ $labels.reason }}."
      - alert: PagewardenSourceDenied
        expr: pagewarden:scans_stopped:recent{reason="UPSTREAM_DENIED"}
        labels: {severity: warning}
        annotations:
          summary: "The credential for {{ $labels.source }} was refused, or cannot be read."
      - alert: PagewardenUpstreamFailing
        expr: |
          sum by (job, source) (rate(pagewarden_upstream_requests_total{status=~"5xx|none"}[5m]))
          / sum by (job, source) (rate(pagewarden_upstream_requests_total[5m])) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests to {{ $labels.source }} fail."
      - alert: PagewardenUpstreamThrottling
        expr: |
          sum by (job, source) (rate(pagewarden_upstream_throttled_total[5m]))
          / sum by (job, source) (rate(pagewarden_upstream_requests_total[5m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests to {{ $labels.source }} are throttled."

# Prometheus alert rules for a hub that is scraped as the job "hubd". Replicas
# report alike on what is in the database, so the rules leave out which one did.
groups:
  - name: hubd
    rules:
      - alert: HubdDown
        expr: max without (instance, pod) (up{job="hubd"}) == 0 or absent(up{job="hubd"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of the hub can be scraped.
          description: If the hub is private, check that Prometheus has a valid read token.

      - alert: HubdDatabaseDown
        expr: hubd_database_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach Postgres."
          description: It is not ready, and syncs nothing. It recovers by itself once Postgres answers.

      - alert: HubdErrors
        expr: >-
          sum without (instance, pod, route, code) (rate(hubd_http_request_duration_seconds_count{code=~"5.."}[5m]))
          / sum without (instance, pod, route, code) (rate(hubd_http_request_duration_seconds_count[5m])) > 0.02
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail."
          description: A 503 means that the hub is past its capacity. For a 500, the log has the cause.

      - alert: HubdSlow
        expr: histogram_quantile(0.95, sum without (instance, pod, route, code) (rate(hubd_http_request_duration_seconds_bucket[5m]))) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One request in twenty takes over a second.
          description: Look at the route label of the request metrics, and at the load on Postgres.

      - alert: HubdQueueBacklog
        expr: max without (instance, pod) (hubd_queue_depth) > 100
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} jobs wait for a worker."
          description: Add a replica, or poll the sources less often.

      - alert: HubdSourcesFileRefused
        expr: max without (instance, pod) (hubd_sources_file_refused) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The last change to the sources file was refused.
          description: The sources stay as they were, but no replica can start with this file. The log names the line.

      - alert: HubdSourceFailing
        expr: max without (instance, pod) (hubd_source_state{state="failed"})
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The source {{ $labels.source }} cannot be synced."
          description: "What was stored before is still served. The page /sources/{{ $labels.source }} has the cause."

      - alert: HubdRemovalHeld
        expr: max without (instance, pod) (hubd_source_state{state="held"})
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Many releases have left the source {{ $labels.source }}."
          description: "If that is meant, run: hubd sync --confirm-removal {{ $labels.source }}"

      - alert: HubdSourceStale
        expr: max without (instance, pod) (hubd_source_staleness_seconds > 3 * hubd_source_interval_seconds + 3600)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The source {{ $labels.source }} was last synced {{ $value | humanizeDuration }} ago."
          description: New releases are not being listed.

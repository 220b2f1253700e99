# Example alerts on hostcast-fleet's metrics.
# Test them with: promtool test rules hostcast.rules.test.yml

groups:
  # Agents have already waited until these are sure, so they need no "for".
  - name: hostcast-capacity
    rules:
      - alert: HostcastRunningOut
        expr: hostcast_alert_state{state="warning"}
        labels:
          severity: warning
        annotations:
          summary: &running_out >-
            {{ $labels.host }}: {{ reReplaceAll ":.*" "" $labels.series }}{{ with $labels.subject }} {{ . }}{{ end }} is running out
            {{- with printf "hostcast_full_in_seconds{estimate='expected',host=%q,series=%q}" $labels.host $labels.series | query }},
            in about {{ . | first | value | humanizeDuration }}{{ end }}
      - alert: HostcastRunningOut
        expr: hostcast_alert_state{state="critical"}
        labels:
          severity: critical
        annotations:
          summary: *running_out
      - alert: HostcastFull
        expr: hostcast_alert_state{state="full"}
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.host }}: {{ reReplaceAll ":.*" "" $labels.series }}{{ with $labels.subject }} {{ . }}{{ end }} is full'

  - name: hostcast-outlook
    rules:
      # For planning: even the late end of the range is within two weeks.
      - alert: HostcastFullWithinTwoWeeks
        expr: |
          hostcast_full_in_seconds{estimate="latest"} < 14 * 86400
          and ignoring (estimate, state) hostcast_alert_state{state="ok"}
        for: 2h
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.host }}: {{ reReplaceAll ":.*" "" $labels.series }}{{ with $labels.subject }} {{ . }}{{ end }} should be full within two weeks'
      - alert: HostcastCPUSaturating
        expr: hostcast_saturated_in_seconds < 3600
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.host }}: the CPU is expected to reach 90% within an hour"

  - name: hostcast-silence
    rules:
      # The waits cover a reboot, and the one sample that it takes a restarted
      # hostcast-fleet to tell a slow clock from a silent host.
      - alert: HostcastHostOffline
        expr: hostcast_host_online == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.host }}: the agent is not connected"
      - alert: HostcastHostStale
        expr: hostcast_host_stale == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.host }}: the agent is connected, but its samples have stopped"
      - alert: HostcastFleetBlind
        expr: hostcast_fleet_connected == 0 or up{job="hostcast"} == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: hostcast-fleet is down or has lost its broker, so no other alert is current
      - alert: HostcastMessagesSkipped
        expr: increase(hostcast_fleet_skipped_total[1h]) > 0
        labels:
          severity: info
        annotations:
          summary: "hostcast-fleet is skipping messages: {{ $labels.reason }}"

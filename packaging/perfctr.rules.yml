# SPDX-License-Identifier: LGPL-2.1-or-later
#
# Example rules for the default events of `perfctr export`. Name this file under rule_files in
# prometheus.yml. The thresholds are a start: adapt them to your machines.

groups:
  - name: perfctr
    rules:
      # A rate is left out while its window holds a marked interval, so all that follows is exact.
      - record: instance:perfctr_events:rate5m
        expr: >
          rate(perfctr_events_total[5m])
          unless increase(perfctr_marked_intervals_total[5m]) > 0
      - record: cgroup:perfctr_events:rate5m
        expr: >
          rate(perfctr_cgroup_events_total[5m])
          unless increase(perfctr_cgroup_marked_intervals_total[5m]) > 0

      - record: instance:perfctr_instructions_per_cycle:ratio_rate5m
        expr: >
          instance:perfctr_events:rate5m{event="instructions"}
          / ignoring (event) (instance:perfctr_events:rate5m{event="cycles"} > 0)
      - record: cgroup:perfctr_instructions_per_cycle:ratio_rate5m
        expr: >
          cgroup:perfctr_events:rate5m{event="instructions"}
          / ignoring (event) (cgroup:perfctr_events:rate5m{event="cycles"} > 0)

      - record: instance:perfctr_cache_misses_per_instruction:ratio_rate5m
        expr: >
          instance:perfctr_events:rate5m{event="cache-misses"}
          / ignoring (event) (instance:perfctr_events:rate5m{event="instructions"} > 0)
      - record: cgroup:perfctr_cache_misses_per_instruction:ratio_rate5m
        expr: >
          cgroup:perfctr_events:rate5m{event="cache-misses"}
          / ignoring (event) (cgroup:perfctr_events:rate5m{event="instructions"} > 0)

      # A cgroup's counts include its children's, so neighbours are compared at one depth.
      - record: cgroup:perfctr_cache_misses:share_rate5m
        expr: >
          cgroup:perfctr_events:rate5m{event="cache-misses", depth="2"}
          / on (job, instance) group_left ()
          (instance:perfctr_events:rate5m{event="cache-misses"} > 0)

      # One cgroup causes most of the machine's cache misses, while another, which uses at least a
      # tenth of a CPU, gets under 70% of its usual instructions per cycle.
      - alert: PerfctrNoisyNeighbour
        expr: >
          cgroup:perfctr_cache_misses:share_rate5m > 0.5
          and on (job, instance) (
            cgroup:perfctr_instructions_per_cycle:ratio_rate5m{depth="2"}
              < 0.7 * avg_over_time(cgroup:perfctr_instructions_per_cycle:ratio_rate5m[1d])
            and rate(perfctr_cgroup_cpu_seconds_total[5m]) > 0.1
            unless on (job, instance, cgroup) cgroup:perfctr_cache_misses:share_rate5m > 0.5
          )
        for: 10m
        annotations:
          summary: >-
            {{ $labels.cgroup }} causes {{ $value | humanizePercentage }} of the cache misses on
            {{ $labels.instance }}, and another cgroup has slowed down

      - alert: PerfctrNotCounting
        expr: >
          perfctr_export_counting == 0
          or time() - perfctr_export_timestamp_seconds > 300
          or (last_over_time(perfctr_export_counting[1h]) unless perfctr_export_counting)
        for: 10m
        annotations:
          summary: perfctr export on {{ $labels.instance }} has stopped, or waits for the counters

      - alert: PerfctrCgroupsLeftOut
        expr: perfctr_export_cgroups_left_out > 0
        for: 1h
        annotations:
          summary: perfctr export on {{ $labels.instance }} leaves out {{ $value }} cgroups

# SPDX-License-Identifier: GPL-2.0
#
# For `promtool test rules`. /s/noisy causes 80% of the cache misses throughout, and after 40 minutes
# the IPC of /s/victim falls from 2 to 0.5. /s/marked has a marked interval in every window.

rule_files: [../../packaging/perfctr.rules.yml]
evaluation_interval: 2m

tests:
  - interval: 1m
    input_series:
      - series: perfctr_events_total{job="j",instance="i",event="cache-misses"}
        values: 0+600x60
      - series: perfctr_events_total{job="j",instance="i",event="instructions"}
        values: 0+2400x60
      - series: perfctr_cgroup_events_total{job="j",instance="i",cgroup="/s",depth="1",event="cache-misses"}
        values: 0+600x60
      - series: perfctr_cgroup_events_total{job="j",instance="i",cgroup="/s/noisy",depth="2",event="cache-misses"}
        values: 0+480x60
      - series: perfctr_cgroup_events_total{job="j",instance="i",cgroup="/s/noisy",depth="2",event="instructions"}
        values: 0+960x60
      - series: perfctr_cgroup_events_total{job="j",instance="i",cgroup="/s/victim",depth="2",event="instructions"}
        values: 0+1200x40 48300+300x19
      - series: perfctr_cgroup_events_total{job="j",instance="i",cgroup="/s/victim",depth="2",event="cycles"}
        values: 0+600x60
      - series: perfctr_cgroup_cpu_seconds_total{job="j",instance="i",cgroup="/s/victim",depth="2"}
        values: 0+30x60
      - series: perfctr_cgroup_events_total{job="j",instance="i",cgroup="/s/marked",depth="2",event="instructions"}
        values: 0+600x60
      - series: perfctr_cgroup_events_total{job="j",instance="i",cgroup="/s/marked",depth="2",event="cycles"}
        values: 0+600x60
      - series: perfctr_cgroup_marked_intervals_total{job="j",instance="i",cgroup="/s/marked",depth="2",event="cycles"}
        values: 0+1x60
      - series: perfctr_export_counting{job="j",instance="i"}
        values: 1x40 stale

    promql_expr_test:
      - expr: sum by (cgroup) (cgroup:perfctr_instructions_per_cycle:ratio_rate5m)
        eval_time: 30m
        exp_samples: [{labels: '{cgroup="/s/victim"}', value: 2}]
      - expr: sum by (cgroup) (cgroup:perfctr_cache_misses_per_instruction:ratio_rate5m)
        eval_time: 30m
        exp_samples: [{labels: '{cgroup="/s/noisy"}', value: 0.5}]
      - expr: sum(instance:perfctr_cache_misses_per_instruction:ratio_rate5m)
        eval_time: 30m
        exp_samples: [{labels: '{}', value: 0.25}]

    alert_rule_test:
      - {eval_time: 40m, alertname: PerfctrNoisyNeighbour}
      - {eval_time: 40m, alertname: PerfctrNotCounting}
      - eval_time: 58m
        alertname: PerfctrNoisyNeighbour
        exp_alerts:
          - exp_labels: {job: j, instance: i, cgroup: /s/noisy, depth: "2", event: cache-misses}
            exp_annotations:
              summary: /s/noisy causes 80% of the cache misses on i, and another cgroup has slowed down
      - eval_time: 58m
        alertname: PerfctrNotCounting
        exp_alerts:
          - exp_labels: {job: j, instance: i}
            exp_annotations:
              summary: perfctr export on i has stopped, or waits for the counters

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* perfctr list metric, and perfctr list metricgroup. */
#ifndef METRICS_LISTING_H
#define METRICS_LISTING_H

#include <json.h>

#include "pattern.h"

/*
 * Each shows what matches `pattern`, which may be NULL, and returns how much that was. It appends
 * to the array `json`, or prints text if that is NULL.
 */
unsigned int list_metrics(const char *cpu_type, const struct pattern *pattern,
			  struct json_object *json, bool descriptions);
unsigned int list_metric_groups(const char *cpu_type, const struct pattern *pattern,
				struct json_object *json, bool descriptions);

#endif

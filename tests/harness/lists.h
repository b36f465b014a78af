/* SPDX-License-Identifier: GPL-2.0 */
/* Made-up lists of events and metrics, for `perfctr import`. */
#ifndef LISTS_H
#define LISTS_H

#include "harness.h"

/* Writes a file below temp_path("lists"). Each ' becomes ", so that JSON needs no backslashes. */
char *write_list(const char *name, const char *text);

/* Imports that folder. It also sets PERFCTR_DATA, to temp_path("data"). */
struct command import_lists(void);

/* Imports this JSON, in Linux's layout, for every CPU that has a type. */
void import_for_every_cpu(const char *json);

#endif

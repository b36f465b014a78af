/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ledger in Prometheus's text format. */
#ifndef EXPORT_EXPOSITION_H
#define EXPORT_EXPOSITION_H

#include <stdio.h>

#include "ledger.h"

/* Every file starts with this, and then the version of its names and labels. */
#define EXPOSITION_SIGNATURE "# perfctr export, format "

/* It takes characters from the locale, which should be C.UTF-8. */
void exposition_print(FILE *out, const struct ledger *ledger, uint64_t failed_writes);

/* The text as the value of a label, for the caller to free. Different texts give different values. */
char *label_value(const char *text);

#endif

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes the vendors' events and metrics as the rows of our tables. */
#ifndef IMPORT_ROWS_H
#define IMPORT_ROWS_H

#include <stdio.h>

#include "input.h"

/* Writes a tab and the text, with a space in place of each control character. */
void write_field(FILE *out, const char *text);

void write_event(FILE *out, const struct entry *entry);
void write_linux_metric(FILE *out, const struct entry *entry);
void write_intel_metric(FILE *out, const struct entry *entry);

#endif

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The letters after an event or a group. */
#ifndef PERFCTR_NAMES_MODIFIERS_H
#define PERFCTR_NAMES_MODIFIERS_H

#include "parser.h"

#define BOTH_MODES (PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL)

/* Adds the flags that `letters` stand for to *flags. */
int pfc_modifiers_parse(const struct parser *parser, struct span letters, __u32 *flags);

/* Takes every trailing ":LETTERS" off a name, and adds their flags to *flags. */
int pfc_modifiers_take(const struct parser *parser, struct span *name, __u32 *flags);

/* Whether perf would take the text for modifiers, and one of them is a modifier that we lack. */
bool pfc_modifiers_need_perf(struct span letters);

/* Explains why `letters` are refused as modifiers, and returns -EINVAL. */
int pfc_modifiers_fail(const struct parser *parser, struct span letters);

/* Writes the letters for `flags` at `end`. Text that ends in a modifier or '/' needs no colon. */
void pfc_modifiers_append(char *end, bool needs_colon, __u32 flags);

#endif

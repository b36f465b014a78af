/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the sets in every way, and comparing each reading with the model and with the others. */
#ifndef ORACLE_CHECKS_H
#define ORACLE_CHECKS_H

#include "model.h"

/* The walk's own mapping of each set's state page, or NULL. */
extern const volatile struct perfctr_state *mapped_page[NR_SETS];

/* Adds the readings to the script. They are compared in its replay. */
void check_sets(void);

/* Fails unless most comparisons were strict and the fast paths took part. Returns a summary. */
char *check_strictness(void);

#endif

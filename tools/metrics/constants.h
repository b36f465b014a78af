/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The facts about this machine that formulas name with a '#'. */
#ifndef METRICS_CONSTANTS_H
#define METRICS_CONSTANTS_H

/* The value of a name such as "#SMT_on", in any letter case. NaN if it is unknown. */
double machine_constant(const char *name);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_TARGET_NOTSC_H
#define PERFCTR_TARGET_NOTSC_H

void notsc_init(void);
void notsc_exit(void);

#endif

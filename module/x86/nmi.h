/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_NMI_H
#define PERFCTR_X86_NMI_H

#include <linux/types.h>

/* Routes this CPU's overflow interrupt to the NMI, and lets the next one through. */
void nmi_unmask(void);

int nmi_handler_init(void);
void nmi_handler_exit(void);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_SIDEBAND_H
#define PERFCTR_SIDEBAND_H

/* A probe, on while a set needs it. */
void probe_rename(void *data, struct task_struct *task, const char *name);

#endif
